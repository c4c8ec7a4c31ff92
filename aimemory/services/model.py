"""Calls to an OpenAI-compatible server. Nothing that may have been billed is sent twice."""

from __future__ import annotations

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from .answers import read_completion, read_embeddings, read_model_names
from .calls import Citation, Completion, Embeddings, Endpoint, Message, Request, Usage
from .complaints import Complaint
from .connections import Connections, Response
from .failures import Cause
from .payloads import decode, encode, off_loop_if_large
from .presets import vendor_of
from .sdk import Client

__all__ = [
    "Citation",
    "Completion",
    "Embeddings",
    "Endpoint",
    "Models",
    "Request",
    "Usage",
    "supports_native_search",
]

MAX_TOKENS = 4000
LONGEST_RETRY_WAIT = 3.0
MOST_CLIENTS = 128
MOST_REMEMBERED_CAPS = 1024

_T = TypeVar("_T")
_OTHER_CAP = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_OPENAI_SEARCH = {"web_search_options": {"search_context_size": "low"}}
# Only Exa keeps to these limits, and without `max_tool_calls` a model may search 30 times.
_EXA = {"engine": "exa", "max_results": 3, "max_uses": 1, "max_characters": 800}
_OPENROUTER_SEARCH = {
    "tools": [{"type": "openrouter:web_search", "parameters": _EXA}],
    "max_tool_calls": 1,
}


def supports_native_search(endpoint: Endpoint) -> bool:
    return bool(_search_fields(endpoint))


class Models:
    """Every method raises `ServiceError`, and its `timeout` covers all of its attempts."""

    def __init__(self) -> None:
        self._connections = Connections()
        self._clients: OrderedDict[Endpoint, Client] = OrderedDict()
        self._building = asyncio.Lock()
        self._learned_caps: OrderedDict[tuple[str, str], str] = OrderedDict()

    async def complete(self, endpoint: Endpoint, request: Request, *, timeout: float) -> Completion:
        search = _search_fields(endpoint) if request.native_search else {}
        body = {"model": endpoint.model, "messages": [*map(_message, request.messages)], **search}
        cap = max(1, min(request.max_tokens, MAX_TOKENS))
        call = _Call(await self._client(endpoint), timeout, may_retry=not search)
        read = partial(read_completion, endpoint=endpoint)

        field = self._cap_field(endpoint)
        outcome = await call.send("chat/completions", {**body, field: cap}, read)
        if isinstance(outcome, Complaint) and outcome.refuses_field(field):
            field = _OTHER_CAP[field]
            outcome = await call.send("chat/completions", {**body, field: cap}, read)
            # Only a success teaches: a wrong lesson could leave later calls without a cap.
            if not isinstance(outcome, Complaint):
                self._learned_caps[endpoint.url, endpoint.model] = field
                _trim(self._learned_caps, MOST_REMEMBERED_CAPS)
        return _or_raise(outcome)

    async def embed(
        self, endpoint: Endpoint, texts: Sequence[str], *, timeout: float
    ) -> Embeddings:
        if not texts:
            return Embeddings([], endpoint.model, Usage(0, 0))
        body = {"model": endpoint.model, "input": list(texts), "encoding_format": "float"}
        read = partial(read_embeddings, endpoint=endpoint, count=len(texts))
        call = _Call(await self._client(endpoint), timeout)
        return _or_raise(await call.send("embeddings", body, read))

    async def list_models(self, endpoint: Endpoint, *, timeout: float) -> list[str]:
        """Sorted, and with models of every kind. Success proves nothing about the key."""
        call = _Call(await self._client(endpoint), timeout)
        return _or_raise(await call.send("models", None, read_model_names))

    async def close(self) -> None:
        self._clients.clear()
        await self._connections.close()

    def _cap_field(self, endpoint: Endpoint) -> str:
        usual = "max_completion_tokens" if vendor_of(endpoint.url) == "openai" else "max_tokens"
        return self._learned_caps.get((endpoint.url, endpoint.model), usual)

    async def _client(self, endpoint: Endpoint) -> Client:
        server = replace(endpoint, model="")
        if server not in self._clients:
            async with self._building:
                if server not in self._clients:
                    client = await asyncio.to_thread(Client, self._connections, server)
                    self._clients[server] = client
                    _trim(self._clients, MOST_CLIENTS)
        self._clients.move_to_end(server)
        return self._clients[server]


class _Call:
    """The attempts of one call, which share a deadline and a single retry."""

    def __init__(self, client: Client, timeout: float, *, may_retry: bool = True) -> None:
        self._client = client
        self._now = asyncio.get_running_loop().time
        self._deadline = self._now() + timeout
        self._may_retry = may_retry

    async def send(
        self, path: str, body: object, read: Callable[[object, int], _T]
    ) -> _T | Complaint:
        content = None if body is None else encode(body)
        while True:
            response = await self._client.request(path, content, self._deadline - self._now())
            outcome = await off_loop_if_large(partial(_outcome, response, read), response.body)
            if not isinstance(outcome, Complaint):
                return outcome
            wait = _retry_wait(outcome, response.retry_after) if self._may_retry else None
            if wait is None or self._now() + wait + 1 > self._deadline:
                return outcome
            self._may_retry = False
            await asyncio.sleep(wait)


def _outcome(response: Response, read: Callable[[object, int], _T]) -> _T | Complaint:
    payload = decode(response.body)
    return Complaint.read(response.status, payload) or read(payload, response.status)


def _or_raise(outcome: _T | Complaint) -> _T:
    if isinstance(outcome, Complaint):
        raise outcome.as_error()
    return outcome


def _retry_wait(complaint: Complaint, retry_after: str) -> float | None:
    """Seconds to wait, if the server turned the call away unserved and asked for it again soon."""
    if (complaint.status, complaint.cause) not in ((429, Cause.RATE), (503, Cause.SERVER)):
        return None
    try:
        wait = float(retry_after)
    except ValueError:
        return None
    return wait if 0 <= wait <= LONGEST_RETRY_WAIT else None


def _message(message: Message) -> dict[str, Any]:
    parts = [{"type": "image_url", "image_url": {"url": image}} for image in message.images]
    # Without images, a plain string: some servers take nothing else.
    content = [*parts, {"type": "text", "text": message.text}] if parts else message.text
    return {"role": message.role, "content": content}


def _search_fields(endpoint: Endpoint) -> dict[str, Any]:
    vendor = vendor_of(endpoint.url)
    if vendor == "openrouter":
        return _OPENROUTER_SEARCH
    return _OPENAI_SEARCH if vendor == "openai" and "search" in endpoint.model.split("-") else {}


def _trim(oldest_first: OrderedDict[Any, Any], size: int) -> None:
    while len(oldest_first) > size:
        oldest_first.popitem(last=False)
