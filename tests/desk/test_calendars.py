"""Calendars both ways, against a channel on loopback."""

import json
import logging
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from guesthouse.cli import main
from guesthouse.domain.errors import DeskError
from tests.desk.test_imports import event, june
from tests.files.test_calendars import calendar
from tests.tui.driving import at_desk

SECRET = "s3cr3t"


class Channel(BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.server.pages[self.path.partition("?")[0]]
        if page is not None:  # Otherwise it hangs up.
            self.send_response(page if isinstance(page, int) else 200)
            self.end_headers()
            self.wfile.write(str(page).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def pages(settings):
    """What the channel serves. /a and /b are two listings of room 2."""
    from guesthouse.files.house.folder import copy_sample_house

    with HTTPServer(("127.0.0.1", 0), Channel) as server:
        server.pages = {"/a": calendar(), "/b": calendar()}
        copy_sample_house(settings.home)
        with (settings.home / "house.toml").open("a", encoding="utf-8") as file:
            for path in server.pages:
                url = f"http://127.0.0.1:{server.server_port}{path}?t={SECRET}"
                file.write(f'\n[[calendars]]\nroom = "2"\nurl = "{url}"\n')
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server.pages
        server.shutdown()


@pytest.fixture
def desk(pages, settings):
    from guesthouse.desk.desk import Desk

    with Desk(settings) as desk:
        yield desk


def synced(desk):
    """The stays that keep a room afterwards."""
    desk.calendars.sync(by="Owner")
    return [booking.stay for booking in desk.books.bookings() if booking.status != "cancelled"]


def book(desk, first, last, room="2"):
    return desk.books.add_booking("Sample Ada", room, june(first, last), by="Owner").reference


def test_an_export_has_one_rooms_taken_nights_and_nothing_of_its_guests(desk, capsys):
    reference = book(desk, 7, 9)
    book(desk, 1, 3, room="3")
    desk.books.cancel_booking(book(desk, 20, 22), by="Owner")
    assert main(["export", "calendar", "2"]) == 0
    text = capsys.readouterr().out
    assert text.count("BEGIN:VEVENT") == 1
    assert "DTSTART;VALUE=DATE:20270607\r\nDTEND;VALUE=DATE:20270609" in text
    assert "Ada" not in text and reference not in text
    assert main(["export", "calendar", "99"]) == 1


def test_two_listings_on_one_channel_each_keep_their_own_stays(desk, pages):
    pages |= {"/a": calendar(event("x", 7, 9), event("y", 10, 12)), "/b": calendar(event("x", 20, 22))}
    assert synced(desk) == [june(7, 9), june(10, 12), june(20, 22)]
    pages["/a"] = calendar(event("x", 6, 9))
    assert synced(desk) == [june(6, 9), june(20, 22)]


@pytest.mark.parametrize("page", [404, None, "", f"<html>{SECRET}</html>", calendar()[:-9]], ids=range(5))
def test_a_failed_download_cancels_nothing_and_never_shows_its_address(desk, pages, page, capsys, caplog):
    caplog.set_level(logging.DEBUG)
    pages["/a"] = calendar(event("x", 7, 9))
    synced(desk)
    pages |= {"/a": page, "/b": calendar(event("y", 20, 22))}
    assert (main(["sync"]), main(["ledger"])) == (1, 0)
    desk.set_clock(desk.now() + timedelta(hours=3))
    assert synced(desk) == [june(7, 9), june(20, 22)]
    failed, fine = desk.calendars.statuses()
    assert (failed.age, failed.stale, fine.age, fine.problem) == (
        "synced 3 hours ago",
        True,
        "synced just now",
        None,
    )
    shown = "".join(capsys.readouterr())
    assert failed.problem in shown and SECRET not in shown + caplog.text
    assert not any(SECRET.encode() in path.read_bytes() for path in desk.settings.home.glob("*.sqlite3-wal"))


def test_a_clash_is_in_the_inbox_once_until_it_is_over_and_stops_nothing_else(desk, pages, capsys):
    ada = book(desk, 7, 9)
    pages["/a"] = calendar(event("x", 8, 10), event("y", 20, 22))
    assert main(["sync", "--json"]) == 0
    assert synced(desk) == [june(7, 9), june(20, 22)]
    (item,) = desk.inbox.items()
    assert json.loads(capsys.readouterr().out)[0]["calendar"]["clashes"] == [item.id]
    assert [booking.reference for booking in desk.inbox.card(item.id).bookings] == [ada]
    desk.books.move_booking(ada, room="3", by="Owner")
    assert (synced(desk)[-1], desk.inbox.items()) == (june(8, 10), [])


def test_a_stay_that_cannot_move_keeps_its_nights_and_a_closed_clash_stays_closed(desk, pages):
    book(desk, 7, 9)
    pages["/a"] = calendar(event("x", 20, 22, "Bo"))
    synced(desk)
    pages["/a"] = calendar(event("x", 8, 10, "Bo"), event("y", 20, 23, "Cy"))
    assert synced(desk) == [june(7, 9), june(20, 22)]
    first, second = desk.inbox.items()
    with pytest.raises(DeskError, match="no guest to answer"):
        desk.inbox.answer(first.id, "Hello", by="Owner")
    desk.inbox.close(first.id, by="Owner")
    synced(desk)
    assert desk.inbox.items() == [second]


def test_our_own_nights_echoed_are_no_clash_and_do_not_outlive_the_booking(desk, pages):
    ada, _ = book(desk, 7, 9), book(desk, 9, 12)
    pages |= {
        "/a": desk.calendars.export("2").decode(),
        "/b": calendar(event("x", 7, 12, "CLOSED - Not available")),
    }
    assert (synced(desk), desk.inbox.items()) == ([june(7, 9), june(9, 12)], [])
    desk.books.cancel_booking(ada, by="Owner")
    assert synced(desk) == [june(9, 12)]
    # By now the channel has read our calendar again, so the nights that it still closes are its own.
    desk.set_clock(desk.now() + timedelta(days=2))
    assert synced(desk) == [june(9, 12), june(7, 9)]


@pytest.mark.parametrize(("summary", "clashes"), [("CLOSED - Not available", 1), ("Not available", 0)])
def test_closed_nights_over_part_of_a_stay_may_be_a_guest(desk, pages, summary, clashes):
    book(desk, 7, 10)
    pages["/a"] = calendar(event("x", 9, 12, summary))
    assert (synced(desk), len(desk.inbox.items())) == ([june(7, 10), june(10, 12)], clashes)


def test_a_calendar_is_due_every_fifteen_minutes_even_if_it_failed(desk, pages):
    pages["/a"], start, fetched = 500, desk.now(), []
    for minutes in (0, 14, 15):
        desk.set_clock(start + timedelta(minutes=minutes))
        fetched.append(len(desk.calendars.sync_due()))
    assert fetched == [2, 0, 2]


@pytest.mark.slow
async def test_the_open_desk_syncs_by_itself_and_shows_ages_and_clashes(desk, pages, shared_readers):
    book(desk, 7, 9)
    pages |= {"/a": calendar(event("x", 8, 10)), "/b": 404}
    async with at_desk(desk, loaded=False) as user:
        await user.sees("Calendar clash")
        await user.press("f5")
        await user.sees("room 2 · synced just now")
        await user.sees("never synced · The channel answered with error 404")
        pages["/b"] = calendar(event("y", 20, 22))
        await user.click("#sync")
        await user.until(lambda: "never synced" not in user.screen)


def test_a_block_keeps_the_nights_that_a_clashing_stay_would_have_had(desk, pages):
    book(desk, 7, 9)
    pages["/a"] = calendar(event("x", 8, 12), event("y", 10, 15, "Not available"))
    assert synced(desk) == synced(desk) == [june(7, 9), june(10, 15)]


def test_a_block_goes_around_a_stay_that_could_not_move(desk, pages):
    book(desk, 7, 9)
    pages["/a"] = calendar(event("x", 12, 14))
    synced(desk)
    pages["/a"] = calendar(event("x", 6, 8), event("y", 10, 16, "Not available"))
    assert synced(desk) == synced(desk) == [june(7, 9), june(12, 14), june(10, 12), june(14, 16)]
