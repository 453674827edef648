"""How each model's drafts have lately fared in each language."""

from guesthouse.store.database import Database

_PASSED, _FAILED, _SKIPPED = "+", "x", "."
_REMEMBERED = 30
_FAILURES_TO_STOP = 4


class DraftRecords:
    def __init__(self, db: Database) -> None:
        self._db = db

    def record(self, model: str, language: str, *, passed: bool) -> None:
        self._mark(model, language, _PASSED if passed else _FAILED)

    def worth_trying(self, model: str, language: str) -> bool:
        """False where drafts keep failing. Each skip ages the record, so the model is tried again in time."""
        sql = "SELECT marks FROM draft_records WHERE model = ? AND language = ?"
        marks = self._db.value(sql, model, language) or ""
        if marks.count(_FAILED) < _FAILURES_TO_STOP * (1 + marks.count(_PASSED)):
            return True
        self._mark(model, language, _SKIPPED)
        return False

    def _mark(self, model: str, language: str, mark: str) -> None:
        self._db.write(
            "INSERT INTO draft_records VALUES (?, ?, ?)"
            " ON CONFLICT (model, language) DO UPDATE SET marks = substr(marks || excluded.marks, ?)",
            *(model, language, mark, -_REMEMBERED),
        )
