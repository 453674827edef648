"""How format-1.sql was made: python -m tests.durability.make_format_1 > tests/durability/format-1.sql

Once format 1 is released, that file stands for owners' homes and is never made again.
"""

import sqlite3
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from guesthouse.desk.desk import Desk
from guesthouse.desk.home import database_path
from guesthouse.settings import Settings
from tests.conftest import ANNA, NOW
from tests.front_desk import chat, hold


def main():
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        with Desk(replace(Settings.from_environment(), home=home, model="none", now=NOW)) as desk:
            first = chat(desk, ANNA, "I am vegetarian. Please refund 200 baht")
            chat(desk, ANNA, "Please refund 1000 baht")
            desk.forks.fork(ANNA, first.checkpoint, by="Staff", branch="other")
            chat(desk, ANNA, "When is breakfast?")
            desk.forks.switch(ANNA, "main")
            hold(desk, "Ben (sample)")
        with closing(sqlite3.connect(database_path(home))) as connection:
            print(
                "-- A sample home in format 1, written by make_format_1.py. Every later release must open it."
            )
            for pragma in ("application_id", "user_version"):
                print(f"PRAGMA {pragma} = {connection.execute(f'PRAGMA {pragma}').fetchone()[0]};")
            print(*connection.iterdump(), sep="\n")


if __name__ == "__main__":
    main()
