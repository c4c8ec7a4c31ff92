"""One module for each entry in the navigation. A module's `page` is found by itself."""

from __future__ import annotations

import importlib
import pkgutil

from ..routing import WebPage


def find_all() -> list[WebPage]:
    """Several modules can add routes to one page, by importing it."""
    names = (module.name for module in pkgutil.iter_modules(__path__))
    found = (getattr(importlib.import_module(f"{__name__}.{name}"), "page", None) for name in names)
    pages = dict.fromkeys(each for each in found if isinstance(each, WebPage))
    return sorted(pages, key=lambda page: page.order)
