"""A new booking: quote what is really free, and on the guest's yes hold it and ask staff."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from decimal import Decimal
from typing import Any

from guesthouse.domain.acts import Book, StayRequest
from guesthouse.domain.house import Room, free_children, price_of, share_party
from guesthouse.domain.ledger import Booking, NewRequest, Request
from guesthouse.domain.offers import RoomPreferences, best_offer, offerable
from guesthouse.domain.requests import stay_in, stay_terms
from guesthouse.domain.stay import Stay
from guesthouse.graph.escalation import already_asked, booked_elsewhere, hand_over, submit, withdraw
from guesthouse.graph.flows import quote, stays
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.state import Errand, counter_offer_id
from guesthouse.ledger.holds import hold_end

_NEARBY_DAYS = 21


def begin(out: NodeOutput, act: Book) -> None:
    out.set(stay=None, asked=None)
    errand: Errand = {"intent": "new"}
    if act.another and (booked := list(filter(out.is_ahead, out.bookings()))):
        errand["beside"] = booked[-1].reference
    offer(out, errand, act.wanted, with_rates=True)


def offer(out: NodeOutput, errand: Errand, wanted: StayRequest, *, with_rates: bool = False) -> None:
    errand = _with_party(out, stays.with_preferences(errand, wanted), wanted)
    beds = sum(room.capacity for room in _offerable(out, errand, 2))
    if _paying(out, errand, wanted.details.guests or 1) > beds:
        out.set(errand=None)
        stays.keep_details(out, wanted.details)
        hand_over(out, "booking", out.words, "ticket.large_party" if beds else "ticket.unclear")
        return
    out.set(errand=errand)
    if wanted.unlisted:
        out.say("booking.unlisted", kind=wanted.unlisted)
    if not (sound := stays.gather(out, wanted, earliest=out.tonight)):
        if with_rates and wanted.problem is None and not _mention_total(out, errand):
            _mention_rates(out, errand)
        return
    stay, guests = sound
    if "replaces" not in errand and already_asked(out, _signature(errand, stay, guests)):
        out.set(errand=None)
        return
    if (kept := _in_the_way(out, errand, stay)) and kept.effect is None:
        errand = errand | {"replaces": kept.id}
        out.say("booking.in_place_of", reference=out.phrases.listed(kept.bookings))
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
        if kept := _in_the_way(out, errand, stay):
            hand_over(out, "booking", text, "ticket.overlap", reference=out.phrases.listed(kept.bookings))
            return
        rooms = _rooms_for(out, errand, stay, guests)
        if stay.check_in >= out.tonight and _terms(out, errand, rooms, stay, guests) == quoted:
            if _held(out, besides=old.bookings if old else ()) + len(rooms) > out.house.limits.held_rooms:
                hand_over(out, "limit", text, "limit.held_rooms", most=out.house.limits.held_rooms)
            elif old and not withdraw(out, old.id):
                out.say("request.decided_meanwhile")
            elif not already_asked(out, signature):
                new = NewRequest("booking", signature, quoted, Decimal(quoted["price"]), text)
                request = submit(out, new, hold=lambda: _hold(out, rooms, stay, _paying(out, errand, guests)))
                out.set(booking=request.bookings[0] if len(rooms) == 1 else None)
            return
    out.say("booking.changed_meanwhile")
    offer(out, errand, StayRequest(stay.details(guests)))


def offer_stands(out: NodeOutput) -> bool:
    """False where a fork is about to repeat a quote for rooms that have since gone."""
    errand = out.state.get("errand")
    if not errand or errand["intent"] != "new" or "offer" not in errand or counter_offer_id(errand):
        return True
    stay, guests = stay_in(errand["offer"]), errand["offer"]["guests"]
    return _terms(out, errand, _rooms_for(out, errand, stay, guests), stay, guests) == errand["offer"]


def _in_the_way(out: NodeOutput, errand: Errand, stay: Stay) -> Request | None:
    return None if "replaces" in errand or "beside" in errand else booked_elsewhere(out, stay)


def _with_party(out: NodeOutput, errand: Errand, wanted: StayRequest) -> Errand:
    """The errand with the party's children, and with whether dorm beds would suit it."""
    held = out.ledger.requests.get(errand["replaces"]).terms if "replaces" in errand else {}
    children = errand.get("children", held.get("children", []))
    before = stays.known_details(out.state).guests
    joining = (wanted.details.guests or before) - before if before else 0
    if wanted.children:
        children = [*(children if joining == len(wanted.children) else []), *wanted.children]
    elif joining < 0:
        children = []  # Nobody knows who has dropped out.
    if children or "children" in errand or "children" in held:
        errand = errand | {"children": children}
    leanings = (
        each for each in ("family", "room", "friends") if each in (errand.get("leaning"), wanted.leaning)
    )
    return errand | {"leaning": leaning} if (leaning := next(leanings, None)) else errand


def _paying(out: NodeOutput, errand: Errand, guests: int) -> int:
    return guests - free_children(out.house, guests, errand.get("children", []))


def _mention_total(out: NodeOutput, errand: Errand) -> bool:
    """One room of a named kind has its price before the party is known."""
    house, details, kinds = out.house, stays.known_details(out.state), stays.kinds_wanted(errand)
    stay = details.stay
    if not stay or details.guests or len(kinds) != 1 or errand.get("rooms") not in (None, 1):
        return False
    rooms = [room for room in _offerable(out, errand, 1) if room.kind in kinds and not room.shared]
    rooms = [room for room in rooms if errand.get("room") in (None, room.number)]
    bookable = house.minimum_stay(stay) <= stay.nights <= house.max_nights
    if not (bookable and (free := out.ledger.bookings.free(rooms, stay)[:1])):
        return False
    phrases, price = out.phrases, house.price(free[0], stay)
    total = phrases("booking.total", rooms=phrases.rooms(kinds), sleeps=free[0].sleeps, price=price)
    out.note(text=phrases.sentences(total, *quote.explain(phrases, free, stay, 1, [])))
    return True


def _mention_rates(out: NodeOutput, errand: Errand) -> None:
    """So that "have you a room, and how much is it?" gets an answer before every detail is known."""
    house, details = out.house, stays.known_details(out.state)
    night = details.check_in or out.tonight
    rooms = _offerable(out, errand, 1)
    if details.check_in:
        rooms = out.ledger.bookings.free(rooms, Stay(night, night + timedelta(1)))
    rooms = [room for room in rooms if room.kind in stays.kinds_wanted(errand)] or rooms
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


def _preferences(errand: Errand) -> RoomPreferences:
    return RoomPreferences(
        kinds=stays.kinds_wanted(errand),
        room=errand.get("room"),
        count=errand.get("rooms"),
        children=errand.get("children", []),
        leaning=errand.get("leaning"),
    )


def _offerable(out: NodeOutput, errand: Errand, guests: int) -> list[Room]:
    return offerable(out.house, guests, _preferences(errand))


def _rooms_for(out: NodeOutput, errand: Errand, stay: Stay, guests: int) -> tuple[Room, ...]:
    own = out.ledger.requests.get(errand["replaces"]).bookings if "replaces" in errand else ()
    free = out.ledger.bookings.free(_offerable(out, errand, guests), stay, ignoring=own)
    return best_offer(out.house, free, stay, guests, _preferences(errand))


def _terms(
    out: NodeOutput, errand: Errand, rooms: tuple[Room, ...], stay: Stay, guests: int
) -> dict[str, Any]:
    price, kinds = price_of(out.house, rooms, stay, _paying(out, errand, guests)), [r.kind for r in rooms]
    children = {"children": errand["children"]} if errand.get("children") else {}
    return {**stay_terms(stay), "guests": guests, "kinds": kinds, "price": f"{price:.2f}", **children}


def _quote(
    out: NodeOutput, errand: Errand, rooms: tuple[Room, ...], stay: Stay, guests: int, instead_of: Stay
) -> None:
    phrases, terms = out.phrases, _terms(out, errand, rooms, stay, guests)
    out.set(errand=errand | {"offer": terms})
    sentences = [phrases("booking.nearest", stay=instead_of)] if stay != instead_of else []
    if not _as_wished(errand, rooms):
        wished = [room for room in out.house.rooms if room.kind in stays.kinds_wanted(errand)]
        barred = [room for room in wished if not _preferences(errand).old_enough_for(room)]
        sentences += _least_ages(out, barred) or [phrases("booking.other_rooms")]
    offered = phrases.rooms(terms["kinds"])
    if errand.get("room"):
        numbers = phrases.listed(room.number for room in rooms)
        offered = phrases("booking.numbered", rooms=offered, numbers=numbers)
    quoted = {"rooms": offered, "stay": stay, "price": Decimal(terms["price"])}
    sentences.append(phrases("booking.quote", guests=phrases.count(guests, "guest"), **quoted))
    sentences += _least_ages(out, rooms)
    sentences += quote.explain(phrases, rooms, stay, guests, errand.get("children", []))
    out.note(text=phrases.sentences(*sentences, phrases("booking.shall_hold")), asks={"about": "confirm"})


def _least_ages(out: NodeOutput, rooms: Sequence[Room]) -> list[str]:
    said = (
        out.phrases("booking.min_age", room=room.name, age=room.min_age) for room in rooms if room.min_age
    )
    return list(dict.fromkeys(said))


def _as_wished(errand: Errand, rooms: tuple[Room, ...]) -> bool:
    if (kinds := stays.kinds_wanted(errand)) and not any(room.kind in kinds for room in rooms):
        return False
    counted = errand.get("rooms") in (None, len(rooms)) or bool(kinds and rooms[0].shared)
    return errand.get("room") in (None, *(room.number for room in rooms)) and counted


def _signature(errand: Errand, stay: Stay, guests: int) -> str:
    beside = f" beside {errand['beside']}" if "beside" in errand else ""
    return f"booking {stay.check_in} {stay.check_out} {guests}{beside}"


def _held(out: NodeOutput, besides: Sequence[str]) -> int:
    return sum(booking.status == "held" and booking.reference not in besides for booking in out.bookings())


def _hold(out: NodeOutput, rooms: tuple[Room, ...], stay: Stay, guests: int) -> list[str]:
    guest, until, references = out.context.guest, hold_end(out.ledger, out.house), []
    for room, party in zip(rooms, share_party(rooms, guests), strict=True):
        price = out.house.price(room, stay, party)
        hold = Booking("", guest.name, room.number, stay, party, "held", price, held_until=until)
        references.append(out.ledger.bookings.add(hold).reference)
        out.ledger.bookings.link(guest.id, references[-1])
    return references
