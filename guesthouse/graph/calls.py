"""One turn's use of the chat model: its budget, its trace, and going on without it."""

import json
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypedDict

from langgraph.config import get_config, get_stream_writer

from guesthouse.domain.text import clean
from guesthouse.llm.model import ChatModel, Completion, ModelError, ModelStoppedError, Prefix, Prompt

# Once a turn has used either, a failed draft is not sent back and the agent takes no further step.
BUDGET_TOKENS = 2000
BUDGET_SECONDS = 25


class Call(TypedDict):
    node: str
    system: str
    examples: list[list[str]]
    """The exchanges that the model is shown before the prompt."""
    prompt: str
    output: str
    tokens_in: int
    tokens_out: int
    seconds: float
    error: str | None


class Calls:
    def __init__(
        self,
        model: ChatModel | None,
        prefix: Callable[[], Prefix],
        seconds: float,
        should_stop: Callable[[], bool],
    ) -> None:
        self._model = model
        self._prefix = prefix
        self._seconds = seconds
        self._should_stop = should_stop
        self._began = time.monotonic()
        self.name = model.name if model else None
        self.made: list[Call] = []
        self.failure: str | None = None

    @property
    def available(self) -> bool:
        return self._model is not None and self.failure is None and not self._should_stop()

    @property
    def within_budget(self) -> bool:
        tokens = sum(call["tokens_in"] + call["tokens_out"] for call in self.made)
        return self.available and tokens < BUDGET_TOKENS and time.monotonic() - self._began < BUDGET_SECONDS

    def do_without(self) -> None:
        """For the rest of this turn."""
        self._model = None

    def draft(self, part: int, user: str, max_tokens: int) -> Completion | None:
        """Streams the text as it comes, for the operator's eyes only."""
        write, pieces = get_stream_writer(), []

        def show(piece: str) -> None:
            pieces.append(piece)
            write({"part": part, "draft": clean("".join(pieces))})

        return self.complete(Prompt("", user, max_tokens, self._seconds, stop=("\n\n", "\nGuest:")), show)

    def line(self, user: str, max_tokens: int, *, slow: bool = False) -> Completion | None:
        """One line, with its probability. A `slow` one gets more time, and no probability."""
        seconds = self._seconds * (2 if slow else 1)
        return self.complete(Prompt("", user, max_tokens, seconds, stop=("\n",), scored=not slow))

    def choose(self, user: str, fields: Mapping[str, Any], max_tokens: int) -> dict[str, str]:
        """Fills in string fields, each given as a JSON schema. Empty unless the answer is whole and fits."""
        schema = {"type": "object", "properties": fields, "required": list(fields)}
        completion = self.complete(Prompt("", user, max_tokens, self._seconds, schema))
        try:
            answer = json.loads(completion.text) if completion and completion.finished else None
        except ValueError:
            return {}
        fits = isinstance(answer, dict) and all(
            isinstance(answer.get(name), str) and answer[name] in field.get("enum", [answer[name]])
            for name, field in fields.items()
        )
        return {name: clean(answer[name]) for name in fields} if answer and fits else {}

    def complete(self, prompt: Prompt, on_text: Callable[[str], None] = lambda _: None) -> Completion | None:
        """Under the shared prefix, whatever the prompt's own. None if there is no model, or it fails."""
        if self._model is None or not self.available:
            return None
        system, examples = self._prefix()
        prompt = replace(prompt, system=system, examples=examples)
        began, completion, problem = time.monotonic(), None, None
        try:
            completion = self._model.complete(prompt, on_text, self._should_stop)
        except ModelStoppedError:
            problem = "Stopped."
        except ModelError as error:
            problem = self.failure = str(error)
        self.made.append(
            Call(
                node=get_config()["metadata"]["langgraph_node"],
                system=prompt.system,
                examples=[list(exchange) for exchange in prompt.examples],
                prompt=prompt.user,
                output=clean(completion.text) if completion else "",
                tokens_in=completion.tokens_in if completion else 0,
                tokens_out=completion.tokens_out if completion else 0,
                seconds=round(time.monotonic() - began, 3),
                error=problem,
            )
        )
        return completion
