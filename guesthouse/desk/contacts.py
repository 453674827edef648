"""Lists guests' contacts, and renames and merges guests."""

from dataclasses import replace
from itertools import count

from guesthouse.desk.conversations import staff_name
from guesthouse.desk.home import Home
from guesthouse.desk.queue import JobQueue
from guesthouse.domain.channels import Contact, channel_title
from guesthouse.domain.conversation import Guest, accepted_name
from guesthouse.domain.errors import DeskError
from guesthouse.domain.text import one_line
from guesthouse.text.masking import mask_cards, mask_name

_NAMELESS = "Guest"


def free_name(home: Home, name: str, note: str) -> str:
    """Such as "Anna (LINE)", and then "Anna (LINE 2)"."""
    taken = {each.casefold() for each in home.threads.guests.names().values()}
    names = (f"{name} ({note})" if number == 1 else f"{name} ({note} {number})" for number in count(1))
    return next(each for each in names if each.casefold() not in taken)


def labelled(home: Home, shown: str, channel: str) -> str:
    """The channel is in the name, so a stranger never takes one that staff would type for somebody else."""
    return free_name(home, mask_cards(one_line(shown[:500], 50)) or _NAMELESS, channel_title(channel))


class Contacts:
    def __init__(self, home: Home, queue: JobQueue) -> None:
        self._home, self._queue, self._ledger = home, queue, home.ledger
        self._guests, self._contacts = home.threads.guests, home.channels.contacts

    def all(self) -> list[tuple[str, Contact]]:
        """Each with its guest's name."""
        contacts, names = self._contacts.all(), self._guests.names()
        return [(names[each.guest], each) for each in contacts if each.guest in names]

    def lacks_name(self, channel: str, address: str) -> bool:
        return self._nameless(channel, address) is not None

    def give_name(self, channel: str, address: str, shown: str) -> None:
        """For a channel that tells the display name apart from the message. A name from staff stays."""
        with self._home.db.transaction():
            if guest := self._nameless(channel, address):
                self._rename_bookings(guest, name := labelled(self._home, shown, channel))
                self._guests.rename(guest.id, name)

    def _nameless(self, channel: str, address: str) -> Guest | None:
        guest = (contact := self._contacts.find(channel, address)) and self._guests.get(contact.guest)
        return guest if guest and guest.name.startswith(f"{_NAMELESS} ({channel_title(channel)}") else None

    def rename(self, name: str, new_name: str, *, by: str) -> Guest:
        """Their own bookings that were made in the old name follow."""
        new_name, by = mask_name(accepted_name(new_name, "guest")), staff_name(by)
        guest = self._home.guest(name)
        with self._queue.idle_transaction(guest.id):
            if (other := self._guests.find(new_name)) and other.id != guest.id:
                raise DeskError(
                    f"There is already a guest named {other.name}. Choose another name, or merge."
                )
            self._rename_bookings(guest, new_name)
            self._guests.rename(guest.id, new_name)
            self._ledger.entries.add("renamed", f"guest {guest.id}", "Renamed a guest", by=by, guest=guest.id)
        return self._home.guest(new_name)

    def merge(self, name: str, into: str, *, by: str) -> Guest:
        """Two threads cannot be joined, so the first conversation stays to be read, marked as earlier."""
        earlier, guest, by = self._home.guest(name), self._home.guest(into), staff_name(by)
        if earlier.id == guest.id:
            raise DeskError(f"{guest.name} cannot be merged with themselves. Name two guests.")
        with self._queue.idle_transaction(earlier.id):
            if merged := next((each for each in (earlier, guest) if self._contacts.is_merged(each.id)), None):
                raise DeskError(f"{merged.name} has already been merged into another guest. Name that one.")
            if waiting := ", ".join(each.id for each in self._ledger.requests.open_of(earlier.id)):
                raise DeskError(f"{earlier.name} still waits on {waiting}. Decide that first, then merge.")
            self._rename_bookings(earlier, guest.name)
            self._contacts.merge(earlier.id, guest.id)
            self._guests.rename(earlier.id, free_name(self._home, one_line(guest.name, 65), "earlier"))
            self._ledger.entries.add(
                "merged", f"guest {guest.id}", "Merged two guests", by=by, guest=guest.id
            )
        return self._home.guest(guest.name)

    def _rename_bookings(self, guest: Guest, name: str) -> None:
        for booking in self._ledger.bookings.of_guest(guest.id):
            if booking.name == guest.name:
                self._ledger.bookings.save(replace(booking, name=name))
