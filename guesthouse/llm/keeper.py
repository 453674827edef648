"""Keeps a chat model ready: found, loaded, and with the shared start of every prompt already read.

Hanging up aborts a load, so loading has a thread of its own, which no turn's deadline or stop reaches.
"""

import threading
import time
from collections.abc import Callable

from guesthouse.llm import choice
from guesthouse.llm.model import (
    KEEP_ALIVE_MINUTES,
    ChatModel,
    Completion,
    ModelError,
    ModelStoppedError,
    Prefix,
    Prompt,
)

WARM_UP = "Say that you are ready."
LOAD_SECONDS = 600
LOOK_SECONDS = 5.0
# A model that has stalled or failed to load is left alone, so that the next guests do not wait for it too.
REST_SECONDS = 60.0
_RETRY_TIMEOUT_SECONDS = 0.25
_POLL_SECONDS = 0.05
_THINKING_TOKENS = 32
_LOADING = "{} is loading. Meanwhile guests are answered without it."


class ModelKeeper:
    """A `ChatModel` that loads itself. If it `waits`, a call waits for that. If not, turns go without."""

    def __init__(
        self,
        wanted: str | None,
        host: str | None,
        prefix: Callable[[], Prefix],
        *,
        waits: bool = True,
        progress: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.wanted, self._host, self._prefix, self._progress = wanted, host, prefix, progress
        self._waits = waits
        self._choosing, self._starting = threading.Lock(), threading.Lock()
        self._closed = threading.Event()
        self._loader: threading.Thread | None = None
        self._model: ChatModel | None = None
        self._thinkers: list[str] = []
        self._warmed: Prefix | None = None
        self._warm_until = self._resting_until = 0.0
        self._looked = self._lists_loaded = False
        self.failure: str | None = None
        """Why there is no model, or why its load or its last call failed."""
        if not waits and not choice.is_none(wanted):
            threading.Thread(target=self._watch, name="model watch", daemon=True).start()

    @property
    def name(self) -> str:
        return self._model.name if self._model else ""

    @property
    def notice(self) -> str | None:
        """All that the owner should know of the model just now."""
        if not (name := self.name):
            return self.failure
        loading = None if self._waits or self._warmed else _LOADING.format(name)
        passed_over = (f"{each} only thinks, so {name} is used." for each in self._thinkers)
        notices = [self.failure or loading, *passed_over, choice.remote_notice(self._host)]
        return " ".join(filter(None, notices)) or None

    def for_turn(self) -> ChatModel | None:
        """It starts no load that the turn might not need, and waits for none: this may be an emergency."""
        if self._waits:
            self.look()
            return self if self._model and time.monotonic() >= self._resting_until else None
        return None if self._start_loading() or not self._is_warm() else self

    def look(self) -> None:
        """Chooses a model, if there is none yet. A server that was not there is given less time."""
        with self._choosing:
            if self._model or self._closed.is_set() or choice.is_none(self.wanted):
                return
            seconds = _RETRY_TIMEOUT_SECONDS if self._looked and self._waits else choice.TIMEOUT_SECONDS
            self._looked = True
            try:
                name = choice.choose_model(self.wanted, self._host, self._thinkers, seconds)
            except ModelError as error:
                self.failure = str(error)
                return
            from guesthouse.llm.ollama import OllamaModel

            self.failure, self._model = None, OllamaModel(name, self._host)

    def load(self, should_stop: Callable[[], bool] = lambda: False) -> None:
        """Starts the load and the warm-up if they are due and, if it `waits`, sees them out."""
        loader = self._start_loading()
        tell_at: float | None = time.monotonic() + 1
        while self._waits and loader and loader.is_alive():
            if should_stop() or self._closed.is_set():
                raise ModelStoppedError
            if tell_at and time.monotonic() > tell_at and self.name:
                self._progress(f"Loading {self.name}, which can take minutes the first time")
                tell_at = None
            loader.join(_POLL_SECONDS)

    def complete(
        self, prompt: Prompt, on_text: Callable[[str], None], should_stop: Callable[[], bool]
    ) -> Completion:
        def stopped() -> bool:
            return self._closed.is_set() or should_stop()

        # Ollama unloads a model early when it is restarted, or needs the memory for another.
        if self._is_warm() and self._lists_loaded and not choice.is_loaded(self.name, self._host):
            self._warmed = None
        self.load(should_stop)
        model, began = self._model, time.monotonic()
        if model is None or not (self._warmed and began >= self._resting_until):
            raise ModelError(self.failure or _LOADING.format(self.name))
        try:
            completion = model.complete(prompt, on_text, stopped)
        except ModelError as error:
            if time.monotonic() - began >= prompt.seconds:
                self._rest(error)
            elif type(error) is ModelError:
                self.failure = str(error)
            raise
        self._used()
        return completion

    def close(self) -> None:
        """Each running call sees this, and hangs up."""
        self._closed.set()

    def _is_warm(self) -> bool:
        return self._warmed is not None and time.time() < self._warm_until and self._warmed == self._prefix()

    def _used(self) -> None:
        # By the wall clock, which goes on while a laptop sleeps.
        self.failure, self._warm_until = None, time.time() + KEEP_ALIVE_MINUTES * 60

    def _rest(self, error: ModelError) -> None:
        self.failure, self._warmed, self._resting_until = str(error), None, time.monotonic() + REST_SECONDS

    def _watch(self) -> None:
        """Finds a late server, and loads again after the keep-alive or a change of prefix."""
        while not self._closed.wait(LOOK_SECONDS):
            self._start_loading()

    def _start_loading(self) -> threading.Thread | None:
        with self._starting:
            if self._loader and self._loader.is_alive():
                return self._loader
            if choice.is_none(self.wanted) or self._is_warm() or time.monotonic() < self._resting_until:
                return None
            self._warmed = None
            self._loader = threading.Thread(target=self._load, name="model load", daemon=True)
            self._loader.start()
            return self._loader

    def _load(self) -> None:
        self.look()
        while model := self._model:
            prefix, self.failure = self._prefix(), None
            try:
                gives_text = self._warm_up(model, prefix, 1) or self._warm_up(model, prefix, _THINKING_TOKENS)
            except ModelError as error:
                return self._rest(error)
            if gives_text:
                self._lists_loaded = choice.is_loaded(model.name, self._host)
                self._used()
                self._warmed = prefix
                return None
            self._thinkers.append(model.name)
            self._model, self._looked = None, False
            self.look()
        return None

    def _warm_up(self, model: ChatModel, prefix: Prefix, tokens: int) -> bool:
        """Whether it gives text within this cap. Some models think whatever they are told."""
        system, examples = prefix
        prompt = Prompt(system, WARM_UP, tokens, LOAD_SECONDS, examples=examples)
        said = model.complete(prompt, lambda _: None, self._closed.is_set)
        text = said.text.strip()
        return not text.startswith("<think>") and bool(text or said.finished)
