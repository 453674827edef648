"""The forms about guests, branches and staff."""

import re
from collections.abc import Mapping

from guesthouse.desk.views import Profile
from guesthouse.domain.conversation import accepted_name
from guesthouse.tui.screens.base import Shift
from guesthouse.tui.screens.form import Field, Form, FormScreen
from guesthouse.tui.widgets.state import LANGUAGE_NAMES


def new_guest(shift: Shift) -> FormScreen:
    def start(typed: Mapping[str, str]) -> str:
        return shift.desk.conversations.start(typed["name"]).name

    about = "Each guest has one conversation. Bookings are made in this name."
    return FormScreen(shift, Form("New guest", about, [Field("name", "Name")], "Start", start))


def staff_name(shift: Shift) -> FormScreen:
    def change(typed: Mapping[str, str]) -> str:
        shift.staff = accepted_name(typed["name"], "member of staff")
        return shift.staff

    about = "Decisions, payments and staff messages are recorded under this name, until you quit."
    return FormScreen(
        shift, Form("Who is at the desk?", about, [Field("name", "Name", shift.staff)], "Save", change)
    )


def branch_name(shift: Shift, guest: str, branch: str) -> FormScreen:
    def rename(typed: Mapping[str, str]) -> str:
        if typed["name"] != branch:
            shift.desk.forks.rename(guest, branch, typed["name"])
        return typed["name"]

    about = "A name for what happens on this branch, such as “declined”."
    return FormScreen(
        shift, Form(f"Rename {branch}", about, [Field("name", "Name", branch)], "Rename", rename)
    )


def memory(shift: Shift, guest: str, profile: Profile) -> FormScreen:
    def correct(typed: Mapping[str, str]) -> str:
        diets, allergies = (tuple(re.split("[,，、]", typed[key])) for key in ("diets", "allergies"))
        shift.desk.conversations.set_profile(guest, Profile(typed["language"] or None, diets, allergies))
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
    return FormScreen(shift, Form(f"Remembered about {guest}", about, fields, "Save", correct))
