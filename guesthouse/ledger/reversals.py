"""Undoing what a branch caused, with compensating entries. The trail keeps both."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from guesthouse.domain.errors import DeskError
from guesthouse.domain.ledger import Booking, Entry
from guesthouse.domain.requests import stay_in, stay_terms
from guesthouse.store.ledger import Ledger


class IrreversibleError(DeskError):
    """The message names what cannot be undone."""


def snapshot(booking: Booking) -> dict[str, Any]:
    return {
        **stay_terms(booking.stay),
        "room": booking.room,
        "guests": booking.guests,
        "status": booking.status,
        "total": f"{booking.total:.2f}",
        "extras": f"{booking.extras:.2f}",
    }


def standing(ledger: Ledger, numbers: Collection[int]) -> list[Entry]:
    """Of these entries, the effects that a fork could still reverse."""

    def stands(entry: Entry) -> bool:
        if entry.undo is None or entry.reversed_by is not None:
            return False
        ticket = ledger.tickets.find(entry.subject)
        return ticket is None or ticket.open

    return list(filter(stands, ledger.entries.numbered(numbers)))


def reverse(ledger: Ledger, effects: Sequence[Entry], by: str) -> list[int]:
    """All or none, the newest first. Returns the compensating entries."""
    compensating = []
    with ledger.transaction():
        for entry in reversed(effects):
            undo = entry.undo or {}
            if undo.get("refund"):
                _reverse_refund(ledger, undo["refund"])
            for reference, change in undo.get("bookings", {}).items():
                _restore(ledger, ledger.bookings.get(reference), change["before"], change["after"])
            if request := ledger.requests.find(entry.subject):
                ledger.requests.set_effect(request, None, None)
                ledger.requests.close(request, "reversed")
            else:
                ledger.tickets.close(entry.subject)
            number = ledger.entries.add(
                "reversed",
                entry.subject,
                entry.summary,
                by=by,
                note="The conversation was rewound.",
                guest=entry.guest,
                reverses=entry.number,
            )
            compensating.append(number)
    return compensating


def obstacle(ledger: Ledger, effects: Sequence[Entry]) -> str | None:
    """Why these cannot be reversed, found by trying and taking it back."""

    class TriedError(Exception):
        pass

    try:
        with ledger.transaction():
            reverse(ledger, effects, by="")
            raise TriedError
    except IrreversibleError as error:
        return str(error)
    except TriedError:
        return None


def _reverse_refund(ledger: Ledger, refund_id: str) -> None:
    refund = ledger.refunds.find(refund_id)
    if refund and refund.status == "paid":
        raise IrreversibleError(f"Refund {refund_id} has been paid out.")
    ledger.refunds.mark(refund_id, "reversed")


def _restore(ledger: Ledger, booking: Booking, before: Mapping[str, Any], after: Mapping[str, Any]) -> None:
    if snapshot(booking) not in (after, before):
        raise IrreversibleError(f"{booking.reference} has been changed since.")
    restored = replace(
        booking,
        room=before["room"],
        stay=stay_in(before),
        guests=before["guests"],
        status=before["status"],
        total=Decimal(before["total"]),
        extras=Decimal(before["extras"]),
    )
    if restored.status == "cancelled":
        if booking.refundable > 0:
            raise IrreversibleError(f"A payment has been recorded on {booking.reference}.")
    elif clashes := ledger.bookings.clashes(restored.room, restored.stay, ignoring=[booking.reference]):
        raise IrreversibleError(
            f"Room {restored.room}, given up by {booking.reference}, was resold to {clashes[0].reference}."
        )
    ledger.bookings.save(restored)
