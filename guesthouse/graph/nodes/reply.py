"""Joins what the routes had to say into one message, and notes how each part ended.

This is also where a conversation that is going round in circles is handed to staff.
"""

from decimal import Decimal

from langgraph.graph import END

from guesthouse.domain.conversation import Notice, Role
from guesthouse.domain.requests import stay_in
from guesthouse.domain.text import one_line
from guesthouse.graph.escalation import hand_over
from guesthouse.graph.flows import counter_offer
from guesthouse.graph.flows.reserve import offer_stands
from guesthouse.graph.output import SHOWN, NodeOutput, node
from guesthouse.graph.phrasebook import (
    booking_report,
    notice_report,
    refunds_report,
    request_report,
    staff_note,
)
from guesthouse.graph.state import Ending, Errand, Note, Part, Question, State, Update
from guesthouse.graph.translation import Translator, figures_line, written_in
from guesthouse.text.clauses import size

_DIGRESSIONS_ALLOWED = 3
_PLEASANTRY = 3


@node
def reply(out: NodeOutput) -> None:
    state = out.state
    # Read afresh: a takeover silences even a reply that was under way.
    taken_by = out.context.threads.guests.taken_by(out.guest)
    deciding = state.get("decision") is not None
    if not deciding and (notice := state["incoming"].get("notice")):
        _announce(out, notice)
        return
    notes = [note for note in state["notes"] if not taken_by or deciding or note.get("urgent")]
    notes.sort(key=lambda note: (not note.get("urgent"), "asks" in note, note["part"]))
    questions = [note for note in notes if "asks" in note]
    if unasked := [note for note in questions if note["text"] != questions[-1]["text"]]:
        # The guest's answer can fit only one question, so staff get what the others were about.
        out.part = unasked[0]["part"]
        hand_over(out, "unclear", out.words)
        notes = [*(note for note in notes if note not in questions), *out.update["notes"], questions[-1]]
    elif notes and not deciding and not taken_by and _is_stuck(out, notes):
        out.part = notes[-1]["part"]
        hand_over(out, "unclear", out.words, "ticket.stuck")
        # A question stays open, so that the guest can still answer it. Small talk was a misreading.
        kept = [note for note in notes if state["parts"][note["part"]]["route"] != "other"]
        notes = [*kept, *out.update["notes"]]

    asked = _open_question(out, notes, taken_by is not None)
    errand = state.get("errand")
    reminder: list[Note] = []
    if notes and asked and asked.get("digressions") and errand and "offer" in errand:
        reminder = [{"part": -1, "text": _reminder(out, errand), "asks": asked}]
    paragraphs = {
        words: note for note in _said_once(out, [*notes, *reminder]) if (words := _worded(out, note))
    }
    text = sent = "\n\n".join(paragraphs)
    if foreign := state.get("foreign"):
        sent = "\n\n".join(_translated(out, note, words, foreign) for words, note in paragraphs.items())

    if text:
        role: Role = "staff" if taken_by and deciding else "assistant"
        out.record(role, sent, taken_by if deciding else None, None if sent.startswith(text) else text)
    out.set(notes=None, asked=asked, **({} if deciding else _endings(state, notes)))


def after_reply(state: State) -> str:
    """A new message drops a pending interrupt, so every turn parks again while a request is open."""
    return "approval" if state["open_requests"] else END


def _announce(out: NodeOutput, notice: Notice) -> None:
    """Like a decision, it is told during a takeover too, and leaves the open question open."""
    if notice["about"] == "offered":
        counter_offer.put(out, notice)
    if notice["about"] == "kept":
        kept = map(out.ledger.requests.get, notice["kept"])
        out.update["open_requests"] = {each.id: True for each in kept if each.state == "open"}
    elif text := notice_report(out.phrases, out.ledger, notice):
        foreign = out.state.get("foreign")
        note: Note = {"part": -1, "request": notice["request"]} if "replaces" in notice else {"part": -1}
        sent = _translated(out, note, text, foreign) if foreign else text
        out.record("assistant", sent, None, None if sent == text else text)


def _said_once(out: NodeOutput, notes: list[Note]) -> list[Note]:
    """Without the stock sentences that would repeat or deny what is said to the message's other parts."""
    phrases, parts = out.phrases, out.state["parts"]
    if len({note["part"] for note in notes} - {-1}) < 2 or out.state.get("decision"):
        return notes
    idle = [note for note in notes if note.get("text") == phrases("booking.dropped") and not note.get("done")]
    if any(parts[note["part"]]["route"] in ("booking", "refund") for note in notes if note not in idle):
        notes = [note for note in notes if note not in idle]
    stock = [phrases(f"ticket.{kind}") for kind in ("question", "task", "unclear")]
    passed = [note for note in notes if note.get("text") in stock]
    kept = [note for note in notes if note not in passed]
    if not passed or not kept:
        return kept or passed[:1]
    rest = passed[0] if passed[0]["text"] == stock[-1] else passed[0] | {"text": phrases("ticket.rest")}
    # An emergency's ticket and an arrival's promise no reply.
    tickets = [note for note in kept if "ticket" in note and not note.get("urgent")]
    if any(parts[note["part"]]["intent"] != "arrival" for note in tickets):
        return kept
    return sorted([*kept, rest], key=lambda note: "asks" in note)


def _worded(out: NodeOutput, note: Note) -> str:
    phrases, ledger = out.phrases, out.ledger
    if "request" in note:
        return request_report(phrases, ledger, ledger.requests.get(note["request"]))
    if "booking" in note:
        return booking_report(phrases, ledger.bookings.get(note["booking"]))
    if "refunds" in note:
        return refunds_report(phrases, ledger, out.guest, note["refunds"])
    if "asks" in note and note["asks"]["about"] == "confirm" and not offer_stands(out):
        return phrases("booking.gone")
    return note["text"]


def _translated(out: NodeOutput, note: Note, words: str, code: str) -> str:
    # A line is translated from one language, so staff's Thai or Chinese note gets its own.
    report, lead, theirs = words.partition(out.phrases("request.note", note=""))
    apart = f"{report}{lead.rstrip()}\n{theirs}" if written_in(theirs.partition("\n")[0]) != "en" else words
    said = Translator.of(out.context).into(code, apart)
    lines = [words if said == apart else said, *([words] if note.get("verbatim") else [])]
    request = out.ledger.requests.get(note["request"]) if "request" in note else None
    offer = errand.get("offer", {}) if (errand := out.state.get("errand")) else {}
    if request and "check_in" in request.terms and request.state in ("open", "approved"):
        price = request.amount if request.granted is None else request.granted
        figures = figures_line(out.house, code, request.bookings, request.terms, price)
        # A model may turn "asked our staff to confirm" into "confirmed", and no check would see it.
        lines.append(f"{'✅' if request.state == 'approved' else '⏳'} {figures}")
    elif "asks" in note and note["asks"]["about"] == "confirm" and "check_in" in offer:
        lines.append(figures_line(out.house, code, [], offer, Decimal(offer["price"])))
    return "\n".join(dict.fromkeys(lines))


def _is_stuck(out: NodeOutput, notes: list[Note]) -> bool:
    """Whether the desk is about to ask or say the same again, or the guest has had to."""
    state, asked = out.state, out.state.get("asked")
    *earlier, message = state["messages"]
    repeated = earlier[-2:-1] == [message]
    if any("ticket" in note or "request" in note or note.get("done") for note in notes):
        return False
    if questions := [note["text"] for note in notes if "asks" in note]:
        again = asked is not None and not asked.get("digressions") and asked.get("text") == questions[-1]
        # A guest who is asked for the day and gives the party has been understood.
        gave = any(part.get("act", {}).get("wanted", {}).get("mentioned") for part in state["parts"])
        return again and (repeated or (len(notes) == 1 and not gave))
    if all(part["route"] == "other" for part in state["parts"]) and size(message["text"]) <= _PLEASANTRY:
        return False
    answer = one_line("\n\n".join(_worded(out, note) for note in notes), SHOWN)
    return repeated or earlier[-1:] == [{"role": "assistant", "text": answer}]


def _open_question(out: NodeOutput, notes: list[Note], taken_over: bool) -> Question | None:
    """Staff's; else the one just asked; else the errand's, which outlasts a few digressions."""
    state, asked = out.state, out.state.get("asked")
    if state.get("decision"):
        decided = (out.ledger.requests.get(note["request"]) for note in notes if "request" in note)
        return {"about": "staff"} if any(staff_note(out.ledger, each) for each in decided) else asked
    if state["incoming"]["role"] == "staff":
        return {"about": "staff"}
    if taken_over or state["emergency"]:
        return None
    if questions := [note for note in notes if "asks" in note]:
        return questions[-1]["asks"] | {"text": questions[-1]["text"]}
    if asked and asked["about"] == "staff" and any("ticket" in note for note in notes):
        return asked  # The guest is still talking to them.
    if not asked or "part" in asked or asked["about"] in ("route", "staff") or not state.get("errand"):
        return None
    digressions = asked.get("digressions", 0) + 1
    return asked | {"digressions": digressions} if digressions <= _DIGRESSIONS_ALLOWED else None


def _reminder(out: NodeOutput, errand: Errand) -> str:
    terms, values = errand["offer"], dict[str, object](reference=errand.get("booking"))
    if errand["intent"] != "cancel":
        values |= {"stay": stay_in(terms), "price": Decimal(terms["price"])}
        values |= {"rooms": out.phrases.rooms(terms.get("kinds", []))}
    if "request" in terms:
        return out.phrases("counter.reminder", **values)
    return out.phrases(f"{'booking' if errand['intent'] == 'new' else errand['intent']}.reminder", **values)


def _endings(state: State, notes: list[Note]) -> Update:
    """How each part ended, and what the next message may lean on."""
    parts: list[Part] = []
    for number, part in enumerate(state["parts"]):
        # Parts that one node took together share the note on the last of them.
        own = [note for note in notes if note["part"] == number]
        parts.append(part | {"ending": _ending(own or notes)})
        if told := [fact for note in own for fact in note.get("facts", [])]:
            parts[-1]["told"] = [*part.get("told", []), *told][-6:]
    topics = [part for part in parts if part["route"] != "other"]
    if not topics and not any("ticket" in note for note in notes):
        return {"parts": parts}
    matters = [matter for note in notes if (matter := note.get("ticket") or note.get("request"))]
    return {"parts": parts, "topic": (topics or parts)[-1], "with_staff": matters[-1] if matters else None}


def _ending(notes: list[Note]) -> Ending:
    if any("ticket" in note for note in notes):
        return "staff"
    if any("asks" in note for note in notes):
        return "asked"
    return "done" if any("request" in note or note.get("done") for note in notes) else "answered"
