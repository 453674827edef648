"""The parts that are slow to load: the graph on its saver, the encoder and the chat model."""

import threading
import time
from functools import cached_property
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.types import StateSnapshot

from guesthouse.answering.search import FactFinder
from guesthouse.desk.events import Loading
from guesthouse.desk.home import Home
from guesthouse.desk.views import Diagram, Profile, Status
from guesthouse.domain.guides import Guide
from guesthouse.embedding.encoder import Encoder, load_encoder
from guesthouse.graph import memory, prompts
from guesthouse.graph.build import STEP_LIMIT, build_graph
from guesthouse.graph.context import Readers
from guesthouse.llm.choice import choose_model
from guesthouse.llm.model import ChatModel
from guesthouse.reading.router import Router
from guesthouse.store.checkpoints import Persistence
from guesthouse.store.failures import in_plain_words
from guesthouse.store.history import refuse_if_pruned
from guesthouse.text.diet import Diet

# A model that has just stalled is left alone for this long, so that the next guests do not wait for it too.
_REST_SECONDS = 60


def address(guest: int, checkpoint: str | None = None, job: int | None = None) -> RunnableConfig:
    """A thread is a guest's number, so that no checkpoint is filed under a name."""
    configurable = {"thread_id": str(guest), "checkpoint_ns": ""}
    if checkpoint:
        configurable["checkpoint_id"] = checkpoint
    return {"configurable": configurable, "metadata": {"job": job}, "recursion_limit": STEP_LIMIT}


def diagram() -> Diagram:
    drawn = build_graph().get_graph()
    edges = tuple((edge.source, edge.target) for edge in drawn.edges)
    return Diagram(tuple(drawn.nodes), edges, drawn.draw_mermaid(with_styles=False))


class Engine:
    def __init__(self, home: Home) -> None:
        self._home = home
        home.db.check()
        self._persistence = Persistence(home.db.path)
        self.saver = self._persistence.saver
        self.graph = build_graph(self.saver, self._persistence.store)
        self._loading_readers, self._choosing = threading.Lock(), threading.RLock()
        self._readers: tuple[tuple[Guide, ...], Readers] | None = None
        self._model: ChatModel | None = None
        self._chosen = False
        self._model_notice: str | None = None
        self._resting_until = 0.0

    @cached_property
    def _encoder(self) -> Encoder:
        return load_encoder(self._home.settings.cache, self._loading)

    def _loading(self, text: str) -> None:
        self._home.tell(Loading(text))

    def readers(self) -> Readers:
        """Built again when a guide has changed."""
        with self._loading_readers:
            guides, cache = self._home.house.guides, self._home.settings.cache
            if self._readers is None or (self._readers[0] is not guides and self._readers[0] != guides):
                encoder = self._encoder
                router = Router(encoder, guides, cache, self._loading)
                readers = Readers(encoder, router, FactFinder(encoder, guides, cache, self._loading))
                self._readers = guides, readers
            return self._readers[1]

    def model(self) -> ChatModel | None:
        with self._choosing:
            if not self._chosen:
                self.use_model(self._home.settings.model)
            return self._model if time.monotonic() >= self._resting_until else None

    def use_model(self, wanted: str | None) -> None:
        host = self._home.settings.ollama_host
        with self._choosing:
            choice = choose_model(wanted, host)
            if self._model:
                self._model.close()
            self._model, self._model_notice, self._chosen, self._resting_until = None, choice.notice, True, 0
            if choice.name:
                from guesthouse.llm.ollama import OllamaModel

                self._model = OllamaModel(choice.name, host)

    def warm(self) -> None:
        if model := self.model():
            model.warm(prompts.PHRASE, prompts.PHRASE_EXAMPLES)

    def note_model_health(self, failure: str | None, *, stalled: bool) -> None:
        self._model_notice = failure
        if stalled:
            self._resting_until = time.monotonic() + _REST_SECONDS

    def status(self) -> Status:
        """Of what has been loaded so far. It never waits."""
        encoder = self._readers[1].encoder if self._readers else None
        return Status(
            model=self._model.name if self._model else None,
            model_notice=self._model_notice,
            word_matching=encoder is not None and not encoder.semantic,
            encoder_notice=encoder.notice if encoder else None,
        )

    def snapshot(self, guest: int, checkpoint: str) -> StateSnapshot:
        refuse_if_pruned(self._home.db, checkpoint)
        with in_plain_words(self._home.db.path):
            return self.graph.get_state(address(guest, checkpoint))

    def arriving(self, guest: int, checkpoint: str) -> dict[str, Any]:
        """The message that an input checkpoint is about to take in."""
        refuse_if_pruned(self._home.db, checkpoint)
        with in_plain_words(self._home.db.path):
            stored = self.saver.get(address(guest, checkpoint))
        return dict(stored["channel_values"]["__start__"]["incoming"]) if stored else {}

    def left_at(self, guest: int, job: int) -> str | None:
        """The job's newest checkpoint, if a process died while running it."""
        with in_plain_words(self._home.db.path):
            return self.saver.newest_of_job(str(guest), job)

    def profile(self, guest: int) -> Profile:
        with in_plain_words(self._home.db.path):
            known = memory.recall(self._persistence.store, guest)
        return Profile(known.language, tuple(sorted(known.diet.diets)), tuple(sorted(known.diet.allergies)))

    def set_profile(self, guest: int, profile: Profile) -> None:
        diet = Diet(frozenset(profile.diets), frozenset(profile.allergies))
        with in_plain_words(self._home.db.path):
            memory.remember(self._persistence.store, guest, memory.Memory(profile.language, diet))

    def close(self) -> None:
        if self._model:
            self._model.close()
        self._persistence.close()
