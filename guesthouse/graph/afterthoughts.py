"""What a guest says just after making a request: taking it back, or adding a detail."""

from guesthouse.domain.ledger import Request
from guesthouse.graph.clerk import Clerk
from guesthouse.graph.state import Part
from guesthouse.reading.answers import read_answer
from guesthouse.text.clauses import is_question

_PLAIN = 0.8


def last_request(clerk: Clerk) -> Request | None:
    """The newest open request, if it is what the conversation was last about."""
    topic, waiting = clerk.state.get("topic"), clerk.state.get("open_requests")
    if not topic or not waiting or clerk.state.get("errand") or topic["intent"] in ("policy", "lookup"):
        return None
    request = clerk.ledger.requests.get(waiting[-1])
    return request if topic["route"] == ("refund" if request.kind == "refund" else "booking") else None


def intent_of(request: Request, text: str, parts: list[Part]) -> str | None:
    """None where the message is a request of its own, or small talk."""
    if read_answer(text) == "drop":
        return "cancel" if request.kind == "booking" else "withdraw"
    # "We land on Friday at 21:30" sounds like transport's business, but is what a pickup needs.
    vague = ("other", "transport") if request.kind == "service" else ("other",)
    placed = any(part["route"] not in vague and part["confidence"] >= _PLAIN for part in parts)
    # A flight, a time or a corrected sum. Staff read it on the card, and can change the amount there.
    detail = not is_question(text) and any(character.isdigit() for character in text)
    return "add" if detail and not placed and request.kind in ("refund", "service") else None


def attend(clerk: Clerk, part: Part) -> None:
    request = clerk.ledger.requests.get(clerk.state["open_requests"][-1])
    if part["intent"] == "add":
        clerk.ledger.requests.add_words(request, part["text"])
        clerk.say("request.added")
    else:
        clerk.say("request.withdrawn" if clerk.withdraw(request.id) else "request.decided_meanwhile")
