"""Imported once by the fork server, so that each child is a real process that starts with all this loaded."""

import tempfile
from dataclasses import replace
from pathlib import Path

from guesthouse.cli import main  # noqa: F401
from guesthouse.desk.desk import Desk
from guesthouse.settings import Settings
from guesthouse.store.bookings import Bookings
from tests.conftest import ANNA, NOW, next_in_sequence
from tests.durability import processes  # noqa: F401
from tests.front_desk import chat, hold
from tests.readers import WORDS, share_readers

share_readers(setattr, WORDS)
Bookings.next_reference = next_in_sequence
with tempfile.TemporaryDirectory() as home:
    scratch = replace(Settings.from_environment(), home=Path(home), model="none", now=NOW)
    with Desk(scratch) as desk:
        chat(desk, ANNA, "When is breakfast?", "Please refund 200 baht")
        hold(desk, "Ben")
