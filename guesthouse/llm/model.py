"""What the graph needs of a chat model, and how one fails. Importing this loads no model library."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from guesthouse.domain.text import one_line

KEEP_ALIVE_MINUTES = 30
LONGEST_QUOTE = 200

Examples = tuple[tuple[str, str], ...]
"""Exchanges to imitate, each a message and its answer."""
Prefix = tuple[str, Examples]
"""The system prompt and the examples. Ollama remembers one, so every kind of call shares it."""


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str
    max_tokens: int
    seconds: float
    """The deadline for the whole call."""
    schema: Mapping[str, Any] | None = None
    """A JSON schema that constrains the answer."""
    examples: Examples = ()
    stop: tuple[str, ...] = ()
    """Any of these ends the answer, and is left out of it."""
    scored: bool = False
    """Asks for the answer's probability."""


@dataclass(frozen=True)
class Completion:
    text: str
    finished: bool
    """False when `max_tokens` cut it off."""
    tokens_in: int
    tokens_out: int
    seconds: float
    probability: float = 0.0
    """Of the whole answer. 0 unless the prompt was `scored` and the server gives logprobs."""


class ChatModel(Protocol):
    @property
    def name(self) -> str: ...

    def complete(
        self, prompt: Prompt, on_text: Callable[[str], None], should_stop: Callable[[], bool]
    ) -> Completion:
        """Blocks, passing on each piece of text. Both callbacks run on the calling thread."""


class ModelError(Exception):
    """The call failed. The message is one line: the cause, then the way out."""


class ModelStoppedError(ModelError):
    """`should_stop` ended the call."""

    def __init__(self) -> None:
        super().__init__("The model was stopped before it finished. Ask again for its answer.")


def unreachable(url: str) -> ModelError:
    return ModelError(f"Ollama does not answer at {url}. Start it with `ollama serve`, or check OLLAMA_HOST.")


def not_ollama(url: str) -> ModelError:
    return ModelError(f"What answers at {url} is not Ollama. Check OLLAMA_HOST.")


def not_installed(name: str) -> ModelError:
    name = one_line(name, LONGEST_QUOTE)
    return ModelError(f"Ollama has no model {name}. Get it with `ollama pull {name}`.")


def reported(problem: str) -> ModelError:
    problem = one_line(problem, LONGEST_QUOTE).rstrip(".")
    if "memory" in problem.lower():
        return ModelError(f"Ollama failed: {problem}. Choose a smaller model with GUESTHOUSE_MODEL.")
    return ModelError(f"Ollama failed: {problem}. See its log, and restart it.")


def unauthorised(url: str) -> ModelError:
    return ModelError(f"Ollama at {url} refuses the desk. Set OLLAMA_API_KEY to a key that it accepts.")
