"""Tells which passages and memories an answer drew on, and whether it gets a button."""

from __future__ import annotations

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


def earns_button(settings: ServerSettings, drawn: DrawnOn) -> bool:
    """Memories alone earn one only under `all`. Beside a passage they are always listed."""
    if settings.sources == "all":
        return bool(drawn)
    return settings.sources == "documents" and bool(drawn.passages)
