"""How each model's drafts have lately fared in each language."""

from typing import Literal

from guesthouse.store.database import Database

Outcome = Literal["passed", "failed", "garbled"]

_PASSED, _FAILED, _SKIPPED = "+", "x", "."
_REMEMBERED = 30
_FAILURES_TO_STOP = 3
# One garbled draft is enough to stop a model that has not yet passed in that language.
_MARKS = {"passed": _PASSED, "failed": _FAILED, "garbled": _FAILED * _FAILURES_TO_STOP}


class DraftRecords:
    def __init__(self, db: Database) -> None:
        self._db = db

    def record(self, model: str, language: str, outcome: Outcome) -> None:
        self._mark(model, language, _MARKS[outcome])

    def worth_trying(self, model: str, language: str) -> bool:
        """False where drafts keep failing. Each skip ages the record, so the model is tried again in time."""
        marks = self._marks(model, language)
        if marks.count(_FAILED) < _FAILURES_TO_STOP * (1 + marks.count(_PASSED)):
            return True
        self._mark(model, language, _SKIPPED)
        return False

    def has_passed(self, model: str, language: str) -> bool:
        return _PASSED in self._marks(model, language)

    def _marks(self, model: str, language: str) -> str:
        sql = "SELECT marks FROM draft_records WHERE model = ? AND language = ?"
        return str(self._db.value(sql, model, language) or "")

    def _mark(self, model: str, language: str, mark: str) -> None:
        self._db.write(
            "INSERT INTO draft_records VALUES (?, ?, ?)"
            " ON CONFLICT (model, language) DO UPDATE SET marks = substr(marks || excluded.marks, ?)",
            *(model, language, mark, -_REMEMBERED),
        )
