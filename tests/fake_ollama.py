"""A scripted server that speaks Ollama's API over real HTTP, on a loopback port of its own.

    with FakeOllama(lambda request: f"You said: {request.user}") as ollama:
        settings = Settings(..., model=MODEL, ollama_host=ollama.host)
        ollama.reply = Reply("Breakfast is", then="die")

A token is a word with the space after it.
"""

import json
import math
import re
import select
import socket
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Literal

from guesthouse.llm.keeper import WARM_UP

MODEL = "scripted:latest"
PATIENCE = 20
"""Seconds after which a wait has failed. No test that passes waits this long."""


@dataclass(frozen=True)
class Reply:
    """Streams `text`, with `delay` seconds before each token, and then:

    finish  ends as Ollama does, cut off if the text is longer than `num_predict`
    stall   stays silent until the client hangs up, or finishes on `release()`
    die     drops the connection
    end     closes the stream properly, but without the closing line
    error   sends `error` in the stream
    """

    text: str = ""
    delay: float = 0
    then: Literal["finish", "stall", "die", "end", "error"] = "finish"
    error: str = "the model runner stopped"
    probability: float | None = 0.99
    """Of the whole text, where logprobs are asked for. None gives none, as older servers do."""
    thinking: bool = False
    """Sends the text as thinking, and no answer."""


@dataclass(frozen=True)
class Page:
    """A plain HTTP response."""

    body: str
    status: int = 200
    location: str | None = None


HTML = Page("<!doctype html>\n<html><body>Router login</body></html>")
MISSING = Page('{"error": "model not found"}', 404)


@dataclass(frozen=True)
class Model:
    name: str
    capabilities: tuple[str, ...] = ("completion",)
    cloud: bool = False
    show: Page | None = None
    """Replaces the answer to /api/show."""


@dataclass(frozen=True)
class Request:
    """A request to /api/chat."""

    body: dict

    @property
    def system(self):
        return self._said("system")

    @property
    def user(self):
        """The message to answer, which follows any examples."""
        return self.body["messages"][-1].get("content", "")

    @property
    def schema(self):
        return self.body.get("format")

    @property
    def max_tokens(self):
        return self.body.get("options", {}).get("num_predict")

    @property
    def is_warm_up(self):
        return self.user == WARM_UP

    def _said(self, role):
        return "\n".join(each.get("content", "") for each in self.body["messages"] if each["role"] == role)


class FakeOllama:
    """`reply` is a str, Reply or Page, or a function from a Request to one. It can be set at any time."""

    def __init__(self, reply="Hello there.", models=(MODEL,), port=0):
        self._port = port
        self.reply = reply
        self.warm_up_reply = "Hello."
        """As `reply`, for the warm-ups. They are kept in `warm_ups`, and not in `requests`."""
        self.warm_ups = []
        self.loaded = set()
        """The models that have begun an answer. Clear it to unload them."""
        self.models = [Model(model) if isinstance(model, str) else model for model in models]
        self.page = None
        """When set, this Page answers every path."""
        self.cuts_prompts = False
        """Ignores `truncate`, as older servers do."""
        self.paths = []
        self.requests = []
        self.disconnects = []
        """The requests whose client hung up before the end."""
        self._released = threading.Event()
        self._closing = threading.Event()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", self._port), _Handler)
        self._server.ollama = self
        self.host = f"127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def release(self):
        """Lets every stalled reply finish, now and later."""
        self._released.set()

    def wait_for_requests(self, count=1):
        wait_until(lambda: len(self.requests) >= count, f"{count} chat requests")

    def wait_for_disconnects(self, count=1):
        wait_until(lambda: len(self.disconnects) >= count, f"{count} clients to hang up")


@contextmanager
def refusing_host():
    """A host where connections are refused: the port is held, so nothing else can be listening there."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.005)


def _tokens(text):
    return re.findall(r"\s*\S+\s*", text)


def _json(value, status=200):
    return Page(json.dumps(value), status)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    @property
    def ollama(self):
        return self.server.ollama

    def log_message(self, *_):
        pass

    def do_GET(self):
        self._answer({})

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        body = self.rfile.read(length)
        if len(body) == length:
            self._answer(json.loads(body))

    def _answer(self, body):
        self.close_connection = True
        self.ollama.paths.append(self.path)
        if self.ollama.page:
            self._send(self.ollama.page)
        elif self.path == "/api/chat":
            self._chat(Request(body))
        elif self.path == "/api/tags":
            self._send(_json({"models": [self._entry(model) for model in self.ollama.models]}))
        elif self.path == "/api/ps":
            self._send(_json({"models": [{"name": name} for name in self.ollama.loaded]}))
        elif self.path == "/api/show":
            model = self._find(body["model"])
            self._send((model.show or _json({"capabilities": model.capabilities})) if model else MISSING)
        else:
            self._send(Page("404 page not found", 404))

    def _entry(self, model):
        remote = {"remote_model": model.name, "remote_host": "https://cloud.invalid"} if model.cloud else {}
        return {"name": model.name, "model": model.name, **remote}

    def _find(self, name):
        return next((model for model in self.ollama.models if model.name in (name, f"{name}:latest")), None)

    def _chat(self, request):
        (self.ollama.warm_ups if request.is_warm_up else self.ollama.requests).append(request)
        tokens_in = sum(len(_tokens(each.get("content", ""))) for each in request.body["messages"])
        context = request.body.get("options", {}).get("num_ctx", 4096)
        if not self._find(request.body["model"]):
            reply = MISSING
        elif tokens_in > context and request.body.get("truncate") is False and not self.ollama.cuts_prompts:
            reply = _json({"error": "the input length exceeds the context length"}, 400)
        else:
            script = self.ollama.warm_up_reply if request.is_warm_up else self.ollama.reply
            reply = script(request) if callable(script) else script
        try:
            if isinstance(reply, Page):
                self._send(reply)
            else:
                self._stream(
                    request, Reply(reply) if isinstance(reply, str) else reply, min(tokens_in, context)
                )
        except ConnectionError:
            self.ollama.disconnects.append(request)

    def _stream(self, request, reply, tokens_in):
        def line(text, **fields):
            message = {"role": "assistant", "content": "", "thinking" if reply.thinking else "content": text}
            return {"model": request.body["model"], "message": message, "done": False, **fields}

        self._streaming = False
        self.ollama.loaded.add(request.body["model"])
        tokens = _tokens(reply.text)
        sent = tokens[: request.max_tokens]
        scored = request.body.get("logprobs") and reply.probability
        for token in sent:
            self._pause(reply.delay)
            logprobs = [{"token": token, "logprob": math.log(scored) / len(tokens)}] if scored else None
            self._chunk(line(token, logprobs=logprobs))
        while reply.then == "stall" and not self.ollama._released.is_set():
            self._pause(0.01)
        if reply.then == "die":
            return
        if reply.then == "error":
            self._chunk({"error": reply.error})
        elif reply.then != "end":
            reason = "stop" if sent == tokens else "length"
            self._chunk(
                line("", done=True, done_reason=reason, prompt_eval_count=tokens_in, eval_count=len(sent))
            )
        self._chunk(None)

    def _pause(self, seconds):
        # The client has nothing more to send, so a readable socket means that it hung up.
        if select.select([self.connection], [], [], seconds)[0] or self.ollama._closing.is_set():
            raise ConnectionError

    def _chunk(self, value):
        # Like Ollama, send no headers until there is something to say.
        if not self._streaming:
            self._streaming = True
            self._headers(200, {"Content-Type": "application/x-ndjson", "Transfer-Encoding": "chunked"})
        data = b"" if value is None else json.dumps(value).encode() + b"\n"
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def _send(self, page):
        data = page.body.encode()
        location = {"Location": page.location} if page.location else {}
        self._headers(page.status, {"Content-Length": len(data), **location})
        self.wfile.write(data)

    def _headers(self, status, headers):
        self.send_response(status)
        for name, value in {**headers, "Connection": "close"}.items():
            self.send_header(name, value)
        self.end_headers()
