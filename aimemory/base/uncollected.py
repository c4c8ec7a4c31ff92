"""Keeps immutable records out of the garbage collector's walks.

A full collection stops the whole bot, and comes whenever the tracked objects have grown by a
quarter. Python stops tracking a tuple of plain values by itself; this does the same for a record.
It is still freed by its reference count, and no setting of the collector changes.
"""

from __future__ import annotations

import gc
from collections.abc import Callable


def _c_function() -> Callable[[object], object]:
    try:
        import ctypes

        return ctypes.PYFUNCTYPE(None, ctypes.py_object)(("PyObject_GC_UnTrack", ctypes.pythonapi))
    except (ImportError, AttributeError):  # a Python built without it only pauses for longer
        return id


_untrack = _c_function()


def untrack(*records: object) -> None:
    """Only for what can never be part of a cycle, which would then never be freed."""
    for record in filter(gc.is_tracked, records):
        _untrack(record)
