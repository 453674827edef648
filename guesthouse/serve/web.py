"""The web chat. A visitor is known by a cookie alone, and their page asks for what is new."""

import json
import re
import secrets
from dataclasses import asdict, replace
from functools import partial
from hashlib import sha256
from html import escape
from string import Template

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from guesthouse.domain.channels import Exchange, InboundMessage, Reply
from guesthouse.domain.text import LANGUAGES, clean
from guesthouse.serve.channel import Channel, ReplyToken
from guesthouse.serve.limits import MAX_BODY, MAX_PHOTO, read_body, too_large
from guesthouse.serve.server import Server
from guesthouse.settings import DATA
from guesthouse.text.words import data_file

_COOKIE, _COOKIE_SECONDS = "guesthouse_visitor", 365 * 24 * 3600
_TOKEN, _KEY = re.compile(r"[\w-]{43}", re.ASCII), re.compile(r"[\w-]{1,64}", re.ASCII)
_FILES = {"chat.css": "text/css", "chat.js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


class WebChat(Channel):
    name = "web"

    async def send(self, reply: Reply, token: ReplyToken | None) -> None:
        """The page reads what is marked as sent."""

    def routes(self, server: Server) -> list[Route]:
        return [
            Route("/", partial(_page, server)),
            *(Route(f"/{name}", partial(_file, name)) for name in _FILES),
            Route("/chat/messages", partial(_messages, server)),
            Route("/chat/messages", partial(_write, server), methods=["POST"]),
            Route("/chat/photos", partial(_photo, server), methods=["POST"]),
        ]


def _page(server: Server, request: Request) -> Response:
    words = {language: data_file(f"phrases/{language}")["web"] for language in LANGUAGES}
    page = Template((DATA / "web" / "chat.html").read_text("utf-8"))
    filled = page.substitute(house=escape(server.desk.house.name), words=escape(json.dumps(words)))
    response, token = HTMLResponse(filled, headers=_HEADERS), request.cookies.get(_COOKIE, "")
    token = token if _TOKEN.fullmatch(token) else secrets.token_urlsafe(32)
    secure = request.url.scheme == "https"
    response.set_cookie(_COOKIE, token, _COOKIE_SECONDS, httponly=True, samesite="lax", secure=secure)
    return response


def _file(name: str, _: Request) -> Response:
    return Response((DATA / "web" / name).read_bytes(), media_type=_FILES[name], headers=_HEADERS)


def _messages(server: Server, request: Request) -> Response:
    """Those after the last that the page has. If that one is gone, as after an erasure, it starts afresh."""
    read = partial(server.desk.inbound.exchanges, WebChat.name, _address(request))
    typed = request.query_params.get("after", "0")
    if not re.fullmatch("[0-9]{1,9}", typed):
        raise HTTPException(400, "`after` is not a number.")
    found = read(int(typed) - 1)
    afresh = not found or found[0].position != int(typed)
    messages = [_shown(each) for each in (read(0) if afresh else found[1:])]
    return JSONResponse({"afresh": afresh, "messages": messages}, headers=_HEADERS)


def _shown(exchange: Exchange) -> dict[str, object]:
    """A photo has no text: its label and number are for staff, and the page has a word of its own."""
    label = re.escape(data_file("staff")["received"]["photo"])
    photo = exchange.role == "guest" and re.fullmatch(rf"\[{label} M-\d+\]", exchange.text)
    return asdict(exchange) | ({"text": None} if photo else {})


async def _write(server: Server, request: Request) -> Response:
    message = _message(request, "application/json")
    try:
        text = json.loads(await _body(server, request, message, MAX_BODY))["text"]
    except (ValueError, LookupError, TypeError, RecursionError):
        text = None
    if not isinstance(text, str) or not clean(text[:1000] + text[-1000:]):
        raise HTTPException(400, 'Send a body like {"text": "Hello"}.')
    return await _accept(server, replace(message, text=text))


async def _photo(server: Server, request: Request) -> Response:
    message = replace(_message(request, "image/"), kind="photo", media_type=request.headers["content-type"])
    if not (content := await _body(server, request, message, MAX_PHOTO)):
        raise HTTPException(400, "The photo is empty.")
    return await _accept(server, replace(message, content=content))


async def _accept(server: Server, message: InboundMessage) -> Response:
    if refusal := await server.accept(message, tell=False):
        raise HTTPException(429, refusal)
    return JSONResponse({})


async def _body(server: Server, request: Request, message: InboundMessage, limit: int) -> bytes:
    unread = replace(message, text=f"[{too_large(limit)}]")
    report = partial(server.desk.inbound.turn_away, unread, crowded=True, tell=False)
    try:
        return await read_body(request, report, limit)
    except HTTPException as error:
        if error.status_code != 413:
            raise
        line = data_file(f"phrases/{message.language or 'en'}")["web"]["too_large"]
        raise HTTPException(413, line) from None


def _message(request: Request, media_type: str) -> InboundMessage:
    """Another site's form cannot send these types, and its scripts are not allowed to."""
    given, address = request.query_params, _address(request)
    if not request.headers.get("content-type", "").startswith(media_type):
        raise HTTPException(415, f"The content type must be {media_type}.")
    if not _KEY.fullmatch(key := given.get("id", "")):
        raise HTTPException(400, "Give the message an `id` of up to 64 letters and digits.")
    language = given["language"] if given.get("language") in LANGUAGES else None
    return InboundMessage(WebChat.name, address, key, name=given.get("name", ""), language=language)


def _address(request: Request) -> str:
    """A digest, so that the database and its backups hold nothing that opens a conversation."""
    if not _TOKEN.fullmatch(token := request.cookies.get(_COOKIE, "")):
        raise HTTPException(403, "The chat needs its cookie. Allow cookies, and load the page again.")
    return sha256(token.encode()).hexdigest()[:32]
