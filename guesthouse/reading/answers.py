"""Short replies that only make sense after what the desk last said.

A yes holds a room or cancels a booking, so every doubt is settled against it: the desk can ask again.
"""

import re
from typing import Literal

from guesthouse.text.clauses import size
from guesthouse.text.words import any_of

Answer = Literal["yes", "no", "drop"]

_KINDS = ("yes", "nod", "book", "cancel", "keep", "no", "drop", "courtesy")
_GAP = re.compile(r"[\s,.!，。！、;；:~～…\-–—\u2600-\u27bf\ufe0f\U0001f3fb-\U0001f3ff🙏😊🙂😀😁]*")
_PAUSE = re.compile(r"[,.!，。！、;；:\n\-–—]|(?<=[\u0e01-\u9fff])\s")
_LONGEST_FOLLOW_UP = 9


def read_answer(text: str, *, cancelling: bool = False) -> Answer | None:
    """How the text answers a yes/no question. `cancelling` says the question was whether to cancel."""
    return _read(text.strip(), cancelling)[0]


def without_answer(text: str, *, cancelling: bool = False) -> str:
    """What is left to route after the answer: the whole text if it holds none."""
    return _read(text.strip(), cancelling)[1]


def after_yes(text: str) -> str:
    """What follows a plain yes, such as "the double". Only the caller can tell if that is a correction."""
    said, rest = _opening(text.strip())
    plain = "yes" in said and not said & {"no", "drop", "keep", "cancel"}
    return rest if plain and not any_of("answers", "doubts").search(rest) else ""


def is_follow_up(text: str) -> bool:
    """Whether the message leans on the last one, as "how much is that?" and "and on Sunday?" do."""
    if size(text) > _LONGEST_FOLLOW_UP:
        return False
    if not any(any_of("answers", key).search(text) for key in ("leaning", "attributes")):
        return False
    # It stands alone as soon as it names a subject of its own, as "what about breakfast?" does.
    rest, at = "", 0
    while at < len(text):
        _, end = _longest(text, at, ("leaning", "attributes", "empty", "courtesy"))
        rest += text[at] if end == at else ""
        at = max(end, at + 1)
    return not any(map(str.isalpha, rest))


def _longest(text: str, at: int, kinds: tuple[str, ...]) -> tuple[str, int]:
    ends = ((kind, match.end()) for kind in kinds if (match := any_of("answers", kind).match(text, at)))
    return max(ends, key=lambda found: found[1], default=("", at))


def _opening(text: str) -> tuple[set[str], str]:
    """The kinds of answer that the text opens with, and what comes after them."""
    said: set[str] = set()
    opening: tuple[set[str], str] = (set(), text)
    at = 0
    while (found := _longest(text, at, _KINDS))[0]:
        kind, end = found
        said.add(kind)
        at = gap.end() if (gap := _GAP.match(text, end)) else end
        # The answer must end where a clause does: "no hot water" and "ได้ไหม" answer nothing.
        joined = any_of("answers", "joiners").match(text, at)
        if at == len(text) or joined or _PAUSE.search(text, end, at):
            opening = (set(said), text[joined.end() if joined else at :].lstrip(" ,，"))
    return opening


def _read(text: str, cancelling: bool) -> tuple[Answer | None, str]:
    said, rest = _opening(text)
    if rest[:1] in ("?", "？"):
        return None, text
    answer = _verdict(said, rest, cancelling)
    return (answer, rest if size(rest) else "") if answer else (None, text)


def _verdict(said: set[str], rest: str, cancelling: bool) -> Answer | None:
    if any_of("answers", "corrections").search(rest):
        return None
    if said & {"no", "drop"} or (cancelling and "keep" in said):
        contradicted = said & {"yes", "cancel" if cancelling else "book"}
        return None if contradicted else "drop" if "drop" in said else "no"
    if any_of("answers", "doubts").search(rest) or said & {"keep", "book" if cancelling else ""}:
        return None
    if "yes" in said or ("cancel" if cancelling else "book") in said:
        return "yes"
    # "Ok" agrees when it is all that is said. Before other words it only clears the throat.
    return "yes" if "nod" in said and "cancel" not in said and not size(rest) else None
