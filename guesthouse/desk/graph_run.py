"""One job's run through the graph, from the current branch's tip to where it comes to rest."""

import logging
import time
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from langgraph.types import Command, StreamMode

from guesthouse.desk import moments
from guesthouse.desk.engine import Engine, address
from guesthouse.desk.events import Checkpointed, Drafting, NodeBegan
from guesthouse.desk.home import Home
from guesthouse.domain.conversation import Guest, Job, Step
from guesthouse.domain.errors import StorageError
from guesthouse.graph.calls import Calls
from guesthouse.graph.context import Context
from guesthouse.store.failures import RESTORE, DamagedError, storage_errors

_log = logging.getLogger(__name__)


class GraphRun:
    """The caller holds the guest's lock."""

    def __init__(
        self,
        home: Home,
        engine: Engine,
        guest: Guest,
        job: Job,
        start: str | None,
        stop: Callable[[], bool],
    ) -> None:
        self._home, self._engine, self._guest, self._job, self._start = home, engine, guest, job, start
        self.steps: list[Step] = []
        self.values: Mapping[str, Any] = {}
        self.tip = start
        self.broke: str | None = None
        self._began = time.monotonic()
        self._node_times: list[dict[str, Any]] = []
        self._left_at = engine.left_at(guest.id, job.id)
        # Recovery must be prompt, and a decision has nothing to read or phrase.
        model = None if self._left_at or job.kind == "decision" else engine.keeper.for_turn()
        self.calls = Calls(model, engine.prefix, home.settings.model_seconds, stop)
        self._context = Context(
            guest=guest,
            house=home.house,
            ledger=home.ledger,
            threads=home.threads,
            readers=cache(engine.readers),
            model=self.calls,
            caused_before=cache(lambda: home.threads.history.caused_up_to(start)),
        )

    @property
    def trace(self) -> dict[str, Any]:
        return {"nodes": self._node_times, "calls": self.calls.made}

    def complete(self) -> None:
        """When the disk is at fault, the job is left as a crash would leave it."""
        try:
            with storage_errors(self._home.db.path):
                self._resume(self._left_at) if self._left_at else self._begin()
        except StorageError:
            raise
        except Exception as error:
            self._hand_to_staff(error)

    def _begin(self) -> None:
        details, start = self._job.details, self._start
        if self._job.kind == "decision":
            # A bare value would answer whatever is pending now, so the interrupt and the request are named.
            (waiting,) = self._engine.snapshot(self._guest.id, start or "").interrupts
            answer = {"request": details["request"], "attempt": details["attempt"]}
            self._stream(Command(resume={waiting.id: answer}), start)
        elif "incoming" in details:
            # Most messages are one question for the guides, so another core searches while this one routes.
            # If that search fails, the node that needs it searches again, and the failure is reported there.
            with ThreadPoolExecutor(1) as other_core:
                if not self._engine.is_emergency(text := details["incoming"]["text"]):
                    other_core.submit(self._engine.finder().read_ahead, text)
                self._stream({"incoming": details["incoming"]}, start)
        elif "parts" in details:
            change = {"parts": details["parts"], "topic": details["parts"][-1]}
            config = self._engine.graph.update_state(self._address(start), change, as_node="classify")
            self._resume(config["configurable"]["checkpoint_id"])
        else:
            # LangGraph makes no copy of a fork that it takes for the thread's latest. Two branches would
            # share that tip, and an answer given on one would be replayed on the other.
            self._resume(self._engine.saver.copy(self._address(start)))

    def _resume(self, checkpoint: str) -> None:
        """Goes on from one of this job's own checkpoints."""
        earlier = []
        at: str | None = checkpoint
        while at is not None and at != self._start:
            earlier.append(snapshot := self._engine.snapshot(self._guest.id, at))
            at = _id_in(snapshot.parent_config)
        for snapshot in reversed(earlier):
            source = (snapshot.metadata or {}).get("source")
            self._reached(snapshot.config, snapshot.parent_config, source, snapshot.next, snapshot.values)
        self._stream(None, checkpoint)

    def _hand_to_staff(self, error: Exception) -> None:
        """A run that broke would break again and block the queue, so a plainer one takes its place."""
        _log_failure(error)
        self.broke = (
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
            _log_failure(again)
            raise DamagedError(
                f"The conversation with {self._guest.name} cannot go on ({type(again).__name__}), and its "
                f"stored data may be damaged. {RESTORE}, or report it with the log."
            ) from again

    def _stream(self, given: Any, checkpoint: str | None) -> None:
        name = self._guest.name
        if checkpoint is None:
            # A first turn would go on from whatever a failed try at it left.
            self._engine.saver.delete_thread(str(self._guest.id))
        began: dict[str, float] = {}
        modes: list[StreamMode] = (
            ["checkpoints", "tasks", "custom"] if self.calls.name else ["checkpoints", "tasks"]
        )
        event: Any
        for mode, event in self._engine.graph.stream(
            given, self._address(checkpoint), context=self._context, stream_mode=modes, durability="sync"
        ):
            if mode == "checkpoints":
                source = event["metadata"].get("source")
                self._reached(event["config"], event["parent_config"], source, event["next"], event["values"])
            elif mode == "custom":
                self._home.tell(Drafting(name, event["part"], event["draft"]))
            elif event["id"] in began:
                at = began.pop(event["id"])
                seconds = round(self._elapsed() - at, 4)
                self._node_times.append({"node": event["name"], "at": round(at, 4), "seconds": seconds})
            else:
                began[event["id"]] = self._elapsed()
                self._home.tell(NodeBegan(name, event["name"]))

    def _reached(self, config: Any, parent_config: Any, source: str | None, after: Any, values: Any) -> None:
        checkpoint, parent, before = _id_in(config) or "", _id_in(parent_config), self.values
        self.values = values
        # A run that goes on from a checkpoint reports that one again first.
        if checkpoint == self.tip:
            return
        last = self.steps[-1] if self.steps else self._home.threads.history.step(parent)
        ran = {"loop": last.next if last else (), "update": ("classify",)}.get(source or "", ())
        self.steps.append(moments.describe(checkpoint, parent, ran, after, values))
        self.tip = checkpoint
        if self._home.listeners:
            moment = moments.moment(self.steps, values, before or values, self.trace)
            self._home.tell(Checkpointed(self._guest.name, moment))

    def _elapsed(self) -> float:
        return time.monotonic() - self._began

    def _address(self, checkpoint: str | None) -> Any:
        return address(self._guest.id, checkpoint, self._job.id)


def _log_failure(error: Exception) -> None:
    # An exception's own text may quote a guest, and the log must not.
    where = "".join(traceback.format_tb(error.__traceback__))
    _log.error("A turn failed with %s\n%s", type(error).__name__, where)


def _id_in(config: Any) -> str | None:
    return str(config["configurable"]["checkpoint_id"]) if config else None
