"""Working through a guest's accepted jobs, in order, under the guest's lock."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from guesthouse.desk.home import Home
from guesthouse.desk.outbox import Outbox
from guesthouse.desk.snapshots import ending_of
from guesthouse.desk.views import Turn, TurnBegan, TurnEnded, Usage
from guesthouse.domain.conversation import MAX_MESSAGE, Guest, Job
from guesthouse.domain.errors import BusyError, DeskError, StorageError
from guesthouse.domain.text import one_line
from guesthouse.ledger import holds
from guesthouse.store import erasure

if TYPE_CHECKING:
    from guesthouse.desk.engine import Engine, GraphRun

_CLOSING_SECONDS = 2
_MOST_IN_A_BURST = 6


@contextmanager
def _already_accepted() -> Iterator[None]:
    """Somebody who was only told of the failure would send it again, and it would be done twice."""
    try:
        yield
    except StorageError as error:
        raise StorageError(f"{error} What was sent is kept in the queue, so do not send it again.") from error


class JobQueue:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._threads = home.threads
        self.outbox = Outbox(home)
        self.loaded: Engine | None = None
        self._loading = threading.Lock()
        self._stops: dict[int, threading.Event] = {}
        self._closing = False

    @property
    def engine(self) -> "Engine":
        """Loaded on first use: commands that only read the ledger never import LangGraph."""
        with self._loading:
            if self.loaded is None:
                from guesthouse.desk.engine import Engine

                self.loaded = Engine(self._home)
            return self.loaded

    def finish(self, guest: int, job: int) -> Turn:
        """Runs the queue as far as this job. Another thread or process may get there first."""
        with _already_accepted(), self._threads.lock(guest):
            self._work(guest, until=job)
        return self.result(job)

    def drain(self, guest: int) -> None:
        with self._threads.lock(guest):
            self._work(guest)

    def result(self, job: int) -> Turn:
        result = self._threads.history.result(job)
        if not result:
            raise DeskError("The turn has not run: the desk is closing, or the guest was erased meanwhile.")
        result.pop("ending", None)
        return Turn(**{**result, "usage": Usage(**result["usage"])})

    def recover(self) -> list[str]:
        """Finishes what a dead process left undone. A queue that a live one is working on is left to it.

        Returns why any of it must wait. One damaged conversation, or a full disk, must not shut the desk.
        """
        obstacles = []
        for guest in self._threads.jobs.guests():
            try:
                if self._server_will_run(guest):
                    continue
                with suppress(BusyError), _already_accepted(), self._threads.lock(guest, wait=False):
                    self._work(guest)
            except StorageError as error:
                obstacles.append(str(error))
        try:
            erasure.sweep(self._home.db)
        except StorageError as error:
            obstacles.append(str(error))
        return list(dict.fromkeys(obstacles))

    @contextmanager
    def idle_transaction(self, guest: int) -> Iterator[None]:
        """A transaction in which the guest has no work waiting. Jobs that it adds are run after it."""
        with self._threads.lock(guest):
            while not self._closing:
                self._work(guest)
                with self._home.db.transaction():
                    if not self._threads.jobs.of_guest(guest):
                        yield
                        break
            else:
                raise DeskError("The desk is closing. Nothing was changed.")
            with _already_accepted():
                self._work(guest)

    def stop(self, guest: int) -> bool:
        """Ends the running turn's use of the model. False if no turn is running here."""
        if stop := self._stops.get(guest):
            stop.set()
        return stop is not None

    def close(self) -> bool:
        """Lets running turns finish without the model. False if one is still going; its job is kept."""
        self._closing = True
        deadline = time.monotonic() + _CLOSING_SECONDS
        while self._stops and time.monotonic() < deadline:
            time.sleep(0.01)
        if self.loaded and not self._stops:
            self.loaded.close()
        return not self._stops

    def _server_will_run(self, guest: int) -> bool:
        """A running server may be waiting for the rest of a burst."""
        jobs = self._threads.jobs.of_guest(guest)
        return any("contact" in job.details for job in jobs) and self.outbox.is_served()

    def _work(self, guest_id: int, until: int | None = None) -> None:
        while not self._closing and (jobs := self._threads.jobs.of_guest(guest_id)):
            guest = self._threads.guests.get(guest_id)
            if guest is None or (until is not None and jobs[0].id > until):
                return
            engine = self.engine
            if "contact" in jobs[0].details and "joined" not in jobs[0].details:
                self._join_burst(jobs)
                continue
            if (incoming := jobs[0].details.get("incoming")) and not engine.is_emergency(incoming["text"]):
                engine.finder()
            self._stops[guest_id] = threading.Event()
            try:
                self._take_turn(engine, guest, jobs[0])
            finally:
                del self._stops[guest_id]

    def _join_burst(self, jobs: list[Job]) -> None:
        """Makes one job of a contact's waiting messages. Only once: a job that has begun must not grow."""
        first, incoming = jobs[0], dict(jobs[0].details["incoming"])
        with self._home.db.transaction():
            for job in jobs[1:_MOST_IN_A_BURST]:
                if job.details.get("contact") != first.details["contact"]:
                    break
                both = incoming, job.details["incoming"]
                if len(text := "\n".join(each["text"] for each in both)) > MAX_MESSAGE:
                    break
                if any("read" in each for each in both):
                    incoming["read"] = "\n".join(each.get("read", each["text"]) for each in both).strip()
                incoming["text"] = text
                self._threads.jobs.remove(job)
            if self.outbox.withheld_last(first.guest):
                incoming["unseen"] = True
            joined = {"incoming": incoming, "summary": f'"{one_line(incoming["text"], 70)}"', "joined": True}
            self._threads.jobs.update(first, {**first.details, **joined})

    def _take_turn(self, engine: "Engine", guest: Guest, job: Job) -> None:
        from guesthouse.desk.engine import GraphRun

        self._home.emit(TurnBegan(guest.name))
        run = GraphRun(self._home, engine, guest, job, self._stop_check(engine, job))
        turn = run.complete()
        self._record(job, run, turn)
        self._home.emit(TurnEnded(guest.name, turn))

    def _stop_check(self, engine: "Engine", job: Job) -> Callable[[], bool]:
        """Polled during model calls. The lock is held through them, so nothing urgent may wait for one."""
        stop, seen, taken_by = self._stops[job.guest], {job.id}, self._threads.guests.taken_by
        # Staff who had the conversation already still need its messages translated.
        had_it = taken_by(job.guest)

        def should_stop() -> bool:
            if self._closing or stop.is_set() or (taken_by(job.guest) and not had_it):
                return True
            for waiting in self._threads.jobs.of_guest(job.guest):
                incoming = waiting.details.get("incoming")
                if waiting.id not in seen and incoming and engine.is_emergency(incoming["text"]):
                    stop.set()
                seen.add(waiting.id)
            return stop.is_set()

        return should_stop

    def _record(self, job: Job, run: "GraphRun", turn: Turn) -> None:
        """One commit moves the branch and ends the job, so a crash leaves the turn whole or still to do."""
        ledger, house = self._home.ledger, self._home.house
        reversals = job.details.get("caused", [])
        steps = [replace(step, caused=(*reversals, *step.caused)) for step in run.steps]
        with ledger.transaction():
            result = asdict(turn) | {"ending": ending_of(job, run.values)}
            self._threads.history.add_turn(job, steps, result, run.trace)
            self._threads.guests.advance(job.guest, turn.checkpoint, job.id)
            self._threads.jobs.remove(job)
            self.outbox.write(job, turn, run.values.get("last_message"))
            if run.error and job.kind == "decision":
                # It goes back to the inbox, as a new attempt.
                request = ledger.requests.get(job.details["request"])
                holds.close(ledger, house, request, "failed", note=run.error)
            # What a fork keeps joins its branch in a later job, and holds its rooms meanwhile.
            later = (each.details.get("notice", {}) for each in self._threads.jobs.of_guest(job.guest))
            kept = [request for notice in later for request in notice.get("kept", ())]
            holds.reconcile(ledger, house, job.guest, turn.waiting, sparing=kept)
