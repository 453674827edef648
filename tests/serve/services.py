"""Stand-ins for Telegram, LINE and WhatsApp: real HTTP on loopback, held to each service's published rules.

    with Telegram() as telegram:
        ...  # Start `serve` with `telegram.environment`.
        telegram.write(7, "When is breakfast?")
        telegram.wait_for(lambda: telegram.texts(7))

A call that breaks a rule is refused as the service would refuse it, and noted in `faults`.
"""

import base64
import hashlib
import hmac
import itertools
import json
import threading
import time
import uuid
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

PATIENCE = 90
"""Seconds after which a wait has failed. It allows for a server that is still loading."""
PHOTO = b"\xff\xd8\xff\xe0 a sample transfer slip"


def units(text):
    return len(text.encode("utf-16-le")) // 2


@dataclass
class Sent:
    """A message as it stands on somebody's phone."""

    id: int
    text: str
    how: str = ""
    buttons: dict = field(default_factory=dict)


class Refusal(Exception):
    def __init__(self, status, body):
        self.status, self.body = status, body


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers.get("content-length", 0))
        if len(raw := self.rfile.read(length)) < length:
            return  # Its sender was killed.
        body = (
            {"form": raw} if "multipart" in self.headers.get("content-type", "") else json.loads(raw or "{}")
        )
        try:
            status, answer = 200, self.server.service.handle(self.path, self.headers, body)
        except Refusal as refusal:
            status, answer = refusal.status, refusal.body
        if answer is None:
            return
        body = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("content-type", "image/jpeg" if answer is PHOTO else "application/json")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST

    def log_message(self, *_):
        pass


class Service:
    token: str

    def __init__(self):
        self.phones = defaultdict(list)
        self.faults = []
        self.trouble = None
        """What sending meets: "down" (a 503), "busy" (throttled), or "mute" (delivered, with no answer)."""
        self._ids = itertools.count(1)
        self._changed = threading.Condition()
        self._closed = False

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.service, self._server.daemon_threads = self, True
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._server.shutdown()
        self._server.server_close()

    def texts(self, address):
        return [message.text for message in self.phones[str(address)]]

    def wait_for(self, condition):
        with self._changed:
            found = self._changed.wait_for(condition, PATIENCE)
        assert found, f"It never happened. The phones show {dict(self.phones)}"
        return found

    def handle(self, path, headers, body):
        with self._changed:
            try:
                return self.answer(path.partition("?")[0], headers, body)
            finally:
                self._changed.notify_all()

    def require(self, kept, rule):
        if not kept:
            self.faults.append(rule)
            raise self.refusal(400, rule)

    def deliver(self, address, text, **more):
        if self.trouble == "down":
            raise Refusal(503, b"<html>Service Unavailable</html>")
        if self.trouble == "busy":
            raise self.throttled()
        self.phones[str(address)].append(sent := Sent(next(self._ids), text, **more))
        return sent

    def unless_mute(self, answer):
        return None if self.trouble == "mute" else answer


class Telegram(Service):
    token = "7000000001:sample-telegram-token"

    def __init__(self, staff=()):
        super().__init__()
        self.staff = staff
        self.started = {str(user) for user in staff}
        """A bot cannot write first."""
        self.webhook = ""
        self.updates = []
        """Those that no offset has discarded yet."""
        self.toasts, self.documents = {}, []
        self._allowed, self._poller = ["message"], None

    @property
    def environment(self):
        named = {"TOKEN": self.token, "URL": self.url, "STAFF": ",".join(map(str, self.staff))}
        return {f"GUESTHOUSE_TELEGRAM_{name}": value for name, value in named.items()}

    def write(self, user, text=None, name="Ann", update="message", **more):
        self.started.add(str(user))
        person = {"id": user, "first_name": name}
        message = {"message_id": next(self._ids), "from": person, "chat": person | {"type": "private"}}
        return self.happen(update, message | ({"text": text} if text else {}) | more)

    def reply(self, user, to, text, name="Noi"):
        return self.write(user, text, name, reply_to_message={"message_id": to.id, "text": to.text})

    def press(self, user, card, button, name="Noi", data=None):
        """Returns the press's id, under which `toasts` will have its answer."""
        press = {"id": f"press-{next(self._ids)}", "from": {"id": user, "first_name": name}}
        message = {"message_id": card.id, "chat": {"id": user, "type": "private"}}
        self.happen("callback_query", press | {"data": data or card.buttons[button], "message": message})
        return press["id"]

    def happen(self, kind, payload):
        return self.redeliver({"update_id": next(self._ids), kind: payload})

    def redeliver(self, update):
        with self._changed:
            self.updates.append(update)
            self._changed.notify_all()
        return update

    def card(self, user, words):
        """The newest message to that user which has the words, or None."""
        return next((each for each in reversed(self.phones[str(user)]) if words in each.text), None)

    def refusal(self, status, description, **more):
        return Refusal(status, {"ok": False, "error_code": status, "description": description} | more)

    def throttled(self):
        return self.refusal(429, "Too Many Requests: retry after 1", parameters={"retry_after": 1})

    def answer(self, path, headers, body):
        if path == f"/file/bot{self.token}/photos/1.jpg":
            return PHOTO
        bot, _, method = path.rpartition("/")
        if bot != f"/bot{self.token}":
            raise self.refusal(401, "Unauthorized")
        answer = {"ok": True, "result": getattr(self, f"_{method}")(**body)}
        return self.unless_mute(answer) if method == "sendMessage" else answer

    def _getMe(self):
        return {"id": 7000000001, "is_bot": True, "username": "sample_desk_bot"}

    def _getWebhookInfo(self):
        return {"url": self.webhook}

    def _getChat(self, chat_id):
        if str(chat_id) not in self.started:
            raise self.refusal(400, "Bad Request: chat not found")
        return {"id": chat_id}

    def _sendDocument(self, form):
        self.documents.append(form)
        return {"message_id": next(self._ids)}

    def _getFile(self, file_id):
        return {"file_id": file_id, "file_path": "photos/1.jpg"}

    def _getUpdates(self, offset=0, timeout=0, limit=100, allowed_updates=None):
        if self.webhook:
            raise self.refusal(409, "Conflict: can't use getUpdates method while webhook is active")
        if self.trouble == "down":
            raise Refusal(502, b"<html>Bad Gateway</html>")
        self._allowed, self._poller = allowed_updates or self._allowed, (me := object())
        self.updates[:] = [each for each in self.updates if each["update_id"] >= offset]
        self._changed.notify_all()
        self._changed.wait_for(
            lambda: self.updates or self._closed or self._poller is not me, min(timeout, 50)
        )
        if self._poller is not me:
            raise self.refusal(409, "Conflict: terminated by other getUpdates request")
        self.updates[:] = [each for each in self.updates if each.keys() & self._allowed]
        return sorted(self.updates, key=lambda each: each["update_id"])[: min(limit, 100)]

    def _sendMessage(self, chat_id, text, reply_markup=None, link_preview_options=None):
        self.require(text.strip() and units(text) <= 4096, "Bad Request: message is too long, or empty")
        if str(chat_id) not in self.started:
            raise self.refusal(403, "Forbidden: bot can't initiate conversation with a user")
        return {"message_id": self.deliver(chat_id, text, buttons=self._buttons(reply_markup)).id}

    def _editMessageText(self, chat_id, message_id, text, reply_markup=None, link_preview_options=None):
        self.require(text.strip() and units(text) <= 4096, "Bad Request: message is too long, or empty")
        if self.trouble == "down":
            raise Refusal(503, b"<html>Service Unavailable</html>")
        sent = next((each for each in self.phones[str(chat_id)] if each.id == message_id), None)
        if sent is None:
            raise self.refusal(400, "Bad Request: message to edit not found")
        if (sent.text, sent.buttons) == (text, buttons := self._buttons(reply_markup)):
            raise self.refusal(400, "Bad Request: message is not modified")
        sent.text, sent.buttons = text, buttons
        return {"message_id": message_id}

    def _answerCallbackQuery(self, callback_query_id, text="", show_alert=False):
        self.require(len(text) <= 200, "Bad Request: MESSAGE_TOO_LONG")
        if callback_query_id in self.toasts:
            raise self.refusal(400, "Bad Request: query is too old")
        self.toasts[callback_query_id] = text
        return True

    def _buttons(self, markup):
        buttons = {
            b["text"]: b["callback_data"] for row in (markup or {}).get("inline_keyboard", ()) for b in row
        }
        self.require(all(0 < len(data.encode()) <= 64 for data in buttons.values()), "BUTTON_DATA_INVALID")
        return buttons


class _Calling(Service):
    """A service that calls the desk's webhook."""

    secret = "sample-secret"
    path: str

    def call(self, desk, payload, client=httpx):
        """`desk` is the address of `serve`. Returns its answer."""
        body = json.dumps(payload, ensure_ascii=False).encode()
        return client.post(desk + self.path, content=body, headers=self.signed(body))

    def digest(self, body):
        return hmac.digest(self.secret.encode(), body, hashlib.sha256)


class Line(_Calling):
    token, path = "sample-line-token", "/line"

    def __init__(self):
        super().__init__()
        self.quota = 100_000
        self.reply_tokens = {}
        """Those not yet used, each with its user and the time at which it dies."""
        self._retry_keys = set()

    @property
    def environment(self):
        named = {"TOKEN": self.token, "SECRET": self.secret, "URL": self.url}
        return {f"GUESTHOUSE_LINE_{name}": value for name, value in named.items()}

    @property
    def pushed(self):
        return len(self._retry_keys)

    def signed(self, body):
        return {"x-line-signature": base64.b64encode(self.digest(body)).decode()}

    def written(self, user, text=None, **message):
        """The webhook's payload for one message."""
        token = uuid.uuid4().hex
        self.reply_tokens[token] = (user, time.monotonic() + 60)
        message = {"id": str(next(self._ids))} | (message or {"type": "text", "text": text})
        return self.event(user, "message", replyToken=token, message=message)

    def event(self, user, kind, **more):
        event = {"type": kind, "mode": "active", "webhookEventId": uuid.uuid4().hex}
        source = {"source": {"type": "user", "userId": user}, "timestamp": int(time.time() * 1000)}
        return {"destination": "Udesk", "events": [event | source | more]}

    def refusal(self, status, message):
        return Refusal(status, {"message": message})

    def throttled(self):
        return self.refusal(429, "The API rate limit has been exceeded. Try again later.")

    def answer(self, path, headers, body):
        if headers["authorization"] != f"Bearer {self.token}":
            raise self.refusal(401, "Authentication failed. Confirm that the access token is valid.")
        match path.removeprefix("/v2/bot/").split("/"):
            case ["info"]:
                return {"displayName": "Sample desk", "basicId": "@sample"}
            case ["profile", _]:
                return {"displayName": "Ann"}
            case ["message", "quota"]:
                return {"type": "limited", "value": self.quota}
            case ["message", "quota", "consumption"]:
                return {"totalUsage": self.pushed}
            case ["message", _, "content"]:
                return PHOTO
            case ["message", "reply"]:
                self.require("x-line-retry-key" not in headers, "A reply takes no retry key")
                user, dies = self.reply_tokens.get(body["replyToken"], (None, 0))
                if time.monotonic() > dies:
                    raise self.refusal(400, "Invalid reply token")
                answer = self._send(user, body["messages"], "reply")
                del self.reply_tokens[body["replyToken"]]
                return answer
            case ["message", "push"]:
                return self._push(headers["x-line-retry-key"] or "", body)
        raise self.refusal(404, "Not found")

    def _push(self, key, body):
        self.require([*map(len, key.split("-"))] == [8, 4, 4, 4, 12], "The retry key must be a UUID")
        if key in self._retry_keys:
            raise self.refusal(409, "The retry key is already accepted")
        if self.pushed >= self.quota:
            raise self.refusal(429, "You have reached your monthly limit.")
        answer = self._send(body["to"], body["messages"], "push")
        self._retry_keys.add(key)
        return answer

    def _send(self, user, messages, how):
        self.require(1 <= len(messages) <= 5, "Size must be between 1 and 5")
        self.require(all(0 < units(each["text"]) <= 5000 for each in messages), "Length must be up to 5000")
        sent = [self.deliver(user, each["text"], how=how) for each in messages]
        return self.unless_mute({"sentMessages": [{"id": str(each.id)} for each in sent]})


class WhatsApp(_Calling):
    token, path = "sample-whatsapp-token", "/whatsapp"
    phone_id, verify = "200000000000002", "sample-verify-word"

    def __init__(self):
        super().__init__()
        self.windows = set()
        """Who has written within 24 hours."""

    @property
    def environment(self):
        named = {"TOKEN": self.token, "SECRET": self.secret, "URL": self.url}
        named |= {"PHONE_ID": self.phone_id, "VERIFY": self.verify}
        return {f"GUESTHOUSE_WHATSAPP_{name}": value for name, value in named.items()}

    def signed(self, body):
        return {"x-hub-signature-256": f"sha256={self.digest(body).hex()}"}

    def written(self, user, text=None, name="Ann", **message):
        """The webhook's payload for one message. A user is a phone number, or an id such as US.123."""
        self.windows.add(user)
        known_by, sender = ("wa_id", "from") if user.isdigit() else ("user_id", "from_user_id")
        message = message or {"type": "text", "text": {"body": text}}
        message |= {sender: user, "id": f"wamid.in{next(self._ids)}", "timestamp": str(int(time.time()))}
        return self._change(contacts=[{"profile": {"name": name}, known_by: user}], messages=[message])

    def failed(self, user, code):
        """The payload which says that the last message to that user did not arrive after all."""
        sent = self.phones[user].pop()
        status = {"id": f"wamid.out{sent.id}", "status": "failed", "recipient_id": user}
        more = {"biz_opaque_callback_data": sent.how, "errors": [{"code": code, "title": "Not delivered"}]}
        return self._change(statuses=[status | more])

    def _change(self, **value):
        value |= {"messaging_product": "whatsapp", "metadata": {"phone_number_id": self.phone_id}}
        return {"object": "whatsapp_business_account", "entry": [{"changes": [{"value": value}]}]}

    def refusal(self, status, message, code=100):
        return Refusal(status, {"error": {"message": message, "code": code}})

    def throttled(self):
        return self.refusal(400, "Rate limit hit", 130429)

    def answer(self, path, headers, body):
        if headers["authorization"] != f"Bearer {self.token}":
            # As Meta does, it quotes the token back.
            raise self.refusal(401, f"Malformed access token {headers['authorization'][7:]}", 190)
        match path.split("/")[1:]:
            case ["attachments", _]:
                return PHOTO
            case [_, self.phone_id]:
                return {"display_phone_number": "+1 555-010-0000", "verified_name": "Sample desk"}
            case [_, self.phone_id, "messages"]:
                return self._send(body)
            case [_, media] if media.startswith("media"):
                return {"url": f"{self.url}/attachments/{media}", "mime_type": "image/jpeg"}
        raise self.refusal(400, "Unsupported request. The object does not exist")

    def _send(self, body):
        self.require(body["messaging_product"] == "whatsapp" and body["type"] == "text", "Not a text message")
        self.require(body.get("to", "1").isdigit(), "A user id goes in `recipient`")
        self.require(0 < units(body["text"]["body"]) <= 4096, "The body must be up to 4096 characters")
        if (user := body.get("to") or body["recipient"]) not in self.windows:
            raise self.refusal(400, "Re-engagement message", 131047)
        sent = self.deliver(user, body["text"]["body"], how=body.get("biz_opaque_callback_data", ""))
        return self.unless_mute({"messages": [{"id": f"wamid.out{sent.id}"}]})
