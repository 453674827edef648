"""Writing in guests' conversations, and reading them."""

import json
import sys
from collections.abc import Iterable
from dataclasses import replace

import click

from guesthouse.cli.common import branch_option, by_option, command, json_option, open_desk
from guesthouse.cli.printing import note, out, out_json, out_turn, table
from guesthouse.desk import shapes
from guesthouse.desk.desk import Desk
from guesthouse.desk.views import Profile, Turn
from guesthouse.domain.conversation import Message
from guesthouse.domain.errors import DeskError
from guesthouse.domain.text import LANGUAGES, one_line

_A_LINE = 'Write each line like {"guest": "Anna", "text": "Hello"}.'


@command()
@click.argument("guest", required=False)
@click.argument("text", required=False)
@click.option("--jsonl", is_flag=True, help='Read {"guest", "text"} lines, and write a JSON line for each.')
@json_option
def say(guest: str | None, text: str | None, jsonl: bool, as_json: bool) -> None:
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
            out_turn(turn, as_json)
            return
        for line in sys.stdin.buffer if sys.stdin else ():
            try:
                turn = desk.conversations.say(*_message_in(line))
            except DeskError as error:
                out_json({"error": one_line(str(error))})
            else:
                _explain(desk, turn, told)
                out_turn(turn, as_json=True)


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
            note(notice)
    if not turn.reply and (holder := desk.conversations.guest(turn.guest).taken_by):
        note(f"{holder} has taken this conversation over, so the assistant is silent.")


@command()
@click.argument("guest")
@branch_option
@json_option
def transcript(guest: str, branch: str | None, as_json: bool) -> None:
    """Print a conversation."""
    with open_desk() as desk:
        messages = desk.conversations.transcript(guest, branch)
    if as_json:
        out_json(shapes.plain(messages))
    elif messages:
        out_messages(messages)
    else:
        out("Nothing has been said yet.")


def out_messages(messages: Iterable[Message], indent: int = 0) -> None:
    for message in messages:
        out(f"{message.role}{f' ({message.by})' if message.by else ''}, {message.at:%Y-%m-%d %H:%M}", indent)
        # Indented, a guest's words cannot pass for a line from staff.
        out(message.text, indent + 2)
        if message.english:
            out(f"{message.english_label}: {message.english}", indent + 2)


@command()
@json_option
def guests(as_json: bool) -> None:
    """List the guests."""
    with open_desk() as desk:
        everyone = desk.conversations.guests()
    if as_json:
        out_json(shapes.plain(everyone))
        return
    rows = ((g.name, g.branch, g.waiting or "", "yes" if g.unread else "", g.taken_by) for g in everyone)
    table(("Guest", "Branch", "Waiting", "Unread", "Taken over by"), rows, "No guests yet.")


@command()
@click.argument("guest")
@click.argument("text")
@by_option
@json_option
def reply(guest: str, text: str, by: str, as_json: bool) -> None:
    """Write to a guest as staff."""
    with open_desk() as desk:
        out_turn(desk.conversations.say_as_staff(guest, text, by), as_json)


@command()
@click.argument("guest")
@by_option
def takeover(guest: str, by: str) -> None:
    """Take a conversation over, which silences the assistant."""
    with open_desk() as desk:
        desk.conversations.take_over(guest, by)
        name = desk.conversations.guest(guest).name
    out(f"The assistant is silent for {name}. Write with `guesthouse reply`, and end with `handback`.")


@command()
@click.argument("guest")
@by_option
def handback(guest: str, by: str) -> None:
    """Hand a conversation back to the assistant."""
    with open_desk() as desk:
        desk.conversations.hand_back(guest, by)
        out(f"The assistant answers {desk.conversations.guest(guest).name} again.")


@command()
@click.argument("guest")
@click.option("--language", metavar="|".join(LANGUAGES), help="The language to reply in.")
@click.option("--diet", "diets", multiple=True, metavar="DIET", help="Add a diet. Repeat it for more.")
@click.option("--allergy", "allergies", multiple=True, metavar="FOOD", help="Add an allergy. Likewise.")
@click.option("--clear", is_flag=True, help="Forget everything first.")
@json_option
def memory(
    guest: str,
    language: str | None,
    diets: tuple[str, ...],
    allergies: tuple[str, ...],
    clear: bool,
    as_json: bool,
) -> None:
    """Show or correct what is remembered about a guest."""
    with open_desk() as desk:
        known = desk.conversations.profile(guest)
        if clear or language or diets or allergies:
            kept = Profile(None, (), ()) if clear else known
            wanted = replace(kept, diets=kept.diets + diets, allergies=kept.allergies + allergies)
            desk.conversations.set_profile(guest, replace(wanted, language=language or kept.language))
            known = desk.conversations.profile(guest)
    if as_json:
        out_json(shapes.plain(known))
        return
    rows = {
        "Language": known.language,
        "Diets": ", ".join(known.diets),
        "Allergies": ", ".join(known.allergies),
    }
    table((), ((label, value or "none known") for label, value in rows.items()))


COMMANDS = (say, transcript, guests, reply, takeover, handback, memory)
