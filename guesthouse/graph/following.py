"""Reading a message in the light of what was going on. All rules, no model."""

from guesthouse.graph.afterthoughts import intent_of, last_request
from guesthouse.graph.clerk import Clerk
from guesthouse.graph.flows.details import names_details
from guesthouse.graph.flows.looking_up import has_stay_ahead
from guesthouse.graph.flows.reserving import repeats_offer
from guesthouse.graph.slicing import classified
from guesthouse.graph.state import Errand, Part, Question, by_rule
from guesthouse.reading.answers import after_yes, is_follow_up, read_answer, without_answer
from guesthouse.reading.room_names import read_room
from guesthouse.text.clauses import is_question
from guesthouse.text.grammar.amounts import read_refund_amount
from guesthouse.text.grammar.stays import read_stay

# Below this, a part that gives the details that the desk asked for is taken as the answer, not a digression.
_PLAINLY_SOMETHING_ELSE = 0.8


def read_in_context(clerk: Clerk, text: str) -> list[Part]:
    asked, errand, topic = clerk.state.get("asked"), clerk.state.get("errand"), clerk.state.get("topic")
    if asked and (resumed := _resumed(clerk, asked, text)):
        return [resumed]
    if asked and errand and repeats_offer(clerk, errand, after_yes(text)):
        return [by_rule(text, "booking", "yes")]
    cancelling = errand is not None and errand["intent"] == "cancel"
    if errand and (answer := read_answer(text, cancelling=cancelling)) and (asked or answer == "drop"):
        rest = without_answer(text, cancelling=cancelling)
        if not names_details(clerk, rest):
            others = [part for part in classified(clerk, rest) if not _belongs_to_errand(clerk, part)]
            return [by_rule(text, "booking", answer), *others]
    if topic and is_follow_up(text):
        if topic["route"] == "booking" and errand:
            return [by_rule(text, "booking", "continue")]
        if clerk.house.guide(topic["route"]):
            return [by_rule(text, topic["route"], "") | {"after": topic.get("after", topic["text"])}]
    parts = [_asks_for_a_room(clerk, part) for part in classified(clerk, text)]
    if (
        errand
        and "booking" in errand
        and clerk.state.get("named_bookings")
        and not any(map(_is_new_request, parts))
    ):
        return [by_rule(text, "booking", errand["intent"])]
    if topic and (request := last_request(clerk)) and (intent := intent_of(request, text, parts)):
        return [by_rule(text, topic["route"], intent)]
    return _continuing_errand(clerk, errand, parts, text) if errand else parts


def _resumed(clerk: Clerk, asked: Question, text: str) -> Part | None:
    """The request that was waiting for this answer."""
    if "part" not in asked:
        return None
    part = asked["part"]
    if asked["about"] == "route":
        return by_rule(part["text"], part["route"], part["intent"]) if read_answer(text) == "yes" else None
    if any(_is_new_request(each) and each["route"] != part["route"] for each in classified(clerk, text)):
        return None
    if asked["about"] == "amount" and read_refund_amount(text):
        return by_rule(text, part["route"], part["intent"])
    if asked["about"] == "reference" and clerk.state.get("named_bookings") is not None:
        return by_rule(part["text"], part["route"], part["intent"])
    return None


def _is_new_request(part: Part) -> bool:
    plain = part["confidence"] >= _PLAINLY_SOMETHING_ELSE
    return plain and part["route"] != "other" and part["intent"] != "lookup"


def _belongs_to_errand(clerk: Clerk, part: Part) -> bool:
    """As "book it, thanks" does after a yes."""
    errand = clerk.state.get("errand")
    return not _is_new_request(part) or (errand is not None and part["intent"] in ("new", errand["intent"]))


def _asks_for_a_room(clerk: Clerk, part: Part) -> Part:
    """Whole dates beside one of the house's own rooms, whose names the classifier cannot know."""
    if part["route"] in ("other", "house") and read_room(part["text"], clerk.house.rooms):
        details = read_stay(part["text"], today=clerk.today, day_first=clerk.house.day_first).details
        if details.check_in and details.check_out:
            return by_rule(part["text"], "booking", "new")
    return part


def _continuing_errand(clerk: Clerk, errand: Errand, parts: list[Part], text: str) -> list[Part]:
    """Parts that give or correct a detail become one part that continues the errand."""
    taken = [part for part in parts if errand["intent"] != "cancel" and _continues(clerk, errand, part)]
    if not taken:
        return parts
    others = [p for p in parts if p not in taken and (_is_new_request(p) or _answered(clerk, p))]
    words = " ".join(part["text"] for part in parts if part not in others) if others else text
    return [by_rule(words, "booking", "continue"), *others]


def _continues(clerk: Clerk, errand: Errand, part: Part) -> bool:
    if part["intent"] in ("new", "change") and errand["intent"] in ("new", part["intent"]):
        return part["intent"] == errand["intent"] or _about_the_quote(clerk)
    asked = clerk.state.get("asked")
    awaited = asked is not None and asked["about"] != "confirm"
    if not names_details(clerk, part["text"]):
        # Perhaps an answer that code could not read. The model may point it out, or the desk asks again.
        figures = any(character.isdigit() for character in part["text"])
        return awaited and figures and not is_question(part["text"]) and not _is_new_request(part)
    if _answered(clerk, part):
        return False
    if part["route"] == "other":
        # "Have a good day today" names a day too.
        return awaited or part["intent"] == "offtopic" or part["confidence"] < _PLAINLY_SOMETHING_ELSE
    if not _is_new_request(part) or part["intent"] == "new":
        return True
    # "Check-in on the 3rd" sounds like the house's business, and "we land on Friday" like transport's.
    sounds_like_dates = clerk.house.guide(part["route"]) is not None or part["intent"] == "late_checkout"
    return asked is not None and sounds_like_dates and not is_question(part["text"])


def _about_the_quote(clerk: Clerk) -> bool:
    """Whether a wish to change something means the quote in hand, not a booking that the guest has."""
    attending = clerk.state.get("asked") is not None or not has_stay_ahead(clerk)
    return attending and clerk.state.get("named_bookings") is None


def _answered(clerk: Clerk, part: Part) -> bool:
    """Whether it is a question that a guide answers, as "is breakfast served on Sunday?" is."""
    if not clerk.house.guide(part["route"]) or part.get("unsure") or not is_question(part["text"]):
        return False
    return bool(
        clerk.context.readers().finder.find(part["text"], guide=part["route"], now=clerk.ledger.now())
    )
