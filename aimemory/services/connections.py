"""The one way out to the network: guarded, bounded in time and size, with no redirect or cookie.

Proxy variables in the environment are ignored, since a proxy would dial addresses unchecked.
"""

from __future__ import annotations

import asyncio
import math
import ssl
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

import aiohttp
from yarl import URL

from .failures import Cause, ServiceError
from .guard import GuardedResolver, is_private_literal

CONNECT_SECONDS = 10.0
KEEP_ALIVE_SECONDS = 30.0
ERROR_BYTES = 64 << 10

_HEADERS = {"Accept": "application/json", "Accept-Encoding": "gzip", "User-Agent": "aimemory"}
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_tls_context = cache(ssl.create_default_context)


@dataclass(frozen=True)
class Response:
    status: int
    body: bytes = field(repr=False)
    retry_after: str = ""


def key_header(name: str, key: str, prefix: str = "") -> dict[str, str]:
    """The header that carries `key`; none without a key."""
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise ServiceError(Cause.KEY, sent=False)
    return {name: prefix + key} if key else {}


class Connections:
    """Two pools, so that a connection opened with `allow_private` is never reused without it."""

    def __init__(self) -> None:
        self._sessions: dict[bool, aiohttp.ClientSession] = {}
        self._tls: ssl.SSLContext | None = None
        self._closed = False

    async def fetch(
        self,
        url: URL,
        *,
        headers: Mapping[str, str],
        json_body: bytes = b"",
        allow_private: bool,
        timeout: float,
        max_bytes: int,
    ) -> Response:
        """POST `json_body`, or GET without one. An error status is returned, not raised."""
        if not allow_private and is_private_literal(url.raw_host or ""):
            raise ServiceError(Cause.PRIVATE_ADDRESS, sent=False)
        if timeout <= 0:  # aiohttp would take it for no limit
            raise ServiceError(Cause.TIMEOUT, sent=False)
        if url.scheme == "https" and self._tls is None:
            self._tls = await asyncio.to_thread(_tls_context)
        try:
            async with self._session(allow_private).request(
                "POST" if json_body else "GET",
                url,
                headers={**headers, "Content-Type": "application/json"} if json_body else headers,
                data=json_body or None,
                allow_redirects=False,
                ssl=self._tls if self._tls and url.scheme == "https" else True,
                timeout=aiohttp.ClientTimeout(timeout, CONNECT_SECONDS, ceil_threshold=math.inf),
            ) as response:
                return await _read(response, max_bytes)
        except (aiohttp.ClientConnectorError, aiohttp.ServerTimeoutError):
            failure = ServiceError(Cause.UNREACHABLE, sent=False)
        except asyncio.TimeoutError:
            failure = ServiceError(Cause.TIMEOUT)
        except (aiohttp.InvalidURL, UnicodeError):
            failure = ServiceError(Cause.BAD_URL, sent=False)
        except (aiohttp.ClientResponseError, aiohttp.http.HttpProcessingError, zlib.error):
            failure = ServiceError(Cause.NOT_AN_API)
        except (aiohttp.ClientError, OSError):
            failure = ServiceError(Cause.UNREACHABLE)
        raise failure from None  # out here, because aiohttp's errors hold the request's headers

    async def close(self) -> None:
        self._closed = True
        while self._sessions:
            await self._sessions.popitem()[1].close()

    def _session(self, allow_private: bool) -> aiohttp.ClientSession:
        if self._closed:  # a straggler must not open a pool that nobody will close
            raise ServiceError(Cause.UNREACHABLE, sent=False)
        if allow_private not in self._sessions:
            connector = aiohttp.TCPConnector(
                resolver=GuardedResolver(allow_private=allow_private),
                use_dns_cache=False,
                keepalive_timeout=KEEP_ALIVE_SECONDS,
                limit=0,  # callers limit calls in flight; a queue here would pass for a dead host
            )
            self._sessions[allow_private] = aiohttp.ClientSession(
                connector=connector,
                headers=_HEADERS,
                cookie_jar=aiohttp.DummyCookieJar(),
                auto_decompress=False,  # aiohttp would inflate without a limit
            )
        return self._sessions[allow_private]


async def _read(response: aiohttp.ClientResponse, max_bytes: int) -> Response:
    status = response.status
    if 300 <= status < 400:
        raise ServiceError(Cause.REDIRECT, status)
    limit = ERROR_BYTES if status >= 400 else max_bytes
    packed = response.headers.get("Content-Encoding", "").lower() in ("gzip", "deflate")
    inflater = zlib.decompressobj(_GZIP_OR_ZLIB) if packed else None
    body, received = bytearray(), 0
    async for chunk in response.content.iter_any():
        received += len(chunk)
        body += inflater.decompress(chunk, limit + 1 - len(body)) if inflater else chunk
        if max(received, len(body)) > limit:
            response.close()
            if status < 400:
                raise ServiceError(Cause.TOO_LARGE, status)
            break  # the status of an error names its cause well enough
    return Response(status, bytes(body), response.headers.get("Retry-After", ""))
