"""What waits for staff, and their answers to it."""

import click

from guesthouse.cli.books import out_bookings
from guesthouse.cli.common import amount_in, by_option, command, json_option, note_option, open_desk
from guesthouse.cli.conversations import out_messages
from guesthouse.cli.printing import note, out, out_json, out_turn, table
from guesthouse.desk import shapes

_told_note = click.option("--note", default="", metavar="TEXT", help="Why. The guest is told it too.")


@command()
@json_option
def inbox(as_json: bool) -> None:
    """List everything that waits for staff, urgent first."""
    with open_desk() as desk:
        items = desk.inbox.items()
    if as_json:
        out_json(shapes.plain(items))
        return
    rows = ((item.id, f"{item.at:%Y-%m-%d %H:%M}", item.guest, item.kind, item.summary) for item in items)
    table(("Id", "Since", "Guest", "Kind", "Summary"), rows, "Nothing waits for staff.")


@command()
@click.argument("item", metavar="ID")
@json_option
def show(item: str, as_json: bool) -> None:
    """Show a request or ticket, with its booking and the rule."""
    with open_desk() as desk:
        card, house = desk.inbox.card(item), desk.house
    if as_json:
        out_json(shapes.plain(card))
        return
    out(f"{card.item.id}: {card.item.summary}\n\n{card.item.guest} wrote:")
    for words in card.words:
        out(words, indent=2)
    if len(card.conversation) > 2:
        out("\nThe conversation so far:")
        out_messages(card.conversation, indent=2)
    if card.bookings:
        out()
        out_bookings(house, card.bookings)
    out()
    most = None if card.most is None else f"At most {house.money(card.most)} can be approved."
    out("\n".join(filter(None, (card.rule, most, card.warning))))


@command()
@click.argument("request", metavar="ID")
@click.option("--amount", metavar="N", help="Grant this instead of what was asked.")
@_told_note
@by_option
@json_option
def approve(request: str, amount: str | None, note: str, by: str, as_json: bool) -> None:
    """Approve a request, and tell the guest."""
    granted = None if amount is None else amount_in(amount)
    with open_desk() as desk:
        out_turn(desk.inbox.decide(request, approved=True, amount=granted, note=note, by=by), as_json)


@command()
@click.argument("request", metavar="ID")
@_told_note
@by_option
@json_option
def decline(request: str, note: str, by: str, as_json: bool) -> None:
    """Decline a request, and tell the guest."""
    with open_desk() as desk:
        out_turn(desk.inbox.decide(request, approved=False, note=note, by=by), as_json)


@command()
@click.argument("ticket")
@click.argument("text")
@click.option("--teach", "guide", metavar="GUIDE", help="Save the answer to this guide for the next guest.")
@by_option
@json_option
def answer(ticket: str, text: str, guide: str | None, by: str, as_json: bool) -> None:
    """Answer a ticket, and close it."""
    with open_desk() as desk:
        out_turn(desk.inbox.answer(ticket, text, by=by, guide=guide), as_json)
    if guide is not None:
        note(f"Saved to the {guide} guide.")


@command()
@click.argument("ticket")
@note_option
@by_option
def close(ticket: str, note: str, by: str) -> None:
    """Close a ticket without writing to the guest."""
    with open_desk() as desk:
        desk.inbox.close(ticket, by=by, note=note)
    out(f"Closed {ticket.upper()}.")


@command()
@click.argument("guide")
@click.argument("question")
@click.argument("answer")
@json_option
def teach(guide: str, question: str, answer: str, as_json: bool) -> None:
    """Save an answer to a guide."""
    with open_desk() as desk:
        fact = desk.inbox.teach(guide, question, answer)
    if as_json:
        out_json({"fact": fact})
    else:
        out(f"Saved as {fact}.")


COMMANDS = (inbox, show, approve, decline, answer, close, teach)
