"""The desk's graph for `langgraph dev`, on a scratch home.

That server keeps its own checkpoints, knows nothing of the desk's queue, and can build a context only from
JSON. So each node is wrapped to get its `Context`, and two of them also do what the queue would have done.
"""

import shutil
import threading
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NotRequired, cast

from langgraph.config import get_config
from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import interrupt
from pydantic import BaseModel, ConfigDict, ValidationError
from typing_extensions import TypedDict

from guesthouse.desk.api import chosen_settings
from guesthouse.desk.conversations import message_job
from guesthouse.desk.home import TAUGHT, Home, house_of
from guesthouse.desk.inbox import Inbox
from guesthouse.desk.queue import JobQueue
from guesthouse.domain.conversation import Guest
from guesthouse.domain.errors import DeskError
from guesthouse.domain.ledger import Decision
from guesthouse.domain.money import parse_amount
from guesthouse.files.disk import write_privately
from guesthouse.files.house.folder import HOUSE_FILE, has_house
from guesthouse.files.house.guides import GUIDES, guide_files
from guesthouse.graph.build import STEP_LIMIT, build_graph
from guesthouse.graph.context import ModelCalls
from guesthouse.graph.state import State, Update
from guesthouse.ledger import holds
from guesthouse.settings import Settings

SCRATCH = Path(".langgraph_api", "home")
"""Beside the server's threads, which refer to its ledger, so that the two are deleted together."""

_Node = Callable[..., Update]


class Input(TypedDict):
    message: str
    guest: NotRequired[str]
    """The thread keeps it. By default each thread has a new guest."""


class StudioState(State, total=False):
    message: str
    guest: str
    caused_before: list[int]
    """The ledger entries of this branch's earlier turns."""


class Answer(BaseModel):
    """What an interrupt is resumed with."""

    model_config = ConfigDict(extra="forbid", strict=True)

    approved: bool
    request: str | None = None
    amount: float | str | None = None
    note: str = ""


def scratch_settings(real: Settings, scratch: Path) -> Settings:
    """Copies the house's files afresh. The real database is never opened, so no guest's data is copied."""
    if real.home.resolve().is_relative_to(scratch.resolve()):
        raise DeskError(f"{scratch} is Studio's scratch home. Set GUESTHOUSE_HOME to another folder.")
    (scratch / HOUSE_FILE).unlink(missing_ok=True)
    for folder in (GUIDES, TAUGHT):
        shutil.rmtree(scratch / folder, ignore_errors=True)
    own = has_house(real.home)
    house_of(real.home, is_sample=not own)  # A mistake is named in the file to mend, and not in its copy.
    guides = guide_files(real.home / GUIDES if own else real.home / TAUGHT / GUIDES)
    for path in [*guides, *([real.home / HOUSE_FILE] if own else [])]:
        write_privately(scratch / path.relative_to(real.home), path.read_bytes())
    return real.scratch(scratch)


class _ScratchDesk:
    def __init__(self) -> None:
        self._home = Home(scratch_settings(chosen_settings(), SCRATCH.absolute()))
        queue = JobQueue(self._home)
        self._engine, self._inbox = queue.engine, Inbox(self._home, queue)
        self._calls_of = lru_cache(self._new_calls)

    def run(self, name: str, node: _Node, state: StudioState, runtime: Runtime[Any]) -> Update:
        guest = self._guest(name, state, runtime)
        if name in ("screen", "approval"):
            # A run starts at one of these. If it is a fork, other requests waited at its checkpoint.
            holds.reconcile(self._home.ledger, self._home.house, guest.id, state.get("open_requests", []))
        if name == "approval":
            return {"decision": self._decided(node(state)["decision"], state["open_requests"])}
        arrived = _arriving(state, guest) if name == "screen" else {}
        state = cast(StudioState, {**state, **arrived})
        calls = self._calls_of(get_config()["metadata"]["run_id"])
        context = self._engine.context(guest, calls, lambda: set(state.get("caused_before", [])))
        return arrived | node(state, runtime.override(context=context))

    def _new_calls(self, run: str) -> ModelCalls:
        """A run's nodes share one budget."""
        seconds = self._home.settings.model_seconds
        return ModelCalls(self._engine.keeper.for_turn(), self._engine.prefix, seconds, lambda: False)

    def _guest(self, node: str, state: StudioState, runtime: Runtime[Any]) -> Guest:
        assert runtime.store
        thread = str(get_config()["configurable"]["thread_id"])
        # A specialist is sent a brief, and not the state, so it finds its guest in the store.
        if node == "specialist" and (noted := runtime.store.get(("threads", thread), "guest")):
            return self._home.guest(noted.value["name"])
        guest = self._home.new_or_known_guest(state.get("guest") or f"Studio {thread[-6:]}")
        if node == "supervisor":
            runtime.store.put(("threads", thread), "guest", {"name": guest.name})
        return guest

    def _decided(self, answer: object, waiting: list[str]) -> dict[str, Any]:
        """A node that raised would be given the same answer for ever, so a refusal interrupts again."""
        while True:
            try:
                return self._record(Answer.model_validate(answer), waiting)
            except ValidationError:
                problem = 'Resume with {"approved": true} or false. It may add request, amount and note.'
            except DeskError as error:
                problem = str(error)
            answer = interrupt({"requests": waiting, "problem": problem})

    def _record(self, answer: Answer, waiting: list[str]) -> dict[str, Any]:
        request = answer.request.upper() if answer.request else waiting[0] if len(waiting) == 1 else ""
        if request not in waiting:
            raise DeskError(f'Give one of these as "request": {", ".join(waiting)}.')
        amount = None if answer.amount is None else parse_amount(str(answer.amount))
        decision = Decision(answer.approved, amount, "Studio", answer.note, self._home.now())
        jobs = self._home.threads.jobs
        with self._home.db.transaction():
            guest, _ = self._inbox.record_decision(request, decision)
            (job,) = jobs.of_guest(guest)
            jobs.remove(job)  # This run takes its place.
        return {"request": request, "attempt": job.details["attempt"]}


def _arriving(state: StudioState, guest: Guest) -> Update:
    """The message, as the desk would accept it. `screen` is about to empty `caused`."""
    incoming = message_job("guest", state.get("message", ""))["incoming"]
    caused = sorted({*state.get("caused_before", []), *state.get("caused", [])})
    return {"incoming": incoming, "message": "", "guest": guest.name, "caused_before": caused}


@cache
def studio_graph() -> CompiledStateGraph[Any, Any, Any, Any]:
    """The nodes and edges are read from the desk's own graph, so the two cannot drift apart."""
    opening, opened = threading.Lock(), cache(_ScratchDesk)

    def wrapped(name: str, node: _Node) -> _Node:
        def run(state: Any, runtime: Runtime[Any]) -> Update:
            try:
                # Opened by the first node, on a worker thread: the server refuses blocking calls on its own.
                with opening:
                    desk = opened()
                return desk.run(name, node, state, runtime)
            except DeskError as error:
                # The server hides the words of an error whose class it does not know.
                raise ValueError(str(error)) from error

        return run

    own, graph = build_graph().builder, StateGraph(StudioState, input_schema=Input)
    for name, spec in own.nodes.items():
        schema = StudioState if spec.input_schema is State else spec.input_schema
        node = wrapped(name, cast(Any, spec.runnable).func)
        graph.add_node(name, node, input_schema=schema, defer=spec.defer)
    graph.edges, graph.branches = own.edges, own.branches
    graph.schemas[State] = own.schemas[State]  # The conditional edges read it.
    return graph.compile(name="guesthouse").with_config(recursion_limit=STEP_LIMIT)
