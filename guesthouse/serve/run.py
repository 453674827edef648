"""Putting the server together, and running it until it is told to stop."""

import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from guesthouse.desk.desk import Desk
from guesthouse.domain.errors import DeskError
from guesthouse.serve.channel import Channel
from guesthouse.serve.server import Server
from guesthouse.serve.services import switched_on
from guesthouse.serve.web import WebChat

_CLOSING_SECONDS = 3
# A webhook gives up Python's lock at each SQL statement, and waits this long behind each busy turn to get it
# back. The default is ten times as long.
_SWITCH_SECONDS = 0.0005


def channels_of(desk: Desk) -> list[Channel]:
    """Those that are switched on."""
    return [WebChat(), *switched_on(desk.settings)]


def run(desk: Desk, host: str, port: int, announce: Callable[[Server, int], None]) -> None:
    """`announce` is given the port, once it is listening."""
    desk.never_wait_for_model()
    sys.setswitchinterval(_SWITCH_SECONDS)
    server = Server(desk, channels_of(desk))
    # No access log: a calendar's address is a secret.
    config = uvicorn.Config(
        server.app,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_CLOSING_SECONDS,
    )
    # Uvicorn shuts down on either signal, and then raises it again.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with desk.outbox.sending(), _listening(host, port) as listener, suppress(KeyboardInterrupt):
        announce(server, listener.getsockname()[1])
        uvicorn.Server(config).run([listener])


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, TypeError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise DeskError(
            f"Cannot listen on {host}, port {port}: {reason}. Give another --host or --port."
        ) from None
    # Connections inherit it. Without it, an answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
