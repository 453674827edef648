"""What nodes depend on beside the state. `Context` reaches them in the `Runtime`, and is never stored."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from langgraph.config import get_config, get_stream_writer
from langgraph.store.base import BaseStore

from guesthouse.answering.search import FactFinder
from guesthouse.answering.vote import instructions
from guesthouse.domain.conversation import Guest
from guesthouse.domain.corrections import Correction
from guesthouse.domain.house import Fact, Guide, House
from guesthouse.domain.text import clean
from guesthouse.embedding.encoder import Encoder
from guesthouse.llm.model import ChatModel, Completion, ModelError, ModelStoppedError, Prefix, Prompt
from guesthouse.reading import model as model_reader
from guesthouse.reading.corrections import CorrectionReader
from guesthouse.reading.embedded import EmbeddedReader
from guesthouse.reading.situation import Reading, Situation
from guesthouse.store.ledger import Ledger
from guesthouse.store.threads import Threads
from guesthouse.text.diet import Diet
from guesthouse.text.words import data_file

# Once a turn has used either, a failed draft is not sent back and the agent takes no further step.
BUDGET_TOKENS = 2000
BUDGET_SECONDS = 25

PROMPTS = data_file("prompts")
_KEY = "profile"


def shared_prefix(guides: Sequence[Guide]) -> Prefix:
    """The facts come last, so that after a guide is edited the model need only read them again."""
    phrasing, translation = PROMPTS["phrasing"], PROMPTS["translation"]
    tasks = PROMPTS["role"], phrasing["instructions"], translation["instructions"], model_reader.INSTRUCTIONS
    examples = [*model_reader.EXAMPLES, *translation["examples"], *phrasing["examples"]]
    if facts := instructions([fact for guide in guides for fact in guide.facts]):
        examples.append((facts, "Noted."))
    return "\n\n".join(tasks), tuple((prompt, answer) for prompt, answer in examples)


@dataclass
class ModelCalls:
    """One turn's use of the chat model: its budget, its trace, and going on without it."""

    model: ChatModel | None
    prefix: Callable[[], Prefix]
    seconds: float
    should_stop: Callable[[], bool]
    made: list[dict[str, Any]] = field(default_factory=list)
    """Each call, for the turn's trace."""
    failure: str | None = None
    began: float = field(default_factory=time.monotonic)

    @property
    def name(self) -> str:
        return self.model.name if self.model else ""

    @property
    def available(self) -> bool:
        return self.model is not None and self.failure is None and not self.should_stop()

    @property
    def within_budget(self) -> bool:
        tokens = sum(call["tokens_in"] + call["tokens_out"] for call in self.made)
        return self.available and tokens < BUDGET_TOKENS and time.monotonic() - self.began < BUDGET_SECONDS

    def use(self, model: ChatModel | None) -> None:
        """For the rest of this turn."""
        self.model = model

    def draft(self, part: int, user: str, max_tokens: int) -> Completion | None:
        """Streams the text as it comes, for the operator's eyes only."""
        write, pieces = get_stream_writer(), []

        def show(piece: str) -> None:
            pieces.append(piece)
            write({"part": part, "draft": clean("".join(pieces))})

        return self.complete(Prompt("", user, max_tokens, self.seconds, stop=("\n\n", "\nGuest:")), show)

    def line(self, user: str, max_tokens: int, *, slow: bool = False) -> Completion | None:
        """One line, with its probability. A `slow` one gets more time, and no probability."""
        seconds = self.seconds * (2 if slow else 1)
        return self.complete(Prompt("", user, max_tokens, seconds, stop=("\n",), scored=not slow))

    def choose(self, user: str, fields: Mapping[str, Any], max_tokens: int) -> dict[str, str]:
        """Fills in string fields, each given as a JSON schema. Empty unless the answer is whole and fits."""
        schema = {"type": "object", "properties": fields, "required": list(fields)}
        completion = self.complete(Prompt("", user, max_tokens, self.seconds, schema))
        try:
            said = json.loads(completion.text) if completion and completion.finished else {}
            answer = {name: said[name] for name in fields if isinstance(said[name], str)}
            fits = all(answer[name] in rule.get("enum", [answer[name]]) for name, rule in fields.items())
        except (ValueError, KeyError, TypeError):
            return {}
        return {name: clean(value) for name, value in answer.items()} if fits else {}

    def complete(self, prompt: Prompt, on_text: Callable[[str], None] = lambda _: None) -> Completion | None:
        """Under the shared prefix, whatever the prompt's own. None if there is no model, or it fails."""
        if self.model is None or not self.available:
            return None
        system, examples = self.prefix()
        prompt = replace(prompt, system=system, examples=examples)
        began, completion, problem = time.monotonic(), None, None
        try:
            completion = self.model.complete(prompt, on_text, self.should_stop)
        except ModelStoppedError:
            problem = "Stopped."
        except ModelError as error:
            problem = self.failure = str(error)
        call = {
            "node": get_config()["metadata"]["langgraph_node"],
            "system": system,
            "examples": [list(exchange) for exchange in examples],
            "prompt": prompt.user,
            "output": clean(completion.text) if completion else "",
            "tokens_in": completion.tokens_in if completion else 0,
            "tokens_out": completion.tokens_out if completion else 0,
            "seconds": round(time.monotonic() - began, 3),
            "error": problem,
        }
        self.made.append(call)
        return completion


@dataclass(frozen=True)
class Readers:
    encoder: Encoder
    embedded: EmbeddedReader
    corrections: CorrectionReader
    finder: Callable[[], FactFinder]
    """After a guide has changed this takes a second, so an emergency does not call it."""

    def corrected(
        self,
        text: str,
        readings: Sequence[Reading],
        situation: Situation,
        learnt: Sequence[Correction],
        now: datetime,
    ) -> list[Reading]:
        def fact_for(question: str) -> Fact | None:
            return next((each.fact for each in self.finder().find(question, guide=None, now=now)), None)

        return self.corrections.read(text, readings, situation, learnt, fact_for)


@dataclass(frozen=True, kw_only=True)
class Context:
    guest: Guest
    house: House
    ledger: Ledger
    threads: Threads
    readers: Callable[[], Readers]
    """They take a second to load, and most decisions need none of them."""
    model: ModelCalls
    caused_before: Callable[[], set[int]]
    """The ledger entries that this branch had caused before this run."""


@dataclass(frozen=True)
class Memory:
    """What is remembered about a guest, in LangGraph's store. All their branches share it."""

    language: str | None
    diet: Diet
    chosen: bool = False
    """The guest asked for that language, so writing in another does not change it."""


def recall(store: BaseStore | None, guest: int) -> Memory:
    item = store.get(("guests", str(guest)), _KEY) if store else None
    if item is None:
        return Memory(None, Diet())
    diet = Diet(frozenset(item.value["diets"]), frozenset(item.value["allergies"]))
    return Memory(item.value["language"], diet, item.value.get("chosen", False))


def remember(store: BaseStore | None, guest: int, memory: Memory) -> None:
    if store:
        diet = {"diets": sorted(memory.diet.diets), "allergies": sorted(memory.diet.allergies)}
        profile = {"language": memory.language, "chosen": memory.chosen, **diet}
        store.put(("guests", str(guest)), _KEY, profile)
