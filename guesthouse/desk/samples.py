"""The sample house's made-up guests, added once, on its first run."""

from datetime import timedelta

from guesthouse.domain.house import House
from guesthouse.domain.ledger import Booking
from guesthouse.domain.stay import Stay
from guesthouse.store.ledger import Ledger
from guesthouse.store.threads import Threads
from guesthouse.text.words import data_file


def add_sample_guests(ledger: Ledger, threads: Threads, house: House) -> None:
    # The trail outlives an erased guest, so samples that were erased do not come back.
    if ledger.entries.latest(1):
        return
    with ledger.transaction():
        if ledger.entries.latest(1):
            return
        rooms = {room.number: room for room in house.rooms}
        for sample in data_file("sample-guests")["guests"]:
            check_in = ledger.now().date() + timedelta(sample["arrives"])
            stay = Stay(check_in, check_in + timedelta(sample["nights"]))
            price = house.price(rooms[sample["room"]], stay)
            booking = ledger.bookings.add(
                Booking(
                    "", sample["name"], sample["room"], stay, sample["party"], "confirmed", price, paid=price
                )
            )
            ledger.bookings.link(threads.guests.add(sample["name"], sample=True).id, booking.reference)
            ledger.entries.add(
                "added", booking.reference, f"Sample booking, {house.money(price)} paid", by="sample"
            )
