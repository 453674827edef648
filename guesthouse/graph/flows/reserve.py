"""A new booking: quote what is really free, and on the guest's yes hold it and ask staff."""

from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal
from typing import Any

from guesthouse.domain.acts import Book, StayRequest
from guesthouse.domain.house import Room, choose_rooms, price_of, share_party
from guesthouse.domain.ledger import Booking, NewRequest
from guesthouse.domain.requests import stay_in, stay_terms
from guesthouse.domain.stay import Stay
from guesthouse.graph.filing import already_asked, hand_over, submit, withdraw
from guesthouse.graph.flows import stays
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.state import Errand
from guesthouse.ledger.holds import hold_end

_NEARBY_DAYS = 21


def begin(out: NodeOutput, act: Book) -> None:
    out.set(stay=None, asked=None)
    errand: Errand = {"intent": "new"}
    if act.another and (booked := out.stays_ahead()):
        errand["beside"] = max(booked, key=lambda booking: booking.reference).reference
    offer(out, errand, act.wanted, with_rates=True)


def offer(out: NodeOutput, errand: Errand, wanted: StayRequest, *, with_rates: bool = False) -> None:
    errand = stays.with_wishes(errand, wanted)
    if (wanted.details.guests or 0) > sum(room.sleeps for room in _offerable(out, errand, 2)):
        out.set(errand=None)
        stays.keep_details(out, wanted.details)
        hand_over(out, "booking", out.words, "ticket.large_party")
        return
    out.set(errand=errand)
    if not (sound := stays.gather(out, wanted, earliest=out.tonight)):
        if with_rates and wanted.problem is None:
            _mention_rates(out, errand)
        return
    stay, guests = sound
    if "replaces" not in errand and already_asked(out, _signature(errand, stay, guests)):
        out.set(errand=None)
        return
    for dates in _nearest(out, stay):
        if rooms := _rooms_for(out, errand, dates, guests):
            _quote(out, errand, rooms, dates, guests, instead_of=stay)
            return
    out.ask({"about": "check_in"}, "booking.full", stay=stay)


def accept(out: NodeOutput, errand: Errand, text: str) -> None:
    quoted = errand["offer"]
    stay, guests = stay_in(quoted), quoted["guests"]
    signature = _signature(errand, stay, guests)
    stays.keep_details(out, stay.details(guests))
    out.set(errand=None)
    # One transaction, so that nobody takes the rooms between the look and the hold.
    with out.ledger.transaction():
        old = out.ledger.requests.get(errand["replaces"]) if "replaces" in errand else None
        # A step replayed after a crash finds the old hold given up already, and the new one in its room.
        replaced = old is None or (old.state == "withdrawn" and withdraw(out, old.id))
        if replaced and already_asked(out, signature):
            return
        rooms = _rooms_for(out, errand, stay, guests)
        if stay.check_in >= out.tonight and _terms(out, rooms, stay, guests) == quoted:
            if old and not withdraw(out, old.id):
                out.say("request.decided_meanwhile")
            elif not already_asked(out, signature):
                new = NewRequest("booking", signature, quoted, Decimal(quoted["price"]), text)
                request = submit(out, new, hold=lambda: _hold(out, rooms, stay, guests))
                out.set(booking=request.bookings[0] if len(rooms) == 1 else None)
            return
    out.say("booking.changed_meanwhile")
    offer(out, errand, StayRequest(stay.details(guests)))


def offer_stands(out: NodeOutput) -> bool:
    """False where a fork is about to repeat a quote for rooms that have since gone."""
    errand = out.state.get("errand")
    if not errand or errand["intent"] != "new" or "offer" not in errand:
        return True
    stay, guests = stay_in(errand["offer"]), errand["offer"]["guests"]
    return _terms(out, _rooms_for(out, errand, stay, guests), stay, guests) == errand["offer"]


def _mention_rates(out: NodeOutput, errand: Errand) -> None:
    """So that "have you a room, and how much is it?" gets an answer before every detail is known."""
    house, details = out.house, stays.known_details(out.state)
    night = details.check_in or out.tonight
    rooms = list(house.rooms)
    if details.check_in:
        rooms = out.ledger.bookings.free(rooms, Stay(night, night + timedelta(1)))
    rooms = [room for room in rooms if room.kind in stays.kinds_wished(errand)] or rooms
    rates = [
        out.phrases("booking.rate", room=room.name, sleeps=room.sleeps, rate=house.rate(room, night))
        for room in {room.kind: room for room in rooms}.values()
    ]
    phrase = "rates" if details.check_in is None else "free_that_night" if rates else "full_that_night"
    out.say(f"booking.{phrase}", day=night, rates=out.phrases.listed(rates))


def _nearest(out: NodeOutput, stay: Stay) -> Iterator[Stay]:
    yield stay
    for days in range(1, _NEARBY_DAYS + 1):
        for dates in (stay.shifted(days), stay.shifted(-days)):
            if dates.check_in >= out.tonight and dates.nights >= out.house.minimum_stay(dates):
                yield dates


def _offerable(out: NodeOutput, errand: Errand, guests: int) -> list[Room]:
    """A party is never split among single beds unless it asks for them."""
    wished = stays.kinds_wished(errand)
    rooms = [room for room in out.house.rooms if guests == 1 or room.sleeps > 1 or room.kind in wished]
    return rooms or list(out.house.rooms)


def _rooms_for(out: NodeOutput, errand: Errand, stay: Stay, guests: int) -> tuple[Room, ...]:
    """As the guest wished if that can be had, and otherwise whatever sleeps them."""
    own = out.ledger.requests.get(errand["replaces"]).bookings if "replaces" in errand else ()
    free = out.ledger.bookings.free(_offerable(out, errand, guests), stay, ignoring=own)
    named = [room for room in free if room.number == errand.get("room")]
    liked = [room for room in free if room.kind in stays.kinds_wished(errand)]
    choices = ((rooms, count) for count in (errand.get("rooms"), None) for rooms in (named, liked, free))
    return next(filter(None, (choose_rooms(out.house, rooms, stay, guests, n) for rooms, n in choices)), ())


def _terms(out: NodeOutput, rooms: tuple[Room, ...], stay: Stay, guests: int) -> dict[str, Any]:
    price, kinds = price_of(out.house, rooms, stay), [room.kind for room in rooms]
    return {**stay_terms(stay), "guests": guests, "kinds": kinds, "price": f"{price:.2f}"}


def _quote(
    out: NodeOutput, errand: Errand, rooms: tuple[Room, ...], stay: Stay, guests: int, instead_of: Stay
) -> None:
    phrases, terms = out.phrases, _terms(out, rooms, stay, guests)
    out.set(errand=errand | {"offer": terms})
    sentences = [phrases("booking.nearest", stay=instead_of)] if stay != instead_of else []
    if not _as_wished(errand, rooms):
        sentences.append(phrases("booking.other_rooms"))
    offered = phrases.rooms(terms["kinds"])
    if errand.get("room"):
        numbers = phrases.listed(room.number for room in rooms)
        offered = phrases("booking.numbered", rooms=offered, numbers=numbers)
    quoted = {"rooms": offered, "stay": stay, "price": Decimal(terms["price"])}
    sentences.append(phrases("booking.quote", guests=phrases.count(guests, "guest"), **quoted))
    out.note(text=phrases.sentences(*sentences), asks={"about": "confirm"})


def _as_wished(errand: Errand, rooms: tuple[Room, ...]) -> bool:
    if (kinds := stays.kinds_wished(errand)) and not any(room.kind in kinds for room in rooms):
        return False
    numbers = [room.number for room in rooms]
    return errand.get("room") in (None, *numbers) and errand.get("rooms") in (None, len(rooms))


def _signature(errand: Errand, stay: Stay, guests: int) -> str:
    beside = f" beside {errand['beside']}" if "beside" in errand else ""
    return f"booking {stay.check_in} {stay.check_out} {guests}{beside}"


def _hold(out: NodeOutput, rooms: tuple[Room, ...], stay: Stay, guests: int) -> list[str]:
    guest, until, references = out.context.guest, hold_end(out.ledger, out.house), []
    for room, party in zip(rooms, share_party(rooms, guests), strict=True):
        price = out.house.price(room, stay)
        hold = Booking("", guest.name, room.number, stay, party, "held", price, held_until=until)
        references.append(out.ledger.bookings.add(hold).reference)
        out.ledger.bookings.link(guest.id, references[-1])
    return references
