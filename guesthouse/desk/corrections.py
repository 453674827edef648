"""Correcting a reply: its turn runs again, and the desk learns from it and keeps it as a case."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from guesthouse.desk.consequences import asked_later
from guesthouse.desk.conversations import staff_name
from guesthouse.desk.forks import Forks, Rerun
from guesthouse.desk.guides import Guides, worded
from guesthouse.desk.home import Home, not_found
from guesthouse.desk.queue import JobQueue
from guesthouse.desk.timeline import Timeline
from guesthouse.desk.views import ForkPlan, Turn
from guesthouse.domain.conversation import Guest, accepted_text
from guesthouse.domain.corrections import READINGS, Corrected, Correction
from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import Fact
from guesthouse.domain.text import one_line
from guesthouse.text.masking import HIDDEN_NAME, anonymised, mask_cards, without_names

_TURNS_BACK = 200


@dataclass(frozen=True)
class Fix:
    """What a reply should have been: one of a reading, a fact's id and an answer in staff's own words."""

    reading: str | None = None
    fact: str | None = None
    answer: str | None = None
    slice: int | None = None
    """From 0. None is the whole message."""


@dataclass(frozen=True)
class CorrectableReply:
    """A past reply that staff can correct."""

    checkpoint: str
    summary: str
    text: str


@dataclass(frozen=True)
class CorrectionResult:
    turn: Turn
    learnt: Correction | None
    replaced: tuple[Correction, ...]
    """Those whose cases it broke."""


class BreaksCasesError(DeskError):
    def __init__(self, broken: Sequence[Correction]) -> None:
        cases = "; ".join(f"{c.id}, “{one_line(c.message, 60)}” ({c.fact or c.reading})" for c in broken)
        super().__init__(f"That would break a kept case: {cases}. Add --force to replace it, or --once.")
        self.broken = tuple(broken)


class Corrections:
    def __init__(self, home: Home, queue: JobQueue, timeline: Timeline, forks: Forks, guides: Guides) -> None:
        self._home, self._queue, self._timeline, self._forks = home, queue, timeline, forks
        self._guides, self._learnt = guides, home.threads.corrections

    def all(self) -> list[Correction]:
        """Oldest first."""
        return self._learnt.all()

    def replies(self, name: str, checkpoint: str | None = None, limit: int = 1) -> list[CorrectableReply]:
        """To the guest's messages, newest first, back from the checkpoint's turn or the branch's tip."""
        if found := list(islice(self._replies(self._timeline.step(name, checkpoint).id), limit)):
            return found
        raise DeskError("The desk has no reply there to correct. Choose a turn in which it read a message.")

    def plan(self, name: str, checkpoint: str | None = None) -> ForkPlan:
        """The message, its slices, and what a correction must keep or reverse. It changes nothing."""
        return self._forks.plan(name, self.replies(name, checkpoint)[0].checkpoint, Rerun())

    def correct(
        self,
        name: str,
        checkpoint: str | None,
        fix: Fix,
        *,
        by: str,
        effects: Literal["keep", "reverse"] | None = None,
        learn: bool = True,
        force: bool = False,
        keep: Collection[str] | None = None,
    ) -> CorrectionResult:
        """With `force`, it replaces the corrections whose cases it would break.

        Unless `keep` says otherwise, what the guest asked for in later turns goes on waiting.
        """
        guest, by, (reply,) = self._home.guest(name), staff_name(by), self.replies(name, checkpoint)
        values = self._timeline.snapshot(name, reply.checkpoint).values
        parts, names = values["parts"], self._names(guest)
        self._check(guest, fix, [part["route"] for part in parts], learn)
        message = values.get("english") or _unwrapped(values["incoming"]["text"], guest)
        words = None if fix.slice is None or len(parts) == 1 else parts[fix.slice]["text"]
        mistaken = self._queue.engine.read_without_context(words or message, ())[0]
        if learn and mistaken.plain and mistaken.label == "task.lockout":
            raise DeskError("What reads as a lockout always goes to staff. Correct it without learning it.")
        new = Correction(
            id="",
            text=anonymised(words or message, names),
            reading=fix.reading or "question",
            fact=fix.fact and self._fact(fix.fact).id,
            own_answer=False,
            mistaken_for=mistaken.family,
            message=anonymised(message, names),
            wrong_reply=anonymised(reply.text, names),
            right_reply="",
            by=by,
            at=self._home.now(),
        )
        if learn and not any(map(str.isalpha, new.text.replace(HIDDEN_NAME, ""))):
            raise DeskError("Less its names and numbers, that message has no words to learn from.")
        if fix.answer is not None:
            new = self._with_answer(new, fix.answer, parts[fix.slice or 0]["route"], names)
        try:
            broken = self._broken_by(new) if learn else []
            if broken and not force:
                raise BreaksCasesError(broken)
            again = Rerun(corrected=Corrected(text=words, reading=new.reading, fact=new.fact))
            if keep is None:
                keep = asked_later(self.plan(name, reply.checkpoint).at_stake)
            turn = self._forks.fork(name, reply.checkpoint, again, by=by, effects=effects, keep=keep)
        except DeskError:
            self._drop_answer(new)
            raise
        if not learn:
            return CorrectionResult(turn, None, ())
        new = replace(new, right_reply=anonymised(turn.reply, names))
        with self._home.db.transaction():
            new = replace(new, id=self._learnt.add(guest.id, new))
            for each in broken:
                self._learnt.remove(each)
        for each in broken:
            self._drop_answer(each)
        return CorrectionResult(turn, new, tuple(broken))

    def forget(self, id: str) -> Correction:
        """Takes back what was learnt, with its case and any answer that staff wrote for it."""
        if (correction := self._learnt.find(id)) is None:
            raise not_found("correction", id, listed_by="corrections")
        self._learnt.remove(correction)
        self._drop_answer(correction)
        return correction

    def adopt(self, corrections: Sequence[Correction]) -> None:
        """For a scratch desk: what another has learnt."""
        for each in corrections:
            self._learnt.add(self._home.new_or_known_guest("Corrected guests").id, each)

    def _replies(self, checkpoint: str) -> Iterator[CorrectableReply]:
        for at, turn in enumerate(self._timeline.turns(checkpoint, _TURNS_BACK)):
            result = self._home.threads.history.result(turn.id)
            # A turn that a fork left half way has its reply on another branch.
            whole = at == 0 or result.get("checkpoint") == turn.checkpoint
            if whole and result.get("routes") and not turn.pruned:
                yield CorrectableReply(result["checkpoint"], turn.summary, result["reply"])

    def _check(self, guest: Guest, fix: Fix, routes: Sequence[str], learn: bool) -> None:
        if sum(each is not None for each in (fix.reading, fix.fact, fix.answer)) != 1:
            raise DeskError("Say what it should have been: one reading, one fact or one answer.")
        if fix.reading is not None and fix.reading not in READINGS:
            known = ", ".join(READINGS)
            raise DeskError(f"There is no reading {one_line(fix.reading, 40)!r}. Choose from {known}.")
        if fix.fact is not None:
            self._fact(fix.fact)
        if fix.slice is not None and not 0 <= fix.slice < len(routes):
            raise DeskError(f"That message has {len(routes)} slice(s), so there is no slice {fix.slice + 1}.")
        if "emergency" in routes:
            raise DeskError("That message raised the alarm, and no correction can silence an alarm.")
        if guest.taken_by:
            raise DeskError(f"{guest.taken_by} has taken this conversation over. Hand it back first.")
        if fix.answer is not None and not learn:
            raise DeskError("An answer is saved for every guest. For this one alone, write to them as staff.")

    def _names(self, guest: Guest) -> list[str]:
        return [guest.name, *(booking.name for booking in self._home.ledger.bookings.of_guest(guest.id))]

    def _facts(self) -> dict[str, Fact]:
        return {fact.id: fact for guide in self._home.house.guides for fact in guide.facts}

    def _fact(self, id: str) -> Fact:
        if fact := self._facts().get(id.strip()):
            return fact
        raise not_found("fact", id, listed_by="facts")

    def _with_answer(self, new: Correction, answer: str, route: str, names: Sequence[str]) -> Correction:
        """The answer becomes a fact. It gets no `asks`, so that no guest's words are written to a guide."""
        answer, house = mask_cards(accepted_text(answer)), self._home.house
        if without_names(answer, names) != answer:
            raise DeskError("That answer names the guest, and other guests would get it. Leave the name out.")
        if same := next((fact for fact in self._facts().values() if answer in fact.text.values()), None):
            shared = any(each.own_answer and each.fact == same.id for each in self.all())
            return replace(new, fact=same.id, own_answer=shared)
        if self._guides.await_a_house:
            raise DeskError("The sample is running beside your guides. Set up your house to save an answer.")
        fact = self._guides.add(route if house.guide(route) else "house", worded(answer), (), False)
        return replace(new, fact=fact.id, own_answer=True)

    def _drop_answer(self, gone: Correction) -> None:
        if gone.own_answer and gone.fact and all(each.fact != gone.fact for each in self.all()):
            with suppress(DeskError):  # The owner may have deleted it already.
                self._guides.delete(gone.fact)

    def _broken_by(self, new: Correction) -> list[Correction]:
        """The kept cases that are read rightly now, and would not be."""
        engine, learnt = self._queue.engine, self.all()

        def holds(case: Correction, corrections: Sequence[Correction]) -> bool:
            wanted = READINGS[case.reading].label, case.fact
            return any(
                (each.label, each.fact) == wanted
                for each in engine.read_without_context(case.message, corrections)
            )

        near = [case for case in learnt if engine.readers().corrections.may_bear_on(new, case)]
        return [case for case in near if holds(case, learnt) and not holds(case, [*learnt, new])]


def _unwrapped(text: str, guest: Guest) -> str:
    from guesthouse.reading.unwrap import unwrap

    return unwrap(text, guest.name)
