"""Marks added up, as plain JSON."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from guesthouse.desk.evaluation.trial import Mark
from guesthouse.desk.views import Status

_MEASURES = ("routes", "stay", "facts", "unknown")


def report(marks: Sequence[Mark], status: Status | None) -> dict[str, Any]:
    measures = {name: [each for each in marks if each.measure == name] for name in _MEASURES}
    return {
        "model": status.model if status else None,
        "word_matching": bool(status and status.word_matching),
        "scores": {name: _score(group) for name, group in measures.items() if group},
        "misses": [
            _line(each) | {"measure": each.measure, "expected": each.expected, "got": each.got}
            for each in marks
            if not each.right
        ],
        "invented": [_line(each) | {"numbers": list(each.invented)} for each in marks if each.invented],
    }


def _score(marks: Sequence[Mark]) -> dict[str, Any]:
    def by(keys: Callable[[Mark], Iterable[str]]) -> dict[str, Any]:
        groups = defaultdict(list)
        for each in marks:
            for key in set(keys(each)):
                groups[key].append(each)
        return {key: _share(groups[key]) for key in sorted(groups)}

    return _share(marks) | {
        "by_language": by(lambda each: [each.case.language]),
        # A guide's route is its name, with which its facts' ids begin.
        "by_route": by(lambda each: each.case.routes or [f.partition("/")[0] for f in each.case.facts or ()]),
        "by_kind": by(lambda each: [each.case.kind] if each.case.kind else []),
    }


def _share(marks: Sequence[Mark]) -> dict[str, Any]:
    right = sum(each.right for each in marks)
    return {"right": right, "total": len(marks), "accuracy": round(right / len(marks), 4)}


def _line(mark: Mark) -> dict[str, Any]:
    case, turn = mark.case, mark.turn
    return {"line": case.line, "text": case.text, "routes": turn.routes, "reply": turn.reply}
