"""A scripted OpenAI-compatible server on loopback."""

from __future__ import annotations

import asyncio
import hashlib
import time
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from aiohttp import web

CHAT, MODELS, EMBEDDINGS = "/v1/chat/completions", "/v1/models", "/v1/embeddings"


@dataclass(frozen=True)
class Reply:
    """One scripted answer. `body` (JSON value, str or bytes) replaces the whole response."""

    content: str | None = "ok"
    status: int = 200
    delay: float = 0.0
    body: Any = None
    headers: Mapping[str, str] | None = None


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: Mapping[str, str]
    json: Any
    at: float  # time.perf_counter(), which simcord does not virtualise


class FakeProvider:
    """An OpenAI-compatible server on 127.0.0.1. Enter it from the test, not from bot code."""

    def __init__(self, model: str = "lab-model") -> None:
        self.model = model
        self.url = ""
        self.default = Reply()  # for chat, once the script has run out
        self.requests: list[Request] = []
        self._scripts: dict[str, deque[Reply]] = {p: deque() for p in (CHAT, MODELS, EMBEDDINGS)}

    def script(self, *replies: Reply, path: str = CHAT) -> None:
        self._scripts[path].extend(replies)

    @property
    def chats(self) -> list[Request]:
        return [request for request in self.requests if request.path == CHAT]

    async def __aenter__(self) -> FakeProvider:
        app = web.Application(client_max_size=32 << 20)
        app.router.add_route("*", "/{tail:.*}", self._handle)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._runner.cleanup()

    async def _handle(self, request: web.Request) -> web.Response:
        at, path = time.perf_counter(), request.path
        sent = await request.json() if request.can_read_body else None
        self.requests.append(Request(request.method, path, dict(request.headers), sent, at))
        if path not in self._scripts:
            return web.json_response({"error": {"message": "no such route"}}, status=404)
        script = self._scripts[path]
        reply = script.popleft() if script else self.default if path == CHAT else Reply()
        if reply.delay:
            await asyncio.sleep(reply.delay)
        body = self._body(path, sent, reply) if reply.body is None else reply.body
        if isinstance(body, (str, bytes)):
            return web.Response(body=body, status=reply.status, headers=reply.headers)
        return web.json_response(body, status=reply.status, headers=reply.headers)

    def _body(self, path: str, sent: Any, reply: Reply) -> dict[str, Any]:
        if reply.status >= 400:
            return {"error": {"message": f"scripted {reply.status}", "type": "lab_error"}}
        if path == MODELS:
            return {"object": "list", "data": [{"id": self.model, "object": "model"}]}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        common = {"model": self.model, "usage": usage}
        if path == EMBEDDINGS:  # a hash of the text: repeatable, without meaning
            texts = sent["input"] if isinstance(sent["input"], list) else [sent["input"]]
            digests = [hashlib.sha256(str(text).encode()).digest() for text in texts]
            data = [
                {"object": "embedding", "index": i, "embedding": [b / 128 - 1 for b in digest]}
                for i, digest in enumerate(digests)
            ]
            return {"object": "list", "data": data, **common}
        message = {"role": "assistant", "content": reply.content}
        choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
        return {"id": "lab", "object": "chat.completion", "created": 0, "choices": choices} | common
