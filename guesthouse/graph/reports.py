"""Sentences about requests, bookings and refunds, worded from the ledger as it stands now."""

from guesthouse.domain.ledger import RULE, Booking, Request
from guesthouse.domain.requests import repriced, stay_in
from guesthouse.graph.phrasebook import Phrasebook
from guesthouse.store.ledger import Ledger


def request_report(phrases: Phrasebook, ledger: Ledger, request: Request) -> str:
    bookings = [ledger.bookings.get(reference) for reference in request.bookings]
    request = repriced(request, bookings)
    values: dict[str, object] = {
        "reference": phrases.listed(request.bookings),
        "amount": request.amount if request.granted is None else request.granted,
    }
    if "check_in" in request.terms:
        values["stay"] = stay_in(request.terms)
    if "kinds" in request.terms:
        values["rooms"] = phrases.rooms(request.terms["kinds"])
    if "service" in request.terms:
        values["service"] = phrases(f"service.{request.terms['service']}")

    if request.effect is not None:
        sentences = [_done(phrases, request, bookings, values)]
    elif request.state == "open":
        sentences = [_waiting(phrases, request, bookings, values)]
    elif request.state in ("declined", "failed"):
        sentences = [phrases(f"{request.state}.{request.kind}", **values)]
    else:
        sentences = [phrases("request.dropped")]

    decision = ledger.requests.decision(request)
    if decision and decision.note and request.state in ("approved", "declined") and decision.by != RULE:
        sentences.append(phrases("request.note", note=decision.note))
    return phrases.listed(sentences, by="sentences")


def _waiting(
    phrases: Phrasebook, request: Request, bookings: list[Booking], values: dict[str, object]
) -> str:
    if request.kind == "booking" and any(booking.status != "held" for booking in bookings):
        return phrases("waiting.unheld", **values)
    if request.kind == "cancellation" and not request.amount:
        return phrases("waiting.cancellation_only", **values)
    if request.terms.get("service") == "pickup":
        return phrases("waiting.pickup", **values)
    return phrases(f"waiting.{request.kind}", **values, until=bookings[0].held_until if bookings else None)


def _done(phrases: Phrasebook, request: Request, bookings: list[Booking], values: dict[str, object]) -> str:
    if request.kind in ("booking", "change"):
        # Staff may have moved or cancelled it since, so the booking speaks for itself.
        return phrases.listed((booking_report(phrases, booking) for booking in bookings), by="lines")
    if request.kind == "cancellation" and not request.granted:
        return phrases("approved.cancellation_only", **values)
    return phrases(f"approved.{request.kind}", **values)


def booking_report(phrases: Phrasebook, booking: Booking) -> str:
    room = phrases.house.room(booking.room)
    return phrases(
        f"status.{'lapsed' if booking.lapsed else booking.status}",
        reference=booking.reference,
        room=room.name if room else "",
        number=booking.room,
        stay=booking.stay,
        total=booking.total,
        paid=booking.paid,
        until=booking.held_until,
    )


def refunds_report(phrases: Phrasebook, ledger: Ledger, guest: int, reference: str) -> str:
    sentences = [
        phrases(f"refund.{refund.status}", amount=refund.amount, reference=reference)
        for refund in ledger.refunds.of_booking(reference)
        if refund.status != "reversed"
    ]
    sentences += [
        request_report(phrases, ledger, request)
        for request in ledger.requests.open_of(guest)
        if request.kind in ("refund", "cancellation") and reference in request.bookings and not request.effect
    ]
    return phrases.listed(sentences, by="sentences") or phrases("refund.none", reference=reference)
