"""The places where a message might be cut. The reader decides which of them part two requests."""

import re
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from statistics import median

from guesthouse.text.words import any_of


class Break(IntEnum):
    """How plainly a clause is set off from the one before."""

    GUESSED = 0
    PAUSE = 1
    SENTENCE = 2


@dataclass(frozen=True)
class Clause:
    start: int
    end: int
    opens: Break


_SENTENCE_END = re.compile(r"[!?。！？;；\n…]+[\s\"”’)]*|\.+[\"”’)]*(?:\s+|(?<=[a-z]{3}\.)(?=[A-Z]))")
_PAUSE = re.compile(r"(?:(?<!\d),|,(?!\d)|，|\s[-–—]+\s)\s*|(?<=[\u3400-\u9fff])\s+(?=[\u3400-\u9fff])")
# Thai marks a pause with a space, between phrases rather than words.
_THAI_PAUSE = re.compile(r"(?<=[\u0e01-\u0e4e]{7}) +(?=[\u0e01-\u0e4e]{7})")
_AUXILIARY = re.compile(
    r"\b(?:do|does|did|can|could|will|would|shall|should|(?<!\d )(?<!in )may|might|must) $", re.IGNORECASE
)
_THAI_INITIAL = re.compile(r"[\u0e01-\u0e2e]\.\s*$")
_WORD = re.compile(r"(?P<han>[\u3400-\u9fff])|(?P<thai>[\u0e01-\u0e2e])|[^\W\u0e00-\u0e7f\u3400-\u9fff]+")
_WORDS_IN = {"han": 0.7, "thai": 0.4, None: 1.0}
_SHORTEST = {Break.GUESSED: 2.5, Break.PAUSE: 0.5, Break.SENTENCE: 0.5}
_LONGEST = 24


def size(text: str) -> float:
    """About how many words the text holds."""
    return sum(_WORDS_IN[match.lastgroup] for match in _WORD.finditer(text))


def clauses(text: str) -> list[Clause]:
    """Spans that cover the whole text, in order."""
    breaks = _breaks(text)
    edges = [0, *sorted(at for at in breaks if 0 < at < len(text)), len(text)]
    found: list[Clause] = []
    for start, end in pairwise(edges):
        clause = Clause(start, end, breaks.get(start, Break.SENTENCE))
        if found and _belong_together(text, found[-1], clause):
            found[-1] = Clause(found[-1].start, end, found[-1].opens)
        else:
            found.append(clause)
    return [window for clause in _with_conditions(text, found) for window in _windows(text, clause)]


def _breaks(text: str) -> dict[int, Break]:
    breaks = {match.start(): Break.GUESSED for match in any_of("clauses", "openers").finditer(text)}
    # In "what time do we need to leave", "we need" opens nothing.
    breaks = {at: kind for at, kind in breaks.items() if not _AUXILIARY.search(text, max(at - 8, 0), at)}
    breaks |= {match.end(): Break.GUESSED for match in any_of("clauses", "closers").finditer(text)}
    runs = text.split()
    if len(runs) < 4 or median(map(len, runs)) > 8:  # Dictation spaces every word, and marks nothing.
        breaks |= {match.end(): Break.PAUSE for match in _THAI_PAUSE.finditer(text)}
    breaks |= {match.start(): Break.PAUSE for match in any_of("clauses", "joiners").finditer(text)}
    breaks |= {match.end(): Break.PAUSE for match in _PAUSE.finditer(text)}
    abbreviated = {match.end() for match in any_of("clauses", "abbreviations").finditer(text)}
    for match in _SENTENCE_END.finditer(text):
        initial = _THAI_INITIAL.match(text[match.start() - 1 : match.end()])
        if not initial and match.start() + 1 not in abbreviated:
            breaks[match.end()] = Break.SENTENCE
    breaks[0] = Break.SENTENCE
    return breaks


def _belong_together(text: str, first: Clause, second: Clause) -> bool:
    before, after = text[first.start : first.end], text[second.start : second.end]
    if min(size(before), size(after)) < _SHORTEST[second.opens]:
        # A short start, such as "can you" in "..., and can you tell me", waits for the rest of its clause.
        return size(before) < _SHORTEST[second.opens] or size(after) < _SHORTEST[Break.PAUSE]
    return not size(without_joiner(before))


def _with_conditions(text: str, found: list[Clause]) -> list[Clause]:
    """A supposition is read with the rest of its sentence: alone, "if I cancel" looks like a cancellation."""
    joined: list[Clause] = []
    waiting = False
    for at, clause in enumerate(found, 1):
        supposes = _is_condition(without_joiner(text[clause.start : clause.end]))
        ends = at == len(found) or found[at].opens is Break.SENTENCE
        if waiting or (supposes and ends and clause.opens is not Break.SENTENCE):
            joined[-1] = Clause(joined[-1].start, clause.end, joined[-1].opens)
        else:
            joined.append(clause)
        waiting = supposes and not ends
    return joined


def _is_condition(text: str) -> bool:
    return bool(any_of("clauses", "conditions").match(text)) and not is_question(text.rstrip("?？"))


def _windows(text: str, clause: Clause) -> list[Clause]:
    """A run-on clause in short lengths, so that a few urgent words are not drowned by the rest."""
    starts, words = [clause.start], 0.0
    for match in _WORD.finditer(text, clause.start, clause.end):
        if words >= _LONGEST:
            starts.append(match.start())
            words = 0
        words += _WORDS_IN[match.lastgroup]
    return [
        Clause(start, end, clause.opens if start == clause.start else Break.GUESSED)
        for start, end in pairwise([*starts, clause.end])
    ]


def without_joiner(text: str) -> str:
    """The words of a clause, less the "and also" that ties it to the last one and the comma after it."""
    text = text.strip().strip(",，;；、").strip()
    while match := any_of("clauses", "ties").match(text):
        text = text[match.end() :].lstrip(" ,，")
    return text


def sentences(text: str) -> list[str]:
    """In Thai, which has no full stop, a pause counts as one."""
    starts = [
        clause.start
        for clause in clauses(text)
        if clause.opens is Break.SENTENCE or _THAI_PAUSE.match(text, clause.start - 1)
    ]
    return [text[start:end].strip() for start, end in pairwise([*starts, len(text)])]


def is_question(text: str) -> bool:
    return bool(any_of("clauses", "questions").search(text))


def is_tag_question(text: str) -> bool:
    return bool(any_of("clauses", "tag_questions").fullmatch(text.rstrip("?？.! ")))


def is_about_own_stay(text: str) -> bool:
    """Whether the answer depends on the guest's own dates, as "is the market on while we're there?" does."""
    return all(any_of("clauses", key).search(text) for key in ("own_stay", "on_some_days"))
