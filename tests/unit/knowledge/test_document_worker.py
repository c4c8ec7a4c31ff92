"""The process in which documents are read."""

import asyncio
import subprocess
import sys

import pytest
from lab.documents import pdf_of

from aimemory.knowledge.documents import Skipped, Unread, limits, read_file, read_files

FILES = [("a.pdf", pdf_of(["Text."])), ("b.txt", b"Still read."), ("c.md", b"And this.")]


@pytest.fixture
def processes(monkeypatch):
    started = []

    class Noted(subprocess.Popen):
        def __init__(self, *args, **kwargs):
            super().__init__(*args, **kwargs)
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Noted)
    return started


@pytest.fixture
def library(monkeypatch, tmp_path):
    """Puts a module first in `sys.path`, where only the worker will still import it."""
    monkeypatch.syspath_prepend(tmp_path)
    return lambda name, code: (tmp_path / f"{name}.py").write_text(code)


async def test_one_process_reads_all_files_without_red_and_then_ends(processes, library):
    for name in ("redbot", "discord", "aiohttp"):
        library(name, "raise SystemExit")
    read = await read_files([("bad.pdf", b"not one"), *FILES])
    assert read.files == ["a.pdf", "b.txt", "c.md"]
    assert [process.returncode is None for process in processes] == [False]


@pytest.mark.parametrize(
    ("code", "skipped"),
    [
        ("import time; time.sleep(600)", Skipped("a.pdf", Unread.TOO_SLOW, "4")),
        ("import os; os._exit(1)", Skipped("a.pdf", Unread.BROKEN)),
    ],
)
async def test_a_file_that_hangs_or_crashes_is_skipped(
    processes, library, monkeypatch, code, skipped
):
    library("pypdf", code)
    monkeypatch.setattr(limits, "FILE_SECONDS", 4)
    read = await read_files(FILES[:2])
    assert (read.files, read.skipped) == (["b.txt"], [skipped])
    assert [process.returncode is None for process in processes] == [False, False]


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux holds the limit")
async def test_a_file_cannot_take_all_memory(library):
    library("pypdf", "import mmap; mmap.mmap(-1, 2 << 30)")  # reserves it, and touches none
    read = await read_files(FILES[:2])
    assert (read.files, read.skipped) == (["b.txt"], [Skipped("a.pdf", Unread.BROKEN)])


async def test_cancelling_ends_the_process(processes, library):
    library("pypdf", "import time; time.sleep(600)")
    reading = asyncio.create_task(read_file(*FILES[0]))
    while not processes:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    reading.cancel()
    with pytest.raises(asyncio.CancelledError):
        await reading
    assert processes[0].returncode is not None


async def test_a_missing_library_is_not_blamed_on_the_file(library):
    library("pypdf", "raise ImportError('no pypdf')")
    with pytest.raises(ImportError, match="no pypdf"):
        await read_file(*FILES[0])
