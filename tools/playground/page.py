"""simcord's browser preview, made to behave like a chat window.

On its own, the preview shows nothing until the bot is idle, and gives up on a slow model. Here the
bot runs in real time (`red_lab(realtime=True)`) and the page follows whatever happens in the
channel. Like the lab, this touches private names of simcord 3.2.1.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from typing import Any
from unittest import mock

from lab.redlab import Lab
from simcord import Env, MemberActor
from simcord.preview import Preview

POLL_SECONDS = 0.05
ACKNOWLEDGE_SECONDS = 3  # what Discord allows


@asynccontextmanager
async def live_page(
    lab: Lab, viewers: Sequence[MemberActor], port: int | None = None
) -> AsyncIterator[Preview]:
    """Serve #general, as seen by any of `viewers`, at the yielded preview's `url`."""
    async with lab.env.preview(lab.general, viewers=viewers, layout="channel", port=port) as page:
        following = asyncio.create_task(_follow_channel(page))
        try:
            yield page
        finally:
            following.cancel()


@contextmanager
def waiting_for_acknowledgements(env: Env) -> Iterator[None]:
    """End a click or slash command when the bot first responds, so that its modal can be shown."""
    unanswered: list[Any] = []

    async def settle(**_: object) -> None:
        loop = asyncio.get_running_loop()
        deadline = loop.time() + ACKNOWLEDGE_SECONDS
        while unanswered and loop.time() < deadline:
            await asyncio.sleep(POLL_SECONDS)
            unanswered[:] = [interaction for interaction in unanswered if not interaction.responded]
        unanswered.clear()

    stop_observing = env._register_dispatch_observer(unanswered.append)
    try:
        with mock.patch.object(env, "_settle_internal", settle):
            yield
    finally:
        stop_observing()


async def _follow_channel(page: Preview) -> None:
    # Only on a change: the page refuses a click that was made on an older snapshot.
    shown = ""
    while True:
        await asyncio.sleep(POLL_SECONDS * 4)
        current = repr(page.env.backend.messages.get(page.channel.id))
        if current != shown and page._active_action is None:
            shown = current
            page._advance_presentation_time()
            page._publish_message_pages(reason="refresh")
