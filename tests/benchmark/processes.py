"""Measuring the real `guesthouse` process: its start in a terminal, its quick commands, and its memory."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from guesthouse.domain.errors import DeskError

_PROGRAM = [sys.executable, "-m", "guesthouse"]
_PATIENCE = 120
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_EMPTY_BOX = "or paste what the guest wrote"
_KEY = "¤"  # It is nowhere else on the screen.


def _environment(settings):
    chosen = {"HOME": settings.home, "CACHE": settings.cache, "MODEL": "none", "NOW": settings.now}
    # An installed program keeps its compiled modules, even if this shell is set not to.
    compiled = {"PYTHONDONTWRITEBYTECODE": ""}
    return os.environ | compiled | {f"GUESTHOUSE_{name}": str(value) for name, value in chosen.items()}


def command_seconds(settings, *arguments):
    began = time.perf_counter()
    subprocess.run([*_PROGRAM, *arguments], env=_environment(settings), check=True, capture_output=True)
    return time.perf_counter() - began


@dataclass
class _Terminal:
    process: subprocess.Popen
    screen: int

    def type(self, keys):
        os.write(self.screen, keys.encode())

    def read(self):
        """What has been drawn within the next moment."""
        try:
            return os.read(self.screen, 1 << 16) if select.select([self.screen], [], [], 0.01)[0] else b""
        except OSError:  # Linux reports a terminal whose program has ended as an error.
            return b""

    def wait_until(self, done, what):
        drawn, deadline = b"", time.monotonic() + _PATIENCE
        while not done(_ESCAPES.sub("", drawn.decode(errors="replace"))):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise DeskError(f"The TUI ended or stalled before {what}.")
            drawn += self.read()

    def wait_for(self, text):
        self.wait_until(lambda drawn: text in drawn, f"it showed {text!r}")


@contextmanager
def _tui(settings):
    screen, inside = pty.openpty()
    fcntl.ioctl(inside, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
    environment = _environment(settings) | {"TERM": "xterm-256color", "COLUMNS": "120", "LINES": "40"}
    process = subprocess.Popen(_PROGRAM, stdin=inside, stdout=inside, stderr=inside, env=environment)
    os.close(inside)
    try:
        yield _Terminal(process, screen)
    finally:
        process.kill()
        process.wait()
        os.close(screen)


def tui_seconds(settings):
    """From starting the process until it has painted, and then drawn a key that was typed."""
    began = time.perf_counter()
    with _tui(settings) as terminal:
        terminal.wait_for(_EMPTY_BOX)
        terminal.type(_KEY)
        terminal.wait_for(_KEY)
        return time.perf_counter() - began


def tui_megabytes(settings, messages, turns_taken):
    """The peak resident memory of a TUI that takes a turn on each message. `turns_taken` counts them."""
    with _tui(settings) as terminal:
        terminal.wait_for(_EMPTY_BOX)
        for turns, text in enumerate(messages, start=turns_taken() + 1):
            terminal.type(text)
            terminal.wait_for(text[-4:])
            terminal.type("\r")
            terminal.wait_until(lambda _, turns=turns: turns_taken() >= turns, "it answered")
        return _peak_kibibytes(terminal.process.pid) * 1024 / 1e6


def _peak_kibibytes(pid):
    # A child's ru_maxrss starts from its parent's, which here holds several desks.
    if (status := Path(f"/proc/{pid}/status")).exists():
        return int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1])
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)]))  # As it stands, on macOS.


@dataclass
class Serving:
    process: subprocess.Popen
    url: str

    def megabytes(self):
        return _peak_kibibytes(self.process.pid) * 1024 / 1e6


@contextmanager
def serving(settings, variables):
    """A real `guesthouse serve`, which is killed at the end."""
    environment, command = _environment(settings) | variables, [*_PROGRAM, "serve", "--port", "0"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            if not (announced := process.stdout.readline()):
                raise DeskError("`guesthouse serve` did not start.")
            yield Serving(process, announced.split()[-1].rstrip("/"))
        finally:
            process.kill()
