"""The chat model on an Ollama server: streamed, stoppable, and never silently short."""

import asyncio
import json
import math
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from queue import Empty, SimpleQueue
from typing import Any

import httpx
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langchain_ollama import ChatOllama
from ollama import ResponseError

from guesthouse.llm import model
from guesthouse.llm.choice import server_url
from guesthouse.llm.model import KEEP_ALIVE_MINUTES, Completion, ModelError, ModelStoppedError, Prompt

NUM_CTX = 4096
"""The same for every call, because a different value makes Ollama reload the model."""

_POLL_SECONDS = 0.05
_CONNECT_SECONDS = 3.0
_BROKE_OFF = "Ollama broke off before the end of its answer. See its log, and restart it."

_Events = SimpleQueue[str | Completion | ModelError]


class _Loop(asyncio.SelectorEventLoop):
    async def getaddrinfo(self, *args: Any, **kwargs: Any) -> Any:
        # asyncio looks names up on a pool thread, which Python waits for at exit. This thread it does not.
        return socket.getaddrinfo(*args, **kwargs)


class _WholePromptTransport(httpx.AsyncHTTPTransport):
    """Asks Ollama to refuse a long prompt rather than cut it. Its Python client has no such option."""

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        body = json.loads(request.content) | {"truncate": False}
        headers = {name: value for name, value in request.headers.items() if name != "content-length"}
        whole = httpx.Request("POST", request.url, headers=headers, json=body, extensions=request.extensions)
        return await super().handle_async_request(whole)


class OllamaModel:
    """A `ChatModel` that any number of threads may call at once."""

    def __init__(self, name: str, host: str | None) -> None:
        self.name, self._url = name, server_url(host)
        # Loading certificates is slow, so it is done once, and only where they are used.
        self._verify = httpx.create_ssl_context() if self._url.startswith("https") else False

    def complete(
        self, prompt: Prompt, on_text: Callable[[str], None], should_stop: Callable[[], bool]
    ) -> Completion:
        deadline = time.monotonic() + prompt.seconds
        events, hung_up = _Events(), threading.Event()

        def check() -> None:
            if should_stop():
                raise ModelStoppedError
            if time.monotonic() >= deadline:
                raise ModelError(
                    f"{self.name} did not finish in {prompt.seconds:g} seconds. "
                    "Try again, or choose a smaller model with GUESTHOUSE_MODEL."
                )

        check()
        try:
            # The caller's context names the running node, under which LangSmith nests the call.
            call = (self._call, prompt, _Loop(), events, hung_up)
            threading.Thread(target=copy_context().run, args=call, name="ollama", daemon=True).start()
        except (OSError, RuntimeError) as error:
            raise ModelError(f"The model call could not start: {error}. Restart the desk.") from error
        try:
            while True:
                check()
                try:
                    event = events.get(timeout=_POLL_SECONDS)
                except Empty:
                    continue
                if isinstance(event, Completion):
                    return event
                if isinstance(event, ModelError):
                    raise event
                on_text(event)
        finally:
            hung_up.set()

    def _call(self, prompt: Prompt, loop: _Loop, events: _Events, hung_up: threading.Event) -> None:
        """Streams on an event loop of its own: only there can a wait on a socket be cancelled."""

        async def stream_until_hung_up() -> Completion:
            task = asyncio.ensure_future(self._stream(prompt, events.put))
            while not task.done():
                # More than once if need be: the HTTP stack can swallow a cancellation just as it connects.
                if hung_up.is_set():
                    task.cancel()
                await asyncio.wait([task], timeout=_POLL_SECONDS)
            return task.result()

        with suppress(asyncio.CancelledError), asyncio.Runner(loop_factory=lambda: loop) as runner:
            try:
                events.put(runner.run(stream_until_hung_up()))
            except Exception as error:
                explained = self._explain(error)
                explained.__cause__ = None if explained is error else error
                events.put(explained)

    async def _stream(self, prompt: Prompt, on_text: Callable[[str], None]) -> Completion:
        started = time.monotonic()
        shown = [each for asked, said in prompt.examples for each in (HumanMessage(asked), AIMessage(said))]
        messages = [SystemMessage(prompt.system), *shown, HumanMessage(prompt.user)]
        pieces: list[str] = []
        logprobs: list[float] = []
        ending: dict[str, Any] = {}
        # The call owns its connection, so leaving this block hangs up, and Ollama stops writing.
        async with _WholePromptTransport(verify=self._verify) as transport:
            # The caller decides what a guest sees, so keep this out of LangGraph's message stream.
            async for chunk in self._chat(prompt, transport).astream(messages, {"tags": ["nostream"]}):
                ending |= chunk.response_metadata
                logprobs += [token["logprob"] for token in chunk.response_metadata.get("logprobs") or ()]
                if piece := str(chunk.text):
                    pieces.append(piece)
                    on_text(piece)
        reason = ending.get("done_reason")
        if reason not in ("stop", "length"):
            raise ModelError(_BROKE_OFF)
        tokens_in, tokens_out = ending.get("prompt_eval_count") or 0, ending.get("eval_count") or 0
        # Ollama drops the start of the prompt when the answer outgrows the context, and an older
        # server does so for a long prompt too, whatever it was asked.
        if tokens_in + tokens_out > NUM_CTX:
            raise self._too_long()
        seconds, probability = time.monotonic() - started, math.exp(sum(logprobs)) if logprobs else 0.0
        return Completion("".join(pieces), reason == "stop", tokens_in, tokens_out, seconds, probability)

    def _chat(self, prompt: Prompt, transport: httpx.AsyncBaseTransport) -> ChatOllama:
        return ChatOllama(
            model=self.name,
            base_url=self._url,
            temperature=0,
            # The default pushes a model off the labels and facts that it has just been shown.
            repeat_penalty=1,
            logprobs=prompt.scored or None,
            reasoning=False,
            num_ctx=NUM_CTX,
            num_predict=prompt.max_tokens,
            stop=list(prompt.stop) or None,
            keep_alive=f"{KEEP_ALIVE_MINUTES}m",
            format=None if prompt.schema is None else dict(prompt.schema),
            client_kwargs={
                # Guests' words go to the chosen server alone: through no proxy, and after no redirect.
                "trust_env": False,
                "follow_redirects": False,
                "verify": self._verify,
                "timeout": httpx.Timeout(None, connect=_CONNECT_SECONDS),  # `complete` keeps the deadline.
            },
            async_client_kwargs={"transport": transport},
        )

    def _explain(self, error: Exception) -> ModelError:
        match error:
            case ModelError():
                return error
            case httpx.ConnectError() | httpx.ConnectTimeout():
                return model.unreachable(self._url)
            case ResponseError():
                return self._refusal(error.status_code, str(error.error).strip())
            case _ if isinstance(error, httpx.TransportError) or "No generation chunks" in str(error):
                return ModelError(_BROKE_OFF)
            case ValueError() | TypeError() | AttributeError():
                return model.not_ollama(self._url)
        return model.reported(f"{type(error).__name__}: {error}")

    def _refusal(self, status: int, problem: str) -> ModelError:
        if status in (401, 403):
            return model.unauthorised(self._url)
        if not problem or problem.startswith("<") or 300 <= status < 400:
            return model.not_ollama(self._url)
        if status == 404:
            return model.not_installed(self.name) if "model" in problem else model.not_ollama(self._url)
        return self._too_long() if "exceeds" in problem and "context" in problem else model.reported(problem)

    def _too_long(self) -> ModelError:
        return ModelError(f"The text is too long for {self.name} ({NUM_CTX} tokens). Send a shorter message.")
