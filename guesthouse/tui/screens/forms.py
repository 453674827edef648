"""A dialog of labelled fields and one action, and each form that it can show."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from textual.app import ComposeResult
from textual.containers import VerticalScroll

from guesthouse.desk.views import Card, Profile, Turn
from guesthouse.domain.conversation import accepted_name
from guesthouse.domain.details import DETAILS
from guesthouse.domain.errors import DeskError
from guesthouse.domain.house import House
from guesthouse.domain.ledger import Booking
from guesthouse.domain.money import ZERO, parse_amount
from guesthouse.domain.requests import short_dates
from guesthouse.domain.stay import Stay
from guesthouse.tui.language import tr
from guesthouse.tui.screens.base import Dialog, Session
from guesthouse.tui.text import WORDS, Sheet, as_typed, aside, labelled
from guesthouse.tui.widgets import controls
from guesthouse.tui.widgets.controls import ActionButton, Dropdown, TextInput

_LABEL = 12
_WORDS = WORDS["bookings"]


@dataclass(frozen=True)
class Form:
    name: str
    """Its table of words and fields in data/screen/en.toml."""
    act: Callable[..., str]
    """Is given each field as a keyword, off the UI loop. What it returns is the dialog's result."""
    values: Mapping[str, str] = field(default_factory=dict)
    """What its fields start with, and what its words name in braces."""
    choices: Sequence[tuple[str, str]] = ()
    """For the field that is a choice, each as its label and its value."""
    facts: Sequence[tuple[str, str]] = ()
    """What to know before filling it in, each as its label and its words."""
    tell: Sequence[tuple[str, str]] = ()
    """The choices of the field of that name."""


class FormScreen(Dialog[str]):
    AUTO_FOCUS = "TextInput, Dropdown"

    def __init__(self, session: Session, form: Form) -> None:
        super().__init__(session)
        self._form, self._words = form, WORDS["forms"][form.name]

    def compose(self) -> ComposeResult:
        form, words = self._form, self._words
        with self.frame(words["title"].format_map(form.values)):
            with VerticalScroll(classes="body", can_focus=False):
                facts = [labelled(label, fact, _LABEL) for label, fact in form.facts]
                yield Sheet([*facts, aside(words["about"])], classes="about")
                for key, each in words["fields"].items():
                    value, example = form.values.get(key, ""), each.get("example", "").format_map(form.values)
                    if each.get("choice"):
                        choices = form.tell if key == "tell" else form.choices
                        yield controls.field(each["label"], Dropdown(choices, form.values.get(key), id=key))
                    else:
                        yield controls.field(each["label"], TextInput(value, example, id=key))
            yield from controls.foot(ActionButton(words["button"], "save", classes="main"))

    def on_input_submitted(self) -> None:
        # Forms about money have several fields, so Enter in one of them never commits it.
        self.action_save() if len(self._words["fields"]) == 1 else self.focus_next()

    def action_save(self) -> None:
        typed = {str(entry.id): entry.value.strip() for entry in self.query(TextInput)}
        typed |= {str(choice.id): choice.chosen for choice in self.query(Dropdown)}
        self.submit(lambda: self._form.act(**typed), self.finish)


def new_guest(session: Session) -> FormScreen:
    return FormScreen(session, Form("new_guest", lambda name: session.desk.conversations.start(name).name))


def staff_name(session: Session) -> FormScreen:
    def change(name: str) -> str:
        session.staff = accepted_name(name, "member of staff")
        return session.staff

    return FormScreen(session, Form("staff_name", change, {"name": session.staff}))


def branch_name(session: Session, guest: str, branch: str) -> FormScreen:
    def rename(name: str) -> str:
        if name != branch:
            session.desk.forks.rename(guest, branch, name)
        return name

    return FormScreen(session, Form("branch_name", rename, {"name": branch}))


def memory(session: Session, guest: str, profile: Profile) -> FormScreen:
    def correct(language: str, diets: str, allergies: str) -> str:
        lists = (tuple(re.split("[,，、]", typed)) for typed in (diets, allergies))
        session.desk.conversations.set_profile(guest, Profile(language or None, *lists))
        return guest

    names = {"": tr("Not known yet"), **WORDS["languages"]}
    known = profile.language if profile.language and profile.language in names else ""
    lists = {"diets": ", ".join(profile.diets), "allergies": ", ".join(profile.allergies)}
    choices = [(name, code) for code, name in names.items()]
    return FormScreen(session, Form("memory", correct, {"guest": guest, "language": known, **lists}, choices))


# The forms that change the ledger. Each action returns what it did, in words.


def add_booking(session: Session, house: House, today: date) -> Form:
    def add(name: str, room: str, check_in: str, check_out: str, guests: str, total: str) -> str:
        if guests and not guests.isdecimal():
            raise DeskError(f"{guests!r} is not a number of guests. Write it like 2.")
        stay, party = Stay(typed_day(check_in), typed_day(check_out)), int(guests) if guests else None
        price = parse_amount(total) if total else None
        booking = session.desk.books.add_booking(
            name, room, stay, by=session.staff, guests=party, total=price
        )
        return f"Added {booking.reference}, at {house.money(booking.total)}."

    values = {"room": house.rooms[0].number, "check_in": str(today), "check_out": str(today + timedelta(1))}
    return Form("add_booking", add, values, _rooms(house))


def record_payment(session: Session, house: House, reference: str) -> Form:
    def record(booking: str, amount: str, note: str) -> str:
        paid = -parse_amount(amount[1:]) if amount.startswith("-") else parse_amount(amount)
        now = session.desk.books.record_payment(booking, paid, by=session.staff, note=note)
        return f"{now.reference} now has {house.money(now.paid)} paid."

    return Form("record_payment", record, {"booking": reference})


def cancel_booking(session: Session, house: House, booking: Booking) -> Form:
    def cancel(refund: str, note: str, tell: str = "") -> str:
        told: list[Turn] = []
        amount = parse_amount(refund) if refund else ZERO
        session.desk.books.cancel_booking(
            booking.reference, by=session.staff, refund=amount, note=note, tell=told.append if tell else None
        )
        owed = f"{house.money(amount)} is owed to the guest." if amount else "Nothing was refunded."
        return _with_told(tr(f"Cancelled {booking.reference}.") + f" {tr(owed)}", told)

    facts, values = _facts(house, booking), {"booking": booking.reference}
    if booking.status == "confirmed":
        percent, due = session.desk.books.cancellation_terms(booking)
        facts.append(("Tiers", tr(f"{percent}% off today, which gives back {house.money(due)}")))
        values["refund"] = as_typed(due) if due else ""
    return Form(
        "cancel_hold" if booking.status == "held" else "cancel_booking",
        cancel,
        values,
        facts=facts,
        tell=_whether_to_tell(session, booking),
    )


def add_refund(session: Session, house: House, booking: Booking) -> Form:
    def refund(amount: str, tell: str, note: str) -> str:
        told: list[Turn] = []
        owed = parse_amount(amount)
        added = session.desk.books.add_refund(
            booking.reference, owed, by=session.staff, note=note, tell=told.append if tell else None
        )
        return _with_told(f"{added.id}: {house.money(added.amount)} is owed on {added.booking}.", told)

    values = {"booking": booking.reference, "most": house.money(booking.refundable)}
    return Form(
        "add_refund", refund, values, facts=_facts(house, booking), tell=_whether_to_tell(session, booking)
    )


def move_booking(session: Session, house: House, booking: Booking) -> Form:
    reference, stay = booking.reference, booking.stay

    def move(room: str, check_in: str, check_out: str, total: str, tell: str, note: str) -> str:
        told: list[Turn] = []
        first, last, price = typed_day(check_in), typed_day(check_out), parse_amount(total) if total else None
        moved = session.desk.books.move_booking(
            reference,
            by=session.staff,
            room=room,
            check_in=first,
            check_out=last,
            total=price,
            note=note,
            tell=told.append if tell else None,
        )
        over = moved.refundable - moved.total if moved.total else ZERO
        overpaid = f" The guest has paid {house.money(over)} more than that." if over > 0 else ""
        return _with_told(tr(f"Moved {moved.reference}, at {house.money(moved.total)}.") + tr(overpaid), told)

    values = {"booking": reference, "check_in": str(stay.check_in), "check_out": str(stay.check_out)}
    values["room"] = (house.room(booking.room) or house.rooms[0]).number
    return Form(
        "move_booking",
        move,
        values,
        _rooms(house),
        _facts(house, booking),
        _whether_to_tell(session, booking),
    )


def link_booking(session: Session, reference: str) -> Form:
    def link(booking: str, guest: str) -> str:
        return f"Linked {session.desk.books.link(booking, guest, by=session.staff).reference} to {guest}."

    return Form("link_booking", link, {"booking": reference})


def unlink_booking(session: Session, house: House, booking: Booking) -> Form:
    def unlink(guest: str) -> str:
        session.desk.books.unlink(booking.reference, guest, by=session.staff)
        return str(_WORDS["unlinked"].format(booking=booking.reference, guest=guest))

    guests = [(name, name) for name in session.desk.books.linked(booking.reference)]
    if not guests:
        raise DeskError(_WORDS["not_linked"].format(booking=booking.reference))
    return Form("unlink_booking", unlink, {"booking": booking.reference}, guests, _facts(house, booking))


def edit_booking(session: Session, house: House, booking: Booking) -> Form:
    values = {name: getattr(booking, name) for name in DETAILS}

    def edit(**typed: str) -> str:
        # What was left alone is not written, in case another terminal has changed it.
        changed = {name: words for name, words in typed.items() if words != values[name]}
        session.desk.books.edit(booking.reference, by=session.staff, **changed)
        return str(_WORDS["edited"].format(booking=booking.reference))

    return Form("edit_booking", edit, values | {"booking": booking.reference}, facts=_facts(house, booking))


def mark_paid(session: Session, house: House, refund_id: str) -> Form:
    def mark(refund: str, note: str) -> str:
        paid = session.desk.books.mark_refund_paid(refund, by=session.staff, note=note)
        return f"Marked {paid.id} paid: {house.money(paid.amount)}."

    return Form("mark_paid", mark, {"refund": refund_id})


def _whether_to_tell(session: Session, booking: Booking) -> list[tuple[str, str]]:
    if session.desk.books.linked(booking.reference):
        return [(_WORDS["tell"], "yes"), (_WORDS["keep_quiet"], "")]
    return [(_WORDS["nobody_to_tell"], "")]


def _with_told(done: str, told: Sequence[Turn]) -> str:
    return "\n".join([done, *(_WORDS["told"].format(guest=turn.guest, reply=turn.reply) for turn in told)])


def _facts(house: House, booking: Booking) -> list[tuple[str, str]]:
    total, paid, refunded = map(house.money, (booking.total, booking.paid, booking.refunded))
    return [
        ("Guest", booking.name or tr("blocked")),
        ("Stay", tr(f"room {booking.room}, {short_dates(booking.stay)} ({booking.status})")),
        ("Paid", tr(f"{paid} of {total}, {refunded} refunded")),
    ]


def _rooms(house: House) -> list[tuple[str, str]]:
    return [(tr(f"{room.number} · {room.kind}, sleeps {room.sleeps}"), room.number) for room in house.rooms]


def typed_day(typed: str) -> date:
    try:
        return date.fromisoformat(typed)
    except ValueError:
        raise DeskError(f"{typed!r} is not a date. Write it like 2027-03-14.") from None


def counter_form(session: Session, card: Card) -> Form:
    """Reads from the desk, so call it off the screen's thread."""
    desk, item, words = session.desk, card.item, WORDS["counter"]
    numbers, stay = desk.counter_offers.asked(item.id)

    def offer(rooms: str, check_in: str, check_out: str, price: str, note: str) -> str:
        turn = desk.counter_offers.offer(
            item.id,
            by=session.staff,
            rooms=[number for number in rooms.split(",") if number.strip()],
            check_in=typed_day(check_in),
            check_out=typed_day(check_out),
            price=parse_amount(price) if price else None,
            note=note,
            attempt=card.attempt,
        )
        return turn.reply

    kinds: dict[str, list[str]] = {}
    for room in desk.counter_offers.free(item.id):
        kinds.setdefault(room.kind, []).append(room.number)
    free = "; ".join(f"{kind} {', '.join(each)}" for kind, each in kinds.items()) or words["none_free"]
    values = {"request": item.id, "rooms": ", ".join(numbers)}
    values |= {"check_in": str(stay.check_in), "check_out": str(stay.check_out)}
    return Form("counter", offer, values, facts=[(words["asked"], tr(item.summary)), (words["free"], free)])
