"""The guides: their list of facts, one fact's editor, and learning a manual with its review."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import OptionList

from guesthouse.desk.guides import CHANGES, GuideUpdate, Proposal, matching, revised
from guesthouse.desk.question_generation import with_generated_questions
from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import USUAL_GUIDE, Fact
from guesthouse.domain.text import LANGUAGES, in_language, one_line
from guesthouse.tui import keys
from guesthouse.tui.language import current_language
from guesthouse.tui.screens.base import Dialog, Session
from guesthouse.tui.text import BAD, GOOD, MUTED, WARNING, WORDS, Row, Sheet, aside, fitted, muted, text
from guesthouse.tui.widgets.controls import ActionButton, Dropdown, TextBox, TextInput, field, foot

_STYLES = {"new": GOOD, "changed": WARNING, "gone": BAD, "same": MUTED, "dropped": MUTED}


def _words(key: str, **values: object) -> str:
    return str(WORDS["guides"][key]).format_map(values)


def _private(fact: Fact) -> tuple[str, str]:
    return f"[{_words('guests_only')}] " if fact.guests_only else "", WARNING


def _refill(options: OptionList, lines: Iterable[Content], at: int | None) -> None:
    options.set_options(lines)
    if options.option_count:
        options.highlighted = min(at or 0, options.option_count - 1)


class GuidesScreen(Dialog[str]):
    """Lists and searches the facts. Its result is "learn" if the owner wants to learn a manual."""

    AUTO_FOCUS = "TextInput"
    BINDINGS: ClassVar[list[BindingType]] = [keys.PREVIOUS, keys.NEXT]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._facts: list[Fact] | None = None
        self._listed: list[Fact] = []
        self._about = ""
        self._doomed: Fact | None = None

    def compose(self) -> ComposeResult:
        with self.frame(_words("title"), "full facts"):
            yield field(_words("search"), TextInput(placeholder=_words("search_example"), id="search"))
            yield Sheet(id="count")
            yield OptionList(compact=True)
            yield Sheet(id="fact")
            buttons = (ActionButton(_words(each), each) for each in ("add", "edit", "delete"))
            yield from foot(ActionButton(_words("learn"), "learn", classes="main"), *buttons)

    async def load(self) -> None:
        guides = self.desk.guides
        facts, sample, waiting = await self.read(
            lambda: (guides.facts(), guides.are_the_samples, guides.await_a_house)
        )
        if facts != self._facts:
            self._facts, self._about = (
                facts,
                "count_sample" if sample else "count_waiting" if waiting else "count",
            )
            self._list(self.query_one(OptionList).highlighted)

    def _list(self, at: int | None) -> None:
        if self._facts is None:
            return
        self._listed = matching(self._facts, self.query_one(TextInput).value)
        lines = (
            fitted(text((each.guide, MUTED)), 10)
            + text(" ", _private(each), one_line(in_language(each.text, current_language())))
            for each in self._listed
        )
        _refill(self.query_one(OptionList), lines, at)
        count = _words(self._about, found=len(self._listed), all=len(self._facts))
        self.query_one("#count", Sheet).show([aside(count)])
        self.on_option_list_option_highlighted()

    @property
    def _chosen(self) -> Fact | None:
        at = self.query_one(OptionList).highlighted
        return self._listed[at] if at is not None and at < len(self._listed) else None

    def on_input_changed(self) -> None:
        self._list(0)

    def on_option_list_option_highlighted(self) -> None:
        fact = self._chosen
        rows = (
            [
                Row(text(_private(fact), in_language(fact.text, current_language()))),
                *map(muted, fact.asks[:1]),
            ]
            if fact
            else []
        )
        self.query_one("#fact", Sheet).show(rows)
        if fact != self._doomed:
            self._doomed = None
            self.say_problem("")

    def on_input_submitted(self) -> None:
        self.action_edit()

    def on_option_list_option_selected(self) -> None:
        self.action_edit()

    def action_move(self, step: int) -> None:
        options = self.query_one(OptionList)
        options.action_cursor_down() if step > 0 else options.action_cursor_up()

    def action_learn(self) -> None:
        self.finish("learn")

    def action_add(self) -> None:
        def add(fact: Fact) -> Fact:
            return self.desk.guides.add(fact.guide, fact.text, fact.asks, fact.guests_only)

        self._open(Fact("", self._chosen.guide if self._chosen else USUAL_GUIDE, {}), add)

    def action_edit(self) -> None:
        if fact := self._chosen:
            self._open(fact, self.desk.guides.edit)

    def _open(self, fact: Fact, save: Callable[[Fact], Fact]) -> None:
        def saved(result: Fact | None) -> None:
            if result:
                self.tell(_words("saved_private" if result.guests_only else "saved"))
                self.reload()

        if self.app.screen is self:
            self.app.push_screen(FactScreen(self.session, fact, save), saved)

    def action_delete(self) -> None:
        if (fact := self._chosen) and fact == self._doomed:
            self.submit(lambda: self.desk.guides.delete(fact.id), lambda _: self.tell(_words("deleted")))
        elif fact:
            self._doomed = fact
            self.say_problem(_words("delete_again"))


class FactScreen(Dialog[Fact]):
    """Edits one fact. A fact with no id is a new one."""

    def __init__(self, session: Session, fact: Fact, save: Callable[[Fact], Fact]) -> None:
        super().__init__(session)
        self._fact, self._save = fact, save

    def compose(self) -> ComposeResult:
        fact = self._fact
        with self.frame(_words("edit_title" if fact.id else "add_title"), "wide"):
            with VerticalScroll(classes="body", can_focus=False):
                if not fact.id:
                    yield field(_words("guide"), TextInput(fact.guide, id="guide"))
                for language in LANGUAGES:
                    words = TextBox(fact.text.get(language, ""), id=language, compact=True)
                    yield field(WORDS["languages"][language], words)
                asks = TextBox(
                    "\n".join(fact.asks), id="asks", placeholder=_words("asks_example"), compact=True
                )
                yield field(_words("asks"), asks)
                told = [(_words("anyone"), "anyone"), (_words("confirmed_guests"), "guests")]
                yield field(
                    _words("told_to"), Dropdown(told, "guests" if fact.guests_only else "anyone", id="told")
                )
                yield Sheet([aside(_words("one_language"))], classes="optional")
            yield from foot(ActionButton(_words("save"), "save", classes="main"))

    def on_mount(self) -> None:
        self.query_one(f"#{next(iter(self._fact.text), 'en')}").focus()

    def action_save(self) -> None:
        typed = {str(each.id): each.text for each in self.query(TextBox)}
        guide = next((each.value for each in self.query(TextInput)), self._fact.guide)
        fact = replace(self._fact, guide=guide, guests_only=self.query_one(Dropdown).chosen == "guests")
        self.submit(lambda: self._save(revised(fact, typed, typed["asks"].split("\n"))), self.finish)


class LearnScreen(Dialog[str]):
    """Takes a manual, pasted or by its path. Its result is the text of one that was learnt."""

    AUTO_FOCUS = "#manual"

    def compose(self) -> ComposeResult:
        with self.frame(_words("learn"), "large"):
            yield Sheet([aside(_words("learn_about"))], classes="about")
            yield TextBox(id="manual", placeholder=_words("paste_here"), compact=True)
            yield field(_words("or_file"), TextInput(placeholder=_words("file_example"), id="path"), "spaced")
            yield field(_words("guide"), TextInput(USUAL_GUIDE, id="guide"))
            yield from foot(ActionButton(_words("read"), "read", classes="main"))

    def on_input_submitted(self) -> None:
        self.action_read()

    def action_read(self) -> None:
        pasted, guides = self.query_one(TextBox).text.strip(), self.desk.guides
        path, guide = (self.query_one(f"#{each}", TextInput).value.strip() for each in ("path", "guide"))

        def read() -> GuideUpdate:
            if bool(pasted) == bool(path):
                raise DeskError(_words("one_or_other"))
            # A file that is dropped on a terminal is pasted as its path.
            if path or re.fullmatch(r"""['"]?(?:[/~]|\w:\\|\S+$).*\.\w{2,8}['"]?""", pasted):
                return guides.read_file(_path(path or pasted), guide)
            return guides.read_text(pasted, guide)

        self.submit(read, self._review)

    def _review(self, update: GuideUpdate) -> None:
        def reviewed(saved: bool | None) -> None:
            if saved:
                self.call_later(self.finish, update.manual)

        if self.app.screen is self:
            self.app.push_screen(ReviewScreen(self.session, update), reviewed)


def _path(typed: str) -> Path:
    """Terminals quote a path, or escape its spaces."""
    path = typed.strip("'\"").replace("\\ ", " ")
    return Path.home() / path[2:] if path.startswith("~/") else Path(path)


class ReviewScreen(Dialog[bool]):
    AUTO_FOCUS = "OptionList"
    BINDINGS: ClassVar[list[BindingType]] = [("space", "keep", "Keep or drop")]

    def __init__(self, session: Session, update: GuideUpdate) -> None:
        super().__init__(session)
        self._guide_update = update

    def compose(self) -> ComposeResult:
        update = self._guide_update
        with self.frame(_words("review_title", guide=update.guide), "full facts"):
            rows = [Row(text(_words("changes", **{each: update.count(each) for each in CHANGES})))]
            if update.sample_facts:
                rows.append(Row(text((_words("sample_removed", count=update.sample_facts), WARNING))))
            yield Sheet([*rows, aside(_words("review_about"))])
            yield OptionList(*map(_line, update.proposals), compact=True)
            yield Sheet(id="fact")
            buttons = (ActionButton(_words(each), each) for each in ("keep", "edit", "private", "suggest"))
            yield from foot(*buttons, ActionButton(_words("save_ticked"), "save", classes="main"))

    def on_mount(self) -> None:
        self.query_one(OptionList).highlighted = 0

    @property
    def _at(self) -> int:
        return self.query_one(OptionList).highlighted or 0

    @property
    def _chosen(self) -> Proposal:
        return self._guide_update.proposals[self._at]

    def _change(self, proposal: Proposal) -> None:
        if self.busy:
            return
        self._guide_update = self._guide_update.with_proposal(self._at, proposal)
        self.query_one(OptionList).replace_option_prompt_at_index(self._at, _line(proposal))
        self.on_option_list_option_highlighted()

    def on_option_list_option_highlighted(self) -> None:
        chosen = self._chosen
        rows = [Row(text(_private(chosen.fact), chosen.text))]
        if chosen.before and chosen.change == "changed":
            rows.append(aside(_words("was", words=in_language(chosen.before.text, "en"))))
        rows.append(muted(" ".join(chosen.fact.asks)))
        self.query_one("#fact", Sheet).show(rows)

    def on_option_list_option_selected(self) -> None:
        self.action_edit()

    def action_keep(self) -> None:
        self._change(replace(self._chosen, keep=not self._chosen.keep))

    def action_private(self) -> None:
        fact = self._chosen.fact
        self._change(replace(self._chosen, fact=replace(fact, guests_only=not fact.guests_only)))

    def action_edit(self) -> None:
        def edited(fact: Fact | None) -> None:
            if fact:
                self._change(replace(self._chosen, fact=fact, keep=True))

        if self.app.screen is self:
            self.app.push_screen(FactScreen(self.session, self._chosen.fact, lambda fact: fact), edited)

    def action_suggest(self) -> None:
        def suggested(update: GuideUpdate) -> None:
            self._guide_update = update
            self.on_option_list_option_highlighted()

        status = self.desk.status()
        settings = replace(self.desk.settings, model=status.model or "none") if status else self.desk.settings
        self.submit(
            lambda: with_generated_questions(self._guide_update, settings, lambda: not self.is_attached),
            suggested,
        )

    def action_save(self) -> None:
        def saved(count: int) -> None:
            self.tell(_words("learnt", count=count))
            self.finish(True)

        self.submit(lambda: self.desk.guides.save(self._guide_update), saved)


def _line(proposal: Proposal) -> Content:
    tick = text(("[x] ", GOOD) if proposal.keep else ("[ ] ", MUTED))
    change = fitted(text((_words(proposal.change), _STYLES[proposal.change])), 9)
    return (
        tick
        + change
        + text(_private(proposal.fact), (one_line(proposal.text), "" if proposal.keep else "strike"))
    )
