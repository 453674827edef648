"""Moving, extending or shortening a booking."""

from decimal import Decimal
from typing import Any

from guesthouse.domain.house import Room
from guesthouse.domain.ledger import Ask, Booking
from guesthouse.domain.money import ZERO
from guesthouse.domain.requests import stay_in, stay_terms
from guesthouse.domain.stay import Stay
from guesthouse.graph.claims import which_booking
from guesthouse.graph.clerk import Clerk
from guesthouse.graph.flows import reserving
from guesthouse.graph.flows.details import details_of, gather, names_details, with_wishes
from guesthouse.graph.flows.looking_up import hold_request, is_ahead
from guesthouse.graph.state import Errand, Part, Question
from guesthouse.text.grammar.stays import read_stay


def is_afterthought(clerk: Clerk, text: str) -> bool:
    """As "make it three nights" is, just after a hold: details with no arrival day of their own."""
    reference = clerk.state.get("booking")
    if reference is None or hold_request(clerk, clerk.ledger.bookings.get(reference)) is None:
        return False
    reading = read_stay(text, today=clerk.today, day_first=clerk.house.day_first)
    return reading.mentioned and reading.details.check_in is None and reading.problem is None


def begin(clerk: Clerk, part: Part) -> None:
    booking = which_booking(clerk, part, lambda booking: is_ahead(clerk, booking))
    if booking is None:
        return
    clerk.set(asked=None, errand=None)
    if request := hold_request(clerk, booking):
        # Nothing is confirmed yet, so the guest gets a new quote that would replace the hold.
        clerk.set(stay=details_of(stay_in(request.terms), request.terms["guests"]))
        errand: Errand = {"intent": "new", "replaces": request.id, "kind": request.terms["kinds"][0]}
        if names_details(clerk, part["text"]):
            reserving.offer(clerk, errand, part["text"])
        else:
            _ask_what_changes(clerk, errand, booking)
    elif is_ahead(clerk, booking):
        clerk.set(stay=details_of(booking.stay, booking.guests or 1))
        offer(clerk, {"intent": "change", "booking": booking.reference}, part["text"])
    else:
        clerk.say("change.too_late", reference=booking.reference)


def offer(clerk: Clerk, errand: Errand, text: str) -> None:
    booking = clerk.ledger.bookings.get(errand["booking"])
    errand = with_wishes(clerk, errand, text)
    errand.pop("offer", None)
    clerk.set(errand=errand)
    wanted = gather(clerk, text, earliest=min(clerk.today, booking.stay.check_in))
    if wanted is None:
        return
    stay, guests = wanted
    begun = booking.stay.check_in < clerk.today
    if begun and (stay.check_in != booking.stay.check_in or stay.check_out < clerk.today):
        clerk.set(stay=details_of(booking.stay, guests))
        clerk.ask({"about": "nights"}, "change.begun", reference=booking.reference)
        return
    room = _room_for(clerk, errand, booking, stay, guests)
    if room is None:
        clerk.ask(
            {"about": "nights" if begun else "check_in"},
            "change.full",
            stay=stay,
            reference=booking.reference,
        )
        return
    terms = _terms(clerk, booking, room, stay, guests)
    if clerk.already_asked(_signature(booking, terms)):
        clerk.set(errand=None)
    elif (stay, guests, room.number) == (booking.stay, booking.guests or 1, booking.room):
        _ask_what_changes(clerk, errand, booking)
    else:
        clerk.set(errand=errand | {"offer": terms})
        values = {"reference": booking.reference, "stay": stay, "room": room.name, "number": room.number}
        values |= {"price": Decimal(terms["price"]), "was": booking.total - booking.extras}
        reminder = clerk.voice("change.reminder", **values)
        party = clerk.voice.count(guests, "guest")
        clerk.ask({"about": "confirm", "reminder": reminder}, "change.quote", guests=party, **values)


def accept(clerk: Clerk, errand: Errand, text: str) -> None:
    terms, booking = errand["offer"], clerk.ledger.bookings.get(errand["booking"])
    stay, signature = stay_in(terms), _signature(booking, terms)
    if clerk.already_asked(signature):
        clerk.set(errand=None)
        return
    room = _room_for(clerk, errand, booking, stay, terms["guests"])
    if not is_ahead(clerk, booking):
        clerk.set(errand=None)
        clerk.say("change.too_late", reference=booking.reference)
    elif room and _terms(clerk, booking, room, stay, terms["guests"]) == terms:
        clerk.set(errand=None)
        clerk.report(
            clerk.file(Ask("change", signature, terms, Decimal(terms["price"]), text, booking.reference))
        )
    else:
        clerk.say("booking.changed_meanwhile")
        offer(clerk, errand, "")


def _ask_what_changes(clerk: Clerk, errand: Errand, booking: Booking) -> None:
    clerk.set(errand=errand)
    question = Question(about="nights" if booking.stay.check_in < clerk.today else "check_in")
    clerk.ask(question, "change.to_what", reference=booking.reference, stay=booking.stay)


def _room_for(clerk: Clerk, errand: Errand, booking: Booking, stay: Stay, guests: int) -> Room | None:
    """What the guest named; else their own room, one of its kind, or the cheapest that fits."""
    own = clerk.house.room(booking.room)
    free = clerk.ledger.bookings.free(clerk.house.rooms, stay, ignoring=[booking.reference])
    fitting = [room for room in free if room.sleeps >= guests and errand.get("kind") in (None, room.kind)]
    fitting = [room for room in fitting if errand.get("room") in (None, room.number)]
    return min(fitting, key=lambda r: (r != own, own is None or r.kind != own.kind, r.rate), default=None)


def _terms(clerk: Clerk, booking: Booking, room: Room, stay: Stay, guests: int) -> dict[str, Any]:
    """The price moves by the difference at the house's rates, so an agreed discount is kept."""
    was = clerk.house.price(clerk.house.room(booking.room) or room, booking.stay)
    price = max(ZERO, booking.total - booking.extras + clerk.house.price(room, stay) - was)
    return {**stay_terms(stay), "guests": guests, "room": room.number, "price": f"{price:.2f}"}


def _signature(booking: Booking, terms: dict[str, Any]) -> str:
    return "change {} {check_in} {check_out} {guests} {room}".format(booking.reference, **terms)
