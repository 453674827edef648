"""Looking after the home: backing up, restoring, pruning, and erasing a guest."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from guesthouse.desk.conversations import staff_name
from guesthouse.desk.home import Home
from guesthouse.desk.upkeep import erasing
from guesthouse.desk.upkeep.erasing import Erasure
from guesthouse.domain.errors import DeskError
from guesthouse.settings import Settings
from guesthouse.store import copies, pruning

_MOST_DAYS = 36500


@dataclass(frozen=True)
class Pruned:
    turns: int
    checkpoints: int
    bytes_before: int
    bytes_after: int


def restore(settings: Settings, backup: Path, confirm: Callable[[], None] = lambda: None) -> Path | None:
    """Needs no desk, since a damaged home opens none. Returns the folder that keeps what was replaced.

    `confirm` is called once the backup has been found sound, and may raise to leave everything as it is.
    """
    from guesthouse.desk.upkeep import backups

    with backups.checked(settings.home, backup) as unpacked:
        confirm()
        return backups.swap_in(settings.home, unpacked)


class Upkeep:
    def __init__(self, home: Home) -> None:
        self._home = home

    def check(self) -> None:
        """Reads every page of the database, and raises if one is damaged."""
        self._home.db.check()

    def backup(self, target: Path) -> None:
        from guesthouse.desk.upkeep import backups

        backups.write(self._home, target)

    def prunable(self, days: int, name: str | None = None) -> int:
        """How many turns `prune` would take the checkpoints of."""
        before = self._days_ago(days)
        return sum(pruning.old_turns(self._home.db, guest, before) for guest in self._guests(name))

    def prune(self, days: int, name: str | None = None) -> Pruned:
        db, before = self._home.db, self._days_ago(days)
        size = copies.size(db)
        counts = [pruning.prune(db, guest, before) for guest in self._guests(name)]
        copies.compact(db)
        return Pruned(sum(turns for turns, _ in counts), sum(n for _, n in counts), size, copies.size(db))

    def erasable(self, name: str, spare: Collection[str] = ()) -> Erasure:
        """What `erase` would do. It changes nothing."""
        return erasing.plan(self._home, name, spare)

    def erase(self, name: str, *, by: str, spare: Collection[str] = ()) -> Erasure:
        """`spare` lists bookings that keep their name, such as a namesake's."""
        return erasing.erase(self._home, name, spare, staff_name(by))

    def _guests(self, name: str | None) -> list[int]:
        return list(self._home.threads.guests.names()) if name is None else [self._home.guest(name).id]

    def _days_ago(self, days: int) -> datetime:
        if not 0 <= days <= _MOST_DAYS:
            raise DeskError(f"{days} is not an age in days. Give a number from 0 to {_MOST_DAYS}.")
        return self._home.now() - timedelta(days)
