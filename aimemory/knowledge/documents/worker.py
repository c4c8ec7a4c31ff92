"""Reads documents in another process, which cannot stall the bot and can be stopped."""

from __future__ import annotations

import asyncio
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, TypeVar, cast

from ...base.unread import Unread, Unreadable
from .formats import read_document
from .results import Read
from .time_limit import TimeLimit

_PROGRAM = Path(__file__).with_name("worker_program.py")
_APART_SECONDS = 600
_T = TypeVar("_T")


class DocumentWorker:
    """Reads one document at a time. Its process lasts until the block ends or a document hangs."""

    def __init__(self) -> None:
        self._process: _Process | None = None

    async def __aenter__(self) -> DocumentWorker:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stop()

    async def read(
        self, origin: str, kind: str, data: bytes, limit: TimeLimit, encoding: str = ""
    ) -> tuple[Read, list[str]]:
        """Its passages, and the links in it. Raises `Unreadable`."""
        if not kind:
            raise Unreadable(Unread.UNKNOWN_TYPE)
        process = self._process = self._process or _Process()
        try:
            answer = await limit.run(
                lambda: process.ask(limit.left, read_document, origin, kind, data, encoding)
            )
        except BaseException:
            await self._stop()
            raise
        if isinstance(answer, Exception):
            raise answer
        return answer

    async def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            await asyncio.to_thread(process.clear_away)


def read_apart(reader: Callable[[bytes], _T], data: bytes) -> _T:
    """Runs a module's own function in a process of its own. Blocks."""
    process = _Process()
    try:
        answer = process.ask(_APART_SECONDS, reader, data)
    finally:
        process.kill()
        process.clear_away()
    if isinstance(answer, Exception):
        raise answer
    return answer


class _Process:
    """Uses plain pipes from a thread, since not every event loop can run a subprocess."""

    def __init__(self) -> None:
        command = [sys.executable, str(_PROGRAM), __package__, *map(str, sys.path)]
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._input = cast("IO[bytes]", self._child.stdin)
        self._output = cast("IO[bytes]", self._child.stdout)

    def ask(
        self, seconds: float, reader: Callable[..., _T], *document: str | bytes
    ) -> _T | Exception:
        try:
            pickle.dump((seconds, reader.__module__, reader.__name__, document), self._input)
            self._input.flush()
            return cast("_T | Exception", pickle.load(self._output))
        except (OSError, EOFError, pickle.UnpicklingError):  # it died, as for lack of memory
            raise Unreadable(Unread.BROKEN) from None

    def kill(self) -> None:
        self._child.kill()

    def clear_away(self) -> None:
        self._child.wait()
        self._output.close()
        with suppress(OSError):  # it flushes
            self._input.close()
