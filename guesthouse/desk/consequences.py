"""What leaving a branch does to a guest: what stops waiting, and what they were told that no longer holds."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

from guesthouse.desk.home import Home
from guesthouse.desk.views import OpenItem
from guesthouse.domain.conversation import Guest, Message
from guesthouse.domain.ledger import Entry, Request
from guesthouse.domain.requests import summarise
from guesthouse.domain.text import one_line
from guesthouse.graph.phrasebook import Phrasebook, request_report
from guesthouse.text.words import data_file


@dataclass(frozen=True)
class Contradiction:
    subject: str
    """The request or ticket."""
    told: str
    """The reply that the guest had."""
    now: str
    """open, approved, shelved, reversed or another state of a request."""


@dataclass(frozen=True)
class Consequences:
    contradictions: tuple[Contradiction, ...] = ()
    draft: str = ""
    """A correction in the guest's language, for staff to send."""
    overlaps: tuple[tuple[str, str], ...] = ()
    """Bookings that the guest asked for separately, and that share a night."""


def at_stake(
    home: Home,
    guest: Guest,
    waiting: Collection[str],
    effects: Iterable[Entry] = (),
    redone: Collection[int] = (),
) -> tuple[OpenItem, ...]:
    """The open requests that do not wait on the new branch, and the tickets that reversing would close."""
    ledger, words, found = home.ledger, data_file("staff"), []
    for request in ledger.requests.open_of(guest.id):
        if request.id not in waiting and request.effect is None:
            summary, asked = summarise(home.house, request), ledger.entries.about(request.id)[0]
            holds = request.kind == "booking" or ledger.bookings.change_holds.of(request.id)
            found.append(
                OpenItem(request.id, "hold" if holds else "request", summary, asked.number in redone)
            )
    for entry in effects:
        if ticket := ledger.tickets.find(entry.subject):
            summary = f"{words['tickets'][ticket.kind]['title']}: {one_line(ticket.words[0], 100)}"
            found.append(OpenItem(ticket.id, "ticket", summary, entry.number in redone))
    return tuple(found)


def asked_later(listed: Iterable[OpenItem]) -> list[str]:
    """What to keep by default when a turn is changed. What came of that turn itself is seldom wanted."""
    return [each.id for each in listed if each.kind != "ticket" and not each.redone]


def consequences_of_leaving(home: Home, guest: Guest, left: str | None, language: str) -> Consequences:
    """Sets what the branch with that tip told the guest against the ledger as it is now."""
    phrases, found, sentences = Phrasebook(home.house, language, home.now().date()), [], []
    for subject, (entry, waited, message) in _last_told(home, guest, left).items():
        request = home.ledger.requests.find(subject)
        if request is None:
            if entry.kind == "ticket" and entry.reversed_by:
                found.append(Contradiction(subject, message.english or message.text, "closed"))
                sentences.append(phrases("retraction.ticket"))
        elif _contradicted(home, request, entry, waited):
            found.append(Contradiction(subject, message.english or message.text, request.state))
            sentences.append(_as_it_stands(home, phrases, request))
    draft = phrases.sentences(phrases("retraction.lead"), *dict.fromkeys(sentences)) if found else ""
    return Consequences(tuple(found), draft, tuple(_overlaps(home, guest)))


def _last_told(home: Home, guest: Guest, tip: str | None) -> Mapping[str, tuple[Entry, bool, Message]]:
    """For each request and ticket: the branch's last entry, whether it waited, and the reply that said so."""
    history = home.threads.history
    entries = {entry.number: entry for entry in home.ledger.entries.numbered(history.caused_up_to(tip))}
    if not entries:
        return {}
    unsent = {reply.message for reply in home.channels.replies.of_guest(guest.id) if reply.state != "sent"}
    replies = {m.id: m for m in home.threads.messages.at(tip) if m.role != "guest" and m.id not in unsent}
    last: dict[str, Entry] = {}
    told, waited = {}, set[str]()
    for turn in reversed(history.turns_back(tip)):
        step, result = history.step(turn.checkpoint), history.result(turn.id)
        if step is None or result.get("checkpoint") != step.id:
            continue  # A fork left it half way, and the next turn finishes it.
        new = {entries[n].subject: entries.pop(n) for n in sorted(step.caused) if n in entries}
        last |= new
        waiting = set(result["waiting"])
        if result["reply"] and step.message in replies:
            for subject in (*new, *(waited - waiting) & last.keys()):
                told[subject] = last[subject], subject in waiting, replies[step.message]
        waited = waiting
    return told


def _contradicted(home: Home, request: Request, entry: Entry, waited: bool) -> bool:
    if entry.undo is not None:
        # Granted again for the same sum, it is as the guest was told.
        stands = request.effect and summarise(home.house, request, request.granted)
        return entry.reversed_by is not None and entry.summary.partition(" (F-")[0] != stands
    if waited or entry.kind == "reused":
        return request.state in ("shelved", "reversed") and request.effect is None
    return request.state in ("open", "approved")


def _as_it_stands(home: Home, phrases: Phrasebook, request: Request) -> str:
    reference = phrases.listed(request.bookings)
    report = request_report(phrases, home.ledger, request)
    if request.effect is not None or request.state in ("declined", "failed"):
        return report
    service = phrases.service(request.terms) if request.kind == "service" else ""
    undone = phrases(f"retraction.{request.kind}", reference=reference, service=service)
    if request.state == "open":
        return phrases.sentences(undone, report)
    unheld = [phrases("retraction.unheld")] if request.kind == "booking" else []
    return phrases.sentences(undone, *unheld, phrases("retraction.again"))


def _overlaps(home: Home, guest: Guest) -> Iterator[tuple[str, str]]:
    requests = [each for each in home.ledger.requests.of_guest(guest.id) if each.kind == "booking"]
    bookings = [home.ledger.bookings.get(request.bookings[0]) for request in requests]
    today = home.now().date()
    live = [each for each in bookings if each.status != "cancelled" and each.stay.check_out > today]
    for one, other in combinations(live, 2):
        if one.stay.overlaps(other.stay):
            yield one.reference, other.reference
