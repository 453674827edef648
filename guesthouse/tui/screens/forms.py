"""A dialog of labelled fields and one action, and the forms about guests, branches and staff."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.containers import VerticalScroll

from guesthouse.desk.views import Profile
from guesthouse.domain.conversation import accepted_name
from guesthouse.tui.screens.base import Dialog, Session
from guesthouse.tui.widgets.controls import Choice, Entry, Push, buttons, field, problem_line
from guesthouse.tui.widgets.sheet import Sheet, aside, labelled
from guesthouse.tui.widgets.state import LANGUAGE_NAMES

_LABEL = 12


@dataclass(frozen=True)
class Field:
    key: str
    label: str
    value: str = ""
    example: str = ""
    choices: Sequence[tuple[str, str]] = ()
    """Each as its label and its value."""


@dataclass(frozen=True)
class Form:
    title: str
    about: str
    fields: Sequence[Field]
    button: str
    act: Callable[[Mapping[str, str]], str]
    """Runs off the UI loop. What it returns is the dialog's result."""
    facts: Sequence[tuple[str, str]] = ()
    """What to know before filling it in, each as its label and its words."""


class FormScreen(Dialog[str]):
    AUTO_FOCUS = "Entry, Choice"

    def __init__(self, session: Session, form: Form) -> None:
        super().__init__(session)
        self._form = form

    def compose(self) -> ComposeResult:
        with self.frame(self._form.title):
            with VerticalScroll(classes="body", can_focus=False):
                facts = [labelled(label, words, _LABEL) for label, words in self._form.facts]
                yield Sheet([*facts, aside(self._form.about)], classes="about")
                for each in self._form.fields:
                    if each.choices:
                        yield field(each.label, Choice(each.choices, each.value, id=each.key))
                    else:
                        yield field(each.label, Entry(each.value, each.example, id=each.key))
            yield problem_line()
            yield buttons(Push(self._form.button, "save", classes="main"), Push("Close", "close"))

    def on_input_submitted(self) -> None:
        # Forms about money have several fields, so Enter in one of them never commits it.
        self.action_save() if len(self._form.fields) == 1 else self.focus_next()

    def action_save(self) -> None:
        typed = {str(entry.id): entry.value.strip() for entry in self.query(Entry)}
        typed |= {str(choice.id): choice.chosen for choice in self.query(Choice)}
        self.submit(lambda: self._form.act(typed), self.finish)


def new_guest(session: Session) -> FormScreen:
    def start(typed: Mapping[str, str]) -> str:
        return session.desk.conversations.start(typed["name"]).name

    about = "Each guest has one conversation. Bookings are made in this name."
    return FormScreen(session, Form("New guest", about, [Field("name", "Name")], "Start", start))


def staff_name(session: Session) -> FormScreen:
    def change(typed: Mapping[str, str]) -> str:
        session.staff = accepted_name(typed["name"], "member of staff")
        return session.staff

    about = "Decisions, payments and staff messages are recorded under this name, until you quit."
    return FormScreen(
        session, Form("Who is at the desk?", about, [Field("name", "Name", session.staff)], "Save", change)
    )


def branch_name(session: Session, guest: str, branch: str) -> FormScreen:
    def rename(typed: Mapping[str, str]) -> str:
        if typed["name"] != branch:
            session.desk.forks.rename(guest, branch, typed["name"])
        return typed["name"]

    about = "A name for what happens on this branch, such as “declined”."
    return FormScreen(
        session, Form(f"Rename {branch}", about, [Field("name", "Name", branch)], "Rename", rename)
    )


def memory(session: Session, guest: str, profile: Profile) -> FormScreen:
    def correct(typed: Mapping[str, str]) -> str:
        diets, allergies = (tuple(re.split("[,，、]", typed[key])) for key in ("diets", "allergies"))
        session.desk.conversations.set_profile(guest, Profile(typed["language"] or None, diets, allergies))
        return guest

    names = {"": "Not known yet", **LANGUAGE_NAMES}
    known = profile.language if profile.language in names else ""
    fields = [
        Field("language", "Language", known or "", choices=[(name, code) for code, name in names.items()]),
        Field("diets", "Diet", ", ".join(profile.diets), "none known; such as vegetarian, halal"),
        Field(
            "allergies", "Allergies", ", ".join(profile.allergies), "none known; such as peanut, shellfish"
        ),
    ]
    about = "This shapes later answers, on every branch. Put commas between several."
    return FormScreen(session, Form(f"Remembered about {guest}", about, fields, "Save", correct))
