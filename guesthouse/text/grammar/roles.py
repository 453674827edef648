"""Whether a day is the one of arriving or of leaving, from the words around it."""

from collections.abc import Sequence
from typing import Literal

from guesthouse.text.grammar.items import Day, Item, Shift, beside

Role = Literal["in", "out"]

_VERBS: dict[Item, Role] = {"arrive": "in", "leave": "out", "extend": "out"}
_PREPOSITIONS: dict[Item, Role] = {"from": "in", "until": "out"}


def find_roles(items: Sequence[Item]) -> dict[int, Role]:
    """The role of each day or shift that has one, by its place."""
    roles: dict[int, Role] = {}
    for clause in _clauses(items):
        marks = [at for at in clause if items[at] in _VERBS or isinstance(items[at], Day | Shift)]
        # English and Thai say "leave on the 16th". Chinese says "the 16th, leave".
        if marks and items[marks[0]] not in _VERBS and items[marks[-1]] in _VERBS:
            marks.reverse()
        verb = None
        for at in marks:
            if items[at] in _VERBS:
                verb = _VERBS[items[at]]
                continue
            before = beside(items, at, -1)
            # "Change the check-out from the 16th" is about leaving, whatever "from" says.
            role = verb if verb and before == "from" else _PREPOSITIONS.get(before, verb)
            if before == "to" and "stay" in items[max(at - 3, 0) : at] and "change" not in items:
                role = "out"
            if role:
                roles[at] = role
            verb = None
    return roles


def _clauses(items: Sequence[Item]) -> list[list[int]]:
    clauses: list[list[int]] = [[]]
    for at, item in enumerate(items):
        if item in ("stop", "comma"):
            clauses.append([])
        else:
            clauses[-1].append(at)
    return clauses
