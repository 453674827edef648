"""The "This was wrong" dialog, and the list of what the desk has learnt from it."""

from collections.abc import Iterator
from typing import Literal

from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.widgets import OptionList, RadioSet

from guesthouse.desk.consequences import asked_later
from guesthouse.desk.corrections import BreaksCasesError, CorrectableReply, CorrectionResult, Fix
from guesthouse.desk.forks import Rerun
from guesthouse.desk.guides import matching
from guesthouse.desk.views import ForkPlan
from guesthouse.domain.corrections import READINGS, Correction
from guesthouse.domain.house import Fact
from guesthouse.domain.text import in_language, one_line
from guesthouse.tui.language import current_language, tr
from guesthouse.tui.screens.base import Dialog, Session
from guesthouse.tui.text import (
    ACCENT,
    GOOD,
    MUTED,
    WARNING,
    WORDS,
    Row,
    Sheet,
    aside,
    fitted,
    labelled,
    text,
    worded,
)
from guesthouse.tui.widgets.consequences import KeepList, RetractionFields
from guesthouse.tui.widgets.controls import (
    ActionButton,
    Dropdown,
    Radio,
    RadioGroup,
    TextBox,
    TextInput,
    TickBox,
    field,
    foot,
)

_WORDS = WORDS["correct"]
_LABEL = 12
_MOST_REPLIES, _SHOWN = 30, 120


class CorrectScreen(Dialog[str]):
    def __init__(self, session: Session, guest: str, checkpoint: str | None) -> None:
        super().__init__(session)
        self._guest, self._checkpoint = guest, checkpoint
        self._replies: dict[str, CorrectableReply] = {}
        self._facts: list[Fact] = []
        self.plan: ForkPlan | None = None
        self.outcome: CorrectionResult | None = None
        self._warned_of: Fix | None = None

    def compose(self) -> ComposeResult:
        with self.frame(_WORDS["title"], "wide"):
            yield VerticalScroll(classes="body", can_focus=False)
            yield from foot(
                ActionButton(_WORDS["correct"], "correct", classes="main"),
                ActionButton(_WORDS["list"], "learnt"),
            )

    async def load(self) -> None:
        if self.busy or self.outcome:
            return
        corrections, guest = self.desk.corrections, self._guest
        if not self._replies:
            (shown,) = await self.read(lambda: corrections.replies(guest, self._checkpoint))
            replies = await self.read(lambda: corrections.replies(guest, limit=_MOST_REPLIES))
            self._facts = await self.read(
                lambda: [f for guide in self.desk.house.guides for f in guide.facts]
            )
            await self._build(replies if shown in replies else [shown, *replies], shown)
        reply = self._replies[self._chosen("reply")]
        plan = await self.read(lambda: corrections.plan(guest, reply.checkpoint))
        if plan != self.plan:
            self._show_plan(reply, plan)
        await self._show_consequences(reply, plan)
        self.plan = plan

    async def _show_consequences(self, reply: CorrectableReply, plan: ForkPlan) -> None:
        # The wrong reply's own ticket is in the ledger's list, and the new reply takes its place.
        keep_list, own = self.query_one(KeepList), [each.id for each in plan.at_stake if each.redone]
        effects = "keep" if plan.obstacle else self._effects()
        closes = [each for each in plan.at_stake if effects == "reverse" and not each.redone]
        listed = [each for each in plan.at_stake if each.kind != "ticket" or each in closes]
        await keep_list.show(listed, ticked=asked_later(listed))
        keep = [*keep_list.kept, *(each for each in own if each not in [shown.id for shown in listed])]
        preview = self.desk.forks.preview
        after = await self.read(
            lambda: preview(self._guest, reply.checkpoint, Rerun(), effects=effects, keep=keep)
        )
        if not self.outcome:
            self.query_one(RetractionFields).show(after)

    def _effects(self) -> Literal["keep", "reverse"]:
        return "keep" if self.query_one("#keep", Radio).value else "reverse"

    async def _build(self, replies: list[CorrectableReply], shown: CorrectableReply) -> None:
        messages = Dropdown(
            ((tr(each.summary), each.checkpoint) for each in replies), shown.checkpoint, id="reply"
        )
        readings = ((_WORDS["readings"][name], name) for name in READINGS if name != "person")
        effects = (Radio(_WORDS[each], each == "keep", id=each) for each in ("keep", "reverse"))
        search = TextInput(placeholder=WORDS["guides"]["search_example"], id="search")
        await self.query_one(".body").mount(
            field(_WORDS["message"], messages),
            Sheet(id="was"),
            field(_WORDS["slice"], Dropdown([(_WORDS["whole"], "")], id="slice"), "slice"),
            field(_WORDS["should"], RadioGroup(_WORDS["ways"], "reading", id="way"), "spaced"),
            field(_WORDS["reading"], Dropdown(readings, id="reading"), "optional for-reading"),
            field(_WORDS["search"], search, "optional for-fact"),
            field(_WORDS["fact"], Dropdown(self._found(""), id="found"), "optional for-fact"),
            field(_WORDS["answer"], TextBox(id="answer", compact=True), "optional for-answer"),
            field(_WORDS["learn"], TickBox(True, id="learn"), "optional for-reading for-fact for-person"),
            Vertical(
                Sheet(id="since"),
                field("", RadioSet(*effects, id="effects", compact=True)),
                id="ledger",
                classes="spaced",
            ),
            KeepList(),
            RetractionFields(),
        )
        self._replies = {each.checkpoint: each for each in replies}
        self._show_way()
        self.query_one("#way").focus()

    def _show_plan(self, reply: CorrectableReply, plan: ForkPlan) -> None:
        self.query_one("#was", Sheet).show([labelled(_WORDS["was"], one_line(reply.text, _SHOWN), _LABEL)])
        if not self.plan or plan.step != self.plan.step:
            slices = ((one_line(each.text), str(at)) for at, each in enumerate(plan.slices))
            self.query_one("#slice", Dropdown).offer([(_WORDS["whole"], ""), *slices])
            self.query_one(".slice").display = len(plan.slices) > 1
        lines = [text(f"• {tr(entry.summary)}") for entry in plan.effects]
        lines += [worded((plan.obstacle, WARNING))] if plan.obstacle else []
        rows = (labelled("" if at else _WORDS["ledger"], line, _LABEL) for at, line in enumerate(lines))
        self.query_one("#since", Sheet).show(rows)
        self.query_one("#ledger").display = bool(plan.effects)
        self.query_one("#reverse").disabled = plan.obstacle is not None
        # A ticket that the wrong reply opened is seldom wanted. Anything more is for staff to choose.
        its_own = reply.checkpoint == next(iter(self._replies)) and len(plan.slices) == 1
        spare = its_own and not plan.obstacle and all(entry.kind == "ticket" for entry in plan.effects)
        self.query_one("#reverse" if spare else "#keep", Radio).value = True

    def _found(self, search: str) -> list[tuple[str, str]]:
        found = matching(self._facts, search)
        choices = [(one_line(in_language(fact.text, current_language())), fact.id) for fact in found]
        return choices or [(_WORDS["no_fact"], "")]

    def _show_way(self) -> None:
        way = self.query_one(RadioGroup).chosen
        for row in self.query(".optional"):
            row.display = row.has_class(f"for-{way}")

    def _chosen(self, key: str) -> str:
        return self.query_one(f"#{key}", Dropdown).chosen

    def on_radio_set_changed(self) -> None:
        self._show_way()
        self.reload()

    def on_checkbox_changed(self) -> None:
        self.reload()

    def on_select_changed(self) -> None:
        self.reload()

    def on_input_changed(self, event: TextInput.Changed) -> None:
        self.query_one("#found", Dropdown).offer(self._found(event.value))

    def _fix(self) -> Fix:
        part = int(self._chosen("slice")) if self._chosen("slice") else None
        match self.query_one(RadioGroup).chosen:
            case "fact":
                return Fix(fact=self._chosen("found") or None, slice=part)
            case "answer":
                return Fix(answer=self.query_one(TextBox).text, slice=part)
            case "person":
                return Fix("person", slice=part)
        return Fix(self._chosen("reading"), slice=part)

    def action_correct(self) -> None:
        if (plan := self.plan) is None or self.outcome:
            return
        corrections, guest, checkpoint, fix = (
            self.desk.corrections,
            self._guest,
            self._chosen("reply"),
            self._fix(),
        )
        learn = fix.answer is not None or self.query_one("#learn", TickBox).value
        effects, keep, retraction = (
            self._effects(),
            self.query_one(KeepList).kept,
            self.query_one(RetractionFields),
        )
        retracts, words = retraction.wanted, retraction.edited

        def correct() -> CorrectionResult | tuple[Correction, ...] | None:
            now, left = corrections.plan(guest, checkpoint), self.desk.conversations.guest(guest).branch
            if (now.effects, now.at_stake) != (plan.effects, plan.at_stake):
                return None
            by, force = self.session.staff, fix == self._warned_of
            try:
                outcome = corrections.correct(
                    guest, checkpoint, fix, by=by, effects=effects, learn=learn, force=force, keep=keep
                )
            except BreaksCasesError as error:
                return error.broken
            if retracts:
                self.desk.forks.retract(guest, left, by=by, text=words)
            return outcome

        def done(result: CorrectionResult | tuple[Correction, ...] | None) -> None:
            if result is None:
                self.say_problem(_WORDS["changed"])
            elif isinstance(result, CorrectionResult):
                self._show_outcome(result)
            else:
                self._warned_of = fix
                cases = "; ".join(f"{c.id} “{one_line(c.message, 40)}” → {_taught(c)}" for c in result)
                self.say_problem(_WORDS["breaks"].format(cases=cases))

        self.submit(correct, done)

    def _show_outcome(self, outcome: CorrectionResult) -> None:
        self.outcome = outcome
        body = self.query_one(".body")
        for child in body.children:
            child.display = False
        body.mount(Sheet(_outcome_rows(outcome), id="outcome"))
        self.query_one("#close").focus()
        self.query_one("#correct").display = False

    def action_learnt(self) -> None:
        self.app.push_screen(LearntScreen(self.session))

    def action_close(self) -> None:
        self.finish(self._guest if self.outcome else None)


def _taught(correction: Correction) -> str:
    if correction.own_answer:
        return str(_WORDS["ways"]["answer"])
    return correction.fact or str(_WORDS["readings"][correction.reading])


def _outcome_rows(outcome: CorrectionResult) -> Iterator[Row]:
    def step(words: str) -> Row:
        return Row(text((words, "bold")), text(("✓ ", GOOD)))

    def under(words: str) -> Row:
        return Row(text(words), text("  "))

    yield step(_WORDS["ran"].format(branch=outcome.turn.branch))
    yield under(outcome.turn.reply)
    if learnt := outcome.learnt:
        yield Row()
        yield step(_WORDS["learnt"].format(id=learnt.id))
        yield under(f"“{one_line(learnt.text, _SHOWN)}” → {_taught(learnt)}")
        yield Row()
        yield step(_WORDS["kept"])
    if outcome.replaced:
        yield under(_WORDS["replaced"].format(ids=", ".join(each.id for each in outcome.replaced)))


class LearntScreen(Dialog[None]):
    AUTO_FOCUS = "OptionList"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._learnt: list[Correction] | None = None

    def compose(self) -> ComposeResult:
        with self.frame(_WORDS["list"], "wide tall learnt"):
            yield OptionList(compact=True)
            yield Sheet(id="case")
            yield from foot(ActionButton(_WORDS["take_back"], "take_back", classes="bad"))

    async def load(self) -> None:
        learnt = (await self.read(self.desk.corrections.all))[::-1]
        if learnt != self._learnt:
            options, self._learnt = self.query_one(OptionList), learnt
            options.set_options(
                fitted(text((each.id, MUTED)), 6)
                + fitted(text((_taught(each), ACCENT)), 26)
                + text(f" {one_line(each.text, 40)}")
                for each in learnt
            )
            options.highlighted = 0 if learnt else None
            self.query_one("#take_back").disabled = not learnt
            self.on_option_list_option_highlighted()

    def _highlighted(self) -> Correction | None:
        at = self.query_one(OptionList).highlighted
        return self._learnt[at] if self._learnt and at is not None else None

    def on_option_list_option_highlighted(self) -> None:
        rows = [aside(_WORDS["nothing"])]
        if each := self._highlighted():
            said = {"message": each.message, "was": each.wrong_reply, "now": each.right_reply}
            rows = [labelled(_WORDS[key], one_line(words, _SHOWN), _LABEL) for key, words in said.items()]
            rows.append(labelled(_WORDS["by"], f"{each.by}, {each.at:%Y-%m-%d}", _LABEL))
        self.query_one("#case", Sheet).show(rows)

    def action_take_back(self) -> None:
        if each := self._highlighted():
            self.submit(
                lambda: self.desk.corrections.forget(each.id),
                lambda _: self.tell(_WORDS["took_back"].format(id=each.id)),
            )
