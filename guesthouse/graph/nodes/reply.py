"""Joins what the routes had to say into one message, and notes what the guest has been asked."""

from langgraph.graph import END
from langgraph.runtime import Runtime

from guesthouse.graph import reports
from guesthouse.graph.clerk import Clerk
from guesthouse.graph.context import Context
from guesthouse.graph.flows.reserving import offer_stands
from guesthouse.graph.state import Note, Question, State, Update
from guesthouse.graph.transcript import said

_DIGRESSIONS_ALLOWED = 3


def reply(state: State, runtime: Runtime[Context]) -> Update:
    context = runtime.context
    clerk = Clerk(state, context)
    # Read afresh: a takeover silences even a reply that was under way.
    taken_by = context.threads.guests.taken_by(context.guest.id)
    deciding = state.get("decision") is not None
    notes = [note for note in state["notes"] if not taken_by or deciding or note.get("urgent")]
    notes.sort(key=lambda note: (not note.get("urgent"), "asks" in note, note["part"]))

    asked = None if taken_by else _open_question(state, notes)
    paragraphs = [_worded(clerk, note) for note in notes]
    if paragraphs and asked and asked.get("digressions") and not state["emergency"]:
        paragraphs.append(asked.get("reminder", ""))
    text = "\n\n".join(filter(None, dict.fromkeys(paragraphs)))

    update: Update = {"notes": None, "asked": asked}
    if text and taken_by and deciding:
        return update | said(state, context, "staff", text, taken_by)
    return update | said(state, context, "assistant", text) if text else update


def after_reply(state: State) -> str:
    """A new message drops a pending interrupt, so every turn parks again while a request is open."""
    return "approval" if state["open_requests"] else END


def _worded(clerk: Clerk, note: Note) -> str:
    voice, ledger = clerk.voice, clerk.ledger
    if "request" in note:
        return reports.request_report(voice, ledger, ledger.requests.get(note["request"]))
    if "booking" in note:
        return reports.booking_report(voice, ledger.bookings.get(note["booking"]))
    if "refunds" in note:
        return reports.refunds_report(voice, ledger, clerk.context.guest.id, note["refunds"])
    if "asks" in note and note["asks"]["about"] == "confirm" and not offer_stands(clerk):
        return voice("booking.gone")
    return note["text"]


def _open_question(state: State, notes: list[Note]) -> Question | None:
    """The one just asked; else the errand's, which outlasts a few digressions."""
    if questions := [note["asks"] for note in notes if "asks" in note]:
        return questions[-1]
    asked = state.get("asked")
    if not asked or (state.get("decision") and not notes):
        return asked
    digressions = asked.get("digressions", 0) + 1
    if "part" in asked:
        return asked if state.get("decision") else None
    # After a word from staff or an emergency, a yes may be the answer to something else.
    interrupted = state["incoming"]["role"] == "staff" or state["emergency"]
    if not state.get("errand") or interrupted or digressions > _DIGRESSIONS_ALLOWED:
        return None
    return asked | {"digressions": digressions}
