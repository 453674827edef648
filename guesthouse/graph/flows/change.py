"""Moving, extending or shortening a booking."""

from decimal import Decimal
from typing import Any

from guesthouse.domain.acts import StayRequest
from guesthouse.domain.house import Room
from guesthouse.domain.ledger import Booking, NewRequest
from guesthouse.domain.money import ZERO
from guesthouse.domain.requests import stay_in, stay_terms
from guesthouse.domain.stay import Stay
from guesthouse.graph.filing import already_asked, file_request, report
from guesthouse.graph.flows import reserve
from guesthouse.graph.flows.details import as_state, details_of, gather, kinds_wished, with_wishes
from guesthouse.graph.flows.lookup import hold_request, is_ahead, which_booking
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.state import Errand, Part, Question


def begin(out: NodeOutput, part: Part, wanted: StayRequest) -> None:
    booking = which_booking(out, part, lambda booking: is_ahead(out, booking))
    if booking is None:
        return
    out.set(asked=None, errand=None)
    if request := hold_request(out, booking):
        # Nothing is confirmed yet, so the guest gets a new quote that would replace the hold.
        out.ledger.requests.add_words(request, out.words)  # Staff may be about to approve it.
        held = details_of(stay_in(request.terms), request.terms["guests"])
        out.set(stay=as_state(held))
        errand: Errand = {"intent": "new", "replaces": request.id, "kinds": request.terms["kinds"][:1]}
        if wanted.mentioned:
            reserve.offer(out, errand, wanted)
        else:
            _ask_what_changes(out, errand, booking)
    elif is_ahead(out, booking):
        offer(out, {"intent": "change", "booking": booking.reference}, wanted)
    else:
        out.say("change.too_late", reference=booking.reference)


def offer(out: NodeOutput, errand: Errand, wanted: StayRequest) -> None:
    booking = out.ledger.bookings.get(errand["booking"])
    errand = with_wishes(errand, wanted)
    out.set(errand=errand)
    sound = gather(out, wanted, earliest=min(out.tonight, booking.stay.check_in))
    if sound is None:
        return
    stay, guests = sound
    begun = booking.stay.check_in < out.today
    if begun and (stay.check_in != booking.stay.check_in or stay.check_out < out.today):
        out.set(stay=as_state(details_of(booking.stay, guests)))
        out.ask({"about": "nights"}, "change.begun", reference=booking.reference)
        return
    room = _room_for(out, errand, booking, stay, guests)
    if room is None:
        out.ask(
            {"about": "nights" if begun else "check_in"},
            "change.full",
            stay=stay,
            reference=booking.reference,
        )
        return
    terms = _terms(out, booking, room, stay, guests)
    if already_asked(out, _signature(booking, terms)):
        out.set(errand=None)
    elif (stay, guests, room.number) == (booking.stay, booking.guests or 1, booking.room):
        _ask_what_changes(out, errand, booking)
    else:
        out.set(errand=errand | {"offer": terms})
        values = {"reference": booking.reference, "stay": stay, "room": room.name, "number": room.number}
        values |= {"price": Decimal(terms["price"]), "was": booking.total - booking.extras}
        party = out.phrases.count(guests, "guest")
        out.ask({"about": "confirm"}, "change.quote", guests=party, **values)


def accept(out: NodeOutput, errand: Errand, text: str) -> None:
    terms, booking = errand["offer"], out.ledger.bookings.get(errand["booking"])
    stay, signature = stay_in(terms), _signature(booking, terms)
    if already_asked(out, signature):
        out.set(errand=None)
        return
    room = _room_for(out, errand, booking, stay, terms["guests"])
    if not is_ahead(out, booking):
        out.set(errand=None)
        out.say("change.too_late", reference=booking.reference)
    elif room and _terms(out, booking, room, stay, terms["guests"]) == terms:
        out.set(errand=None)
        report(
            out,
            file_request(
                out, NewRequest("change", signature, terms, Decimal(terms["price"]), text, booking.reference)
            ),
        )
    else:
        out.say("booking.changed_meanwhile")
        offer(out, errand, StayRequest(details_of(stay, terms["guests"])))


def _ask_what_changes(out: NodeOutput, errand: Errand, booking: Booking) -> None:
    out.set(errand=errand)
    question = Question(about="nights" if booking.stay.check_in < out.today else "check_in")
    out.ask(question, "change.to_what", reference=booking.reference, stay=booking.stay)


def _room_for(out: NodeOutput, errand: Errand, booking: Booking, stay: Stay, guests: int) -> Room | None:
    """What the guest named; else their own room, one of its kind, or the cheapest that fits."""
    own = out.house.room(booking.room)
    free = out.ledger.bookings.free(out.house.rooms, stay, ignoring=[booking.reference])
    fitting = [
        room for room in free if room.sleeps >= guests and room.kind in (kinds_wished(errand) or [room.kind])
    ]
    fitting = [room for room in fitting if errand.get("room") in (None, room.number)]
    return min(fitting, key=lambda r: (r != own, own is None or r.kind != own.kind, r.rate), default=None)


def _terms(out: NodeOutput, booking: Booking, room: Room, stay: Stay, guests: int) -> dict[str, Any]:
    """The price moves by the difference at the house's rates, so an agreed discount is kept."""
    was = out.house.price(out.house.room(booking.room) or room, booking.stay)
    price = max(ZERO, booking.total - booking.extras + out.house.price(room, stay) - was)
    return {**stay_terms(stay), "guests": guests, "room": room.number, "price": f"{price:.2f}"}


def _signature(booking: Booking, terms: dict[str, Any]) -> str:
    return "change {} {check_in} {check_out} {guests} {room}".format(booking.reference, **terms)
