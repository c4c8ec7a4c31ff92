"""Makes the `openai` SDK importable on a stock Red.

Downloader installs the newest SDK, pydantic and anyio into a folder that comes last on `sys.path`.
They need a newer typing_extensions than the one Red pins, and Red's is found first. One pip call
that names the SDK together with Red's version picks releases that fit.
"""

from __future__ import annotations

import asyncio
import importlib
import importlib.metadata
import logging
import subprocess
import sys

from redbot.core.data_manager import cog_data_path
from redbot.core.errors import CogLoadError

log = logging.getLogger("red.aimemory.sdk")

_TASK_NAME = "aimemory-prepare-sdk"
_PIP_TIMEOUT_SECONDS = 600
_SDK_PACKAGES = frozenset(
    {
        "annotated_types",
        "anyio",
        "httpcore",
        "httpcore2",
        "httpx",
        "httpx2",
        "jiter",
        "openai",
        "pydantic",
        "pydantic_core",
        "typing_inspection",
    }
)


async def ensure_sdk() -> None:
    """Import the SDK off the event loop, repairing it first if need be. Raises `CogLoadError`.

    Red cancels a load after 30 s at start-up. Stopping pip halfway would damage a folder that all
    cogs share, so the work goes on, and the next load joins it.
    """
    # Found by name, because Red resets this module's globals on every load.
    task = next((task for task in asyncio.all_tasks() if task.get_name() == _TASK_NAME), None)
    task = task or asyncio.create_task(asyncio.to_thread(_prepare), name=_TASK_NAME)
    try:
        await asyncio.shield(task)
    except asyncio.CancelledError:
        log.warning("The openai package is still being prepared. Run `[p]load aimemory` again.")
        raise


def _prepare() -> None:
    try:
        _import_sdk()
    except Exception as error:  # mismatched releases raise more than ImportError
        log.info("The openai package does not work yet (%r). Repairing it with pip.", error)
        _repair()


def _import_sdk() -> None:
    importlib.import_module("openai")
    anyio = importlib.import_module("anyio")
    anyio.run(anyio.sleep, 0)  # a broken anyio imports cleanly, and fails at first use


def _repair() -> None:
    requirements = [
        "openai",
        f"typing-extensions=={importlib.metadata.version('typing_extensions')}",
    ]
    try:
        _pip_install(requirements)
        _forget_sdk_modules()
        _import_sdk()
    except Exception as error:
        log.exception("Could not repair the openai package.")
        _forget_sdk_modules()
        raise CogLoadError(
            "The `openai` package does not work on this Red, and repairing it failed (the log has"
            f" the cause). With Downloader loaded, run `[p]pipinstall {' '.join(requirements)}`,"
            " restart the bot, then run `[p]load aimemory`."
        ) from error


def _pip_install(requirements: list[str]) -> None:
    """What `[p]pipinstall` does, without needing Downloader to be loaded."""
    shared_lib = cog_data_path(raw_name="Downloader") / "lib"
    pip = subprocess.run(
        [sys.executable, "-m", "pip", "install", "-U", "-t", str(shared_lib), *requirements],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=_PIP_TIMEOUT_SECONDS,
        check=False,
    )
    if pip.returncode:
        raise RuntimeError(f"pip failed:\n{pip.stderr}")


def _forget_sdk_modules() -> None:
    """A failed import leaves submodules behind, which would mix with the releases pip installs."""
    for name in list(sys.modules):
        if name.partition(".")[0] in _SDK_PACKAGES:
            sys.modules.pop(name, None)
    importlib.invalidate_caches()
