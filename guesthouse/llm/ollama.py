"""The chat model on an Ollama server: streamed, stoppable, and never silently short."""

import json
import math
import time
from collections.abc import Callable, Mapping
from contextvars import copy_context
from queue import Empty, SimpleQueue
from typing import Any

import httpx
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_ollama import ChatOllama
from ollama import ResponseError

from guesthouse.llm import failures
from guesthouse.llm.background import BackgroundCall
from guesthouse.llm.choice import server_url
from guesthouse.llm.model import KEEP_ALIVE_MINUTES, Completion, ModelError, Prompt

NUM_CTX = 4096
"""The same for every call, because a different value makes Ollama reload the model."""

_POLL_SECONDS = 0.05
_CONNECT_SECONDS = 3.0


class _WholePromptTransport(httpx.AsyncHTTPTransport):
    """Asks Ollama to refuse a long prompt rather than cut it. Its Python client has no such option."""

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        body = json.loads(request.content) | {"truncate": False}
        headers = {name: value for name, value in request.headers.items() if name != "content-length"}
        return await super().handle_async_request(
            httpx.Request(
                request.method, request.url, headers=headers, json=body, extensions=request.extensions
            )
        )


def _messages(prompt: Prompt) -> list[BaseMessage]:
    shown = [each for asked, said in prompt.examples for each in (HumanMessage(asked), AIMessage(said))]
    return [SystemMessage(prompt.system), *shown, HumanMessage(prompt.user)]


class OllamaModel:
    """A `ChatModel` that any number of threads may call at once."""

    def __init__(self, name: str, host: str | None) -> None:
        self._name = name
        self._url = server_url(host)
        # Loading certificates is slow, so it is done once, and only where they are used.
        self._verify = httpx.create_ssl_context() if self._url.startswith("https") else False
        self._closed = False

    @property
    def name(self) -> str:
        return self._name

    def complete(
        self, prompt: Prompt, on_text: Callable[[str], None], should_stop: Callable[[], bool]
    ) -> Completion:
        deadline = time.monotonic() + prompt.seconds
        events: SimpleQueue[str | Completion | ModelError] = SimpleQueue()

        def check() -> None:
            if self._closed or should_stop():
                raise failures.stopped()
            if time.monotonic() >= deadline:
                raise ModelError(
                    f"{self._name} did not finish in {prompt.seconds:g} seconds. "
                    "Try again, or choose a smaller model with GUESTHOUSE_MODEL."
                )

        async def work() -> None:
            try:
                events.put(await self._stream(prompt, events.put))
            except Exception as error:
                events.put(self._explain(error))

        check()
        try:
            # The caller's context names the running node, under which LangSmith nests the call.
            call = BackgroundCall(work, copy_context())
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
            call.cancel()

    def close(self) -> None:
        """Each running call sees this, and hangs up."""
        self._closed = True

    async def _stream(self, prompt: Prompt, on_text: Callable[[str], None]) -> Completion:
        started = time.monotonic()
        pieces: list[str] = []
        logprobs: list[float] = []
        ending: dict[str, Any] = {}
        # The call owns its connection, so leaving this block hangs up, and Ollama stops writing.
        async with _WholePromptTransport(verify=self._verify) as transport:
            messages = _messages(prompt)
            # The caller decides what a guest sees, so keep this out of LangGraph's message stream.
            async for chunk in self._chat(prompt, transport).astream(messages, {"tags": ["nostream"]}):
                ending |= chunk.response_metadata
                logprobs += [token["logprob"] for token in chunk.response_metadata.get("logprobs") or ()]
                if piece := str(chunk.text):
                    pieces.append(piece)
                    on_text(piece)
        probability = math.exp(sum(logprobs)) if logprobs else 0.0
        return self._completion("".join(pieces), ending, time.monotonic() - started, probability)

    def _chat(self, prompt: Prompt, transport: httpx.AsyncBaseTransport) -> ChatOllama:
        return ChatOllama(
            model=self._name,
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

    def _completion(
        self, text: str, ending: Mapping[str, Any], seconds: float, probability: float
    ) -> Completion:
        reason = ending.get("done_reason")
        if reason not in ("stop", "length"):
            raise self._broke_off()
        tokens_in, tokens_out = ending.get("prompt_eval_count") or 0, ending.get("eval_count") or 0
        # Ollama drops the start of the prompt when the answer outgrows the context, and an older
        # server does so for a long prompt too, whatever it was asked.
        if tokens_in + tokens_out > NUM_CTX:
            raise self._too_long()
        return Completion(text, reason == "stop", tokens_in, tokens_out, seconds, probability)

    def _explain(self, error: Exception) -> ModelError:
        match error:
            case ModelError():
                return error
            case httpx.ConnectError() | httpx.ConnectTimeout():
                explained = failures.unreachable(self._url)
            case httpx.TransportError():
                explained = self._broke_off()
            case ResponseError():
                explained = self._refusal(error)
            case ValueError() if "No generation chunks" in str(error):
                explained = self._broke_off()
            case ValueError() | TypeError() | AttributeError():
                explained = failures.not_ollama(self._url)
            case _:
                explained = failures.reported(f"{type(error).__name__}: {error}")
        explained.__cause__ = error
        return explained

    def _refusal(self, error: ResponseError) -> ModelError:
        problem = str(error.error).strip()
        if error.status_code in (401, 403):
            return failures.unauthorised(self._url)
        if not problem or problem.startswith("<") or 300 <= error.status_code < 400:
            return failures.not_ollama(self._url)
        if error.status_code == 404:
            return (
                failures.not_installed(self._name) if "model" in problem else failures.not_ollama(self._url)
            )
        if "exceeds" in problem and "context" in problem:
            return self._too_long()
        return failures.reported(problem)

    def _broke_off(self) -> ModelError:
        return ModelError("Ollama broke off before the end of its answer. See its log, and restart it.")

    def _too_long(self) -> ModelError:
        return ModelError(
            f"The text is too long for {self._name} ({NUM_CTX} tokens). Send a shorter message."
        )
