"""What the desk tells guests unasked. Each notice is a job, so it becomes a turn like any other."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from guesthouse.desk.home import Home
from guesthouse.desk.queue import JobQueue
from guesthouse.desk.views import HoldLapsed, Turn
from guesthouse.domain.conversation import Notice
from guesthouse.domain.ledger import RULE
from guesthouse.domain.requests import stay_in, summarise
from guesthouse.ledger import holds
from guesthouse.text.words import data_file

Tell = Callable[[Turn], object] | None
"""Is given the turn of each guest who was told. With None, nobody is."""


def queue_notice(home: Home, guest: int, notice: Notice) -> int:
    """Call it in the transaction that makes the news true. Returns the job."""
    summary = data_file("staff")["notices"][notice["about"]].format(booking=", ".join(notice["bookings"]))
    return home.threads.jobs.add(guest, "notice", {"notice": notice, "summary": summary})


@contextmanager
def telling(home: Home, queue: JobQueue, tell: Tell) -> Iterator[list[Notice]]:
    """A transaction. Notices put in its list are committed with it, for every guest on their booking."""
    notices: list[Notice] = []
    with home.ledger.transaction():
        yield notices
        jobs = [
            (guest, queue_notice(home, guest, notice))
            for notice in (notices if tell else ())
            for guest in home.ledger.bookings.linked(notice["bookings"][0])
        ]
    if tell:
        for guest, job in jobs:
            tell(queue.finish(guest, job))


def record_lapses(home: Home) -> None:
    """Puts each hold that has run out in the trail, once, and queues its notice. Quick where none has."""
    ledger = home.ledger
    if not holds.unrecorded_lapses(ledger):
        return
    with ledger.transaction():
        lapsed, names = holds.unrecorded_lapses(ledger), home.threads.guests.names()
        for request in lapsed:
            summary = summarise(home.house, request)
            ledger.entries.add("lapsed", request.id, summary, by=RULE, guest=request.guest)
            if stay_in(request.terms).check_out >= ledger.now().date():
                notice = Notice(about="lapsed", bookings=list(request.bookings), request=request.id)
                queue_notice(home, request.guest, notice)
    for request in lapsed:
        home.emit(HoldLapsed(names[request.guest], request.id))
