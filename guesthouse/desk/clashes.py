"""A calendar's clashes as the inbox shows them: tickets that have no guest."""

from guesthouse.desk.views import Card, InboxItem
from guesthouse.domain.errors import DeskError
from guesthouse.domain.imports import Clash
from guesthouse.domain.requests import short_dates
from guesthouse.store.ledger import Ledger
from guesthouse.text.words import data_file


def clash_item(clash: Clash) -> InboxItem:
    summary = data_file("staff")["calendars"]["clash"].format(
        source=clash.source, dates=short_dates(clash.stay)
    )
    return InboxItem(
        clash.id, "", "ticket", summary, None, False, clash.at, "calendar", clash.stay, clash.stay.check_in
    )


def clash_card(ledger: Ledger, clash: Clash) -> Card:
    bookings = tuple(ledger.bookings.clashes(clash.room, clash.stay))
    return Card(clash_item(clash), (), bookings, data_file("staff")["calendars"]["advice"])


def open_clash(ledger: Ledger, typed: str) -> Clash | None:
    """None where it is no clash's id."""
    clash = ledger.clashes.find(typed)
    if clash and not clash.open:
        raise DeskError(f"{clash.id} was already closed.")
    return clash


def close_clash(ledger: Ledger, clash: Clash, by: str, note: str) -> None:
    ledger.clashes.close(clash)
    ledger.entries.add("closed", clash.id, f"Closed clash {clash.id}", by=by, note=note)
