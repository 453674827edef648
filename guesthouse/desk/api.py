"""The Python API, which is promised for ever and so gives only plain JSON values, and its defaults."""

import getpass
from dataclasses import replace
from decimal import Decimal
from os import PathLike
from pathlib import Path
from typing import Literal, Self

from guesthouse.desk import serialize
from guesthouse.desk.desk import Desk
from guesthouse.desk.forks import Continue
from guesthouse.desk.serialize import Json
from guesthouse.domain.errors import DeskError
from guesthouse.domain.money import parse_amount
from guesthouse.settings import Settings


def chosen_settings(home: str | PathLike[str] | None = None, model: str | None = None) -> Settings:
    """The environment's, but for what is given."""
    try:
        settings = Settings.from_environment()
        folder = Path(home).expanduser().absolute() if home else settings.home
    except ValueError as error:
        raise DeskError(str(error)) from None
    except RuntimeError:
        raise DeskError("The ~ in the home or the cache names no user. Give the full path.") from None
    return replace(settings.at(folder), model=model or settings.model)


def login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # A container's user may have no name.
        return "staff"


class Guesthouse:
    """One home, opened. Each method returns what the command of its name prints with `--json`.

    What is not given comes from the environment, as for the commands. A refusal raises DeskError.
    """

    def __init__(self, home: str | PathLike[str] | None = None, model: str | None = None) -> None:
        self._open: Desk | None = Desk(chosen_settings(home, model))
        try:
            self._desk.recover()
        except BaseException:
            self.close()
            raise

    def say(self, guest: str, text: str) -> Json:
        """One turn. A new name starts a guest."""
        self._desk.recover()
        return serialize.record(self._desk.conversations.say(guest, text))

    def approve(
        self,
        request: str,
        *,
        amount: int | float | Decimal | str | None = None,
        note: str = "",
        by: str | None = None,
    ) -> Json:
        """Grants what was asked for, or this amount instead."""
        granted, by = None if amount is None else parse_amount(str(amount)), by or login_name()
        turn = self._desk.inbox.decide(request, approved=True, amount=granted, note=note, by=by)
        return serialize.record(turn)

    def decline(self, request: str, *, note: str = "", by: str | None = None) -> Json:
        """Refuses the request. The guest is told, with the note."""
        turn = self._desk.inbox.decide(request, approved=False, note=note, by=by or login_name())
        return serialize.record(turn)

    def inbox(self) -> list[Json]:
        """Everything that waits for staff, urgent first."""
        return [serialize.record(item) for item in self._desk.inbox.items()]

    def transcript(self, guest: str, *, branch: str | None = None) -> list[Json]:
        """The conversation, oldest first."""
        return [serialize.record(message) for message in self._desk.conversations.transcript(guest, branch)]

    def history(self, guest: str, *, branch: str | None = None, limit: int | None = None) -> list[Json]:
        """A branch's checkpoints, newest first."""
        if limit is not None and limit < 1:
            raise DeskError(f"The limit is {limit}. Give 1 or more, or None for every checkpoint.")
        return [serialize.record(step) for step in self._desk.timeline.checkpoints(guest, branch, limit)]

    def state(self, guest: str, checkpoint: str | None = None) -> Json:
        """The graph's state at a checkpoint, or now."""
        return serialize.record(self._desk.timeline.snapshot(guest, checkpoint))

    def fork(
        self,
        guest: str,
        checkpoint: str,
        *,
        effects: Literal["keep", "reverse"] | None = None,
        message: str | None = None,
        name: str | None = None,
        by: str | None = None,
    ) -> Json:
        """Starts a branch there. Where the ledger has changed since, `effects` must be given."""
        if effects not in (None, "keep", "reverse"):
            raise DeskError(f"The effects are {effects!r}. Give 'keep' or 'reverse'.")
        forks, by = self._desk.forks, by or login_name()
        turn = forks.fork(guest, checkpoint, Continue(message), by=by, effects=effects, branch=name)
        return serialize.record(turn)

    def branches(self, guest: str) -> list[Json]:
        """The first is `main`."""
        return [serialize.record(branch) for branch in self._desk.timeline.branches(guest)]

    def switch(self, guest: str, branch: str) -> None:
        """Makes a branch current."""
        self._desk.forks.switch(guest, branch)

    def ledger(self) -> Json:
        """Bookings and refunds."""
        return serialize.ledger(self._desk.books.bookings(), self._desk.books.refunds())

    def close(self) -> None:
        """Closing twice is harmless."""
        desk, self._open = self._open, None
        if desk:
            desk.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _desk(self) -> Desk:
        if self._open is None:
            raise DeskError("This Guesthouse is closed. Open another.")
        return self._open
