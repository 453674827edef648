"""The parts that are slow to load: the graph on its saver, the encoder and the chat model."""

import threading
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
from guesthouse.llm.keeper import ModelKeeper
from guesthouse.llm.model import Prefix
from guesthouse.reading.classifier import Classifier
from guesthouse.reading.embedded import EmbeddedReader
from guesthouse.reading.unwrap import unquoted
from guesthouse.store.checkpoints import Persistence
from guesthouse.store.failures import storage_errors
from guesthouse.store.history import refuse_if_pruned
from guesthouse.text.diet import Diet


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
        self._loading_readers = threading.Lock()
        self._loading_finder = threading.Lock()
        self._readers: Readers | None = None
        self._finder: tuple[tuple[Guide, ...], FactFinder] | None = None
        self.keeper = self._keeper_of(home.settings.model)

    @cached_property
    def _encoder(self) -> Encoder:
        return load_encoder(self._home.settings.cache, self._loading)

    def _loading(self, text: str) -> None:
        self._home.tell(Loading(text.lstrip("\r"), redraws=text.startswith("\r")))

    def readers(self) -> Readers:
        with self._loading_readers:
            if self._readers is None:
                classifier = Classifier(self._encoder, self._home.settings.cache, self._loading)
                self._readers = Readers(self._encoder, EmbeddedReader(classifier), self.finder)
            return self._readers

    def finder(self) -> FactFinder:
        """Built again when a guide has changed."""
        encoder = self.readers().encoder
        with self._loading_finder:
            house, cache = self._home.house, self._home.settings.cache
            if self._finder is None or self._finder[0] != house.guides:
                finder = FactFinder(encoder, house.guides, cache, self._loading, house_name=house.name)
                self._finder = house.guides, finder
            return self._finder[1]

    def is_emergency(self, text: str) -> bool:
        return self.readers().embedded.alarming_words(unquoted(text)) is not None

    def prefix(self) -> Prefix:
        """How every prompt starts. Whenever it changes, the model reads it again apart from any turn."""
        return prompts.prefix(self._home.house.guides)

    def _keeper_of(self, wanted: str | None) -> ModelKeeper:
        host, waits = self._home.settings.ollama_host, self._home.waits_for_model
        return ModelKeeper(wanted, host, self.prefix, waits=waits, progress=self._loading)

    def use_model(self, wanted: str) -> None:
        before, self.keeper = self.keeper, self._keeper_of(wanted)
        before.close()

    def status(self) -> Status:
        """Of what has been loaded so far. It never waits."""
        encoder = self._readers.encoder if self._readers else None
        return Status(
            model=self.keeper.name or None,
            model_notice=self.keeper.notice,
            word_matching=encoder is not None and not encoder.semantic,
            encoder_notice=encoder.notice if encoder else None,
        )

    def snapshot(self, guest: int, checkpoint: str) -> StateSnapshot:
        refuse_if_pruned(self._home.db, checkpoint)
        with storage_errors(self._home.db.path):
            return self.graph.get_state(address(guest, checkpoint))

    def arriving(self, guest: int, checkpoint: str) -> dict[str, Any]:
        """The message that an input checkpoint is about to take in."""
        refuse_if_pruned(self._home.db, checkpoint)
        with storage_errors(self._home.db.path):
            stored = self.saver.get(address(guest, checkpoint))
        return dict(stored["channel_values"]["__start__"]["incoming"]) if stored else {}

    def left_at(self, guest: int, job: int) -> str | None:
        """The job's newest checkpoint, if a process died while running it."""
        with storage_errors(self._home.db.path):
            return self.saver.newest_of_job(str(guest), job)

    def profile(self, guest: int) -> Profile:
        with storage_errors(self._home.db.path):
            known = memory.recall(self._persistence.store, guest)
        return Profile(known.language, tuple(sorted(known.diet.diets)), tuple(sorted(known.diet.allergies)))

    def set_profile(self, guest: int, profile: Profile) -> None:
        diet = Diet(frozenset(profile.diets), frozenset(profile.allergies))
        with storage_errors(self._home.db.path):
            memory.remember(self._persistence.store, guest, memory.Memory(profile.language, diet))

    def close(self) -> None:
        self.keeper.close()
        self._persistence.close()
