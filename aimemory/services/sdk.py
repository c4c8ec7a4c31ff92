"""The openai SDK, 2.x or 3.x, sending through our own connections.

Calls use `client.post`, because `client.chat` loads 280 more modules (9 MB) and walks every
message in Python.
"""

from __future__ import annotations

import importlib
from contextlib import suppress
from typing import Any

import openai

from .addresses import parse_url
from .calls import Endpoint
from .connections import Connections, Response, key_header
from .failures import Cause, ServiceError

CHAT_BYTES = 2 << 20
BULK_BYTES = 16 << 20  # vectors, and lists of models

# The SDK is built on httpx in 2.x and on httpx2 in 3.x.
_httpx: Any = importlib.import_module(
    openai.DefaultAsyncHttpxClient.__mro__[1].__module__.partition(".")[0]
)


class _Sender(openai.DefaultAsyncHttpxClient):
    """Owns no socket, so a client can be dropped without being closed."""

    def __init__(self, connections: Connections, endpoint: Endpoint) -> None:
        super().__init__(transport=_httpx.AsyncBaseTransport(), trust_env=False)
        self._connections = connections
        self._allow_private = endpoint.allow_private
        self._key_header = key_header("Authorization", endpoint.key, "Bearer ")

    async def send(self, request: Any, **_: Any) -> Any:
        url = parse_url(str(request.url))
        response = await self._connections.fetch(
            url,
            # Never the SDK's headers: it fills them from the host's OPENAI_* variables.
            headers=self._key_header,
            json_body=request.content,
            allow_private=self._allow_private,
            timeout=request.extensions["timeout"]["read"],
            max_bytes=CHAT_BYTES if url.name == "completions" else BULK_BYTES,
        )
        return _httpx.Response(
            response.status, content=response.body, request=request, extensions={"ours": response}
        )


class Client:
    """The SDK, bound to one URL and key. Build it in a thread: the first one imports modules."""

    def __init__(self, connections: Connections, endpoint: Endpoint) -> None:
        if _httpx.__name__ != "httpx":
            with suppress(ImportError):  # 3.x would import it on the event loop, at the first call
                importlib.import_module("anyio._backends._asyncio")
        try:
            self._sdk = openai.AsyncOpenAI(
                base_url=str(parse_url(endpoint.url)),
                api_key="added by the sender",
                max_retries=0,
                http_client=_Sender(connections, endpoint),
            )
        except _httpx.InvalidURL:
            raise ServiceError(Cause.BAD_URL, sent=False) from None

    async def request(self, path: str, body: bytes | None, timeout: float) -> Response:
        """POST `body`, or GET without one. An error status is returned, not raised."""
        how: dict[str, Any] = {"cast_to": _httpx.Response, "options": {"timeout": timeout}}
        raw: Any
        try:
            raw = await (
                self._sdk.post(path, content=body, **how) if body else self._sdk.get(path, **how)
            )
        except openai.APIStatusError as error:
            raw = error.response
        except openai.APIConnectionError as error:  # 2.x wraps whatever the sender raises
            raw = error.__cause__ or error
        if isinstance(raw, BaseException):
            raise raw
        response: Response = raw.extensions["ours"]
        return response
