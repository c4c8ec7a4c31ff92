"""A channel menu for simcord's preview, which on its own shows one channel for good."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import Any, ClassVar

import discord
from aiohttp import web
from simcord import ChannelHandle
from simcord.preview import Preview
from simcord.preview._server import PreviewServer

_SCRIPT = Path(__file__).with_name("channels.js").read_text(encoding="utf-8")
_FORUM = discord.ChannelType.forum.value


class ServerWithChannels(PreviewServer):
    """The choice of channel holds for every open tab."""

    _STATIC_FILES: ClassVar = {**PreviewServer._STATIC_FILES, "/channels": "", "/channels.js": ""}

    async def _static(self, request: web.Request) -> web.Response:
        if request.path == "/channels.js":
            return web.Response(text=_SCRIPT, content_type="application/javascript")
        if request.path == "/channels":
            return await self._channels(request)
        response: web.Response = await super()._static(request)
        if request.path == "/" and response.text:
            script = '<script type="module" src="/channels.js"></script>'
            response.text = response.text.replace("</body>", f"{script}</body>")
        return response

    async def _channels(self, request: web.Request) -> web.Response:
        if not self._authorized(request):
            raise web.HTTPUnauthorized
        preview, query = self.preview, request.query
        if "open" in query:
            async with asyncio.timeout(preview.env.settle_timeout):
                while preview._active_action is not None:  # noqa: ASYNC110  simcord has no event
                    await asyncio.sleep(0.05)
            backend = preview.env.backend
            channel = backend.get_channel(int(query["open"]))
            if channel.type != _FORUM:
                _move(preview, channel)
            elif title := query["title"].strip()[:100]:
                _move(preview, backend.create_thread(channel.id, title, int(query["author"])))
        return web.json_response(_menu(preview))


def _menu(preview: Preview) -> list[dict[str, object]]:
    channels = [each for each in preview.env.backend.channels.values() if each.guild_id]
    names = {each.id: each.name for each in channels}

    def label(channel: Any) -> str:
        if channel.is_thread:
            return f"#{names[channel.parent_id]} / {channel.name}"
        return f"#{channel.name}" + (" (new post…)" if channel.type == _FORUM else "")

    return [
        {
            "id": str(each.id),
            "label": label(each),
            "forum": each.type == _FORUM,
            "open": each.id == preview.channel.id,
        }
        for each in sorted(channels, key=lambda each: (each.parent_id or each.id, each.id))
    ]


def _move(preview: Preview, channel: Any) -> None:
    preview.channel = ChannelHandle(preview.env, preview.channel.guild, channel)
    for page in preview._pages.values():
        preview._clear_page_assets(page)
        preview._reset_queries(page)
        page.channel_id = channel.id
        page.generation += 1
        page.target_id = preview._initial_target(page.viewer, channel.id)
        page.window_end_id = page.modal = page.modal_handle = None
    preview._publish_message_pages(reason="navigation")
