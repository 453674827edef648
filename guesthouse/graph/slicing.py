"""The router's reading of a message, with the guides as a second witness where it is not sure."""

from guesthouse.graph.clerk import Clerk
from guesthouse.graph.state import Part
from guesthouse.language import router
from guesthouse.language.clauses import is_question

# Under this confidence, the router can be overruled by a fact that answers with at least this score.
_IN_DOUBT = 0.8
_PLAIN_ANSWER = 0.8
# A question about the house often sounds like one of these.
_MISTAKEN_FOR = ("offtopic", "new", "change", "pickup", "late_checkout")


def classified(clerk: Clerk, text: str) -> list[Part]:
    return [_part(clerk, read) for read in clerk.context.readers().router.read(text)] if text else []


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
        found = clerk.context.readers().finder.find(read.text, guide=None, now=clerk.ledger.now())
        if found and found[0].score >= _PLAIN_ANSWER:
            score = round(found[0].score, 2)
            return Part(text=read.text, route=found[0].fact.guide, intent="", confidence=score, by="rule")
    # A question that may be about the house or the town is owed "I don't know" and a ticket, not a shrug.
    if unplaced and asks and guides and read.confidence < _IN_DOUBT:
        return part | {"route": guides[0], "intent": "", "by": "rule"}
    return part if read.sure else part | {"unsure": True, "runner_up": read.runner_up}
