"""Our export, which holds everything, and the plain JSON that people write by hand.

Entries are validated and written one at a time: a single C call over the whole file would hold
the GIL, and so stall the event loop even from a thread.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..records import Action, EmptyBody, Memory, Revision, Text, TooLong
from .problems import MAX_DEPTH, MAX_HISTORY, MAX_ROWS, BadFile, Problem
from .rows import Row, field_name, unfenced

FORMAT = 1

_ACTIONS_WITH_TEXT = ("add", "import", "edit")
_STRUCTURE = re.compile(r'"[^"]*"?|[\[\]{},]')
_MAX_BRACKETS = 500_000  # more than an export of the largest size can hold
_YEAR_2100 = 4_102_444_800
_UserId = Annotated[int, Field(gt=0, lt=2**63)]


class _Entry(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    body: str
    title: str = ""
    pinned: bool = False
    deleted: bool = False


class _Change(BaseModel):
    action: Action
    by: _UserId | None = None
    at: Annotated[int, Field(ge=0, le=_YEAR_2100)]
    reviewer: _UserId | None = None
    title: str = ""
    body: str = ""


class _ExportedEntry(_Entry):
    id: Annotated[int, Field(ge=0, lt=10**9)] = 0
    history: list[_Change] = []


def write_json(memories: Sequence[Memory]) -> bytes:
    """One memory a line, so that the file is easy to search and compare."""
    entries = (json.dumps(_entry(memory), ensure_ascii=False).encode() for memory in memories)
    return b'{"format": %d, "memories": [\n%b\n]}\n' % (FORMAT, b",\n".join(entries))


def _entry(memory: Memory) -> dict[str, object]:
    return {
        "id": memory.id,
        "title": memory.text.title,
        "body": memory.text.body,
        "pinned": memory.pinned,
        "deleted": memory.deleted,
        "history": [_change(revision) for revision in memory.history],
    }


def _change(revision: Revision) -> dict[str, object]:
    change: dict[str, object] = {"action": revision.action, "at": revision.at}
    for role, user in (("by", revision.by), ("reviewer", revision.reviewer)):
        if user is not None:
            change[role] = str(user)  # JavaScript and jq round numbers this large
    if revision.text:
        change |= {"title": revision.text.title, "body": revision.text.body}
    return change


def read_json(content: str) -> Iterator[Row]:
    document = _parse(unfenced(content))
    if not isinstance(document, dict):
        document = {"memories": document}
    exported = _is_export(document)
    if not isinstance(entries := document.get("memories"), list):
        raise BadFile(Problem.NO_MEMORIES_LIST)
    ids: set[int] = set()
    for number, entry in enumerate(entries, 1):
        entries[number - 1] = None  # freed one by one, not all in one pause at the end
        row = _row(entry if isinstance(entry, dict) else {"body": entry}, number, exported)
        if row.id and row.id in ids:
            raise BadFile(Problem.REPEATED_ID, number, str(row.id))
        ids.add(row.id)
        yield row


def _parse(content: str) -> Any:
    _check_size(content)
    try:
        # The hook is Python code, so the decoder lets go of the GIL between objects.
        return json.loads(content, object_pairs_hook=_fields, parse_int=_integer, strict=False)
    except json.JSONDecodeError as error:
        raise BadFile(Problem.BROKEN_JSON, error.lineno) from None


def _check_size(content: str) -> None:
    """Refuses deep nesting and endless lists before the decoder builds them."""
    unescaped = content.replace("\\\\", "").replace('\\"', "")
    commas: list[int] = []  # for each open bracket
    opened = 0
    for mark in _STRUCTURE.finditer(unescaped):
        symbol = unescaped[mark.start()]
        if symbol in "[{":
            commas.append(0)
            opened += 1
            if len(commas) > MAX_DEPTH:
                line = unescaped.count("\n", 0, mark.start()) + 1
                raise BadFile(Problem.TOO_DEEP, line, str(MAX_DEPTH))
        elif not commas:
            return  # not JSON: the decoder says where
        elif symbol in "]}":
            commas.pop()
        elif symbol == ",":
            commas[-1] += 1
            if commas[-1] >= MAX_ROWS or opened > _MAX_BRACKETS:
                raise BadFile(Problem.TOO_MANY_ROWS, detail=f"{MAX_ROWS:,}")


def _fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if value is None:
            continue
        if (name := field_name(key)) in fields:
            raise BadFile(Problem.REPEATED_FIELD, detail=name)
        fields[name] = value
    return fields


def _integer(digits: str) -> int | str:
    """int() is quadratic in the digits, and no field takes a number this long."""
    return int(digits) if len(digits) <= 20 else digits


def _is_export(document: dict[str, Any]) -> bool:
    if "format" not in document:
        return False
    version = document["format"]
    if not isinstance(version, int) or version < 1:
        raise BadFile(Problem.BAD_FIELD, detail="format")
    if version > FORMAT:
        raise BadFile(Problem.NEWER_FORMAT, detail=str(version))
    return True


def _row(fields: dict[str, Any], number: int, exported: bool) -> Row:
    if exported and isinstance(past := fields.get("history"), list) and len(past) > MAX_HISTORY:
        raise BadFile(Problem.HISTORY_TOO_LONG, number, f"{MAX_HISTORY:,}")
    try:
        entry = (_ExportedEntry if exported else _Entry).model_validate(fields)
    except ValidationError as error:
        path = (step + 1 if isinstance(step, int) else step for step in error.errors()[0]["loc"])
        raise BadFile(Problem.BAD_FIELD, number, ".".join(map(str, path))) from None
    text = _text(entry, number)
    if isinstance(entry, _ExportedEntry):
        return Row(text, entry.pinned, entry.deleted, entry.id, _history(entry.history, number))
    return Row(text, entry.pinned, entry.deleted)


def _history(changes: list[_Change], number: int) -> tuple[Revision, ...]:
    if changes and changes[0].action not in _ACTIONS_WITH_TEXT:
        raise BadFile(Problem.BAD_FIELD, number, "history.1.action")
    history = []
    for place, change in enumerate(changes, 1):
        has_text = change.action in _ACTIONS_WITH_TEXT
        text = _text(change, number, f"history.{place}") if has_text else None
        history.append(Revision(change.action, change.by, change.at, text, change.reviewer))
    return tuple(history)


def _text(source: _Entry | _Change, number: int, path: str = "") -> Text:
    try:
        return Text.checked(source.body, source.title)
    except (EmptyBody, TooLong) as cause:
        raise BadFile(Problem.BAD_ENTRY_TEXT, number, path, cause) from None
