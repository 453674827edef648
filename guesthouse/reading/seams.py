"""Finds where one request runs into the next with no mark or joining word between them."""

import re

import numpy as np

from guesthouse.reading.classifier import Classifier
from guesthouse.text.clauses import is_question, size
from guesthouse.text.words import any_of

# Before a word, a Han character, or a Thai letter that can open a syllable.
_PLACE = re.compile(
    r"(?<=\s)(?=\w)|(?<=\w)(?=[\u3400-\u9fff])"
    r"|(?<=[\u0e01-\u0e30\u0e32-\u0e3a\u0e47-\u0e4e])(?=[\u0e40-\u0e44]|[\u0e01-\u0e2e](?![\u0e40-\u0e44]))"
)
_SHORTEST = 1.5
_MOST_CHARACTERS = 120
_TRIED = 2
_LEAD = 0.15


def seams(text: str, classifier: Classifier, routes: list[str]) -> list[int]:
    """The few places where the spelling on either side points most plainly to different routes."""
    if len(text) > _MOST_CHARACTERS or any_of("clauses", "conditions").search(text):
        return []
    dangling = {match.end() for match in any_of("clauses", "leads_on").finditer(text)}
    places = [
        at
        for at in (match.start() for match in _PLACE.finditer(text))
        if min(size(text[:at]), size(text[at:])) >= _SHORTEST
        and len(text[:at].rstrip()) not in dangling
        and not any_of("clauses", "leans_back").match(text, at)
        and _opens_request(text[:at], text[at:])
    ]
    if not places:
        return []
    left = classifier.hunches([text[:at] for at in places])
    right = classifier.hunches([text[at:] for at in places])
    asking = np.array([route not in ("other", "emergency") for route in routes])
    first, second = left.argmax(axis=1), right.argmax(axis=1)
    differ = asking[first] & asking[second] & (np.array(routes)[first] != np.array(routes)[second])
    rows = np.arange(len(places))
    leads = left[rows, first] - left[rows, second], right[rows, second] - right[rows, first]
    plainness = np.where(differ & (np.minimum(*leads) > _LEAD), np.add(*leads), 0)
    return [places[at] for at in np.argsort(-plainness)[:_TRIED] if plainness[at]]


def _opens_request(before: str, after: str) -> bool:
    # A question word at the very end, as Thai and Chinese put it, may govern the whole clause.
    opens = any(any_of("clauses", key).match(after) for key in ("orders", "questions", "openers"))
    return asks(after) and (opens or asks(before))


def asks(text: str) -> bool:
    """Whether the words ask or order something. A bare subject, such as "the airport?", does not."""
    return is_question(text.rstrip("?？ ")) or bool(any_of("clauses", "orders").match(text))
