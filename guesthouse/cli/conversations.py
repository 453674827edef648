"""Reading and writing in guests' conversations, and answering what waits for staff in them."""

import json
import sys
from datetime import datetime
from decimal import Decimal
from typing import Any

import click

from guesthouse.cli import out
from guesthouse.cli.common import (
    AMOUNT,
    DATE,
    SIGNED_AMOUNT,
    amount_argument,
    branch_option,
    by_option,
    command,
    note_option,
    open_desk,
)
from guesthouse.desk.desk import Desk
from guesthouse.desk.inbox import TOPICS
from guesthouse.desk.views import Profile, Turn
from guesthouse.domain.errors import DeskError
from guesthouse.domain.text import LANGUAGES, one_line

_A_LINE = 'Write each line like {"guest": "Anna", "text": "Hello"}.'
_told_note = click.option("--note", default="", metavar="TEXT", help="Why. The guest is told it too.")


@command("say [GUEST] [TEXT]", desk=False)
@click.option("--jsonl", is_flag=True, help='Read {"guest", "text"} lines, and write a JSON line for each.')
def say(guest: str | None, text: str | None, jsonl: bool) -> None:
    """Send a guest's message, and print the reply.

    A new name starts a guest, and bookings are made in that name.
    """
    if (guest is not None) if jsonl else (text is None):
        raise click.UsageError("Give a GUEST and the TEXT, or else --jsonl alone.")
    with open_desk() as desk:
        told: set[str] = set()
        if guest is not None and text is not None:
            turn = desk.conversations.say(guest, text)
            _explain(desk, turn, told)
            out.turn(turn)
            return
        for line in sys.stdin.buffer if sys.stdin else ():
            try:
                turn = desk.conversations.say(*_message_in(line))
                desk.recover()
            except DeskError as error:
                out.write_json({"error": one_line(str(error))})
            else:
                _explain(desk, turn, told)
                for notice in turn.notices:
                    out.note(notice)
                out.write_json(turn)


def _message_in(line: bytes) -> tuple[str, str]:
    try:
        text = line.decode("utf-8-sig")
        given = json.loads(text)
    except UnicodeDecodeError:
        raise DeskError("The line is not valid UTF-8. Send it in that encoding.") from None
    except (ValueError, RecursionError):
        raise DeskError(f"The line is {'not JSON' if text.strip() else 'blank'}. {_A_LINE}") from None
    match given:
        case {"guest": str(guest), "text": str(said)}:
            return guest, said
    raise DeskError(f'The line needs "guest" and "text", both strings. {_A_LINE}')


def _explain(desk: Desk, turn: Turn, told: set[str]) -> None:
    """Says once what the desk is running without, where it sends traces, and which model it chose."""
    notices = [desk.house_notice, desk.settings.tracing_notice]
    if status := desk.status():
        chosen = f"Model: {status.model}" if status.model and not desk.settings.model else None
        notices += [chosen, status.model_notice, status.encoder_notice]
    told.update(turn.notices)
    for notice in notices:
        if notice and notice not in told:
            told.add(notice)
            out.note(notice)
    if not turn.reply and (holder := desk.conversations.guest(turn.guest).taken_by):
        out.note(f"{holder} has taken this conversation over, so the assistant is silent.")


@command("transcript GUEST")
@branch_option
def transcript(desk: Desk, guest: str, branch: str | None) -> None:
    """Print a conversation."""
    messages = desk.conversations.transcript(guest, branch)
    out.json(messages)
    out.messages(messages)
    if not messages:
        out.text("Nothing has been said yet.")


@command("guests")
def guests(desk: Desk) -> None:
    """List the guests."""
    everyone = desk.conversations.guests()
    out.json(everyone)
    rows = ((g.name, g.branch, g.waiting or "", "yes" if g.unread else "", g.taken_by) for g in everyone)
    out.table(("Guest", "Branch", "Waiting", "Unread", "Taken over by"), rows, "No guests yet.")


@command("reply GUEST TEXT")
@by_option
def reply(desk: Desk, guest: str, text: str, by: str) -> None:
    """Write to a guest as staff."""
    _warn_of_language(desk, guest, text)
    out.turn(desk.conversations.say_as_staff(guest, text, by))


def _warn_of_language(desk: Desk, guest: str, text: str) -> None:
    if warning := desk.conversations.language_warning(guest, text):
        out.note(warning)


@command("takeover GUEST", json=False)
@by_option
def takeover(desk: Desk, guest: str, by: str) -> None:
    """Take a conversation over, which silences the assistant."""
    desk.conversations.take_over(guest, by)
    name = desk.conversations.guest(guest).name
    out.text(f"The assistant is silent for {name}. Write with `guesthouse reply`, and end with `handback`.")


@command("handback GUEST", json=False)
@by_option
def handback(desk: Desk, guest: str, by: str) -> None:
    """Hand a conversation back to the assistant."""
    desk.conversations.hand_back(guest, by)
    out.text(f"The assistant answers {desk.conversations.guest(guest).name} again.")


@command("memory GUEST")
@click.option("--language", metavar="|".join(LANGUAGES), help="The language to reply in.")
@click.option("--diet", "diets", multiple=True, metavar="DIET", help="Add a diet. Repeat it for more.")
@click.option("--allergy", "allergies", multiple=True, metavar="FOOD", help="Add an allergy. Likewise.")
@click.option("--clear", is_flag=True, help="Forget everything first.")
def memory(
    desk: Desk,
    guest: str,
    language: str | None,
    diets: tuple[str, ...],
    allergies: tuple[str, ...],
    clear: bool,
) -> None:
    """Show or correct what is remembered about a guest."""
    known = desk.conversations.profile(guest)
    if clear or language or diets or allergies:
        kept = Profile(None, (), ()) if clear else known
        wanted = Profile(language or kept.language, kept.diets + diets, kept.allergies + allergies)
        desk.conversations.set_profile(guest, wanted)
        known = desk.conversations.profile(guest)
    out.json(known)
    diets_known, allergies_known = ", ".join(known.diets), ", ".join(known.allergies)
    rows = {"Language": known.language, "Diets": diets_known, "Allergies": allergies_known}
    out.table((), ((label, value or "none known") for label, value in rows.items()))


@command("inbox")
@click.option(
    "--topic", type=click.Choice(TOPICS), metavar="TOPIC", help="A ticket's topic or a request's kind."
)
def inbox(desk: Desk, topic: str | None) -> None:
    """List what waits for staff: emergencies, then what is due soonest."""
    items = [item for item in desk.inbox.items() if topic in (None, item.about)]
    out.json(items)
    rows = ((i.id, _moment(i.at), _moment(i.lapses), i.guest, i.kind, i.summary) for i in items)
    out.table(("Id", "Since", "Lapses", "Guest", "Kind", "Summary"), rows, "Nothing waits for staff.")


def _moment(at: datetime | None) -> str:
    return f"{at:%Y-%m-%d %H:%M}" if at else ""


@command("show ID")
def show(desk: Desk, id: str) -> None:
    """Show a request or ticket, with its booking and the rule."""
    card, house = desk.inbox.card(id), desk.house
    out.json(card)
    out.text(f"{card.item.id}: {card.item.summary}")
    if card.words:
        out.text(f"\n{card.item.guest} wrote:")
    for words in card.words:
        out.text(words, indent=2)
    if len(card.conversation) > 2:
        out.text("\nThe conversation so far:")
        out.messages(card.conversation, indent=2)
    if card.bookings:
        out.text()
        out.bookings(house, card.bookings)
    out.text()
    most = None if card.most is None else f"At most {house.money(card.most)} can be approved."
    out.text("\n".join(filter(None, (card.rule, most, card.warning))))
    for stay in card.payable:
        amount = amount_argument(stay.amount)
        record = f"guesthouse received {card.item.id} --booking {stay.bookings[0]} --amount {amount}"
        out.text(f"To record it on {', '.join(stay.bookings)}, run `{record}`.")


@command("approve ID")
@click.option("--amount", type=SIGNED_AMOUNT, metavar="N", help="Grant this instead of what was asked.")
@_told_note
@by_option
def approve(desk: Desk, id: str, amount: Decimal | None, note: str, by: str) -> None:
    """Approve a request, and tell the guest."""
    out.turn(desk.inbox.decide(id, approved=True, amount=amount, note=note, by=by))


@command("decline ID")
@_told_note
@by_option
def decline(desk: Desk, id: str, note: str, by: str) -> None:
    """Decline a request, and tell the guest."""
    out.turn(desk.inbox.decide(id, approved=False, note=note, by=by))


@command("offer ID")
@click.option("--room", "rooms", multiple=True, metavar="ROOM", help="Repeat it for a party's rooms or beds.")
@click.option("--check-in", type=DATE, metavar="DATE")
@click.option("--check-out", type=DATE, metavar="DATE")
@click.option("--price", type=AMOUNT, metavar="N", help="In total, higher too. Default: by the rates.")
@_told_note
@by_option
def offer(desk: Desk, id: str, **terms: Any) -> None:
    """Make a counter-offer on a booking or a change.

    What is not given stays as the guest asked. The offer is the approval, so their yes confirms it.
    """
    out.turn(desk.counter_offers.offer(id, **terms))


@command("answer TICKET [TEXT]")
@click.option(
    "--ready", metavar="NAME", help="In place of TEXT, a reply in the guest's language: on_our_way."
)
@click.option("--teach", "guide", metavar="GUIDE", help="Save the answer to this guide for the next guest.")
@by_option
def answer(desk: Desk, ticket: str, text: str | None, ready: str | None, guide: str | None, by: str) -> None:
    """Answer a ticket, and close it."""
    if (text is None) == (ready is None):
        raise click.UsageError("Give the answer's TEXT or --ready: one of the two.")
    card = desk.inbox.ticket(ticket)
    if text is None and (text := card.ready.get(ready or "")) is None:
        raise DeskError(f"There is no ready-made reply of that name. There is: {', '.join(card.ready)}.")
    _warn_of_language(desk, card.item.guest, text)
    out.turn(desk.inbox.answer(ticket, text, by=by, guide=guide))
    if guide is not None:
        out.note(f"Saved to the {guide} guide.")


@command("close TICKET", json=False)
@note_option
@by_option
def close(desk: Desk, ticket: str, note: str, by: str) -> None:
    """Close a ticket without writing to the guest."""
    desk.inbox.close(ticket, by=by, note=note)
    out.text(f"Closed {ticket.upper()}.")


@command("teach GUIDE QUESTION ANSWER")
def teach(desk: Desk, guide: str, question: str, answer: str) -> None:
    """Save an answer to a guide."""
    fact = desk.inbox.teach(guide, question, answer)
    out.json({"fact": fact})
    out.text(f"Saved as {fact}.")
