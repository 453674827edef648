"""The dates, party and rooms of the matter in hand: keeping them, and asking for what is missing."""

from dataclasses import asdict, replace
from datetime import date
from typing import Any

from guesthouse.domain.acts import StayRequest
from guesthouse.domain.stay import Stay, StayDetails
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.state import Errand, State


def known_details(state: State) -> StayDetails:
    stay = state.get("stay") or {}
    check_in, check_out = (
        stay.get(key) and date.fromisoformat(stay[key]) for key in ("check_in", "check_out")
    )
    return StayDetails(check_in, check_out, stay.get("nights"), stay.get("guests"))


def as_state(details: StayDetails) -> dict[str, Any]:
    return {key: str(value) if isinstance(value, date) else value for key, value in asdict(details).items()}


def details_of(stay: Stay, guests: int | None) -> StayDetails:
    return StayDetails(stay.check_in, stay.check_out, stay.nights, guests)


def kinds_wished(errand: Errand) -> list[str]:
    return errand.get("kinds", list(filter(None, [errand.get("kind")])))


def with_wishes(errand: Errand, wanted: StayRequest) -> Errand:
    """The errand with no offer, and with the room, the kinds and the number of rooms asked for, if any."""
    wishes = errand.copy()
    wishes.pop("offer", None)
    if wanted.kinds:
        # "The bungalow", after "a family bungalow", still means that one.
        narrowed = [kind for kind in kinds_wished(errand) if kind in wanted.kinds]
        wishes["room"], wishes["kinds"] = wanted.room, narrowed or list(wanted.kinds)
        if not narrowed and kinds_wished(errand):
            wishes["rooms"] = None
    if wanted.rooms:
        wishes["rooms"] = wanted.rooms
    return wishes


def gather(out: NodeOutput, wanted: StayRequest, *, earliest: date) -> tuple[Stay, int] | None:
    """Keeps the details. Returns the stay and the party once both are sound, and else asks."""
    details, problem = wanted.details, wanted.problem
    if details.check_in and details.check_in < earliest:
        details, problem = replace(details, check_in=None, check_out=None), "past"
    out.set(stay=as_state(details))

    missing = next(
        (field for field in ("check_in", "nights", "guests") if getattr(details, field) is None), None
    )
    if problem or missing or not (details.check_in and details.check_out and details.guests):
        field = missing or "check_in"
        doubt = [out.phrases(f"dates.{problem}")] if problem else []
        dates = Stay(details.check_in, details.check_out) if details.check_in and details.check_out else None
        question = out.phrases(f"ask.{field}", day=details.check_in, stay=dates)
        out.note(text=out.phrases.listed([*doubt, question], by="sentences"), asks={"about": field})
        return None

    stay = Stay(details.check_in, details.check_out)
    if stay.nights > out.house.max_nights:
        out.ask(
            {"about": "nights"}, "dates.too_long", nights=out.phrases.count(out.house.max_nights, "night")
        )
    elif stay.nights < (least := out.house.minimum_stay(stay)):
        out.ask({"about": "nights"}, "dates.too_short", nights=out.phrases.count(least, "night"))
    else:
        return stay, details.guests
    return None
