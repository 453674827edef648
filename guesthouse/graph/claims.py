"""Which of the bookings that a message names are the guest's, and the limits on claiming one."""

from datetime import timedelta

from guesthouse.domain.ledger import Booking
from guesthouse.graph.escalation import hand_over
from guesthouse.graph.output import NodeOutput
from guesthouse.graph.state import State
from guesthouse.reading.claims import find_references, gives_surname

# From one guest, and on one reference from everybody together, since a new name costs a stranger nothing.
_WRONG_CLAIMS_A_DAY = 8


def claim_booking(out: NodeOutput, text: str) -> None:
    """Tries the first reference that is not the guest's yet, and no other."""
    earlier = _earlier_claim(out.state)
    named = _named(out, text) or _named(out, earlier)
    own = {booking.reference for booking in out.bookings()}
    if others := [reference for reference in named if reference not in own]:
        with out.ledger.transaction():
            if _is_barred(out, others[0]):
                out.set(claim_limit="wrong_claims")
            elif _try(out, others[0], named[others[0]], f"{earlier}\n{text}" if earlier else text):
                own.add(others[0])
                out.set(claim_limit="one_claim" if others[1:] else None)
    out.set(named_bookings=[reference for reference in named if reference in own] if named else None)


def report_claim_limit(out: NodeOutput) -> None:
    """It may be the real guest whom a stranger's guesses have barred, so staff always hear of it."""
    if (limit := out.state.get("claim_limit")) and not out.state["emergency"]:
        hand_over(out, "claim", out.words, f"limit.{limit}")


def _earlier_claim(state: State) -> str:
    """The reference may have come in one message and the surname in the next."""
    asked = state.get("asked")
    if not asked or asked["about"] != "reference":
        return ""
    return next((line["text"] for line in reversed(state["messages"]) if line["role"] == "guest"), "")


def _named(out: NodeOutput, text: str) -> dict[str, Booking | None]:
    """A reference of the desk's kind counts even if no booking has it, so that no limit shows which exist."""
    found = {code: out.ledger.bookings.find(code) for code in find_references(text)}
    return {
        booking.reference if booking else code: booking
        for code, booking in found.items()
        if booking or code.startswith("GH-")
    }


def _is_barred(out: NodeOutput, reference: str) -> bool:
    entries, since = out.ledger.entries, out.ledger.now() - timedelta(days=1)
    on_booking = sum(each.kind == "wrong_claim" and each.at >= since for each in entries.about(reference))
    return max(on_booking, entries.count(out.guest, "wrong_claim", since)) >= _WRONG_CLAIMS_A_DAY


def _try(out: NodeOutput, reference: str, booking: Booking | None, text: str) -> bool:
    if booking and gives_surname(text, booking.name):
        out.ledger.bookings.link(out.guest, reference)
        out.ledger.entries.add("claimed", reference, "Claimed by surname", by="guest", guest=out.guest)
        return True
    summary = "Named without its surname" if booking else "Named, but there is no such booking"
    out.ledger.entries.add("wrong_claim", reference, summary, by="guest", guest=out.guest)
    return False
