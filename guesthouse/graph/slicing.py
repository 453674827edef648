"""The router's reading of a message, with the guides as a second witness where it is not sure."""

from itertools import pairwise

from guesthouse.answering.search import Match
from guesthouse.graph.clerk import Clerk
from guesthouse.graph.state import Part
from guesthouse.reading import router
from guesthouse.text.clauses import is_question

# Under this confidence, the router can be overruled by a fact that answers with at least this score.
_IN_DOUBT = 0.8
_PLAIN_ANSWER = 0.8
_PLAINLY_OFF_TOPIC = 0.55
# A question about the house often sounds like one of these.
_MISTAKEN_FOR = ("offtopic", "new", "change", "pickup", "late_checkout")


def classified(clerk: Clerk, text: str) -> list[Part]:
    parts = [_part(clerk, read) for read in clerk.context.readers().router.read(text)] if text else []
    return parts[:1] + [_with_its_subject(clerk, before, part) for before, part in pairwise(parts)]


def _with_its_subject(clerk: Clerk, before: Part, part: Part) -> Part:
    """A question such as "can you wash it?" means nothing without the remark that led up to it."""
    remark = before["route"] == "complaint" or clerk.house.guide(before["route"])
    if not remark or is_question(before["text"]) or not clerk.house.guide(part["route"]):
        return part
    if _answer(clerk, part["text"]):
        return part
    both = f"{before['text']} {part['text']}"
    found = _answer(clerk, both)
    alone = found and _answer(clerk, before["text"])
    # If the remark finds that fact as well without the question, the fact is no answer to the question.
    return part | {"text": both} if found and not (alone and alone.score >= found.score) else part


def _answer(clerk: Clerk, text: str) -> Match | None:
    found = clerk.context.readers().finder.find(text, guide=None, now=clerk.ledger.now())
    return found[0] if found else None


def _part(clerk: Clerk, read: router.Part) -> Part:
    confidence = round(read.confidence, 2)
    part = Part(text=read.text, route=read.route, intent=read.intent, confidence=confidence, by="classifier")
    guides = [route for route in (read.route, read.runner_up) if route and clerk.house.guide(route)]
    if read.about_stay:
        return part | {"about_stay": True}
    # Retrieval searches every guide, so a doubt between two of them needs no settling.
    if len(guides) == 2 or (read.sure and read.route in guides):
        return part

    asks = is_question(read.text)
    unplaced = not read.sure or read.intent == "offtopic"
    mistakable = asks and (read.intent in _MISTAKEN_FOR or read.route == "complaint")
    if unplaced or (mistakable and read.confidence < _IN_DOUBT):
        found = _answer(clerk, read.text)
        if found and found.score >= _PLAIN_ANSWER:
            score = round(found.score, 2)
            return Part(text=read.text, route=found.fact.guide, intent="", confidence=score, by="rule")
    # A question that may be about the house or the town is owed "I don't know" and a ticket, not a shrug.
    if unplaced and asks and guides and read.confidence < _PLAINLY_OFF_TOPIC:
        return part | {"route": guides[0], "intent": "", "by": "rule"}
    return part if read.sure else part | {"unsure": True, "runner_up": read.runner_up}
