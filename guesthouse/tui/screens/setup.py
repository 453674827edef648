"""The set-up form: the house, its rooms, rates and rules, a page at a time."""

from collections.abc import Iterator, Mapping
from itertools import count

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.suggester import SuggestFromList
from textual.widget import Widget
from textual.widgets import Checkbox, Input, Label, Static

from guesthouse.desk.setup import FormDefaults, Setup
from guesthouse.files.house.form import (
    PARTS,
    RATE,
    Filled,
    FormRow,
    Problem,
    check,
    field_of,
    sign_of,
    time_zones,
)
from guesthouse.tui.screens.base import Dialog, Session
from guesthouse.tui.text import WORDS, Sheet, aside, text
from guesthouse.tui.widgets.controls import ActionButton, TextInput, TickBox

_WORDS = WORDS["setup"]
_PAGES: list[str] = list(_WORDS["pages"])
_LABELS = _WORDS["parts"]


class RowOfFields(Vertical):
    """One room, season or the like on a line, or a part that stands alone with a line for each field."""

    def __init__(self, part: str, row: FormRow, noticed: FormRow, number: int) -> None:
        super().__init__(id=f"{part}-{number}" if PARTS[part].repeats else f"the-{part}", classes="row")
        self.part, self._row, self._noticed = part, row, noticed
        self.controls: dict[str, TextInput | TickBox] = {}

    @property
    def typed(self) -> FormRow:
        return self._row | {
            key: ("yes" if each.value else "") if isinstance(each, TickBox) else each.value.strip()
            for key, each in self.controls.items()
        }

    def compose(self) -> ComposeResult:
        fields = _LABELS[self.part]["fields"]
        if not PARTS[self.part].repeats:
            for key, words in fields.items():
                yield Horizontal(Label(text(words["label"])), self._control(key, words), classes="field")
            return
        with Horizontal(classes="cells"):
            for key, words in fields.items():
                yield _sized(self._control(key, words), words)
            yield ActionButton("×", f"remove('{self.id}')", id=f"remove-{self.id}", classes="quiet")
        if self.part == "seasons":
            yield Vertical(classes="rates")

    def _control(self, key: str, words: Mapping[str, str], id: str = "") -> TextInput | TickBox:
        value, id = self._row.get(key, ""), f"{self.id}-{id or key}"
        control = (
            TickBox(bool(value), id=id)
            if words.get("tick")
            else TextInput(value, words.get("example", ""), id=id)
        )
        if isinstance(control, TextInput):
            control.password = field_of(self.part, key).secret
        if key == "timezone" and isinstance(control, TextInput):
            control.suggester = SuggestFromList(time_zones(), case_sensitive=False)
        self.controls[key] = control.set_class(key in self._noticed, "noticed")
        return control

    async def offer_rates(self, rooms: list[FormRow]) -> None:
        """A season has a rate for each kind of room, and those can change while the form is open."""
        self._row = self.typed
        self.controls = {key: each for key, each in self.controls.items() if not key.startswith(RATE)}
        kinds = {room["key"]: room for room in reversed(rooms) if room["name"]}
        fields = [
            Horizontal(
                Label(text(room["name"])),
                self._control(RATE + key, {"example": room["rate"]}, f"rate-{number}"),
                classes="field",
            )
            for number, (key, room) in enumerate(reversed(kinds.items()))
        ]
        await self.query_one(".rates").remove_children()
        await self.query_one(".rates").mount_all(fields)


def _sized(widget: Widget, words: Mapping[str, str]) -> Widget:
    widget.styles.width = words.get("width", "1fr")
    return widget


class SetupScreen(Dialog[bool]):
    """With a manual's text, what it says is filled in. Its result is True once house.toml is written."""

    def __init__(self, session: Session, manual: str = "") -> None:
        super().__init__(session)
        self._manual, self._setup = manual, Setup(session.desk.settings.home)
        self.draft: FormDefaults | None = None
        self.page = _PAGES[0]
        self._unseen: set[str] = set()
        self._numbers = count()
        self._tried = self._warned = False
        self._opened_with: Filled = {}

    def compose(self) -> ComposeResult:
        with self.frame(_WORDS["title"], "large"):
            with Horizontal(id="pages"):
                for page, words in _WORDS["pages"].items():
                    yield ActionButton(words["title"], f"turn('{page}')", id=f"page-{page}")
            yield VerticalScroll(id="sheets", can_focus=False)
            yield Static(id="problem", markup=False)
            with Horizontal(classes="buttons"):
                yield Static(id="legend")
                yield ActionButton(_WORDS["next"], "next")
                yield ActionButton(_WORDS["save"], "save", classes="main")
                yield ActionButton(_WORDS["close"], "close")

    async def load(self) -> None:
        if self.draft is not None:
            return
        draft = await self.read(lambda: self._setup.draft(self._manual))
        pages = (Vertical(*self._page(page, draft), id=f"sheet-{page}", classes="sheet") for page in _PAGES)
        await self.query_one("#sheets").mount_all(pages)
        self._unseen = {_page_of(part) for part, rows in draft.noticed.items() if any(rows)}
        self._unseen |= {_page_of("rooms")} if draft.unplaced else set()
        self.query_one("#legend", Static).update(
            text((_WORDS["legend"] if self._unseen else "", "$text-accent"))
        )
        self.draft, self._opened_with = draft, {} if self._unseen else self.filled
        await self.action_turn(self.page)

    def _page(self, page: str, draft: FormDefaults) -> Iterator[Widget]:
        for part in _WORDS["pages"][page]["shows"]:
            words = _LABELS[part]
            if "about" in words:
                yield Sheet([aside(words["about"])], classes="about")
            rows = [
                RowOfFields(part, row, noticed, next(self._numbers))
                for row, noticed in zip(draft.filled[part], draft.noticed[part], strict=True)
            ]
            if PARTS[part].repeats:
                heads = (_sized(Label(text(each["label"])), each) for each in words["fields"].values())
                yield Horizontal(*heads, classes="cells heads")
                yield Vertical(*rows, id=part, classes="rows")
                yield ActionButton(words["add"], f"add('{part}')", id=f"add-{part}", classes="add")
            else:
                yield from rows
        if draft.unplaced and page == _page_of("rooms"):
            yield Sheet([aside(_WORDS["unplaced"])], classes="about")
            yield Static("\n".join(f"• {each}" for each in draft.unplaced), id="unplaced", markup=False)

    def _rows(self, part: str) -> list[RowOfFields]:
        return [row for row in self.query(RowOfFields) if row.part == part]

    @property
    def filled(self) -> Filled:
        return {part: [row.typed for row in self._rows(part)] for part in PARTS}

    async def action_turn(self, page: str) -> None:
        if self.draft is None:
            return
        self.page = page
        self._unseen.discard(page)
        for each in _PAGES:
            self.query_one(f"#sheet-{each}").display = each == page
        if page == _page_of("seasons"):
            for season in self._rows("seasons"):
                await season.offer_rates(self.filled["rooms"])
        self.query_one("#next").display = page != _PAGES[-1]
        self.query_one(f"#sheet-{page}").query("TextInput, ActionButton").first().focus()
        self._check()

    async def action_next(self) -> None:
        await self.action_turn(_PAGES[min(_PAGES.index(self.page) + 1, len(_PAGES) - 1)])

    async def action_add(self, part: str) -> None:
        number = next(self._numbers)
        await self.query_one(f"#{part}").mount(row := RowOfFields(part, {"key": f"new-{number}"}, {}, number))
        if part == "seasons":
            await row.offer_rates(self.filled["rooms"])
        row.query(TextInput).first().focus()

    async def action_remove(self, row: str) -> None:
        await self.query_one(f"#{row}").remove()
        self._check()

    def on_input_submitted(self) -> None:
        self.focus_next()

    @on(Input.Changed)
    @on(Checkbox.Changed)
    def _changed(self, event: Input.Changed | Checkbox.Changed) -> None:
        if self.draft and event.control.has_focus:
            event.control.remove_class("noticed")
            self._warned = False
            if event.control.id == "the-house-currency":
                self.query_one("#the-house-symbol", TextInput).value = sign_of(
                    str(event.value).strip().upper()
                )
            self._check()

    def on_descendant_focus(self) -> None:
        if self.draft and isinstance(self.focused, TextInput):
            self._check()

    def _control(self, problem: Problem) -> Widget:
        rows = self._rows(problem.part)
        control = rows[problem.row].controls.get(problem.field) if rows else None
        return control or self.query_one(f"#page-{_page_of(problem.part)}")

    def _check(self) -> list[Problem]:
        """Marks what is wrong. What is only missing is marked once Save has been tried."""
        problems = check(self.filled)
        shown = [each for each in problems if self._tried or not each.missing]
        wrong = {self._control(each): each for each in reversed(shown)}
        for entry in self.query(TextInput):
            entry.set_class(entry in wrong, "wrong")
        for page in _PAGES:
            tab, bad = (
                self.query_one(f"#page-{page}", ActionButton),
                any(_page_of(p.part) == page for p in shown),
            )
            tab.set_class(page == self.page, "main").set_class(bad and page != self.page, "bad")
            tab.set_class(page in self._unseen, "noticed")
        here = [each for each in shown if _page_of(each.part) == self.page]
        first = wrong.get(self.focused or self) or next(iter(here), None)
        self.say_problem(first.message if first else "")
        return problems

    async def action_save(self) -> None:
        if (draft := self.draft) is None:
            return
        self._tried = True
        if problems := self._check():
            await self.action_turn(_page_of(problems[0].part))
            self._control(problems[0]).focus()
        elif self._unseen:
            # Nothing read from a manual takes effect before the owner has had it on the screen.
            await self.action_turn(min(self._unseen, key=_PAGES.index))
            self.call_after_refresh(self.say_problem, _WORDS["unseen"])
        else:
            filled = self.filled
            self.submit(lambda: self._setup.save(draft, filled), self._saved)

    def _saved(self, _: None) -> None:
        if not self.desk.is_sample:
            self.tell(_WORDS["saved"])
        self.finish(True)

    def action_close(self) -> None:
        if self.draft and not self._warned and _entered(self.filled) != _entered(self._opened_with):
            self._warned = True
            self.say_problem(_WORDS["unsaved"])
        else:
            super().action_close()


def _entered(filled: Filled) -> list[FormRow]:
    return [{key: value for key, value in row.items() if value} for rows in filled.values() for row in rows]


def _page_of(part: str) -> str:
    return next(page for page in _PAGES if part in _WORDS["pages"][page]["shows"])
