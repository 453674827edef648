"""Rewinding. A fork starts a branch at a checkpoint; the ledger keeps or reverses what came after it."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import count, takewhile
from typing import Any, Literal

from guesthouse.desk import snapshots
from guesthouse.desk.consequences import Consequences, at_stake, consequences_of_leaving
from guesthouse.desk.conversations import message_job, staff_name
from guesthouse.desk.home import Home
from guesthouse.desk.inbox import Inbox
from guesthouse.desk.queue import JobQueue
from guesthouse.desk.timeline import Timeline, short_id
from guesthouse.desk.views import ForkPlan, OpenItem, Turn
from guesthouse.domain.conversation import MAX_MESSAGE, Branch, Guest, Notice, Step, accepted_name
from guesthouse.domain.corrections import Corrected
from guesthouse.domain.errors import DeskError
from guesthouse.domain.ledger import Decision, Entry
from guesthouse.domain.text import one_line
from guesthouse.ledger import holds
from guesthouse.ledger.effects import IrreversibleError, carry_out, obstacle, reverse, standing
from guesthouse.text.masking import mask_cards
from guesthouse.text.words import data_file

# No turn has more checkpoints than the graph's step limit, and a few decisions may follow it.
_LOOK_BACK = 200


@dataclass(frozen=True)
class Continue:
    """Goes on from the checkpoint. A message comes next if the graph was at rest, else replaces one."""

    message: str | None = None


@dataclass(frozen=True)
class Rerun:
    """Runs the guest's last message again, or this one in its place."""

    edited: str | None = None
    corrected: Corrected | None = None
    """How staff say that it must be read."""


@dataclass(frozen=True)
class Reroute:
    """Sends one slice of the guest's last message down another route."""

    route: str
    slice: int = 0


@dataclass(frozen=True)
class Decide:
    """At an approval, decides afresh. The request needs naming only where several wait."""

    approved: bool
    request: str | None = None
    amount: Decimal | None = None
    note: str = ""


Action = Continue | Rerun | Reroute | Decide


class Forks:
    def __init__(self, home: Home, queue: JobQueue, timeline: Timeline, inbox: Inbox) -> None:
        self._home, self._queue, self._timeline, self._inbox = home, queue, timeline, inbox
        self._ledger, self._guests, self._history = home.ledger, home.threads.guests, home.threads.history

    def plan(self, name: str, checkpoint: str, action: Action | None = None) -> ForkPlan:
        """Changes nothing. The effects depend on the action: a message runs again from its start."""
        guest, chosen = self._home.guest(name), self._timeline.step(name, checkpoint)
        step = self._fork_point(guest, chosen, action or Continue())
        source = self._source(guest, chosen)
        waiting = self._waiting(guest, step.id)
        effects = self._effects(source.tip, step, waiting)
        turn = () if _at_rest(step) else self._history.of_turn(self._history.turns_back(step.id, 1)[0].id)
        redone = {number for each in turn if "reply" in each.ran for number in each.caused}
        arrival, routing = self._arrival(guest, chosen), self._routing(chosen)
        return ForkPlan(
            step=step,
            branch=source.name,
            name=self._free_name(guest, None),
            effects=tuple(effects),
            obstacle=obstacle(self._ledger, effects),
            message=self._queue.engine.incoming_at(guest.id, arrival.id)["text"] if arrival else None,
            slices=snapshots.slices_in(self._values(guest, routing)) if routing else (),
            waiting=tuple(self._values(guest, chosen)["open_requests"]) if "approval" in chosen.next else (),
            at_stake=at_stake(self._home, guest, waiting, effects, redone),
        )

    def fork(
        self,
        name: str,
        checkpoint: str,
        action: Action | None = None,
        *,
        by: str,
        effects: Literal["keep", "reverse"] | None = None,
        branch: str | None = None,
        keep: Collection[str] = (),
    ) -> Turn:
        """The reversal, the branch and its first job are one commit, so no fork is left half made.

        `keep` names what must go on waiting, of the plan's `at_stake`.
        """
        action, by = action or Continue(), staff_name(by)
        guest, chosen = self._home.guest(name), self._timeline.step(name, checkpoint)
        step, jobs = self._fork_point(guest, chosen, action), self._home.threads.jobs
        values = self._values(guest, step)
        waiting = values.get("open_requests", [])
        with self._queue.idle_transaction(guest.id):
            source = self._source(guest, chosen)
            since = self._effects(source.tip, step, waiting)
            reversed_by, kept = self._leave(guest, waiting, keep, since, effects, by)
            branch = self._free_name(guest, branch)
            self._guests.add_branch(guest.id, branch, source.name, step.id)
            self._guests.switch(guest.id, branch)
            self._queue.outbox.follow_branch(guest.id, step.id)
            first = {"summary": f"Forked from {source.name} at {short_id(step.id)}", "caused": reversed_by}
            last = jobs.add(guest.id, "fork", first | self._first_job(guest, step, values, action))
            keeping = self._carry_over(guest, kept)
            if isinstance(action, Continue) and action.message is not None and _at_rest(step):
                last = jobs.add(guest.id, "message", message_job("guest", action.message))
            if isinstance(action, Decide):
                request = _request_to_decide(action, step, waiting)
                decision = Decision(action.approved, action.amount, by, action.note, self._home.now())
                _, last = self._inbox.record_decision(request, decision)
        turn, rest = self._queue.result(last), self._queue.result(max(last, keeping))
        return replace(turn, checkpoint=rest.checkpoint, waiting=rest.waiting)

    def preview(
        self,
        name: str,
        checkpoint: str,
        action: Action | None = None,
        *,
        effects: Literal["keep", "reverse"] = "keep",
        keep: Collection[str] = (),
    ) -> Consequences:
        """What such a fork would leave, found by trying it on the ledger. No message is run."""
        guest, chosen = self._home.guest(name), self._timeline.step(name, checkpoint)
        step, left = self._fork_point(guest, chosen, action or Continue()), self._home.branch(guest).tip
        waiting, language = self._waiting(guest, step.id), self._language(guest)
        since = self._effects(self._source(guest, chosen).tip, step, waiting)
        with self._ledger.transaction(dry_run=True):
            self._leave(guest, waiting, keep, since, effects, "")
            if isinstance(action, Decide):
                request = _request_to_decide(action, step, waiting)
                # A decision that cannot be made is refused by the fork itself.
                with suppress(DeskError):
                    decision = Decision(action.approved, action.amount, "staff", "", self._home.now())
                    self._inbox.record_decision(request, decision)
                    carry_out(self._ledger, self._home.house, request)
            return consequences_of_leaving(self._home, guest, left, language)

    def switch(self, name: str, branch: str, *, keep: Collection[str] = ()) -> None:
        """Requests that wait on that branch come back to the inbox, and their rooms are checked again."""
        guest = self._home.guest(name)
        with self._queue.idle_transaction(guest.id):
            target = self._home.branch(guest, branch)
            _, kept = self._leave(guest, self._waiting(guest, target.tip), keep)
            self._guests.switch(guest.id, target.name)
            self._queue.outbox.follow_branch(guest.id, target.tip)
            self._carry_over(guest, kept)

    def preview_switch(
        self, name: str, branch: str, *, keep: Collection[str] = ()
    ) -> tuple[tuple[OpenItem, ...], Consequences]:
        """Changes nothing."""
        guest = self._home.guest(name)
        waiting, language = self._waiting(guest, self._home.branch(guest, branch).tip), self._language(guest)
        with self._ledger.transaction(dry_run=True):
            listed = at_stake(self._home, guest, waiting)
            self._leave(guest, waiting, keep)
            return listed, consequences_of_leaving(self._home, guest, self._home.branch(guest).tip, language)

    def contradictions(self, name: str, branch: str | None = None) -> Consequences:
        """What a branch, or else the current one's parent, said that the ledger no longer bears out."""
        guest = self._home.guest(name)
        left = self._home.branch(guest, branch or self._home.branch(guest).parent)
        return consequences_of_leaving(self._home, guest, left.tip, self._language(guest))

    def retract(self, name: str, branch: str | None, *, by: str, text: str | None = None) -> Turn | None:
        """Sends the correction as staff's words: the draft, unless given others. None if none is due."""
        if not (draft := self.contradictions(name, branch).draft):
            return None
        guest, job = self._home.guest(name), message_job("staff", text or draft, staff_name(by))
        return self._queue.finish(guest.id, self._home.threads.jobs.add(guest.id, "message", job))

    def rename(self, name: str, branch: str, new_name: str) -> None:
        guest = self._home.guest(name)
        with self._ledger.transaction():
            old = self._home.branch(guest, branch).name
            self._guests.rename_branch(guest.id, old, self._free_name(guest, new_name))

    def _leave(
        self,
        guest: Guest,
        waiting: list[str],
        keep: Collection[str],
        effects: Sequence[Entry] = (),
        choice: str | None = None,
        by: str = "",
    ) -> tuple[list[int], list[str]]:
        """Puts the ledger in step with the new branch. Returns the reversals, and the requests kept."""
        listed = {each.id: each for each in at_stake(self._home, guest, waiting, effects)}
        keep = [each.upper() for each in keep]
        if unknown := [each for each in keep if each not in listed]:
            raise DeskError(
                f"{one_line(unknown[0], 40)} is not among what would be shelved or closed: "
                f"{', '.join(listed) or 'nothing'}."
            )
        reversals = self._settle_effects([each for each in effects if each.subject not in keep], choice, by)
        kept = [each.id for each in listed.values() if each.id in keep and each.kind != "ticket"]
        holds.reconcile(self._ledger, self._home.house, guest.id, waiting, sparing=kept)
        return reversals, kept

    def _carry_over(self, guest: Guest, kept: list[str]) -> int:
        """Queues the turn that makes them wait on the current branch. Returns its job, or 0."""
        summary = data_file("staff")["notices"]["kept"].format(requests=", ".join(kept))
        details = {"notice": Notice(about="kept", bookings=[], kept=kept), "summary": summary}
        return self._home.threads.jobs.add(guest.id, "notice", details) if kept else 0

    def _waiting(self, guest: Guest, checkpoint: str | None) -> list[str]:
        values = self._queue.engine.get_state(guest.id, checkpoint).values if checkpoint else {}
        return list(values.get("open_requests", []))

    def _language(self, guest: Guest) -> str:
        return self._queue.engine.profile(guest.id).language or "en"

    def _fork_point(self, guest: Guest, chosen: Step, action: Action) -> Step:
        replaces = isinstance(action, Continue) and action.message is not None and not _at_rest(chosen)
        if isinstance(action, Rerun) or replaces:
            step, lack = self._arrival(guest, chosen), "No message from the guest is stored before"
        elif isinstance(action, Reroute):
            step, lack = self._routing(chosen), "No message had been routed by"
        else:
            return chosen
        if step is None:
            raise DeskError(f"{lack} checkpoint {short_id(chosen.id)}. Choose a later one.")
        return step

    def _first_job(self, guest: Guest, step: Step, values: Any, action: Action) -> dict[str, Any]:
        match action:
            case Rerun(edited=str(text)) | Continue(message=str(text)) if not _at_rest(step):
                return message_job("guest", text)
            case Rerun(corrected=dict(corrected)):
                incoming = self._queue.engine.incoming_at(guest.id, step.id)
                summary = message_job("guest", incoming["text"][:MAX_MESSAGE])["summary"]
                return {"incoming": incoming | {"corrected": corrected}, "summary": f"{summary}, corrected"}
            case Rerun():
                said = self._queue.engine.incoming_at(guest.id, step.id)["text"]
                return {"summary": message_job("guest", said[:MAX_MESSAGE])["summary"]}
            case Reroute():
                parts = self._rerouted(values["parts"], action)
                return {"parts": parts, "summary": f"Rerouted to {action.route}"}
        return {}

    def _rerouted(self, parts: list[dict[str, Any]], action: Reroute) -> list[dict[str, Any]]:
        routes = self._home.house.routes
        if action.route not in routes:
            raise DeskError(f"There is no route {action.route!r}. Choose from {', '.join(routes)}.")
        if not 0 <= action.slice < len(parts):
            raise DeskError(
                f"That message has {len(parts)} slice(s), so there is no slice {action.slice + 1}."
            )
        old = parts[action.slice]
        intent = old["intent"] if old["route"] == action.route else ""
        new = {"text": old["text"], "route": action.route, "intent": intent, "confidence": 1.0, "by": "staff"}
        return [new if number == action.slice else part for number, part in enumerate(parts)]

    def _arrival(self, guest: Guest, step: Step) -> Step | None:
        """The input checkpoint of the guest's last message by this step."""
        inputs = filter(_is_input, self._history.steps_back(step.id, _LOOK_BACK))
        incoming_at = self._queue.engine.incoming_at
        return next((each for each in inputs if _from_guest(incoming_at(guest.id, each.id))), None)

    def _routing(self, step: Step) -> Step | None:
        """The checkpoint just after this step's message was classified, even if that came later."""
        turn = self._history.turns_back(step.id, 1)[0]
        earlier = takewhile(lambda each: not _is_input(each), self._history.steps_back(step.id, _LOOK_BACK))
        steps = (*earlier, *self._history.of_turn(turn.id))
        return next((each for each in steps if "classify" in each.ran), None)

    def _source(self, guest: Guest, step: Step) -> Branch:
        """The current branch if the checkpoint is on it, and else the branch that made it."""
        current = self._home.branch(guest)
        if self._history.last_in_common(current.tip, step.id) == step:
            return current
        return self._home.branch(guest, self._history.turns_back(step.id, 1)[0].branch)

    def _effects(self, tip: str | None, step: Step, waiting: list[str]) -> list[Entry]:
        """What the branch caused after the step, and what a fork kept of the requests that wait there."""
        kept = {request.effect for request in map(self._ledger.requests.get, waiting) if request.effect}
        caused = self._history.caused_up_to(tip) - self._history.caused_up_to(step.id)
        return standing(self._ledger, caused | kept)

    def _settle_effects(self, effects: list[Entry], choice: str | None, by: str) -> list[int]:
        if not effects or choice == "keep":
            return []
        if choice is None:
            listed = "; ".join(entry.summary for entry in effects)
            raise DeskError(f"After that checkpoint came: {listed}. Fork with --keep or --reverse.")
        try:
            return reverse(self._ledger, effects, by)
        except IrreversibleError as error:
            raise DeskError(f"{error} Nothing was reversed. Fork with --keep instead.") from None

    def _free_name(self, guest: Guest, wanted: str | None) -> str:
        taken = {branch.name for branch in self._guests.branches(guest.id)}
        if wanted is None:
            return next(name for number in count(1) if (name := f"fork-{number}") not in taken)
        if (wanted := mask_cards(accepted_name(wanted, "branch"))) in taken:
            raise DeskError(f"{guest.name} already has a branch named {wanted!r}. Choose another name.")
        return wanted

    def _values(self, guest: Guest, step: Step) -> dict[str, Any]:
        return dict(self._queue.engine.get_state(guest.id, step.id).values)


def _is_input(step: Step) -> bool:
    return snapshots.START in step.next


def _at_rest(step: Step) -> bool:
    return step.next in ((), ("approval",))


def _from_guest(incoming: dict[str, Any]) -> bool:
    return incoming.get("role") == "guest" and not incoming.get("failed")


def _request_to_decide(action: Decide, step: Step, waiting: list[str]) -> str:
    if "approval" not in step.next:
        raise DeskError(
            f"Nothing waited for staff at checkpoint {short_id(step.id)}. Choose one where something did."
        )
    request = action.request.upper() if action.request else waiting[0] if len(waiting) == 1 else None
    if request is None or request not in waiting:
        raise DeskError(f"Name one of the requests that waited there: {', '.join(waiting)}.")
    return request
