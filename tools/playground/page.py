"""simcord's browser preview, made to behave like a chat window.

On its own, the preview shows nothing until the bot is idle, and gives up on a slow model. Here the
bot runs in real time (`red_lab(realtime=True)`) and the page follows whatever happens in the
channel. Like the lab, this touches private names of simcord 3.2.1.
"""

from __future__ import annotations

import asyncio
import zlib
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from typing import Any
from unittest import mock

from lab.redlab import Lab
from simcord import Env, MemberActor
from simcord.preview import Preview, _action_plans, _component_projection
from simcord.preview._markdown import _FIELD_POLICIES

from .channels import ServerWithChannels

POLL_SECONDS = 0.05
ACKNOWLEDGE_SECONDS = 3  # what Discord allows


@asynccontextmanager
async def live_page(
    lab: Lab, viewers: Sequence[MemberActor], port: int | None = None
) -> AsyncIterator[Preview]:
    """Serve the lab's channels, as seen by any of `viewers`, at the yielded preview's `url`."""
    page = lab.env.preview(lab.general, viewers=viewers, layout="channel")
    page._server = ServerWithChannels(page, port or 0)
    _accept_older_snapshots(page)
    with names_in_cards(), _controls_with_their_own_ids():
        async with page:
            following = asyncio.create_task(_follow_channel(page))
            try:
                yield page
            finally:
                following.cancel()


def _accept_older_snapshots(page: Preview) -> None:
    """simcord drops a click if anything was posted since the page last looked. Discord does not."""
    act = page._action

    async def act_on_latest(context_id: str, body: Mapping[str, Any]) -> dict[str, Any]:
        revision = page._get_page(context_id).revision
        return await act(context_id, {**body, "published_revision": revision})

    page._action = act_on_latest


@contextmanager
def names_in_cards() -> Iterator[None]:
    """Discord shows mentions in an embed's text by name, and simcord as `<#id>`."""
    fields = ("embed_description", "embed_field_value")
    policies = {name: {**_FIELD_POLICIES[name], "mentions": True} for name in fields}
    with mock.patch.dict(_FIELD_POLICIES, policies):
        yield


@contextmanager
def _controls_with_their_own_ids() -> Iterator[None]:
    """The page knows a control by its place, so a picker would inherit another one's choice."""

    def keyed(component: Mapping[str, Any]) -> Mapping[str, Any]:
        custom_id = component.get("custom_id", "")
        return {**component, "id": zlib.crc32(custom_id.encode())} if custom_id else component

    shown, acted_on = _component_projection._control_key, _action_plans._component_key
    with (
        mock.patch.object(
            _component_projection,
            "_control_key",
            lambda scope, component, path: shown(
                scope, keyed(component) if scope.startswith("message:") else component, path
            ),
        ),
        mock.patch.object(
            _action_plans,
            "_component_key",
            lambda component, *where: acted_on(keyed(component), *where),
        ),
    ):
        yield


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
    shown = ""
    while True:
        await asyncio.sleep(POLL_SECONDS * 4)
        current = repr(page.env.backend.messages.get(page.channel.id))
        if current != shown and page._active_action is None:
            shown = current
            page._advance_presentation_time()
            page._publish_message_pages(reason="refresh")
