"""Decides whether a request goes through the proxy that the host's environment names.

A proxy dials for us, out of the guard's sight, so it is given public addresses only. Every other
request is dialled directly, where the guard applies.
"""

from __future__ import annotations

import urllib.request
from dataclasses import dataclass, field

from yarl import URL

from . import guard
from .failures import Cause, ServiceError


@dataclass(frozen=True)
class Hop:
    """How to reach a URL: what to ask for, and of which proxy, if any."""

    url: URL
    proxy: URL | None = field(default=None, repr=False)  # may hold a password
    headers: dict[str, str] = field(default_factory=dict)


class Proxies:
    """`HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`, in either case, as they were at load."""

    def __init__(self) -> None:
        self._variables = urllib.request.getproxies_environment()

    def covers(self, url: URL) -> bool:
        host = url.raw_host or ""
        return (
            url.scheme in self._variables
            and not guard.looks_local(host)
            and not urllib.request.proxy_bypass_environment(  # type: ignore[attr-defined]
                f"{host}:{url.port}", self._variables
            )
        )

    async def route(self, url: URL, *, allow_private: bool) -> Hop:
        """The way to a URL that the variables cover."""
        try:
            found = await guard.resolve(url.raw_host or "", url.port or 0)
        except OSError:
            found = []  # some networks leave names to the proxy, and then nothing can be checked
        if not all(map(guard.is_public, found)) or not (found or allow_private):
            return Hop(url)
        proxy = _parse(self._variables[url.scheme])
        # The proxy looks a name up again, and may be told another address. Over TLS that server
        # fails the certificate check. Plain HTTP has no such check, so it gets the address.
        if url.scheme == "https" or allow_private:
            return Hop(url, proxy)
        return Hop(url.with_host(found[0]), proxy, {"Host": url.raw_authority})


def _parse(value: str) -> URL:
    try:
        proxy: URL = URL(value if "://" in value else f"http://{value}")
        if proxy.scheme in ("http", "https") and proxy.host and proxy.port:
            return proxy
    except ValueError:
        pass
    raise ServiceError(Cause.PROXY, sent=False)
