"""The MCP server, through the SDK's own client."""

import json
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from guesthouse.cli import main
from guesthouse.files.house.folder import copy_sample_house
from guesthouse.mcp.server import build_server
from tests.conftest import ANNA
from tests.front_desk import chat, fill, hold, march

DATES = {"check_in": "2027-03-14", "check_out": "2027-03-16"}


async def call(desk, tool, **arguments):
    async with Client(build_server(desk)) as client:
        return await client.call_tool(tool, arguments)


async def ask(desk, tool, **arguments):
    result = await call(desk, tool, **arguments)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


def without_untrusted(value):
    if isinstance(value, dict):
        return {key: without_untrusted(each) for key, each in value.items() if key != "untrusted"}
    return list(map(without_untrusted, value)) if isinstance(value, list) else value


@pytest.mark.slow
async def test_the_command_offers_five_read_only_tools_and_leaves_waiting_work_alone(desk):
    desk.conversations.send(ANNA, "I want a refund of 100 baht")
    before = desk.version()
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "guesthouse", "mcp"], env=dict(os.environ)
    )
    async with Client(command) as client:
        tools = (await client.list_tools()).tools
        for name, arguments in {"availability": DATES, "quote": DATES | {"guests": 2}, "inbox": {}}.items():
            assert not (await client.call_tool(name, arguments)).is_error
        day = (await client.call_tool("today")).structured_content
    assert [tool.name for tool in tools] == ["availability", "quote", "search_guides", "today", "inbox"]
    assert all(tool.annotations.read_only_hint and tool.description for tool in tools)
    assert (day["today"], day["currency"]) == ("2027-03-10", "THB") and "sample" in day["notices"][0]
    assert desk.version() == before and not desk.books.refunds()


def test_without_the_extra_the_command_names_it_in_one_line(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert main(["mcp"]) == 1
    printed, errors = capsys.readouterr()
    assert not printed and errors.count("\n") == 1 and "guesthouse[mcp]" in errors


async def test_a_quote_is_what_a_guest_gets_and_a_held_room_is_not_free(own_desk):
    fill(own_desk, march(15, 17), rooms="12")
    fill(own_desk, march(12, 14), rooms="8")
    quote = await ask(own_desk, "quote", **DATES, guests=2)
    hold(own_desk, "Bo")
    (held,) = own_desk.books.of_guest("Bo")
    assert [room["number"] for room in quote["rooms"]] == [held.room] == ["3"]
    assert quote["total"] == held.total == 1800
    free = (await ask(own_desk, "availability", **DATES))["free"]
    assert {room["number"]: room["price"] for room in free} == dict.fromkeys("4567", 1800) | {"8": 3200}
    assert (await ask(own_desk, "quote", **DATES, guests=2, kind="Family"))["total"] == 3200


async def test_a_quote_has_the_discount_the_deposit_and_free_children(open_desk, settings):
    copy_sample_house(settings.home)
    rooms = '[[rooms]]\nkind = "double"\nnumbers = ["1", "2"]\nsleeps = 2\nrate = 1000\n'
    terms = "[deposit]\npercent = 50\n[[discounts]]\nmin_nights = 2\npercent = 10\n"
    top = 'name = "Pai"\ncurrency = "THB"\ntimezone = "Asia/Bangkok"\nchildren_free_under = 5\n'
    (settings.home / "house.toml").write_text(f'{top}{rooms}{terms}[emergency]\npolice = "191"\n')
    for guide in (settings.home / "guides").iterdir():
        guide.unlink()
    quote = await ask(open_desk(), "quote", **DATES, guests=3, children_ages=[2])
    assert quote["rooms"] == [{"number": "1", "kind": "double", "paying_guests": 2, "price": 1800}]
    assert [quote[key] for key in ("total", "deposit", "discount_percent", "free_children")] == [
        1800,
        900,
        10,
        1,
    ]


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("availability", DATES | {"check_out": "2027-03-14"}, "after check-in"),
        ("availability", DATES | {"check_out": "9999-12-31"}, "365 nights"),
        ("availability", DATES | {"check_in": "2027-03-09"}, "has passed"),
        ("availability", DATES | {"check_in": "Sunday"}, "check_in"),
        ("quote", DATES | {"guests": 0}, "guests"),
        ("quote", DATES | {"guests": 40}, "party of 40"),
        ("quote", DATES | {"guests": 2, "kind": "suite"}, "double, twin, family"),
        ("quote", DATES | {"guests": 1, "children_ages": [4]}, "one adult"),
        ("quote", DATES | {"guests": 2, "check_out": "2027-09-01"}, "nights"),
        ("search_guides", {"question": "x" * 100_000}, "too long"),
    ],
)
async def test_a_refusal_names_its_cause(desk, tool, arguments, cause):
    result = await call(desk, tool, **arguments)
    assert result.is_error and cause in result.content[0].text


async def test_a_fact_for_guests_only_is_left_out(own_desk, settings):
    question, wifi = "What is the wifi password?", settings.home / "guides" / "house.toml"
    assert "stickyrice" in (await ask(own_desk, "search_guides", question=question))["facts"][0]["text"]["en"]
    wifi.write_text(
        wifi.read_text("utf-8").replace('id = "wifi"\n', 'id = "wifi"\nguests_only = true\n'), "utf-8"
    )
    assert (await ask(own_desk, "search_guides", question=question))["facts"] == []


async def test_guests_names_and_words_come_only_as_marked_data(own_desk):
    name, words = "Zebedee", "The shower is broken and the room is filthy"
    own_desk.books.add_booking(name, "1", march(10, 12), by="Staff", phone="0812345678", notes="Gate 4417")
    chat(own_desk, name, words)
    hold(own_desk, name)
    inbox, day = await ask(own_desk, "inbox"), await ask(own_desk, "today")
    assert inbox["waiting"] == 2 and [words] in [item["untrusted"]["words"] for item in inbox["items"]]
    assert [each["untrusted"] for each in day["arrivals"]] == [{"guest": name}]
    assert not any(each in str(without_untrusted([inbox, day])) for each in (name, "shower", "two people"))
    assert not any(each in str(day) for each in ("0812345678", "4417"))
    assert "untrusted" in inbox["warning"] and len((await ask(own_desk, "inbox", limit=1))["items"]) == 1


async def test_the_sample_is_not_served_once_the_owner_has_a_house(desk, settings):
    copy_sample_house(settings.home)
    assert "Restart" in (await call(desk, "today")).content[0].text
