"""Counter-offers. Each is a request that staff have approved beforehand, and that waits for the guest."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal

from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import House, Room, share_party
from guesthouse.domain.ledger import Booking, Decision, NewRequest, Request
from guesthouse.domain.money import ZERO
from guesthouse.domain.requests import short_dates, stay_in, stay_terms, summarise
from guesthouse.domain.stay import Stay
from guesthouse.ledger import holds
from guesthouse.ledger.effects import carry_out, shares
from guesthouse.store.ledger import Ledger


def rooms_asked(ledger: Ledger, request: Request) -> list[str]:
    if request.kind == "change":
        return [request.terms["room"]]
    return [ledger.bookings.get(reference).room for reference in request.bookings]


def make(
    ledger: Ledger,
    house: House,
    asked: Request,
    rooms: Sequence[Room],
    stay: Stay,
    price: Decimal | None,
    *,
    by: str,
    note: str,
) -> Request:
    """Declines what was asked, and holds the offer in its place. With no price, that follows the rates."""
    bookings = [ledger.bookings.get(reference) for reference in asked.bookings]
    party = asked.terms["guests"] if asked.kind == "change" else sum(each.guests or 0 for each in bookings)
    _check(ledger, house, asked, bookings, rooms, stay, party)
    numbers, before = [room.number for room in rooms], rooms_asked(ledger, asked)
    parties = share_party(tuple(rooms), party)
    rates = [house.price(room, stay, guests) for room, guests in zip(rooms, parties, strict=True)]
    as_asked = (sorted(numbers), stay) == (sorted(before), stay_in(asked.terms))
    if price is None:
        price = asked.amount if as_asked else _at_the_rates(house, asked, party, sum(rates, ZERO))
    if price < 0:
        raise DeskError("A price cannot be below nothing. Give another.")
    if as_asked and price == asked.amount and not asked.offered_by:
        raise DeskError(f"That is just what {asked.id} asks for. Approve it, or offer something else.")

    ledger.requests.decide(asked, Decision(False, None, by, "", ledger.now()))
    holds.close(ledger, house, asked, "declined", by, "A counter-offer took its place.")
    until, references = holds.hold_end(ledger, house), asked.bookings
    terms = {
        **asked.terms,
        **stay_terms(stay),
        "kinds": [room.kind for room in rooms],
        "price": f"{price:.2f}",
    }
    terms |= {"offered_by": by, "note": note, "until": until.isoformat(), "numbers": numbers}
    if asked.kind == "change":
        terms["room"] = numbers[0]
    else:
        references = ()
        for number, guests, total in zip(numbers, parties, shares(rates, price), strict=True):
            hold = Booking("", bookings[0].name, number, stay, guests, "held", total, held_until=until)
            hold = ledger.bookings.add(hold)
            ledger.bookings.link(asked.guest, hold.reference)
            references += (hold.reference,)
    new = NewRequest(asked.kind, f"counter {asked.id}", terms, price, asked.words)
    offer = ledger.requests.add(asked.guest, new, references)
    if offer.kind == "change":
        holds.hold_change(ledger, house, offer)
    ledger.entries.add("offered", offer.id, summarise(house, offer), by=by, note=note, guest=offer.guest)
    return offer


def ends(offer: Request) -> datetime:
    return datetime.fromisoformat(offer.terms["until"])


def accept(ledger: Ledger, house: House, offer: Request) -> Request:
    """Records the approval that staff gave beforehand. Like any other, it checks the room again."""
    with ledger.transaction():
        approval = Decision(True, offer.amount, offer.terms["offered_by"], "", ledger.now())
        ledger.requests.decide(offer, approval)
        return carry_out(ledger, house, offer.id)


def _at_the_rates(house: House, asked: Request, party: int, rates: Decimal) -> Decimal:
    """A change's price moves by the difference, so a discount that was agreed is kept."""
    room = house.room(asked.terms["room"]) if asked.kind == "change" else None
    return max(ZERO, asked.amount + rates - house.price(room, stay_in(asked.terms), party)) if room else rates


def _check(
    ledger: Ledger,
    house: House,
    asked: Request,
    bookings: Sequence[Booking],
    rooms: Sequence[Room],
    stay: Stay,
    party: int,
) -> None:
    booking, today = bookings[0], ledger.now().date()
    if asked.kind == "change" and (booking.status != "confirmed" or len(rooms) > 1):
        raise DeskError(f"A change is to one room, of a confirmed booking. Offer one, or decline {asked.id}.")
    if asked.kind == "booking" and (paid := next((each for each in bookings if each.refundable), None)):
        raise DeskError(
            f"{paid.reference} has {house.money(paid.refundable)} paid, which an offer would leave behind. "
            "Take the payment back first, or approve the booking and then move it."
        )
    if asked.kind == "change" and booking.stay.check_in < today and stay.check_in != booking.stay.check_in:
        raise DeskError(f"The stay on {booking.reference} has begun, so its check-in cannot change.")
    if stay.check_out < today or stay.check_in < min(today, stay_in(asked.terms).check_in):
        raise DeskError("Those dates have passed. Offer later ones.")
    if not len(rooms) <= party <= sum(room.capacity for room in rooms):
        raise DeskError(f"Those rooms do not fit a party of {party}. Offer others.")
    for room in rooms:
        if clashes := ledger.bookings.clashes(room.number, stay, asked.bookings):
            taken = f"{clashes[0].reference} ({short_dates(clashes[0].stay)})"
            raise DeskError(f"Room {room.number} is taken by {taken}. Choose another room or other dates.")
