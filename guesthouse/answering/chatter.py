"""Finds the answer to a question that sits among remarks, whose words would drown it."""

import re
from collections.abc import Callable

from guesthouse.answering.search import Match, points_back
from guesthouse.text.clauses import is_question, sentences
from guesthouse.text.terms import terms

_PLAIN_ANSWER = 0.9
_ENOUGH_WORDS = 2
_POINTS_NOWHERE = re.compile(r"\b(?:is|are) there\b", re.IGNORECASE)


def past_chatter(text: str, find: Callable[[str], list[Match]]) -> list[Match]:
    """What the whole text finds, or else what plainly answers its questions, if they can stand alone.

    After "We're off to the zoo", "how much is a taxi?" cannot, and must not get the fare from the airport.
    About the house a single word is enough, as in "when is breakfast?", since the place is understood.
    """
    if found := find(text):
        return found
    written = sentences(text)
    asked = [sentence for sentence in written if is_question(sentence)]
    question = " ".join(asked)
    if len(asked) in (0, len(written)) or points_back(_POINTS_NOWHERE.sub("", question)):
        return []
    found = find(question)
    if not found or found[0].score < _PLAIN_ANSWER:
        return []
    return found if found[0].fact.guide == "house" or len(terms(question)) >= _ENOUGH_WORDS else []
