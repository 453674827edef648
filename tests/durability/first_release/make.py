"""How the files beside this one were made. They stand for owners' homes, so they are never made again.

In a checkout of commit 4744832: PYTHONPATH=. uv run python /path/to/make.py

home.zip      a home as that release left it
backup.zip    what its `backup` wrote, before the last message
printed.json  what its commands printed for that home
"""

import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

from guesthouse import Guesthouse
from guesthouse.cli import main
from tests.fake_ollama import MODEL, FakeOllama

HERE = Path(__file__).parent
CONVERSATIONS = {
    "Anna": ["I am vegetarian. Please refund 200 baht", "Please refund 1000 baht"],
    "Ben": ["Do you have a room from 14 to 16 March for two people?"],
    "Chen": ["房间的空调坏了"],
    "Dao": ["Is there a sauna?"],
    "Eli": ["the deposit"],
    "Fay": ["I want to book a room", "From 20 April"],
    "Gus": ["มีห้องว่างวันที่ 1 ถึง 3 เมษายน สำหรับ 2 คนไหมคะ", "ตกลงค่ะ"],
    "Hana": ["I want to cancel my booking"],
    "Ivo": ["Please refund 100 baht"],
    "Jo": ["When is breakfast? And how do I get in from the airport?"],
}
BOOKINGS = [
    ("Anna Keller", "3", "2027-03-09", "2027-03-12", "Anna"),
    ("Hana Sato", "4", "2027-03-20", "2027-03-23", "Hana"),
    ("Ivo Marek", "5", "2027-03-09", "2027-03-12", None),
    ("Kit Lowe", "6", "2027-03-09", "2027-03-12", "Kit"),
]
# Killed once the message has been routed, and before any route has run.
KILLED = """
import os
from guesthouse import Guesthouse
from guesthouse.store.checkpoints import Saver

put = Saver.put

def put_and_die(self, config, checkpoint, *more):
    stored = put(self, config, checkpoint, *more)
    if "branch:to:refund" in checkpoint["channel_values"]:
        os.kill(os.getpid(), 9)
    return stored

Saver.put = put_and_die
Guesthouse().say("Kit", "Please refund 50 baht")
"""


def run(*arguments):
    with redirect_stdout(io.StringIO()) as printed:
        assert main(list(arguments)) == 0, arguments
    return json.loads(printed.getvalue()) if "--json" in arguments else None


def live():
    run("init")
    for name, room, check_in, check_out, guest in BOOKINGS:
        stay = ("--check-in", check_in, "--check-out", check_out, "--guests", "2", "--paid", "2700")
        reference = run("book", name, "--room", room, *stay, "--json")["reference"]
        if guest:
            run("say", guest, "Hello")
            run("link", reference, guest)
    with Guesthouse() as desk:
        turns = {guest: [desk.say(guest, text) for text in texts] for guest, texts in CONVERSATIONS.items()}
        desk.fork("Anna", turns["Anna"][0]["checkpoint"], name="other", message="When is breakfast?")
        desk.switch("Anna", "main")
        (sauna,) = (item["id"] for item in desk.inbox() if item["guest"] == "Dao")
    run("answer", sauna, "The nearest sauna is at Fern Spa, open 10:00-20:00.", "--teach", "house")
    picks = iter(["read_bookings", "search_guides", "answer"])
    with FakeOllama(
        lambda asked: (
            json.dumps({"tool": next(picks), "query": "market"}) if asked.schema else "Take the metro."
        )
    ) as ollama:
        os.environ["OLLAMA_HOST"] = ollama.host
        with Guesthouse(model=MODEL) as desk:
            desk.say("Jo", "How do I get to Doi Suthep?")
            desk.say("Kit", "Will the Sunday market be on while we're there?")


def printed():
    commands = [("ledger",), ("inbox",), ("today",), ("trail",), ("guests",)]
    commands += [("show", item["id"]) for item in run("inbox", "--json")]
    for guest in [each["name"] for each in run("guests", "--json")]:
        commands += [(name, guest) for name in ("transcript", "history", "branches", "memory")]
    commands += [("transcript", "Anna", "--branch", "other"), ("compare", "Anna", "main", "other")]
    commands += [("trace", "Kit")]
    return [[command, run(*command, "--json")] for command in commands]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(GUESTHOUSE_HOME=home, GUESTHOUSE_MODEL="none", GUESTHOUSE_NOW="2027-03-10T15:00")
        os.environ["LOGNAME"] = "Staff"
        live()
        lines = ",\n".join(json.dumps(each, ensure_ascii=False) for each in printed())
        (HERE / "printed.json").write_text(f"[\n{lines}\n]\n", "utf-8")
        run("backup", str(HERE / "backup.zip"))
        assert subprocess.run([sys.executable, "-c", KILLED]).returncode == -9
        shutil.make_archive(str(HERE / "home"), "zip", home)
