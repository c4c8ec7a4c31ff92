"""Reads the model's summary into points. It names labels, and only we make links of them."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...llm.model import Completion
from ...wording.markup import shorten
from ..answer import Shown, read_answer
from .chunks import BacklogChunk

_LINKS_PER_POINT = 3
_SHORTEST = 20  # less room than this holds no point worth reading

_BULLET = re.compile(r"(?:[-*•]|\d{1,2}[.)])\s+")
_LABELS = re.compile(r" ?[\[(]m\d{1,4}(?:(?:[,;–-]| and| to)? ?m?\d{1,4}){0,20}[\])],?")
_MASKED = re.compile(r"\[([^\[\]]{0,200})\]\(<?(https?://[^\s)>]{1,500})>?\)")
_LINK = re.compile(r"<?((?:\w{1,20}://|discord\.gg/)[^\s<>]*[^\s<>.,;:!?)\]\"'])>?", re.IGNORECASE)


@dataclass(frozen=True)
class Point:
    """One line of a summary, and the ids of the messages that it rests on."""

    text: str
    messages: tuple[int, ...]


def read_points(completion: Completion, chunk: BacklogChunk, room: int) -> tuple[list[Point], bool]:
    """Points of `room` characters in all, and whether the model's text is cut."""
    answer = read_answer(completion.text, Shown(prompt=chunk.text)).text
    written = {found[1] for found in _LINK.finditer(chunk.text)}
    points, is_cut = [], completion.truncated
    for line in _items(answer):
        line = _MASKED.sub(r"[\1] \2", line.replace("**", ""))
        labels = (int(n) for each in _LABELS.findall(line) for n in re.findall(r"\d+", each))
        ids = [chunk.messages[label - 1].id for label in labels if 0 < label <= len(chunk.messages)]
        text = _LABELS.sub("", line)
        # An address stays only if somebody in the conversation wrote it.
        text = _LINK.sub(lambda found: found[1] if found[1] in written else " ", text)
        text = " ".join(text.split())
        is_cut |= len(text) > room
        if text and room >= _SHORTEST:
            points.append(Point(shorten(text, room), tuple(dict.fromkeys(ids))[:_LINKS_PER_POINT]))
        room -= len(text) + len("\n- ")
    return points, is_cut


def _items(answer: str) -> list[str]:
    """In a list, a line without a bullet continues its point. What precedes the list is dropped."""
    lines = [line.strip() for line in answer.splitlines() if line.strip(" `")]
    if not any(map(_BULLET.match, lines)):
        return lines
    items: list[str] = []
    for line in lines:
        if bullet := _BULLET.match(line):
            items.append(line[bullet.end() :])
        elif items:
            items[-1] += f" {line}"
    return items
