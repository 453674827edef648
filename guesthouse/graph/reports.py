"""Sentences about requests, bookings and refunds, worded from the ledger as it stands now."""

from guesthouse.domain.ledger import RULE, Booking, Request
from guesthouse.domain.requests import repriced, stay_in
from guesthouse.graph.phrasebook import Phrasebook
from guesthouse.store.ledger import Ledger


def request_report(voice: Phrasebook, ledger: Ledger, request: Request) -> str:
    bookings = [ledger.bookings.get(reference) for reference in request.bookings]
    request = repriced(request, bookings)
    values: dict[str, object] = {
        "reference": voice.listed(request.bookings),
        "amount": request.amount if request.granted is None else request.granted,
    }
    if "check_in" in request.terms:
        values["stay"] = stay_in(request.terms)
    if "service" in request.terms:
        values["service"] = voice(f"service.{request.terms['service']}")

    if request.effect is not None:
        sentences = [_done(voice, request, bookings, values)]
    elif request.state == "open":
        sentences = [_waiting(voice, request, bookings, values)]
    elif request.state in ("declined", "failed"):
        sentences = [voice(f"{request.state}.{request.kind}", **values)]
    else:
        sentences = [voice("request.dropped")]

    decision = ledger.requests.decision(request)
    if decision and decision.note and request.state in ("approved", "declined") and decision.by != RULE:
        sentences.append(voice("request.note", note=decision.note))
    return voice.listed(sentences, by="sentences")


def _waiting(voice: Phrasebook, request: Request, bookings: list[Booking], values: dict[str, object]) -> str:
    if request.kind == "booking" and any(booking.status != "held" for booking in bookings):
        return voice("waiting.unheld", **values)
    if request.kind == "cancellation" and not request.amount:
        return voice("waiting.cancellation_only", **values)
    if request.terms.get("service") == "pickup":
        return voice("waiting.pickup", **values)
    return voice(f"waiting.{request.kind}", **values, until=bookings[0].held_until if bookings else None)


def _done(voice: Phrasebook, request: Request, bookings: list[Booking], values: dict[str, object]) -> str:
    if request.kind in ("booking", "change"):
        # Staff may have moved or cancelled it since, so the booking speaks for itself.
        return voice.listed((booking_report(voice, booking) for booking in bookings), by="lines")
    if request.kind == "cancellation" and not request.granted:
        return voice("approved.cancellation_only", **values)
    return voice(f"approved.{request.kind}", **values)


def booking_report(voice: Phrasebook, booking: Booking) -> str:
    room = voice.house.room(booking.room)
    return voice(
        f"status.{'lapsed' if booking.lapsed else booking.status}",
        reference=booking.reference,
        room=room.name if room else "",
        number=booking.room,
        stay=booking.stay,
        total=booking.total,
        paid=booking.paid,
        until=booking.held_until,
    )


def refunds_report(voice: Phrasebook, ledger: Ledger, guest: int, reference: str) -> str:
    sentences = [
        voice(f"refund.{refund.status}", amount=refund.amount, reference=reference)
        for refund in ledger.refunds.of_booking(reference)
        if refund.status != "reversed"
    ]
    sentences += [
        request_report(voice, ledger, request)
        for request in ledger.requests.open_of(guest)
        if request.kind in ("refund", "cancellation") and reference in request.bookings and not request.effect
    ]
    return voice.listed(sentences, by="sentences") or voice("refund.none", reference=reference)
