"""The fork dialog: what to do differently from a checkpoint, and what becomes of the ledger."""

from typing import Literal

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import RadioSet

from guesthouse.desk.consequences import asked_later
from guesthouse.desk.forks import Action, Continue, Decide, Reroute, Rerun
from guesthouse.desk.timeline import short_id
from guesthouse.desk.views import ForkPlan
from guesthouse.domain.channels import Reply
from guesthouse.domain.errors import DeskError
from guesthouse.domain.money import parse_amount
from guesthouse.domain.text import one_line
from guesthouse.tui.language import tr
from guesthouse.tui.screens.base import Dialog, Session, error_message
from guesthouse.tui.text import MUTED, WARNING, WORDS, Row, Sheet, labelled, text, worded
from guesthouse.tui.widgets.consequences import KeepList, RetractionFields, copy_button
from guesthouse.tui.widgets.controls import (
    ActionButton,
    Dropdown,
    Radio,
    RadioGroup,
    TextBox,
    TextInput,
    field,
    foot,
)

# The effects depend on where an action starts, and not on its details.
_STARTS: dict[str, Action] = {"again": Rerun(), "edit": Rerun(), "reroute": Reroute("")}
_LABEL = 12


class ForkScreen(Dialog[str]):
    def __init__(self, session: Session, guest: str, checkpoint: str) -> None:
        super().__init__(session)
        self._guest, self._checkpoint = guest, checkpoint
        self._here: ForkPlan | None = None
        self.planned: tuple[str, ForkPlan] | None = None
        """The way that was last planned, with the plan that the dialog lists."""
        self._branches = 0
        self._had_to_reverse = False

    def compose(self) -> ComposeResult:
        with self.frame("Fork: rewind onto a new branch", "wide"):
            yield VerticalScroll(Sheet(id="from"), classes="body", can_focus=False)
            yield from foot(ActionButton("Fork", "fork", classes="main"), copy_button())

    async def load(self) -> None:
        branches = len(await self.read(lambda: self.desk.timeline.branches(self._guest)))
        if self.busy:
            # The branch is there, and its first turn is best watched from the front screen.
            if branches > self._branches:
                self.finish(self._guest)
            return
        self._branches = branches
        if self._here is None:
            here = await self.read(lambda: self.desk.forks.plan(self._guest, self._checkpoint))
            await self._build(here, await self.read(lambda: self.desk.house.routes))
        way = self.query_one(RadioGroup).chosen
        for row in self.query(".optional"):
            row.display = row.has_class(f"for-{way}")
        plan = await self.read(lambda: self.desk.forks.plan(self._guest, self._checkpoint, _STARTS.get(way)))
        self._show_sent(await self.read(lambda: self.desk.outbox.sent_since(self._guest, plan.step.id)))
        self._show_effects(plan, way)
        await self._show_consequences(plan, way)
        self.planned = way, plan

    async def _show_consequences(self, plan: ForkPlan, way: str) -> None:
        keep_list = self.query_one(KeepList)
        listed = [each for each in plan.at_stake if each.kind != "ticket" or self._reverses()]
        requests = [each.id for each in listed if each.kind != "ticket"]
        ticked = asked_later(listed) if way in ("edit", "reroute") else requests
        await keep_list.show(listed, ticked=ticked)
        try:
            action = self._action()
        except DeskError:
            action = Continue()
        effects, keep = self._effects() if not plan.obstacle else "keep", keep_list.kept
        after = await self.read(
            lambda: self.desk.forks.preview(self._guest, self._checkpoint, action, effects=effects, keep=keep)
        )
        self.query_one(RetractionFields).show(after)

    async def _build(self, here: ForkPlan, routes: tuple[str, ...]) -> None:
        needs = {"decline": here.waiting, "approve": here.waiting, "reroute": here.slices, "continue": True}
        ways = [way for way in WORDS["fork"] if needs.get(way, here.message)]
        step = here.step
        origin = worded(step.summary, (f" · {here.branch} at {short_id(step.id)}", MUTED))
        self.query_one("#from", Sheet).show([labelled("From", origin, _LABEL)])
        granted = {each.subject: tr(each.summary) for each in here.effects if each.subject in here.waiting}
        # What was granted for good cannot be declined, so that is not where the dialog starts.
        first = "continue" if granted and here.obstacle else ways[0]
        self._had_to_reverse = reverse = first == "decline" and bool(granted)
        choices = {way: WORDS["fork"][way] for way in ways}
        rows = [field("Then", RadioGroup(choices, first, id="way"), "spaced")]
        if len(here.waiting) > 1:
            options = [(f"{each} {granted.get(each, '')}", each) for each in here.waiting]
            requests = Dropdown(options, next(iter(granted), None), id="request")
            rows.append(field("Request", requests, "optional for-approve for-decline"))
        if here.message:
            quoted = Sheet([labelled("Message", f"“{one_line(here.message, 120)}”", _LABEL)])
            rows.append(Horizontal(quoted, classes="field optional for-again"))
        if here.slices:
            slices = (
                (f"{each.route}: {one_line(each.text)}", str(at)) for at, each in enumerate(here.slices)
            )
            route = Dropdown(((each, each) for each in routes), id="route")
            rows.append(field("Slice", Dropdown(slices, id="slice"), "optional for-reroute"))
            rows.append(field("Send it to", route, "optional for-reroute"))
        amount = TextInput(placeholder="as asked, if left empty", id="amount")
        note = TextInput(placeholder="optional; the guest reads it", id="note")
        ledger = RadioSet(
            Radio(tr("Keep: it all stands, and is not done twice"), not reverse, id="keep"),
            Radio(tr("Reverse: undo it with compensating entries"), reverse, id="reverse"),
            id="effects",
            compact=True,
        )
        await self.query_one(".body").mount(
            *rows,
            field("Amount", amount, "optional for-approve"),
            field("Note", note, "optional for-approve for-decline"),
            field("Message", TextBox(here.message or "", id="message", compact=True), "optional for-edit"),
            Vertical(Sheet(id="since"), field("", ledger), id="ledger", classes="spaced"),
            KeepList(),
            RetractionFields(),
            Sheet(id="sent", classes="spaced"),
            field("Branch name", TextInput(placeholder=here.name, id="name"), "spaced"),
        )
        self._here = here
        self.query_one("#way").focus()

    def _show_sent(self, sent: list[Reply]) -> None:
        words = WORDS["review"]
        lines = [text((words["cannot_rewind"], WARNING)), *(text(f"• {one_line(r.text, 120)}") for r in sent)]
        rows = [labelled("" if at else words["sent"], line, _LABEL) for at, line in enumerate(lines)]
        self.query_one("#sent", Sheet).show(rows)
        self.query_one("#sent").display = bool(sent)

    def _show_effects(self, plan: ForkPlan, way: str) -> None:
        lines = [text(f"• {tr(entry.summary)}") for entry in plan.effects]
        lines = lines or [text((WORDS["consequences"]["nothing"], MUTED))]
        self.query_one("#ledger").display = bool(plan.effects or not plan.at_stake)
        rows: list[Row] = [labelled("" if at else "Ledger", line, _LABEL) for at, line in enumerate(lines)]
        named = [choice.chosen for choice in self.query("#request").results(Dropdown)] or plan.waiting
        undoes = way == "decline" and any(entry.subject in named for entry in plan.effects)
        must_reverse = undoes and not plan.obstacle
        # Reverse is chosen for staff only while nothing else can work.
        if plan.obstacle or must_reverse != self._had_to_reverse:
            self.query_one("#reverse" if must_reverse else "#keep", Radio).value = True
        self._had_to_reverse = must_reverse
        if warning := _warning(plan.obstacle, undoes=undoes, reverses=self._reverses()):
            rows.append(labelled("", worded((warning, WARNING)), _LABEL))
        reverses = plan.effects and self._reverses()
        self.query_one("#fork", ActionButton).relabel(tr("Reverse and fork" if reverses else "Fork"))
        self.query_one("#since", Sheet).show(rows)
        self.query_one("#ledger .field").display = bool(plan.effects)
        self.query_one("#reverse").disabled = plan.obstacle is not None

    def on_radio_set_changed(self) -> None:
        self.say_problem("")
        self.reload()

    def on_select_changed(self) -> None:
        self.reload()

    def on_checkbox_changed(self) -> None:
        self.reload()

    def on_input_changed(self) -> None:
        self.reload()

    def action_copy_correction(self) -> None:
        self.tell(self.query_one(RetractionFields).copy(self._guest))

    def action_fork(self) -> None:
        if self.planned is None or self.planned[0] != self.query_one(RadioGroup).chosen:
            return
        try:
            action = self._action()
        except DeskError as error:
            self.say_problem(error_message(error))
            return
        plan, name, effects = self.planned[1], self._typed("name") or None, self._effects()
        keep, retraction = self.query_one(KeepList).kept, self.query_one(RetractionFields)
        retracts, words, staff = retraction.wanted, retraction.edited, self.session.staff

        def fork() -> None:
            forks, guest, checkpoint = self.desk.forks, self._guest, self._checkpoint
            now, left = forks.plan(guest, checkpoint, action), self.desk.conversations.guest(guest).branch
            if (now.effects, now.at_stake) != (plan.effects, plan.at_stake):
                raise DeskError("The ledger has changed. Look at the list again, then fork.")
            forks.fork(guest, checkpoint, action, by=staff, effects=effects, branch=name, keep=keep)
            if retracts:
                forks.retract(guest, left, by=staff, text=words)

        self.submit(fork, lambda _: self.finish(self._guest))

    def _action(self) -> Action:
        chosen = {choice.id: choice.chosen for choice in self.query(Dropdown)}
        match way := self.query_one(RadioGroup).chosen:
            case "approve" | "decline":
                typed = self._typed("amount") if way == "approve" else ""
                amount = parse_amount(typed) if typed else None
                return Decide(way == "approve", chosen.get("request"), amount, self._typed("note"))
            case "edit":
                return Rerun(self.query_one(TextBox).text)
            case "reroute":
                return Reroute(chosen["route"], int(chosen["slice"]))
        return Rerun() if way == "again" else Continue()

    def _effects(self) -> Literal["keep", "reverse"]:
        return "reverse" if self._reverses() else "keep"

    def _reverses(self) -> bool:
        # Both are on for a moment, until their set has heard of the change.
        return self.query_one("#reverse", Radio).value and not self.query_one("#keep", Radio).value

    def _typed(self, key: str) -> str:
        return self.query_one(f"#{key}", TextInput).value.strip()


def _warning(obstacle: str | None, *, undoes: bool, reverses: bool) -> str | None:
    if obstacle:
        only = "So it can only be kept, and cannot be declined." if undoes else "So it can only be kept."
        return f"{tr(obstacle)} {tr(only)}"
    if undoes and reverses:
        return "Declining what was granted reverses all that is listed."
    return "It cannot be both kept and declined: choose Reverse." if undoes else None
