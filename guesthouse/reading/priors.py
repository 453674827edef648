"""How the state of the conversation shifts the odds of each label, before any is chosen.

Each table gives log-odds, for a label or for a whole family. They add up.
"""

from collections.abc import Iterator, Mapping, Sequence

from guesthouse.reading.rooms import read_request
from guesthouse.reading.situation import Situation, family
from guesthouse.text.clauses import is_about_own_stay, is_question, size

Odds = Mapping[str, float]

# It is cheaper to trouble staff than to miss a guest.
_ALWAYS: Odds = {"paid": 0.3, "complaint": 0.2, "arrival": 0.2}
_AFTER_QUESTION: dict[str | None, Odds] = {
    None: {"yes": -1, "no": -0.5},
    "confirm": {"yes": 2, "ok": 1.5, "no": 1.5, "later": 1.5},
    "check_in": {"book": 2, "arrival": -1},
    "nights": {"book": 2.5},
    "guests": {"book": 2.5},
    "reference": {"lookup": 1.5},
    "staff": {"yes": 1, "no": 1},
}
_DURING_ERRAND: dict[str | None, Odds] = {
    None: {"haggle": -0.3},
    "new": {"book": 1, "haggle": 1, "change": 0.5},
    "change": {"book": 1, "change": 1, "withdraw.change": 1.5},
    "cancel": {"cancel": 1.5, "withdraw.cancel": 1.5, "book": -1},
}
# While a request of this kind waits, or was the last matter, it may well be called off or added to.
_WAITING: dict[str | None, Odds] = {
    "refund": {"withdraw.refund": 1, "withdraw": 0.5},
    "cancellation": {"withdraw.cancel": 1.5, "withdraw": 0.5},
    "change": {"withdraw.change": 1.5, "withdraw": 0.5},
    "pickup": {"withdraw.pickup": 1.5, "withdraw": 0.5, "cancel": -0.5},
    "late_checkout": {"withdraw.late_checkout": 1.5, "withdraw": 0.5, "cancel": -0.5},
    "booking": {"paid": 1, "arrival": 0.5, "book.another": 1},
    "task": {"task": 1, "withdraw.task": 1, "withdraw": 0.5, "cancel": -0.5},
    "lockout": {"task.lockout": 1, "nudge": 1},
}
_FIRST_MESSAGE: Odds = {"nudge": -2}
_NO_STAY: Odds = {"change": -1, "lookup": -0.7, "lookup.claim": 0, "book.another": -1.5, "arrival": -0.7}
_AFTER_AN_ANSWER: Odds = {"ask.follow_up": 2}
_NO_DETAILS: Odds = {"details": -3, "book.another": -1.5}
_WHOLE_DATES: Odds = {"book": 1.5, "change": 1, "lookup.claim": 0.3}
_ABOUT_WHAT_IS_ON: Odds = {"ask": 1.5}
_DETAILS_FOR_THE_ERRAND: Odds = {"details": 2}
_A_FACT_ANSWERS: Odds = {"ask": 3}
# It does not speak against an errand: a fact about towels is no reason not to bring some.
_ERRANDS_STAND: Odds = {"task": 2.5, "service": 2.5, "arrival": 2.5, "complaint": 2, "refund": 2, "cancel": 2}


def priors(labels: Sequence[str], text: str, situation: Situation, *, in_doubt: bool) -> list[float]:
    """For each label. The guides are searched only for a text that is `in_doubt`, as that is slow."""
    tables = list(_tables(text, situation, in_doubt))
    return [sum(table.get(label, table.get(family(label), 0)) for table in tables) for label in labels]


def _tables(text: str, situation: Situation, in_doubt: bool) -> Iterator[Odds]:
    yield from (_ALWAYS, _AFTER_QUESTION.get(situation.asked, {}), _DURING_ERRAND[situation.errand])
    yield from (_WAITING.get(kind, {}) for kind in {*situation.waiting, situation.with_staff})
    if not situation.has_stay and not situation.names_booking:
        yield _NO_STAY
    if not situation.desk_said:
        yield _FIRST_MESSAGE
    if situation.last_question:
        yield _AFTER_AN_ANSWER
    wanted = read_request(text, situation)
    if not wanted.mentioned:
        yield _NO_DETAILS
    elif wanted.details.check_in and wanted.details.check_out:
        yield _WHOLE_DATES
    # "How about the dorm?" is a detail, though it asks.
    asks = is_question(text) and not (wanted.kinds and size(text) <= 4)
    if wanted.mentioned and situation.errand in ("new", "change") and not asks:
        yield _DETAILS_FOR_THE_ERRAND
    if is_question(text) and is_about_own_stay(text):
        yield _ABOUT_WHAT_IS_ON
    if in_doubt and not wanted.details.check_in and situation.answering_guide(text):
        yield from (_A_FACT_ANSWERS, _ERRANDS_STAND)
