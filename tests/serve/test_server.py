"""The server and the web chat, through HTTP, with a scripted channel."""

import asyncio
import json
from contextlib import asynccontextmanager
from uuid import uuid4

import httpx

from guesthouse.domain.channels import InboundMessage
from guesthouse.serve import limits, sender
from guesthouse.serve.channel import Channel, RetryableError
from guesthouse.serve.server import Server
from guesthouse.serve.web import WebChat

WIFI, FIRE = "What is the wifi password?", "Help, there is a fire in my room!"


class Scripted(Channel):
    name, webhook = "scripted", True

    def __init__(self, *failures):
        self.failures, self.tries, self.sent = list(failures), [], []

    def verify(self, headers, body):
        return headers.get("signature") == "right"

    def parse(self, body):
        return [InboundMessage(self.name, **each) for each in json.loads(body)]

    async def send(self, reply, token):
        self.tries.append((reply.key, token and token.value))
        if self.failures:
            raise self.failures.pop(0)
        self.sent.append(reply.text)

    async def fetch(self, source):
        return source.encode(), "audio/ogg; codecs=opus"


@asynccontextmanager
async def serving(desk, *channels, quiet=0.0):
    app = Server(desk, [WebChat(), *channels], quiet).app
    async with app.router.lifespan_context(app):
        yield lambda: httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://desk.test")


async def until(condition):
    async with asyncio.timeout(120):
        while not condition():
            await asyncio.sleep(0.02)


async def deliver(client, *messages, signature="right"):
    events = [{"address": "1", "key": str(uuid4()), **each} for each in messages]
    return (await client.post("/scripted", json=events, headers={"signature": signature})).status_code


async def write(client, text, key=None):
    return await client.post("/chat/messages", params={"id": key or uuid4().hex}, json={"text": text})


async def seen(client, after=0):
    answer = (await client.get("/chat/messages", params={"after": after})).json()
    return [(each["role"], each["text"]) for each in answer["messages"]]


async def test_a_webhook_is_verified_and_its_reply_is_retried_under_one_key(open_desk, monkeypatch):
    monkeypatch.setattr(sender, "FIRST_WAIT", 0)
    desk, channel = open_desk(replies="auto"), Scripted(RetryableError("Busy."), OSError("secret address"))
    async with serving(desk, channel) as visitor, visitor() as client:
        assert await deliver(client, {"text": WIFI}, signature="wrong") == 401
        assert await deliver(client, {"unknown": 1}) == 400
        assert desk.contacts.all() == []
        voice = {"key": "1", "kind": "voice", "source": "hum", "reply_token": "once"}
        assert [await deliver(client, voice) for _ in range(2)] == [200, 200]
        await until(lambda: channel.sent and not desk.outbox.unsent())
    keys, tokens = zip(*channel.tries, strict=True)
    assert (len(set(keys)), tokens) == (1, ("once", None, None))
    assert desk.attachments.copy_to_view("M-1").name == "M-1.ogg"


async def test_past_a_limit_there_is_one_line_and_one_ticket_and_an_emergency_still_passes(desk, monkeypatch):
    monkeypatch.setattr(limits, "PER_CONTACT", 1)
    monkeypatch.setattr(limits, "IN_ALL", 2)
    channel = Scripted()
    # Only an emergency is answered before the burst is over.
    async with serving(desk, channel, quiet=60) as visitor, visitor() as client:
        await deliver(client, *[{"text": WIFI}] * 4, {"text": FIRE})
        await until(lambda: len(channel.sent) == 2)
        for _ in range(3):
            client.cookies.clear()
            await client.get("/")
            assert (await write(client, WIFI)).status_code == 429
    assert sorted(("wait a minute" in text, "1669" in text) for text in channel.sent) == [(0, 1), (1, 0)]
    assert [item.topic for item in desk.inbox.items()] == ["emergency", "flood"]
    assert len(desk.contacts.all()) == 1


async def test_oversized_webhooks_share_one_ticket_which_hides_no_guest_who_was_turned_away(desk):
    large = "x" * limits.MAX_BODY
    async with serving(desk, Scripted()) as visitor, visitor() as client:
        for signature in ("right", "wrong", "right"):
            assert await deliver(client, {"text": large}, signature=signature) == 413
        (ticket,) = desk.inbox.items()
        assert (ticket.topic, ticket.guest, desk.contacts.all()) == ("flood", "Unknown sender", [])
        (words,) = desk.inbox.card(ticket.id).words
        assert "scripted webhook was too large" in words
        desk.inbox.close(ticket.id, by="Noi")
        await deliver(client, {"text": large})
        for _ in range(2):
            client.cookies.clear()
            await client.get("/")
            refusal = await write(client, large)
            assert refusal.status_code == 413 and "too large to send" in refusal.text
    assert [item.guest for item in desk.inbox.items()] == ["Unknown sender", "Guest (web)"]


async def test_a_visitors_photo_is_shown_without_the_label_that_staff_see(desk):
    async with serving(desk) as visitor, visitor() as client:
        await client.get("/")
        await client.post("/chat/photos?id=1", content=b"slip", headers={"content-type": "image/png"})
        assert await seen(client) == [("guest", None)]


async def test_the_server_syncs_calendars_and_has_no_staff_pages(desk, monkeypatch):
    syncs = []
    monkeypatch.setattr(desk.calendars, "sync_due", lambda: syncs.append(True))
    async with serving(desk):
        await until(lambda: syncs)
    assert {route.path for route in Server(desk, [WebChat()]).app.routes} == {
        *("/", "/chat.css", "/chat.js", "/chat/messages", "/chat/photos"),
        *("/health", "/calendar/{token}.ics"),
    }


def test_a_limit_counts_only_the_last_minute():
    now = 0
    window = limits.SlidingWindow(lambda: now)
    window.add("a")
    now = 59
    window.add("b")
    assert window.count("a") == (1, 2)
    now = 60
    assert window.count("a") == (0, 1)


async def test_a_visitor_sees_only_their_own_conversation_and_only_what_was_released(desk):
    async with serving(desk) as visitor, visitor() as anna, visitor() as other:
        assert (await write(anna, WIFI)).status_code == 403
        for client in (anna, other):
            await client.get("/")
        assert [(await write(anna, bad)).status_code for bad in (" ", 7)] == [400, 400]
        assert [(await write(anna, WIFI, "same")).status_code for _ in range(2)] == [200, 200]
        await until(desk.outbox.unsent)
        assert await seen(anna) == [("guest", WIFI)]
        desk.outbox.release("O-1", by="Noi", text="Ask at the desk.")
        await until(lambda: not desk.outbox.unsent())
        ((role, text),) = await seen(anna, after=1)
        assert role == "staff" and text.endswith("Ask at the desk.")
        assert await seen(other) == []
        assert (await anna.get("/health")).json()["status"] == "ok"


def test_a_terminal_leaves_a_channels_messages_to_the_server_while_it_runs(desk):
    desk.inbound.receive(InboundMessage("web", "1", "1", WIFI))
    with desk.outbox.sending():
        desk.recover()
        assert desk.outbox.unsent() == []
    desk.recover()
    assert len(desk.outbox.unsent()) == 1


async def test_a_rooms_calendar_is_only_at_its_current_address_and_holds_no_name(desk):
    old, tokens = desk.calendars.tokens()["3"], desk.calendars.tokens(renew=True)
    async with serving(desk) as visitor, visitor() as client:
        calendar = (await client.get(f"/calendar/{tokens['3']}.ics")).text
        assert "20270312" in calendar and "Anna" not in calendar
        assert [(await client.get(f"/calendar/{each}.ics")).status_code for each in (old, "3", "ก")] == [
            404
        ] * 3
    assert len(set(tokens.values())) == len(desk.house.rooms)
