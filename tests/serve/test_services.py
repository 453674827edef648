"""Telegram, LINE and WhatsApp, against stand-ins that enforce their rules."""

import json
import logging
import subprocess
import sys
import zipfile
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from guesthouse.cli import main
from guesthouse.domain.channels import Reply
from guesthouse.domain.errors import DeskError
from guesthouse.serve.channel import ChannelError, ReplyToken, RetryableError
from guesthouse.serve.services import switched_on
from guesthouse.serve.services.base import pieces
from guesthouse.serve.services.telegram import parse
from guesthouse.settings import Settings
from tests.serve.conftest import LEK
from tests.serve.services import PHOTO, Line, Telegram, WhatsApp, units
from tests.serve.test_server import WIFI, serving, until

KEY = "5f0c1d3e-0000-4000-8000-000000000001"
REPLY = Reply("O-1", 1, "Ann", 1, "", "7", None, KEY, "Hello", "en", None, False, "waiting", 0, None, None)


def channels():
    return switched_on(Settings.from_environment())


@asynccontextmanager
async def served(desk):
    """With the channels that are on. Gives a client for the webhooks."""
    async with serving(desk, *channels()) as visitor, visitor() as client:
        yield client


def tickets(desk):
    return {item.topic: " ".join(desk.inbox.card(item.id).words) for item in desk.inbox.items()}


def read(channel, payload):
    return channel.parse(json.dumps(payload).encode())


async def test_telegram_answers_once_fetches_files_and_leaves_groups_alone(telegram, open_desk):
    desk = open_desk(replies="auto")
    telegram.happen("message", {"chat": {"id": -5, "type": "group"}, "text": WIFI})
    telegram.happen("message", {"of": "an unknown shape"})
    asked = telegram.write(7, WIFI)
    telegram.write(8, "/id")
    telegram.write(9, "/start")
    async with served(desk):
        await until(lambda: telegram.texts(7) and telegram.texts(8) and telegram.texts(9))
        assert not desk.inbox.items()
        telegram.redeliver(asked)
        telegram.write(7, photo=[{"file_id": "small"}, {"file_id": "large"}])
        await until(lambda: len(telegram.texts(7)) == 2 and not desk.attachments.unfetched())
        await until(lambda: not telegram.updates)
    assert [each.text for each in desk.inbound.exchanges("telegram", "7")][::2] == [WIFI, "[Photo M-1]"]
    assert desk.attachments.content("M-1")[1] == PHOTO
    assert telegram.texts(8) == ["8"]
    assert "welcome to" in telegram.texts(9)[0]
    assert [contact.address for _, contact in desk.contacts.all()] == ["7", "9"]


@pytest.mark.parametrize(
    ("update", "message", "expected"),
    [
        ("edited_message", {"text": "Cancel it"}, ("edit", "Cancel it", "")),
        ("edited_message", {"location": {"latitude": 1, "longitude": 2}}, None),
        ("message", {"location": {"latitude": 1, "longitude": 2}}, ("location", "1.00000, 2.00000", "")),
        (
            "message",
            {"photo": [{"file_id": "s"}, {"file_id": "l"}], "caption": "Paid"},
            ("photo", "Paid", "l"),
        ),
        ("message", {"voice": {"file_id": "v"}}, ("voice", "", "v")),
        ("message", {"poll": {}}, ("other", "", "")),
    ],
)
def test_each_kind_of_telegram_message_is_told_apart(update, message, expected):
    read = parse({"update_id": 1, update: {"chat": {"id": 7}} | message})
    assert (read and (read.kind, read.text, read.source)) == expected


async def test_line_replies_while_its_token_lives_then_pushes_and_shows_a_spent_quota(line, open_desk):
    desk = open_desk(replies="auto")
    async with served(desk) as client:
        payload = line.written("U1", WIFI)
        assert (await client.post("/line", json=payload, headers=line.signed(b"other"))).status_code == 401
        for each in ({"events": []}, payload, payload):
            assert (await line.call("", each, client)).status_code == 200
        await until(lambda: line.texts("U1") and desk.contacts.all()[0][0] == "Ann (LINE)")
        photo = line.written("U1", type="image")
        line.reply_tokens.clear()
        await line.call("", photo, client)
        await until(lambda: len(line.texts("U1")) == 2 and not desk.attachments.unfetched())
        line.quota = 1
        desk.conversations.say_as_staff("Ann (LINE)", "Got it.", "Noi")
        await until(lambda: "delivery" in tickets(desk))
    assert [each.how for each in line.phones["U1"]] == ["reply", "push"]
    assert "quota is spent" in tickets(desk)["delivery"]
    assert desk.attachments.content("M-1")[1] == PHOTO


async def test_a_line_push_whose_answer_was_lost_is_not_delivered_twice(line):
    (channel,), line.trouble = channels(), "mute"
    with pytest.raises(RetryableError):
        await channel.send(REPLY, None)
    token = line.written("7", "Hello?")["events"][0]["replyToken"]
    await channel.send(replace(REPLY, attempts=1), ReplyToken(token, 0))
    assert line.texts(7) == ["Hello"]


async def test_line_pushes_when_its_token_is_a_minute_old(line):
    token = line.written("7", "Hello?")["events"][0]["replyToken"]
    await channels()[0].send(REPLY, ReplyToken(token, 60))
    assert [each.how for each in line.phones["7"]] == ["push"]


async def test_line_skips_groups_and_standby_and_reports_a_guest_who_blocked_the_house(line):
    (channel,) = channels()
    for change in ({"mode": "standby"}, {"source": {"type": "group"}}):
        assert read(channel, {"events": [line.written("7", WIFI)["events"][0] | change]}) == []
    assert read(channel, line.event("7", "unfollow")) == []
    with pytest.raises(ChannelError, match="blocked"):
        await channel.send(REPLY, None)


async def test_whatsapp_shakes_hands_and_shows_a_failed_status_and_a_closed_window(whatsapp, open_desk):
    desk = open_desk(replies="auto")
    async with served(desk) as client:
        hub = {"hub.mode": "subscribe", "hub.challenge": "1158", "hub.verify_token": whatsapp.verify}
        assert (await client.get("/whatsapp", params=hub)).text == "1158"
        assert (await client.get("/whatsapp", params=hub | {"hub.verify_token": "é"})).status_code == 403
        assert (await client.post("/whatsapp", json=whatsapp.written("1555", WIFI))).status_code == 401
        await whatsapp.call("", whatsapp.written("US.1", type="image", image={"id": "media1"}), client)
        await until(lambda: whatsapp.texts("US.1") and not desk.outbox.unsent())
        await whatsapp.call("", whatsapp.failed("US.1", 131026), client)
        assert "cannot deliver" in tickets(desk)["delivery"]
        whatsapp.windows.clear()
        desk.outbox.release("O-1", by="Noi")
        await until(
            lambda: "24-hour window" in tickets(desk)["delivery"] and not desk.attachments.unfetched()
        )
    assert desk.attachments.content("M-1")[1] == PHOTO


def test_whatsapp_keeps_two_senders_apart_and_knows_one_without_their_number(whatsapp):
    contacts = [{"wa_id": "1", "user_id": "US.1"}, {"user_id": "US.2"}]
    messages = [
        {"id": "a", "from_user_id": "US.2", "type": "text", "text": {"body": "Hi"}},
        {"id": "b", "from": "1", "type": "edit", "edit": {"message": {"text": {"body": "Cancel"}}}},
        {"id": "c", "from": "1", "type": "reaction"},
        {"id": "d", "from_user_id": "US.1", "type": "unsupported"},
    ]
    payload = {"entry": [{"changes": [{"value": {"contacts": contacts, "messages": messages}}]}]}
    found = [(each.address, each.kind, each.text) for each in read(channels()[0], payload)]
    assert found == [("US.2", "text", "Hi"), ("US.1", "edit", "Cancel"), ("US.1", "other", "")]


@pytest.mark.parametrize("stand_in", [Telegram, Line, WhatsApp])
async def test_trouble_is_retried_a_long_reply_is_split_and_no_error_or_log_holds_a_token(
    stand_in, switch_on, monkeypatch, caplog
):
    caplog.set_level(logging.DEBUG)
    service = switch_on(stand_in())
    service.started = service.windows = {"7"}
    (channel,) = channels()
    for service.trouble in ("down", "busy", "mute"):
        with pytest.raises(RetryableError) as failure:
            await channel.send(REPLY, None)
        assert service.token not in str(failure.getrepr(style="native"))
    service.trouble = None
    await channel.send(replace(REPLY, text="🙂" * 3000, key=KEY.replace("1", "2")), None)
    assert "".join(service.texts(7)[1:]) == "🙂" * 3000
    token, service.token = service.token, "another"
    with pytest.raises(ChannelError, match="refuses the token") as failure:
        await channel.send(REPLY, None)
    assert not isinstance(failure.value, RetryableError)
    assert token not in f"{failure.value} {caplog.text} {Settings.from_environment()}"


def test_pieces_are_cut_between_words_and_never_inside_a_character():
    assert pieces("one two three", 9) == ["one two", "three"]
    assert [*map(units, pieces("🙂🙂🙂", 3))] == [2, 2, 2]


async def test_no_secret_reaches_the_home_or_a_backup(telegram, line, open_desk, settings, tmp_path):
    desk, payload = open_desk(replies="auto"), line.written("U1", WIFI)
    secrets = [telegram.token, line.token, line.secret, payload["events"][0]["replyToken"]]
    line.trouble = "mute"
    telegram.write(7, voice={"file_id": "v"})
    async with served(desk) as client:
        await line.call("", payload, client)
        await until(lambda: any(each.problem for each in desk.outbox.unsent()) and telegram.texts(LEK))
    desk.upkeep.backup(tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        kept = [*map(backup.read, backup.namelist())]
    kept += [path.read_bytes() for path in settings.home.rglob("*.log")]
    assert not [secret for secret in secrets if any(secret.encode() in each for each in kept)]


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"LINE_TOKEN": "t"}, "Set GUESTHOUSE_LINE_SECRET"),
        ({"WHATSAPP_TOKEN": "t", "WHATSAPP_PHONE_ID": "1", "WHATSAPP_SECRET": " "}, "WHATSAPP_SECRET"),
        ({"TELEGRAM_TOKEN": "t", "TELEGRAM_STAFF": "@noi"}, "takes user ids"),
        ({"TELEGRAM_TOKEN": "two\nlines"}, "Copy it again"),
        ({"TELEGRAM_TOKEN": "t", "TELEGRAM_URL": "localhost"}, "not an address"),
    ],
)
def test_a_channel_with_a_missing_or_wrong_setting_does_not_start(variables, cause):
    settings = Settings.from_environment({f"GUESTHOUSE_{name}": value for name, value in variables.items()})
    with pytest.raises(DeskError, match=cause):
        switched_on(settings)


def test_doctor_checks_each_channel_that_is_on(telegram, line, whatsapp, capsys):
    def findings(status):
        assert main(["doctor", "--json"]) == status
        printed = capsys.readouterr()
        assert "sample-" not in printed.out + printed.err
        return [(each["check"], each["status"]) for each in json.loads(printed.out)]

    assert findings(0)[-4:] == [("telegram", "ok"), ("line", "ok"), ("line", "ok"), ("whatsapp", "ok")]
    telegram.webhook, line.quota, whatsapp.token = "https://elsewhere.example", 0, "another"
    telegram.started.remove(str(LEK))
    wrong = [
        ("telegram", "broken"),
        ("telegram", "note"),
        ("line", "ok"),
        ("line", "note"),
        ("whatsapp", "broken"),
    ]
    assert findings(1)[-5:] == wrong


@pytest.mark.slow
def test_serve_says_that_telegram_refuses_its_token_and_never_prints_it(telegram, settings):
    token, telegram.token = telegram.token, "another"
    command = [sys.executable, "-m", "guesthouse", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = next(line for line in process.stderr if "Telegram" in line)
        finally:
            process.terminate()
        printed = "".join([said, *process.communicate()])
    assert "Check GUESTHOUSE_TELEGRAM_TOKEN" in said
    assert token not in printed + (settings.home / "guesthouse.log").read_text("utf-8")
