"""Adds label checks and outcomes up into scores, as plain JSON."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, get_args

from guesthouse.desk.evaluation.trial import ConversationResult, Exchange, LabelCheck, Outcome
from guesthouse.desk.views import Status

_MEASURES = ("routes", "acts", "stay", "facts", "unknown")


def report(
    checks: Sequence[LabelCheck], status: Status | None, results: Sequence[ConversationResult] = ()
) -> dict[str, Any]:
    measures = {name: [each for each in checks if each.measure == name] for name in _MEASURES}
    return {
        "model": status.model if status else None,
        "word_matching": bool(status and status.word_matching),
        "scores": {name: _score(group) for name, group in measures.items() if group},
        "misses": [
            _line(each) | {"measure": each.measure, "expected": each.expected, "got": each.got}
            for each in checks
            if not each.right
        ],
        "invented": [_line(each) | {"numbers": list(each.invented)} for each in checks if each.invented],
        "wrong_facts": _wrong_facts(measures["facts"] + measures["unknown"]),
        "conversations": _conversations(results) if results else None,
    }


def _wrong_facts(checks: Sequence[LabelCheck]) -> dict[str, Any] | None:
    if not checks:
        return None
    lines = sorted(each.case.line for each in checks if each.wrong)
    share = round(len(lines) / len(checks), 4)
    return {"wrong": len(lines), "total": len(checks), "share": share, "lines": lines}


def _conversations(results: Sequence[ConversationResult]) -> dict[str, Any]:
    turns = [each.turn for result in results for each in result.exchanges if each.turn]
    kinds = sorted({each.case.kind for each in results if each.case.kind})
    return _outcomes(results) | {
        "turns": len(turns),
        "model_turns": sum(turn.usage.model_calls > 0 for turn in turns),
        "by_kind": {kind: _outcomes([each for each in results if each.case.kind == kind]) for kind in kinds},
        "misses": [
            {
                "line": each.case.line,
                "kind": each.case.kind,
                "outcome": each.outcome,
                "unmet": each.unmet,
                "messages": [_exchange(exchange) for exchange in each.exchanges],
                "resent": _exchange(each.resent) if each.resent else None,
            }
            for each in results
            if each.outcome != "right"
        ],
    }


def _outcomes(results: Sequence[ConversationResult]) -> dict[str, Any]:
    counts = {outcome: sum(each.outcome == outcome for each in results) for outcome in get_args(Outcome)}
    return counts | {"total": len(results)}


def _exchange(exchange: Exchange) -> dict[str, Any]:
    return {"text": exchange.message, "routes": exchange.routes, "reply": exchange.reply}


def _score(checks: Sequence[LabelCheck]) -> dict[str, Any]:
    def by(keys: Callable[[LabelCheck], Iterable[str]]) -> dict[str, Any]:
        groups = defaultdict(list)
        for each in checks:
            for key in set(keys(each)):
                groups[key].append(each)
        return {key: _share(groups[key]) for key in sorted(groups)}

    return _share(checks) | {
        "by_language": by(lambda each: [each.case.language]),
        # A guide's route is its name, with which its facts' ids begin.
        "by_route": by(lambda each: each.case.routes or [f.partition("/")[0] for f in each.case.facts or ()]),
        "by_kind": by(lambda each: [each.case.kind] if each.case.kind else []),
    }


def _share(checks: Sequence[LabelCheck]) -> dict[str, Any]:
    right = sum(each.right for each in checks)
    return {"right": right, "total": len(checks), "accuracy": round(right / len(checks), 4)}


def _line(check: LabelCheck) -> dict[str, Any]:
    case, turn = check.case, check.turn
    return {"line": case.line, "text": case.text, "routes": turn.routes, "reply": turn.reply}
