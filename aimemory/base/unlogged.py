"""Keeps what a library logs of our requests out of the log. Other cogs keep their own lines."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_ours = ContextVar("is_ours", default=False)


@contextmanager
def unlogged(*loggers: logging.Logger) -> Iterator[None]:
    """Holds for this task, and for those that the library starts from it."""

    def is_not_ours(_: logging.LogRecord) -> bool:  # its own, since blocks overlap
        return not _is_ours.get()

    token = _is_ours.set(True)
    for logger in loggers:
        logger.addFilter(is_not_ours)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(is_not_ours)
        _is_ours.reset(token)
