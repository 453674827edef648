"""The stay that a message is about: one of the guest's own bookings, or the details that they have given."""

from dataclasses import replace
from datetime import date

from pydantic import TypeAdapter

from guesthouse.domain.acts import StayRequest
from guesthouse.domain.deposits import deposit_due
from guesthouse.domain.ledger import Booking, Request
from guesthouse.domain.stay import Stay, StayDetails
from guesthouse.graph.escalation import hand_over
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.state import Errand, Part, State

_DETAILS = TypeAdapter(StayDetails)


def hold_request(out: NodeOutput, booking: Booking) -> Request | None:
    """The request by which the booking waits to be confirmed."""
    for request in map(out.ledger.requests.get, out.state.get("open_requests", [])):
        if request.kind == "booking" and request.effect is None and booking.reference in request.bookings:
            return request
    return None


def bookings_meant(out: NodeOutput, *, paid: bool = False) -> list[Booking]:
    """Just one where the message names it, the conversation is about it, or no other is ahead (or `paid`)."""
    named = out.state.get("named_bookings")
    own = [booking for booking in out.bookings() if named is None or booking.reference in named]
    choices = [each for each in own if (each.paid > 0 if paid else out.is_ahead(each))] or own[-1:]
    return [booking for booking in choices if booking.reference == out.state.get("booking")] or choices


def which_booking(out: NodeOutput, part: Part, *, paid: bool = False) -> Booking | None:
    """The booking that the guest means. Where that is not plain, asks them and returns None."""
    choices = bookings_meant(out, paid=paid)
    if len(choices) == 1:
        out.set(booking=choices[0].reference)
        return choices[0]
    if choices:
        each = [out.phrases("booking.choice", reference=b.reference, day=b.stay.check_in) for b in choices]
        out.ask({"about": "reference", "part": part}, "booking.which", choices=out.phrases.listed(each))
        return None
    if out.state.get("claim_limit"):
        return None  # The guest has been told, and staff have a ticket.
    # It may have been made through a channel, and not be in the ledger. The words are the same whether
    # or not a reference exists, so that nothing is revealed.
    hand_over(out, "booking", out.words, "ticket.not_found")
    out.ask({"about": "reference", "part": part}, "booking.claim")
    return None


def look_up(out: NodeOutput, part: Part) -> None:
    bookings = out.stays_ahead() if out.state.get("named_bookings") is None else []
    bookings = bookings or list(filter(None, [which_booking(out, part)]))
    for booking in bookings:
        out.note(booking=booking.reference)
    # One payment may cover a party's rooms, so only what is due on them all is asked for.
    due = min(deposit_due(out.house, each, out.today) for each in (bookings, out.bookings()))
    if sentences := out.phrases.deposit(due):
        out.note(text=out.phrases.sentences(*sentences))


def known_details(state: State) -> StayDetails:
    return _DETAILS.validate_python(state.get("stay") or {})


def keep_details(out: NodeOutput, details: StayDetails) -> None:
    out.set(stay=_DETAILS.dump_python(details, mode="json"))


def kinds_wanted(errand: Errand) -> list[str]:
    return errand.get("kinds", list(filter(None, [errand.get("kind")])))


def with_preferences(errand: Errand, wanted: StayRequest) -> Errand:
    """The errand with no offer, and with the room, the kinds and the number of rooms asked for, if any."""
    wishes = errand.copy()
    wishes.pop("offer", None)
    wishes.pop("month", None)
    if wanted.month:
        wishes["month"] = wanted.month.isoformat()
    if wanted.kinds:
        # "The bungalow", after "a family bungalow", still means that one.
        narrowed = [kind for kind in kinds_wanted(errand) if kind in wanted.kinds]
        wishes["room"], wishes["kinds"] = wanted.room, narrowed or list(wanted.kinds)
        if not narrowed and kinds_wanted(errand):
            wishes["rooms"] = None
    if wanted.rooms:
        wishes["rooms"] = wanted.rooms
    return wishes


def gather(out: NodeOutput, wanted: StayRequest, *, earliest: date) -> tuple[Stay, int] | None:
    """Keeps the details. Returns the stay and the party once both are sound, and else asks."""
    details, problem = wanted.details, wanted.problem
    if details.check_in and details.check_in < earliest:
        details, problem = replace(details, check_in=None, check_out=None), "past"
    keep_details(out, details)

    missing = [field for field in ("check_in", "nights", "guests") if getattr(details, field) is None]
    stay = details.stay
    if problem or missing or not (stay and details.guests):
        field = missing[0] if missing else "check_in"
        doubt = [out.phrases(f"dates.{problem}")] if problem else []
        question = out.phrases(f"ask.{field}", day=details.check_in, stay=stay)
        out.note(text=out.phrases.sentences(*doubt, question), asks={"about": field})
    elif stay.nights > (most := out.house.max_nights):
        out.ask({"about": "nights"}, "dates.too_long", nights=out.phrases.count(most, "night"))
    elif stay.nights < (least := out.house.minimum_stay(stay)):
        out.ask({"about": "nights"}, "dates.too_short", nights=out.phrases.count(least, "night"))
    else:
        return stay, details.guests
    return None
