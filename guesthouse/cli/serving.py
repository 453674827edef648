"""Running the channels, and what staff do about their contacts, replies and files."""

import io
import logging
import socket
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from guesthouse.cli import out
from guesthouse.cli.common import FILE, by_option, command, current_settings
from guesthouse.desk.desk import Desk
from guesthouse.domain.channels import channel_title
from guesthouse.domain.errors import DeskError
from guesthouse.domain.text import one_line

if TYPE_CHECKING:
    from guesthouse.serve.server import Server

_PORT = 8000
_MODES = {
    "review": "Staff release each reply, in the desk or with `guesthouse outbox`. "
    "GUESTHOUSE_REPLIES=auto sends them at once.",
    "auto": "Replies are sent at once.",
}


class _TerminalLog(logging.Handler):
    """Says in the terminal what the server logs, such as a token that is refused."""

    def emit(self, record: logging.LogRecord) -> None:
        out.note(record.getMessage())


_TROUBLE = _TerminalLog(logging.WARNING)


def _web_address(context: click.Context, option: click.Parameter, typed: str | None) -> str | None:
    if typed and not (typed.startswith(("http://", "https://")) and len(typed) <= 200):
        raise click.BadParameter("Write it like https://chat.example.com, in up to 200 characters.")
    return typed and typed.rstrip("/")


_url_option = click.option(
    "--url", metavar="URL", callback=_web_address, help="The address at which others reach the server."
)


@command("serve", json=False, desk=False)
@click.option("--host", default="127.0.0.1", metavar="H", help="Default: this machine only.")
@click.option("--port", default=_PORT, type=click.IntRange(0, 65535), metavar="N", help=f"Default: {_PORT}.")
@_url_option
@click.option("--qr", type=FILE, metavar="FILE", help="Also save the QR code, as a PNG to print.")
def serve(host: str, port: int, url: str | None, qr: Path | None) -> None:
    """Run the web chat and the other channels, until stopped."""
    if qr and qr.suffix.lower() != ".png":
        raise click.UsageError("--qr takes a name that ends in .png.")
    import segno

    from guesthouse.serve.run import run

    def announce(server: "Server", port: int) -> None:
        shown = (
            socket.gethostname() if host in ("0.0.0.0", "::", "") else f"[{host}]" if ":" in host else host
        )
        link = f"{url or f'http://{shown}:{port}'}/"
        code, drawn, image = segno.make_qr(link), io.StringIO(), io.BytesIO()
        if qr:
            code.save(image, kind="png", scale=20)
            desk.upkeep.save_export(qr, image.getvalue(), overwrite=True)
        code.terminal(drawn, compact=True, border=2)
        out.text(f"Web chat: {link}\n{drawn.getvalue()}")
        out.text(f"Channels: {', '.join(map(channel_title, server.channels))}. {_MODES[desk.outbox.mode()]}")
        if not url and host in ("127.0.0.1", "::1", "localhost"):
            out.text("Only this machine can open that link. For guests' phones, see --host and --url.")
        if desk.is_sample:
            out.text("This is the sample house, so guests would be told its made-up prices.")
        if desk.settings.tracing_notice:
            out.note(desk.settings.tracing_notice)

    logging.getLogger("guesthouse.serve").addHandler(_TROUBLE)
    with Desk(current_settings()) as desk:
        run(desk, host, port, announce)


@command("mcp", json=False, desk=False)
def mcp() -> None:
    """Let your own assistant read the desk: an MCP server on standard input and output."""
    if find_spec("mcp") is None:
        raise DeskError("This needs the MCP extra. Install guesthouse[mcp].")
    from guesthouse.mcp.server import build_server

    # Unlike other commands, it finishes nothing that a dead process left undone: that would write.
    with Desk(current_settings()) as desk:
        build_server(desk).run()


@command("addresses")
@_url_option
@click.option("--renew", is_flag=True, help="Make new ones. The old ones stop working.")
def addresses(desk: Desk, url: str | None, renew: bool) -> None:
    """List the secret address at which `serve` offers each room's calendar."""
    base, tokens = url or f"http://127.0.0.1:{_PORT}", desk.calendars.tokens(renew=renew)
    rows = [(room, f"{base}/calendar/{token}.ics") for room, token in tokens.items()]
    out.json([{"room": room, "url": address} for room, address in rows])
    out.table(("Room", "Calendar"), rows)


@command("outbox [GUEST]")
def outbox(desk: Desk, guest: str | None) -> None:
    """List the replies that have not been sent, or all of one guest's."""
    replies = desk.outbox.unsent() if guest is None else desk.outbox.of_guest(guest)
    out.json(replies)
    for each in replies:
        out.text(f"{each.id} to {each.name}: {each.state}" + (f". {each.problem}" if each.problem else ""))
        out.text(each.text, indent=2)
    if not replies:
        out.text("The outbox is empty.")


@command("release REPLY [TEXT]")
@by_option
def release(desk: Desk, reply: str, text: str | None, by: str) -> None:
    """Send a reply that has not gone, or TEXT in its place."""
    released = desk.outbox.release(reply, by=by, text=text)
    out.json(released)
    out.text(f"Released {released.id}. `guesthouse serve` sends it.")


@command("drop REPLY")
def drop(desk: Desk, reply: str) -> None:
    """Drop a reply that has not been sent."""
    dropped = desk.outbox.drop(reply)
    out.json(dropped)
    out.text(f"Dropped {dropped.id}.")


@command("contacts")
def contacts(desk: Desk) -> None:
    """List each guest's channels and addresses."""
    rows = [(name, each.channel, each.address) for name, each in desk.contacts.all()]
    out.json([dict(zip(("guest", "channel", "address"), row, strict=True)) for row in rows])
    out.table(("Guest", "Channel", "Address"), rows, "Nobody has written through a channel yet.")


@command("name GUEST NAME")
@by_option
def rename_guest(desk: Desk, guest: str, name: str, by: str) -> None:
    """Give a guest another name."""
    renamed = desk.contacts.rename(guest, name, by=by)
    out.json(renamed)
    out.text(f"{one_line(guest)} is now {renamed.name}.")


@command("merge GUEST INTO")
@by_option
def merge(desk: Desk, guest: str, into: str, by: str) -> None:
    """Give a guest's contacts, bookings and tickets to another, who is the same person."""
    merged = desk.contacts.merge(guest, into, by=by)
    out.json(merged)
    out.text(f"Merged {one_line(guest)} into {merged.name}.")


@command("attachments GUEST")
def attachments(desk: Desk, guest: str) -> None:
    """List the photos, voice notes and files that a guest has sent."""
    files = desk.attachments.of_guest(guest)
    out.json(files)
    rows = ((f.id, f"{f.at:%Y-%m-%d %H:%M}", f.kind, f.problem or f.size or "not fetched yet") for f in files)
    out.table(("Id", "When", "Kind", "Bytes"), rows, "They have sent no files.")


@command("attachment ID [FILE]")
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
def attachment(desk: Desk, id: str, file: Path | None, force: bool) -> None:
    """Save a file that a guest sent, and print where it is."""
    if file:
        desk.upkeep.save_export(file, desk.attachments.content(id)[1], overwrite=force)
    path = str(file or desk.attachments.copy_to_view(id))
    out.json({"file": path})
    out.text(path)
