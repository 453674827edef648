"""Moving, extending, shortening or cancelling a booking. What comes back follows the house's tiers."""

from decimal import Decimal
from typing import Any

from guesthouse.domain.acts import StayRequest
from guesthouse.domain.details import channel_in
from guesthouse.domain.house import Room
from guesthouse.domain.ledger import Booking, NewRequest
from guesthouse.domain.money import ZERO
from guesthouse.domain.refunds import cancellation_refund, cancellation_terms
from guesthouse.domain.requests import stay_in, stay_terms
from guesthouse.domain.stay import Stay
from guesthouse.graph.escalation import already_asked, hand_over, submit, withdraw
from guesthouse.graph.flows import reserve, stays
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.state import Errand, Part, Question
from guesthouse.ledger.holds import hold_change


def begin(out: NodeOutput, part: Part, wanted: StayRequest) -> None:
    if not (booking := _desks_to_alter(out, part)):
        return
    out.set(asked=None, errand=None)
    if request := stays.hold_request(out, booking):
        # Nothing is confirmed yet, so the guest gets a new quote that would replace the hold.
        out.ledger.requests.add_words(request, out.words)  # Staff may be about to approve it.
        stays.keep_details(out, stay_in(request.terms).details(request.terms["guests"]))
        errand: Errand = {"intent": "new", "replaces": request.id, "kinds": request.terms["kinds"][:1]}
        if wanted.mentioned:
            reserve.offer(out, errand, wanted)
        else:
            _ask_what_changes(out, errand, booking)
    elif out.is_ahead(booking):
        offer(out, {"intent": "change", "booking": booking.reference}, wanted)
    else:
        out.say("change.too_late", reference=booking.reference)


def _desks_to_alter(out: NodeOutput, part: Part) -> Booking | None:
    """The booking that is meant, unless the house leaves its changes to the channel that sold it."""
    if not stays.bookings_meant(out) and (named := channel_in(out.house, out.words)):
        out.say("referral.if_booked", channel=named)
    booking = stays.which_booking(out, part)
    if booking and out.is_ahead(booking) and (channel := channel_in(out.house, booking.source)):
        out.set(asked=None, errand=None)
        out.say("referral.booked", reference=booking.reference, channel=channel)
        return None
    return booking


def offer(out: NodeOutput, errand: Errand, wanted: StayRequest) -> None:
    booking = out.ledger.bookings.get(errand["booking"])
    errand = stays.with_preferences(errand, wanted)
    out.set(errand=errand)
    if not (sound := stays.gather(out, wanted, earliest=min(out.tonight, booking.stay.check_in))):
        return
    stay, guests = sound
    begun = booking.stay.check_in < out.today
    if begun and (stay.check_in != booking.stay.check_in or stay.check_out < out.today):
        stays.keep_details(out, booking.stay.details(guests))
        out.ask({"about": "nights"}, "change.begun", reference=booking.reference)
        return
    room = _room_for(out, errand, booking, stay, guests)
    if room is None:
        question = Question(about="nights" if begun else "check_in")
        out.ask(question, "change.full", stay=stay, reference=booking.reference)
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
    out.set(errand=None)
    if already_asked(out, signature):
        return
    if not out.is_ahead(booking):
        out.say("change.too_late", reference=booking.reference)
        return
    # One transaction, so that nobody takes the nights between the look and the hold.
    with out.ledger.transaction():
        room = _room_for(out, errand, booking, stay, terms["guests"])
        if room and _terms(out, booking, room, stay, terms["guests"]) == terms:
            new = NewRequest("change", signature, terms, Decimal(terms["price"]), text, booking.reference)
            hold_change(out.ledger, out.house, submit(out, new))
            return
    out.say("booking.changed_meanwhile")
    offer(out, errand, StayRequest(stay.details(terms["guests"])))


def _ask_what_changes(out: NodeOutput, errand: Errand, booking: Booking) -> None:
    out.set(errand=errand)
    question = Question(about="nights" if booking.stay.check_in < out.today else "check_in")
    out.ask(question, "change.to_what", reference=booking.reference, stay=booking.stay)


def _room_for(out: NodeOutput, errand: Errand, booking: Booking, stay: Stay, guests: int) -> Room | None:
    """What the guest named; else their own room, one of its kind, or the cheapest that fits."""
    own = out.house.room(booking.room)
    free = out.ledger.bookings.free(out.house.rooms, stay, ignoring=[booking.reference])
    kinds, number = stays.kinds_wanted(errand), errand.get("room")
    fitting = [room for room in free if room.capacity >= guests and (not kinds or room.kind in kinds)]
    fitting = [room for room in fitting if number in (None, room.number)]
    fitting = [room for room in fitting if kinds or not room.shared or (own and own.shared)]
    return min(fitting, key=lambda r: (r != own, own is None or r.kind != own.kind, r.rate), default=None)


def _terms(out: NodeOutput, booking: Booking, room: Room, stay: Stay, guests: int) -> dict[str, Any]:
    """The price moves by the difference at the house's rates, so an agreed discount is kept."""
    was = out.house.price(out.house.room(booking.room) or room, booking.stay, booking.guests)
    price = max(ZERO, booking.total - booking.extras + out.house.price(room, stay, guests) - was)
    return {**stay_terms(stay), "guests": guests, "room": room.number, "price": f"{price:.2f}"}


def _signature(booking: Booking, terms: dict[str, Any]) -> str:
    return "change {} {check_in} {check_out} {guests} {room}".format(booking.reference, **terms)


def begin_cancellation(out: NodeOutput, part: Part) -> None:
    if booking := _desks_to_alter(out, part):
        _offer_cancellation(out, {"intent": "cancel", "booking": booking.reference}, part["text"])


def _offer_cancellation(out: NodeOutput, errand: Errand, text: str) -> None:
    booking = out.ledger.bookings.get(errand["booking"])
    out.set(errand=None)
    if already_asked(out, f"cancel {booking.reference}"):
        return
    if booking.status == "cancelled" and not stays.hold_request(out, booking):
        out.note(booking=booking.reference)
    elif booking.stay.check_out < out.today:
        out.say("cancel.over", reference=booking.reference)
    elif booking.stay.check_in < out.today:
        hand_over(out, "booking", text, "cancel.begun", reference=booking.reference)
    else:
        terms = _refund_terms(out, booking)
        out.set(errand=errand | {"offer": terms})
        request = stays.hold_request(out, booking)
        references = out.phrases.listed(request.bookings if request else [booking.reference])
        values = {"reference": references, "stay": booking.stay, "percent": terms["percent"]}
        values |= {"paid": booking.refundable, "amount": Decimal(terms["refund"])}
        values["deposit"] = Decimal(terms.get("deposit", 0))
        quote = "cancel.keeps_deposit" if "deposit" in terms else "cancel.quote"
        phrase = "cancel.hold" if request else quote if booking.refundable else "cancel.unpaid"
        out.ask({"about": "confirm"}, phrase, **values)


def accept_cancellation(out: NodeOutput, errand: Errand, text: str) -> None:
    terms, booking = errand["offer"], out.ledger.bookings.get(errand["booking"])
    out.set(errand=None)
    request = stays.hold_request(out, booking)
    if request and withdraw(out, request.id):
        out.set(stay=None)
        out.done("withdrawn.booking", reference=out.phrases.listed(request.bookings))
    elif request:
        out.say("request.decided_meanwhile")
    elif booking.status != "confirmed" or _refund_terms(out, booking) != terms:
        _offer_cancellation(out, errand, text)
    elif not already_asked(out, signature := f"cancel {booking.reference}"):
        refund = Decimal(terms["refund"])
        submit(out, NewRequest("cancellation", signature, terms, refund, text, booking.reference))


def _refund_terms(out: NodeOutput, booking: Booking) -> dict[str, Any]:
    percent, deposit = cancellation_terms(out.house, booking, out.today)
    kept = {"deposit": f"{deposit:.2f}"} if deposit else {}
    return {"percent": percent, "refund": f"{cancellation_refund(booking, percent, deposit):.2f}", **kept}
