"""How a module of `pages` declares its routes and its place in the navigation."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web

# It takes a `Visit`, which this module cannot name without a circle.
Handler = Callable[[Any], Awaitable[web.Response]]


@dataclass(frozen=True)
class WebRoute:
    """One method and path, and what answers it."""

    page: WebPage
    method: str
    path: str
    handler: Handler
    command: str
    again: Handler | None = None
    upload: int = 0


@dataclass(eq=False)
class WebPage:
    """An entry in the navigation, and the routes under it.

    It is listed for whoever may use `command`. That only hides a link: each action checks for
    itself.
    """

    title: str  # marked with `N_`
    path: str
    command: str
    icon: str = "dot"  # a symbol in static/icons.svg
    order: int = 100
    about: str = ""  # a sentence for the home page, marked with `N_`
    in_dms: bool = True
    about_in_dms: str = ""  # where `about` promises what only a server has
    routes: list[WebRoute] = field(default_factory=list, repr=False)

    def get(self, path: str, *, command: str = "") -> Callable[[Handler], Handler]:
        """`command` becomes the visit's, for an action that several commands lead to."""
        return self._adding("GET", path, command)

    def post(
        self, path: str, *, command: str = "", again: Handler | None = None, upload: int = 0
    ) -> Callable[[Handler], Handler]:
        """After a refusal, `again` shows the form once more. `upload` allows files, in bytes."""
        return self._adding("POST", path, command, again, upload)

    def _adding(
        self, method: str, path: str, command: str, again: Handler | None = None, upload: int = 0
    ) -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            route = WebRoute(self, method, path, handler, command or self.command, again, upload)
            self.routes.append(route)
            return handler

        return add
