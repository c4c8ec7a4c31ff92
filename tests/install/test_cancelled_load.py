"""Red gives up on a load after 30 s at start-up, which the repair can outlast."""

from __future__ import annotations

import asyncio
import threading

import pytest

from aimemory.base import sdk_repair


async def test_the_next_load_joins_the_repair_of_a_cancelled_one(
    monkeypatch: pytest.MonkeyPatch, caplog: pytest.LogCaptureFixture
) -> None:
    started, finished = threading.Event(), threading.Event()
    pip_calls = []

    def import_sdk() -> None:
        if not finished.is_set():
            raise ImportError("broken")

    def pip_install(requirements: list[str]) -> None:
        pip_calls.append(requirements)
        started.set()
        finished.wait(60)

    monkeypatch.setattr(sdk_repair, "_import_sdk", import_sdk)
    monkeypatch.setattr(sdk_repair, "_pip_install", pip_install)
    monkeypatch.setattr(
        sdk_repair, "_SDK_PACKAGES", frozenset()
    )  # other tests use this process's SDK

    first = asyncio.create_task(sdk_repair.ensure_sdk())
    assert await asyncio.to_thread(started.wait, 60)
    first.cancel()
    with pytest.raises(asyncio.CancelledError):
        await first
    assert "[p]load aimemory" in caplog.text

    second = asyncio.create_task(sdk_repair.ensure_sdk())
    await asyncio.sleep(0.1)  # room for a second pip to start, if one were going to
    assert not second.done()
    finished.set()
    await second
    assert len(pip_calls) == 1
