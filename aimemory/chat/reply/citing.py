"""Tells which passages and memories an answer drew on, and makes its Sources button."""

from __future__ import annotations

from dataclasses import replace

import discord

from ...base.i18n import _
from ...memory.records import Base
from ...provenance.citations import DrawnOn
from ...settings.declared import ServerSettings
from ..answer import Answer
from ..prompt import Prompt


def drawn_on(prompt: Prompt, answer: Answer) -> DrawnOn:
    named = "used" in prompt.material.instructions.directives
    versions = {each.memory.id: each.memory.version for each in prompt.material.memories}
    shown = (id_ for id_ in versions if id_ in prompt.memories)
    return DrawnOn(
        answer.passages if named else tuple(prompt.passages),
        tuple(Base(id_, versions[id_]) for id_ in (answer.used if named else shown)),
        named,
    )


def sources_button(settings: ServerSettings, drawn: DrawnOn) -> discord.ui.View | None:
    """Memories alone earn a button only under `all`. Beside a passage they are always listed."""
    earning = drawn if settings.sources == "all" else replace(drawn, memories=())
    if settings.sources == "off" or not earning:
        return None
    view = discord.ui.View(timeout=None)
    view.add_item(discord.ui.Button(label=_("Sources"), custom_id=drawn.button_id()))
    view.stop()  # a dynamic item answers the click, so nothing is kept for this message
    return view
