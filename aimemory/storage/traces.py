"""An empty file for each document that was written, to tell a lost one from an unwritten one.

They are outside Config, so they outlast a lost table, and deleting one gives up its document.
"""

from __future__ import annotations

import contextlib
from pathlib import Path

from . import files

_FOLDER = "AIMemory-written"
_owed: set[Path] = set()


def path(label: str) -> Path:
    return files.folder(_FOLDER) / label


def labels() -> set[str]:
    return {each.name for each in files.folder(_FOLDER).glob("*")}


def owe(label: str) -> None:
    """Its trace is left by the next `leave_owed`, so that reading writes nothing."""
    if not path(label).exists():
        _owed.add(path(label))


def leave_owed() -> None:
    while _owed:
        trace = _owed.pop()
        with contextlib.suppress(OSError):  # it is owed again when its document is next used
            trace.parent.mkdir(exist_ok=True)
            trace.touch()


def remove(label: str) -> None:
    _owed.discard(path(label))
    with contextlib.suppress(FileNotFoundError):
        path(label).unlink()
