"""Memory text in files: import, export, and a long paste."""

from __future__ import annotations

import asyncio
import contextlib
import io
from collections.abc import Callable, Sequence
from typing import Literal

import discord

from ...base.errors import Refusal
from ...base.i18n import _
from ...base.reasons import Declined, Reason
from ...conversation.content import MAX_TEXT_FILE
from ...memory import transfer
from ...memory.records import Memory
from ...memory.transfer import MAX_FILE_BYTES, BadFile, Problem
from ...wording import explain
from ..asker import UPLOAD_BYTES, Asker, card
from . import importing


async def import_file(asker: Asker, file: discord.Attachment, encoding: str) -> None:
    async def tell(text: str) -> None:
        with contextlib.suppress(discord.HTTPException):
            await progress.edit(embed=card(_("Import"), text))

    if file.size > MAX_FILE_BYTES:
        raise BadFile(Problem.TOO_BIG, detail=f"{MAX_FILE_BYTES >> 20} MB")
    space = await asker.writable()
    progress = await asker.say(embed=card(_("Import"), _("Reading the file…")))
    try:
        readings = await asyncio.to_thread(
            transfer.read_file,
            await _download(file),
            file.filename,
            encoding=encoding,
            by=asker.user.id,
            at=space.now(),
        )
        if readings[0].way is transfer.Way.PLAIN:
            await tell(_("Saving {count:,} memories…", count=len(readings[0].memories)))
        screen = await importing.begin(asker, readings)
    except Refusal as refusal:
        await tell(explain(refusal))
        return
    try:
        await progress.edit(embed=screen.embed, view=screen.listening())
    except discord.HTTPException:  # somebody has deleted it
        with contextlib.suppress(discord.HTTPException):
            await asker.say(embed=screen.embed, view=screen)


async def with_paste(typed: str | None, message: discord.Message) -> str | None:
    """Discord takes a paste of over 2000 characters out of the message, into a file."""
    paste = discord.utils.get(message.attachments, filename="message.txt")
    if paste is None:
        return typed
    if paste.size > MAX_TEXT_FILE:
        raise BadFile(Problem.TOO_BIG, detail=f"{MAX_TEXT_FILE // 1000} KB")
    try:
        return f"{typed or ''}\n{(await _download(paste)).decode('utf-8-sig')}"
    except UnicodeDecodeError:
        raise Declined(Reason.PASTE_NOT_TEXT) from None


async def _download(file: discord.Attachment) -> bytes:
    try:
        return await file.read()
    except discord.HTTPException as error:
        raise Declined(Reason.NO_FILES) from error


async def export(format_: Literal["json", "csv"], asker: Asker) -> None:
    await asker.defer()
    memories = sorted(
        (await asker.workspace()).contents.store.memories.values(), key=lambda each: each.id
    )
    if format_ == "csv" or not await asker.may("memory restore"):
        memories = [each for each in memories if not each.deleted]
    text = _("Exported memories: {count:,}.", count=len(memories))
    if deleted := sum(each.deleted for each in memories):
        text += " " + _("Deleted ones among them: {count:,}.", count=deleted)
    write = transfer.write_csv if format_ == "csv" else transfer.write_json
    parts = await asyncio.to_thread(_in_parts, write, memories)
    for number, data in enumerate(parts, 1):
        name = f"memories-{number}.{format_}" if len(parts) > 1 else f"memories.{format_}"
        await asker.say(text if number == 1 else "", file=discord.File(io.BytesIO(data), name))


def _in_parts(
    write: Callable[[Sequence[Memory]], bytes], memories: Sequence[Memory]
) -> list[bytes]:
    """Files that Discord will take. Imported in order, they give the whole again."""
    data = write(memories)
    if len(memories) < 2 or (len(data) <= UPLOAD_BYTES and len(memories) <= transfer.MAX_ROWS):
        return [data]
    half = len(memories) // 2
    return _in_parts(write, memories[:half]) + _in_parts(write, memories[half:])
