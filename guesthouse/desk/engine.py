"""Running the graph. It is slow to load, with its saver, the encoder and the chat model, so it loads late."""

import logging
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command, StateSnapshot, StreamMode

from guesthouse.answering.search import FactFinder
from guesthouse.desk import snapshots
from guesthouse.desk.home import Home
from guesthouse.desk.views import Checkpointed, Drafting, Loading, NodeBegan, Profile, Status, Turn, Usage
from guesthouse.domain.conversation import Guest, Job, Step
from guesthouse.domain.corrections import Correction
from guesthouse.domain.errors import StorageError, loggable
from guesthouse.domain.house import Guide
from guesthouse.domain.stay import StayDetails
from guesthouse.embedding.encoder import Encoder, load_encoder
from guesthouse.graph.build import STEP_LIMIT, build_graph
from guesthouse.graph.context import Context, Memory, ModelCalls, Readers, recall, remember, shared_prefix
from guesthouse.llm.keeper import ModelKeeper
from guesthouse.llm.model import Prefix
from guesthouse.reading.classifier import Classifier
from guesthouse.reading.corrections import CorrectionReader
from guesthouse.reading.embedded import EmbeddedReader
from guesthouse.reading.situation import Reading, Situation
from guesthouse.reading.unwrap import unquoted
from guesthouse.store.checkpoints import SqlitePersistence
from guesthouse.store.failures import RESTORE, CorruptDataError, storage_errors
from guesthouse.store.history import refuse_if_pruned
from guesthouse.text.diet import Diet

if TYPE_CHECKING:
    from guesthouse.store.postgres.checkpoints import PostgresPersistence

_log = logging.getLogger(__name__)


def _config(guest: int, checkpoint: str | None = None, job: int | None = None) -> RunnableConfig:
    """A thread is a guest's number, so that no checkpoint is filed under a name."""
    configurable = {"thread_id": str(guest), "checkpoint_ns": ""}
    if checkpoint:
        configurable["checkpoint_id"] = checkpoint
    return {"configurable": configurable, "metadata": {"job": job}, "recursion_limit": STEP_LIMIT}


def _persistence_of(home: Home) -> "SqlitePersistence | PostgresPersistence":
    if home.shared is None:
        return SqlitePersistence(home.db.path)
    from guesthouse.store.postgres.checkpoints import PostgresPersistence

    return PostgresPersistence(home.shared.db)


class Engine:
    def __init__(self, home: Home) -> None:
        self._home = home
        home.db.check()
        self._persistence = _persistence_of(home)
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

    def share_encoder(self, other: "Engine") -> None:
        """Before first use. It is slow to load, and large."""
        self._encoder = other.readers().encoder

    def _loading(self, text: str) -> None:
        self._home.emit(Loading(text.lstrip("\r"), redraws=text.startswith("\r")))

    def readers(self) -> Readers:
        with self._loading_readers:
            if self._readers is None:
                classifier = Classifier(self._encoder, self._home.settings.cache, self._loading)
                self._readers = Readers(
                    self._encoder, EmbeddedReader(classifier), CorrectionReader(classifier), self.finder
                )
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

    def read_without_context(self, text: str, learnt: Sequence[Correction]) -> list[Reading]:
        """As a stranger's first message, with these corrections and no chat model."""
        readers, now = self.readers(), self._home.now()
        situation = Situation(house=self._home.house, today=now.date())
        return readers.corrected(text, readers.embedded.read(text, situation), situation, learnt, now)

    def prefix(self) -> Prefix:
        """How every prompt starts. Whenever it changes, the model reads it again apart from any turn."""
        return shared_prefix(self._home.house.guides)

    def context(self, guest: Guest, calls: ModelCalls, caused_before: Callable[[], set[int]]) -> Context:
        return Context(
            guest=guest,
            house=self._home.house,
            ledger=self._home.ledger,
            threads=self._home.threads,
            readers=cache(self.readers),
            model=calls,
            caused_before=caused_before,
        )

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

    def get_state(self, guest: int, checkpoint: str) -> StateSnapshot:
        refuse_if_pruned(self._home.db, checkpoint)
        with storage_errors(self._home.db.path):
            return self.graph.get_state(_config(guest, checkpoint))

    def incoming_at(self, guest: int, checkpoint: str) -> dict[str, Any]:
        """The message that an input checkpoint is about to take in."""
        refuse_if_pruned(self._home.db, checkpoint)
        with storage_errors(self._home.db.path):
            stored = self.saver.get(_config(guest, checkpoint))
        return dict(stored["channel_values"]["__start__"]["incoming"]) if stored else {}

    def profile(self, guest: int) -> Profile:
        with storage_errors(self._home.db.path):
            known = recall(self._persistence.store, guest)
        return Profile(known.language, tuple(sorted(known.diet.diets)), tuple(sorted(known.diet.allergies)))

    def set_profile(self, guest: int, profile: Profile) -> None:
        diet = Diet(frozenset(profile.diets), frozenset(profile.allergies))
        with storage_errors(self._home.db.path):
            remember(self._persistence.store, guest, Memory(profile.language, diet))

    def close(self) -> None:
        self.keeper.close()
        self._persistence.close()


class GraphRun:
    """One job, from the current branch's tip to where it comes to rest. The caller holds the guest's lock."""

    def __init__(self, home: Home, engine: Engine, guest: Guest, job: Job, stop: Callable[[], bool]) -> None:
        self._home, self._engine, self._guest, self._job = home, engine, guest, job
        self._start = start = home.branch(guest).tip
        self.steps: list[Step] = []
        self.values: Mapping[str, Any] = {}
        self.tip = start
        self.error: str | None = None
        self._began = time.monotonic()
        self._node_times: list[dict[str, Any]] = []
        with storage_errors(home.db.path):
            self._crashed_at = engine.saver.newest_of_job(str(guest.id), job.id)
            """The job's newest checkpoint, if a process died while running it."""
        # Recovery must be prompt, and a decision or a notice has nothing to read or phrase.
        model = None if self._crashed_at or job.kind in ("decision", "notice") else engine.keeper.for_turn()
        self.calls = ModelCalls(model, engine.prefix, home.settings.model_seconds, stop)
        caused_before = cache(lambda: home.threads.history.caused_up_to(start))
        self._context = engine.context(guest, self.calls, caused_before)

    @property
    def trace(self) -> dict[str, Any]:
        return {"nodes": self._node_times, "calls": self.calls.made}

    def complete(self) -> Turn:
        """When the disk is at fault, the job is left as a crash would leave it."""
        try:
            with storage_errors(self._home.db.path):
                self._resume(self._crashed_at) if self._crashed_at else self._begin()
        except StorageError:
            raise
        except Exception as error:
            self._hand_to_staff(error)
        return self._turn()

    def _turn(self) -> Turn:
        values, calls, threads = self.values, self.calls.made, self._home.threads
        before = threads.history.step(self._start)
        said = threads.messages.ending_at(values.get("last_message"), limit=2)
        told = [m.text for m in said if m.role != "guest" and m.id > ((before and before.message) or 0)]
        routed = self._job.kind != "decision" and any(step.ran for step in self.steps)
        tokens_in, tokens_out = sum(c["tokens_in"] for c in calls), sum(c["tokens_out"] for c in calls)
        return Turn(
            guest=self._guest.name,
            branch=self._guest.branch,
            checkpoint=self.tip or "",
            language=values.get("language", "en"),
            routes=snapshots.routes_in(values) if routed else [],
            reply="\n\n".join(told),
            stay=values.get("stay") or asdict(StayDetails()),
            waiting=list(values.get("open_requests", [])),
            usage=Usage(len(calls), tokens_in, tokens_out, round(self._elapsed(), 3)),
            notices=list(filter(None, [self.calls.failure, self.error])),
        )

    def _begin(self) -> None:
        details, start = self._job.details, self._start
        if self._job.kind == "decision":
            # A bare value would answer whatever is pending now, so the interrupt and the request are named.
            parked = self._engine.get_state(self._guest.id, start or "")
            (waiting,) = parked.interrupts
            answer = {"request": details["request"], "attempt": details["attempt"]}
            if parked.values.get("foreign"):  # The reply must be translated.
                self.calls.use(self._engine.keeper.for_turn())
            self._stream(Command(resume={waiting.id: answer}), start)
        elif "notice" in details:
            if start and self._engine.get_state(self._guest.id, start).values.get("foreign"):
                self.calls.use(self._engine.keeper.for_turn())
            self._stream({"incoming": {"role": "assistant", "text": "", "notice": details["notice"]}}, start)
        elif "incoming" in details:
            # Most messages are one question for the guides, so another core searches while this one routes.
            # If that search fails, the node that needs it searches again, and the failure is reported there.
            with ThreadPoolExecutor(1) as other_core:
                if not self._engine.is_emergency(text := details["incoming"]["text"]):
                    other_core.submit(self._engine.finder().read_ahead, text)
                self._stream({"incoming": details["incoming"]}, start)
        elif "parts" in details:
            change = {"parts": details["parts"], "topic": details["parts"][-1]}
            config = self._engine.graph.update_state(self._config(start), change, as_node="classify")
            self._resume(config["configurable"]["checkpoint_id"])
        else:
            # LangGraph makes no copy of a fork that it takes for the thread's latest. Two branches would
            # share that tip, and an answer given on one would be replayed on the other.
            self._resume(self._engine.saver.copy(self._config(start)))

    def _resume(self, checkpoint: str) -> None:
        """Goes on from one of this job's own checkpoints."""
        earlier = []
        at: str | None = checkpoint
        while at is not None and at != self._start:
            earlier.append(snapshot := self._engine.get_state(self._guest.id, at))
            at = _id_in(snapshot.parent_config)
        for snapshot in reversed(earlier):
            source = (snapshot.metadata or {}).get("source")
            self._on_checkpoint(
                snapshot.config, snapshot.parent_config, source, snapshot.next, snapshot.values
            )
        self._stream(None, checkpoint)

    def _hand_to_staff(self, error: Exception) -> None:
        """A run that broke would break again and block the queue, so a plainer one takes its place."""
        _log.error("A turn failed with %s", loggable(error))
        self.error = (
            f"The desk failed on this step ({type(error).__name__}) and passed it to staff. See the log."
        )
        self.steps, self.tip = [], self._start
        incoming = self._job.details.get("incoming", {"role": "guest", "text": ""})
        try:
            with storage_errors(self._home.db.path):
                self._stream({"incoming": {**incoming, "failed": True}}, self._start)
        except StorageError:
            raise
        except Exception as again:
            _log.error("A turn failed with %s", loggable(again))
            raise CorruptDataError(
                f"The conversation with {self._guest.name} cannot go on ({type(again).__name__}), and its "
                f"stored data may be damaged. {RESTORE}, or report it with the log."
            ) from again

    def _stream(self, given: Any, checkpoint: str | None) -> None:
        name = self._guest.name
        if checkpoint is None:
            # A first turn would go on from whatever a failed try at it left.
            self._engine.saver.delete_thread(str(self._guest.id))
        began: dict[str, float] = {}
        modes: list[StreamMode] = ["checkpoints", "tasks"]
        if self.calls.name:
            modes.append("custom")
        event: Any
        for mode, event in self._engine.graph.stream(
            given, self._config(checkpoint), context=self._context, stream_mode=modes, durability="sync"
        ):
            if mode == "checkpoints":
                source = event["metadata"].get("source")
                self._on_checkpoint(
                    event["config"], event["parent_config"], source, event["next"], event["values"]
                )
            elif mode == "custom":
                self._home.emit(Drafting(name, event["part"], event["draft"]))
            elif event["id"] in began:
                at = began.pop(event["id"])
                seconds = round(self._elapsed() - at, 4)
                self._node_times.append({"node": event["name"], "at": round(at, 4), "seconds": seconds})
            else:
                began[event["id"]] = self._elapsed()
                self._home.emit(NodeBegan(name, event["name"]))

    def _on_checkpoint(
        self, config: Any, parent_config: Any, source: str | None, after: Any, values: Any
    ) -> None:
        checkpoint, parent, before = _id_in(config) or "", _id_in(parent_config), self.values
        self.values = values
        # A run that goes on from a checkpoint reports that one again first.
        if checkpoint == self.tip:
            return
        last = self.steps[-1] if self.steps else self._home.threads.history.step(parent)
        ran = {"loop": last.next if last else (), "update": ("classify",)}.get(source or "", ())
        self.steps.append(snapshots.describe(checkpoint, parent, ran, after, values))
        self.tip = checkpoint
        if self._home.listeners:
            snapshot = snapshots.snapshot(self.steps, values, before or values, self.trace)
            self._home.emit(Checkpointed(self._guest.name, snapshot))

    def _elapsed(self) -> float:
        return time.monotonic() - self._began

    def _config(self, checkpoint: str | None) -> RunnableConfig:
        return _config(self._guest.id, checkpoint, self._job.id)


def _id_in(config: Any) -> str | None:
    return str(config["configurable"]["checkpoint_id"]) if config else None
