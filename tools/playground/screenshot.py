"""Saves what a member sees in a lab as a PNG. Run `make screenshot-setup` once.

    async with red_lab() as lab:
        await lab.load(Path("aimemory"))
        ...
        await screenshot(lab, "channel.png", lab.admin)
        await screenshot(lab, "modal.png", lab.admin, await lab.admin.slash(lab.general, "ai key"))

Run the script with `PYTHONPATH=.:tests .venv-playground/bin/python`.
"""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Any

from lab.redlab import Lab
from playwright.async_api import Browser, Playwright, async_playwright
from simcord import ChannelHandle, MemberActor

from .page import names_in_cards


async def launch_chromium(playwright: Playwright) -> Browser:
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if executable is None:
        raise RuntimeError("Found no chromium on PATH. Run `make chromium`.")
    return await playwright.chromium.launch(executable_path=executable)


async def screenshot(
    lab: Lab,
    path: Path | str,
    viewer: MemberActor,
    target: Any = None,
    *,
    channel: ChannelHandle | None = None,
    alone: bool = False,
    size: tuple[int, int] = (960, 720),
) -> None:
    """Capture `channel` (#general by default) as `viewer` sees it, ephemeral messages included.

    `target` is a message, or the result of a slash command or click; if that opened a modal, the
    modal is shown. The default is the latest message. `alone` crops to the target.
    """
    layout = "message" if alone else "channel"
    async with (
        async_playwright() as playwright,
        await launch_chromium(playwright) as browser,
        lab.env.preview(channel or lab.general, viewers=[viewer], layout=layout) as preview,
    ):
        # Left to itself, simcord wants a browser that Playwright downloaded.
        preview._capture_manager._browser = browser
        with names_in_cards():
            await preview.screenshot(
                path,
                target=target,
                mode="surface" if alone else "viewport",
                viewport=size,
                allow_incomplete=True,  # avatars and other remote images are not available offline
            )
