"""A new booking: quote what is really free, and on the guest's yes hold it and ask staff."""

from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal
from typing import Any

from guesthouse.domain.house import Room
from guesthouse.domain.ledger import Ask, Booking
from guesthouse.domain.offers import choose_rooms, price_of, share_party
from guesthouse.domain.requests import stay_in, stay_terms
from guesthouse.domain.stay import Stay
from guesthouse.graph.clerk import Clerk
from guesthouse.graph.flows.details import (
    as_state,
    details_of,
    gather,
    known_details,
    names_details,
    read_details,
    with_wishes,
)
from guesthouse.graph.state import Errand, Part
from guesthouse.ledger.holds import hold_end
from guesthouse.reading.answers import is_follow_up
from guesthouse.text.clauses import is_question

_NEARBY_DAYS = 21


def begin(clerk: Clerk, part: Part) -> None:
    clerk.set(stay=None, asked=None)
    offer(clerk, {"intent": "new"}, part["text"])


def offer(clerk: Clerk, errand: Errand, text: str) -> None:
    errand = with_wishes(clerk, errand, text)
    errand.pop("offer", None)
    clerk.set(errand=errand)
    reading, opening = read_details(clerk, text), clerk.state.get("asked") is None
    wanted = gather(clerk, text, earliest=clerk.today)
    if wanted is None:
        if reading.problem is None and (opening or (is_follow_up(text) and not reading.mentioned)):
            _mention_rates(clerk)
        return
    stay, guests = wanted
    if "replaces" not in errand and clerk.already_asked(_signature(stay, guests)):
        clerk.set(errand=None)
        return
    beds = sum(room.sleeps for room in clerk.house.rooms)
    if guests > beds:
        clerk.ask({"about": "guests"}, "booking.too_many", guests=clerk.voice.count(beds, "guest"))
        return
    for dates in _nearest(clerk, stay):
        if rooms := _rooms_for(clerk, errand, dates, guests):
            _quote(clerk, errand, rooms, dates, guests, instead_of=stay)
            return
    clerk.ask({"about": "check_in"}, "booking.full", stay=stay)


def accept(clerk: Clerk, errand: Errand, text: str) -> None:
    quoted = errand["offer"]
    stay, guests = stay_in(quoted), quoted["guests"]
    clerk.set(stay=details_of(stay, guests))
    # One transaction, so that nobody takes the rooms between the look and the hold.
    with clerk.ledger.transaction():
        old = clerk.ledger.requests.get(errand["replaces"]) if "replaces" in errand else None
        # A step replayed after a crash finds the old hold given up already, and the new one in its room.
        replaced = old is None or (old.state == "withdrawn" and clerk.withdraw(old.id))
        if replaced and clerk.already_asked(_signature(stay, guests)):
            clerk.set(errand=None)
            return
        rooms = _rooms_for(clerk, errand, stay, guests)
        if stay.check_in >= clerk.today and _terms(clerk, rooms, stay, guests) == quoted:
            if "replaces" in errand and not clerk.withdraw(errand["replaces"]):
                clerk.set(errand=None)
                clerk.say("request.decided_meanwhile")
                return
            if not clerk.already_asked(_signature(stay, guests)):
                ask = Ask("booking", _signature(stay, guests), quoted, Decimal(quoted["price"]), text)
                request = clerk.file(ask, hold=lambda: _hold(clerk, rooms, stay, guests))
                clerk.report(request)
                clerk.set(booking=request.bookings[0] if len(rooms) == 1 else None)
            clerk.set(errand=None)
            return
    clerk.say("booking.changed_meanwhile")
    offer(clerk, errand, "")


def repeats_offer(clerk: Clerk, errand: Errand, text: str) -> bool:
    """As "the double, please" does after a quote for one."""
    if errand["intent"] != "new" or "offer" not in errand or not text:
        return False
    if is_question(text) or not names_details(clerk, text):
        return False
    stay, guests = stay_in(errand["offer"]), errand["offer"]["guests"]
    reading = read_details(clerk, text)
    same_stay = not reading.mentioned or as_state(reading.details) == details_of(stay, guests)
    wishes = with_wishes(clerk, {"intent": "new"}, text)
    return same_stay and _as_wished(wishes, _rooms_for(clerk, errand, stay, guests))


def offer_stands(clerk: Clerk) -> bool:
    """False where a fork is about to repeat a quote for rooms that have since gone."""
    errand = clerk.state.get("errand")
    if not errand or errand["intent"] != "new" or "offer" not in errand:
        return True
    stay, guests = stay_in(errand["offer"]), errand["offer"]["guests"]
    return _terms(clerk, _rooms_for(clerk, errand, stay, guests), stay, guests) == errand["offer"]


def _mention_rates(clerk: Clerk) -> None:
    """So that "have you a room, and how much is it?" gets an answer before every detail is known."""
    house, details = clerk.house, known_details(clerk.state)
    night = details.check_in or clerk.today
    rooms = list(house.rooms)
    if details.check_in:
        rooms = clerk.ledger.bookings.free(rooms, Stay(night, night + timedelta(1)))
    rates = [
        clerk.voice("booking.rate", room=room.name, sleeps=room.sleeps, rate=house.rate(room, night))
        for room in {room.kind: room for room in rooms}.values()
    ]
    phrase = "rates" if details.check_in is None else "free_that_night" if rates else "full_that_night"
    clerk.say(f"booking.{phrase}", day=night, rates=clerk.voice.listed(rates))


def _nearest(clerk: Clerk, stay: Stay) -> Iterator[Stay]:
    yield stay
    for days in range(1, _NEARBY_DAYS + 1):
        for dates in (stay.shifted(days), stay.shifted(-days)):
            if dates.check_in >= clerk.today and dates.nights >= clerk.house.minimum_stay(dates):
                yield dates


def _rooms_for(clerk: Clerk, errand: Errand, stay: Stay, guests: int) -> tuple[Room, ...]:
    """As the guest wished if that can be had, and otherwise whatever sleeps them."""
    own = clerk.ledger.requests.get(errand["replaces"]).bookings if "replaces" in errand else ()
    free = clerk.ledger.bookings.free(clerk.house.rooms, stay, ignoring=own)
    named = [room for room in free if room.number == errand.get("room")]
    liked = [room for room in free if room.kind == errand.get("kind")]
    choices = ((rooms, count) for count in (errand.get("rooms"), None) for rooms in (named, liked, free))
    return next(filter(None, (choose_rooms(clerk.house, rooms, stay, guests, n) for rooms, n in choices)), ())


def _terms(clerk: Clerk, rooms: tuple[Room, ...], stay: Stay, guests: int) -> dict[str, Any]:
    price = price_of(clerk.house, rooms, stay)
    return {
        **stay_terms(stay),
        "guests": guests,
        "kinds": [room.kind for room in rooms],
        "price": f"{price:.2f}",
    }


def _quote(
    clerk: Clerk, errand: Errand, rooms: tuple[Room, ...], stay: Stay, guests: int, instead_of: Stay
) -> None:
    voice, terms = clerk.voice, _terms(clerk, rooms, stay, guests)
    clerk.set(errand=errand | {"offer": terms})
    sentences = []
    if stay != instead_of:
        sentences.append(voice("booking.nearest", stay=instead_of))
    if not _as_wished(errand, rooms):
        sentences.append(voice("booking.other_rooms"))
    offered = voice.rooms(terms["kinds"])
    if errand.get("room"):
        offered = voice(
            "booking.numbered", rooms=offered, numbers=voice.listed(room.number for room in rooms)
        )
    quoted = {"rooms": offered, "stay": stay, "price": Decimal(terms["price"])}
    sentences.append(voice("booking.quote", guests=voice.count(guests, "guest"), **quoted))
    question = {"about": "confirm", "reminder": voice("booking.reminder", **quoted)}
    clerk.note(text=voice.listed(sentences, by="sentences"), asks=question)


def _as_wished(errand: Errand, rooms: tuple[Room, ...]) -> bool:
    return (
        errand.get("room") in (None, *(room.number for room in rooms))
        and errand.get("kind") in (None, *(room.kind for room in rooms))
        and errand.get("rooms") in (None, len(rooms))
    )


def _signature(stay: Stay, guests: int) -> str:
    return f"booking {stay.check_in} {stay.check_out} {guests}"


def _hold(clerk: Clerk, rooms: tuple[Room, ...], stay: Stay, guests: int) -> list[str]:
    guest, until, references = clerk.context.guest, hold_end(clerk.ledger, clerk.house), []
    for room, party in zip(rooms, share_party(rooms, guests), strict=True):
        price = clerk.house.price(room, stay)
        hold = Booking("", guest.name, room.number, stay, party, "held", price, held_until=until)
        references.append(clerk.ledger.bookings.add(hold).reference)
        clerk.ledger.bookings.link(guest.id, references[-1])
    return references
