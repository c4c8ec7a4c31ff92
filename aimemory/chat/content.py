"""What a Discord message says, as plain text and images."""

from __future__ import annotations

import asyncio
import base64
from collections.abc import Iterable, Iterator

import discord

from ..mentions import with_names
from ..wording.markup import shorten
from .history import DISCORD_ERRORS

MAX_TEXT_FILE = 200_000
MAX_IMAGE = 4_000_000
_MAX_EXTRAS = 60_000
_DOWNLOAD_SECONDS = 10
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/webp")
_TEXT_TYPES = ("text/", "application/json", "application/xml")


def has_extras(message: discord.Message) -> bool:
    return bool(
        message.embeds or message.attachments or message.message_snapshots or message.stickers
    )


async def read_extras(message: discord.Message) -> str:
    """Stickers, embeds and attachments, each labelled."""
    parts = [f"(sticker: {sticker.name})" for sticker in message.stickers]
    parts += _embed_texts(message.embeds)
    parts += await asyncio.gather(*map(_attachment_text, message.attachments[:4]))
    return with_names(shorten("\n".join(parts), _MAX_EXTRAS), message.guild)


def read_forwards(message: discord.Message) -> str:
    parts = []
    for snapshot in message.message_snapshots:
        files = (f"(attached: {each.filename})" for each in snapshot.attachments)
        forwarded = "\n".join([snapshot.content, *_embed_texts(snapshot.embeds), *files]).strip()
        parts.append(f"(forwarded, written by somebody else) {forwarded}")
    return with_names(shorten("\n".join(parts), _MAX_EXTRAS), message.guild)


def glimpse(message: discord.Message) -> str:
    """What to quote from a message that has no typed text. Downloads nothing."""
    files = (f"(attached: {each.filename})" for each in message.attachments)
    return " ".join([*_embed_texts(message.embeds), *files])


def images_in(message: discord.Message) -> list[discord.Attachment]:
    return [
        each
        for each in message.attachments
        if each.content_type in _IMAGE_TYPES and each.size <= MAX_IMAGE
    ]


async def data_url(image: discord.Attachment) -> str | None:
    """Some servers fetch no links, and Discord's expire, so the bytes go along."""
    data = await _download(image)
    return f"data:{image.content_type};base64,{base64.b64encode(data).decode()}" if data else None


def _embed_texts(embeds: Iterable[discord.Embed]) -> Iterator[str]:
    for embed in embeds:
        fields = (f"{field.name}: {field.value}" for field in embed.fields)
        pieces = (embed.author.name, embed.title, embed.description, *fields, embed.footer.text)
        if text := "\n".join(filter(None, pieces)):
            yield f"(embed) {text}"


async def _attachment_text(attachment: discord.Attachment) -> str:
    label = f"(attached: {attachment.filename})"
    is_text = (attachment.content_type or "").startswith(_TEXT_TYPES)
    data = await _download(attachment) if is_text and attachment.size <= MAX_TEXT_FILE else None
    return f"{label}\n{data.decode('utf-8-sig', 'replace')}" if data else label


async def _download(attachment: discord.Attachment) -> bytes | None:
    try:
        return await asyncio.wait_for(attachment.read(), _DOWNLOAD_SECONDS)
    except DISCORD_ERRORS:
        return None
