"""What the readers of every format share."""

from __future__ import annotations

from dataclasses import dataclass

from ..records import EmptyBody, Revision, Text, TooLong
from .problems import MAX_LINES, BadFile, Problem

_FIELD_NAMES = {
    "제목": "title",
    "본문": "body",
    "내용": "body",
    "content": "body",
    "고정": "pinned",
}


@dataclass(frozen=True, slots=True)
class Row:
    """A memory as a file gives it."""

    text: Text
    pinned: bool = False
    deleted: bool = False
    id: int = 0
    history: tuple[Revision, ...] = ()


def field_name(written: str) -> str:
    name = "".join(written.split()).casefold()
    return _FIELD_NAMES.get(name, name)


def checked_text(body: str, title: str, row: int) -> Text:
    try:
        return Text.checked(body, title)
    except (EmptyBody, TooLong) as cause:
        raise BadFile(Problem.BAD_TEXT, row, cause=cause) from None


def unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def unfenced(content: str) -> str:
    """Data copied from a chat comes in a code fence. Its lines keep their numbers."""
    if content.startswith("```") and (trimmed := content.rstrip()).endswith("\n```"):
        return trimmed[trimmed.index("\n") : -len("```")]
    return content


def split_lines(content: str) -> list[str]:
    if content.count("\n") > MAX_LINES:
        raise BadFile(Problem.TOO_MANY_LINES, detail=f"{MAX_LINES:,}")
    return content.split("\n")
