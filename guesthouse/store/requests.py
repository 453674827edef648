"""Requests, and the one decision on each attempt at one."""

import json
from collections.abc import Sequence
from decimal import Decimal

from guesthouse.domain.ledger import Decision, NewRequest, Request, RequestState
from guesthouse.domain.money import from_hundredths, to_hundredths
from guesthouse.store.database import Database, number_in

UNDECIDED = (
    "state = 'open' AND NOT EXISTS"
    " (SELECT 1 FROM decisions WHERE request = number AND decisions.attempt = requests.attempt)"
)


class Requests:
    def __init__(self, db: Database) -> None:
        self._db = db

    def find(self, request: str) -> Request | None:
        return next(iter(self._where("number = ?", number_in(request, "R"))), None)

    def get(self, request: str) -> Request:
        return self._where("number = ?", number_in(request, "R"))[0]

    def undecided(self) -> list[Request]:
        return self._where(UNDECIDED)

    def of_guest(self, guest: int) -> list[Request]:
        return self._where("guest = ?", guest)

    def open_of(self, guest: int) -> list[Request]:
        return self._where("guest = ? AND state = 'open'", guest)

    def like(self, guest: int, signature: str) -> list[Request]:
        return self._where("guest = ? AND signature = ?", guest, signature)

    def add(self, guest: int, new: NewRequest, bookings: Sequence[str]) -> Request:
        number = self._db.write(
            "INSERT INTO requests (guest, kind, signature, terms, bookings, amount, words, at)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(guest, new.kind, new.signature, json.dumps(new.terms), json.dumps(bookings)),
            *(to_hundredths(new.amount), new.words, self._db.stamp()),
        )
        return self.get(f"R-{number}")

    def add_words(self, request: Request, words: str) -> None:
        """The same words are kept once, so a replayed step adds nothing."""
        if words not in request.words:
            self._set(request, "words = ?", f"{request.words}\n{words}")

    def reopen(self, request: Request) -> None:
        self._set(request, "state = 'open', attempt = attempt + 1")

    def close(self, request: Request, state: RequestState) -> None:
        self._set(request, "state = ?", state)

    def set_effect(self, request: Request, entry: int | None, granted: Decimal | None) -> None:
        self._set(request, "effect = ?, granted = ?", entry, _hundredths(granted))

    def decide(self, request: Request, decision: Decision) -> None:
        """The table's key lets each attempt have one decision."""
        self._db.write(
            "INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(number_in(request.id, "R"), request.attempt, decision.approved, _hundredths(decision.amount)),
            *(decision.by, decision.note, self._db.stamp(decision.at)),
        )

    def decision(self, request: Request) -> Decision | None:
        """The one on its present attempt."""
        rows = self._db.rows(
            "SELECT * FROM decisions WHERE request = ? AND attempt = ?",
            *(number_in(request.id, "R"), request.attempt),
        )
        if not rows:
            return None
        row = rows[0]
        at = self._db.moment(row["at"])
        return Decision(bool(row["approved"]), _amount(row["amount"]), row["author"], row["note"], at)

    def _set(self, request: Request, changes: str, *values: object) -> None:
        self._db.write(f"UPDATE requests SET {changes} WHERE number = ?", *values, number_in(request.id, "R"))

    def _where(self, condition: str, *values: object) -> list[Request]:
        return [
            Request(
                id=f"R-{row['number']}",
                guest=row["guest"],
                kind=row["kind"],
                terms=json.loads(row["terms"]),
                bookings=tuple(json.loads(row["bookings"])),
                amount=from_hundredths(row["amount"]),
                words=row["words"],
                attempt=row["attempt"],
                state=row["state"],
                effect=row["effect"],
                granted=_amount(row["granted"]),
                at=self._db.moment(row["at"]),
            )
            for row in self._db.rows(f"SELECT * FROM requests WHERE {condition} ORDER BY +number", *values)
        ]


def _hundredths(amount: Decimal | None) -> int | None:
    return None if amount is None else to_hundredths(amount)


def _amount(hundredths: int | None) -> Decimal | None:
    return None if hundredths is None else from_hundredths(hundredths)
