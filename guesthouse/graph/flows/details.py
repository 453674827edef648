"""The dates and the party: reading them from the guest, and asking for what is missing."""

from dataclasses import asdict, replace
from datetime import date
from typing import Any, Literal

from guesthouse.domain.stay import Stay, StayDetails
from guesthouse.graph import prompts
from guesthouse.graph.clerk import Clerk
from guesthouse.graph.state import Errand, State
from guesthouse.reading.room_names import read_room
from guesthouse.reading.rooms import read_room_count, read_room_kind
from guesthouse.text.grammar.stays import StayReading, read_stay

Field = Literal["check_in", "nights", "guests"]
_FIELDS: tuple[Field, ...] = ("check_in", "nights", "guests")


def known_details(state: State) -> StayDetails:
    stay = state.get("stay") or {}
    check_in, check_out = (
        stay.get(key) and date.fromisoformat(stay[key]) for key in ("check_in", "check_out")
    )
    return StayDetails(check_in, check_out, stay.get("nights"), stay.get("guests"))


def as_state(details: StayDetails) -> dict[str, Any]:
    return {key: str(value) if isinstance(value, date) else value for key, value in asdict(details).items()}


def details_of(stay: Stay, guests: int | None) -> dict[str, Any]:
    return as_state(StayDetails(stay.check_in, stay.check_out, stay.nights, guests))


def read_details(clerk: Clerk, text: str) -> StayReading:
    known, day_first = known_details(clerk.state), clerk.house.day_first
    return read_stay(text, today=clerk.today, known=known, asked=_field_asked(clerk), day_first=day_first)


def with_wishes(clerk: Clerk, errand: Errand, text: str) -> Errand:
    """The errand with the room, the kind of room and the number of rooms that the text asks for, if any."""
    room, kind = read_room(text, clerk.house.rooms), read_room_kind(text, clerk.house.rooms)
    wishes = errand.copy()
    if room or kind:
        wishes["room"], wishes["kind"] = (room.number, room.kind) if room else (None, kind)
    if count := read_room_count(text):
        wishes["rooms"] = count
    return wishes


def names_details(clerk: Clerk, text: str) -> bool:
    """Whether the text says anything about dates, the party or the room."""
    wishes = with_wishes(clerk, {"intent": "new"}, text)
    return read_details(clerk, text).mentioned or wishes.get("kind") is not None


def gather(clerk: Clerk, text: str, *, earliest: date) -> tuple[Stay, int] | None:
    """Takes the message's details in. Returns the stay and the party once both are sound, and else asks."""
    reading = read_details(clerk, text)
    if not reading.mentioned and (phrase := _pointed_out(clerk, text)):
        reading = read_details(clerk, phrase)
    details, problem = reading.details, reading.problem
    if details.check_in and details.check_in < earliest:
        details, problem = replace(details, check_in=None, check_out=None), "past"
    clerk.set(stay=as_state(details))

    missing = next((field for field in _FIELDS if getattr(details, field) is None), None)
    if problem or missing or not (details.check_in and details.check_out and details.guests):
        field = missing or "check_in"
        doubt = [clerk.voice(f"dates.{problem}")] if problem else []
        dates = Stay(details.check_in, details.check_out) if details.check_in and details.check_out else None
        question = clerk.voice(f"ask.{field}", day=details.check_in, stay=dates)
        clerk.note(text=clerk.voice.listed([*doubt, question], by="sentences"), asks={"about": field})
        return None

    stay = Stay(details.check_in, details.check_out)
    if stay.nights > clerk.house.max_nights:
        clerk.ask(
            {"about": "nights"}, "dates.too_long", nights=clerk.voice.count(clerk.house.max_nights, "night")
        )
    elif stay.nights < (least := clerk.house.minimum_stay(stay)):
        clerk.ask({"about": "nights"}, "dates.too_short", nights=clerk.voice.count(least, "night"))
    else:
        return stay, details.guests
    return None


def _field_asked(clerk: Clerk) -> Field | None:
    asked = clerk.state.get("asked")
    return next((field for field in _FIELDS if asked and asked["about"] == field), None)


def _pointed_out(clerk: Clerk, text: str) -> str | None:
    """The words that the model takes for the answer. It may only copy them; code works out what they mean."""
    field = _field_asked(clerk)
    if field is None or not any(character.isdigit() for character in text):
        return None
    words = {"words": {"type": "string", "maxLength": 40}}
    phrase = clerk.context.model.choose(prompts.POINT, prompts.pointing(field, text), words, 30).get("words")
    return phrase if phrase and phrase in text else None
