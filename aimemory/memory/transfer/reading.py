"""From an attached file to memories: all of them, or a refusal."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

from ..records import Memory, Revision
from .csv_file import read_csv, starts_with_header, write_csv
from .json_file import read_json, write_json
from .problems import MAX_FILE_BYTES, MAX_ROWS, BadFile, Problem
from .rows import FileRow, LeftOut, Rows, Way, unix_newlines
from .text_file import read_text

# Python lists these among its text codecs, but no file is saved in them, and some are quadratic.
_NOT_CHARSETS = {"idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined"}
_JSON_START = re.compile(r'\s*(?:(?:\[\s*)?\{\s*"|\[\s*"[^"\n]*"\s*,\s*")')


@dataclass(frozen=True)
class Reading:
    """A whole file: what is in none of its memories is in `left_out`.

    Duplicates are left in. Ids are 0 unless the file is our own export.
    """

    memories: list[Memory]
    left_out: list[LeftOut]
    way: Way
    at: int  # when it was read


def read_file(
    data: bytes, filename: str, *, encoding: str = "utf-8-sig", by: int, at: int
) -> list[Reading]:
    """One plain reading, or the guesses for a person to choose from."""
    if len(data) > MAX_FILE_BYTES:
        raise BadFile(Problem.TOO_BIG, detail=f"{MAX_FILE_BYTES // 2**20} MB")
    read = _reader(filename)
    if data in (write_json([]), write_csv([])):  # even an empty export can be imported
        return [Reading([], [], Way.PLAIN, at)]
    content = _decode(data, encoding)
    readings, refusals = [], []
    for rows in read(content) if content and not content.isspace() else ():
        try:
            readings.append(_reading(rows, by, at))
        except BadFile as refusal:
            refusals.append(refusal)
    if not readings:
        raise refusals[0] if refusals else BadFile(Problem.EMPTY)
    return readings


def _reading(rows: Rows, by: int, at: int) -> Reading:
    memories: list[Memory] = []
    size = 0
    for row in rows.rows:
        if len(memories) == MAX_ROWS:
            raise BadFile(Problem.TOO_MANY_ROWS, detail=f"{MAX_ROWS:,}")
        if (size := size + len(row.text.body)) > MAX_FILE_BYTES:
            raise BadFile.grown()
        memories.append(_memory(row, by, at))
    if not memories:
        raise BadFile(Problem.EMPTY)
    return Reading(memories, list(dict.fromkeys(rows.left_out)), rows.way, at)


def _reader(filename: str) -> Callable[[str], list[Rows]]:
    match PurePosixPath(filename).suffix.lower():
        case ".json":
            return read_json
        case ".csv" | ".tsv" | ".tab":
            return read_csv
        case ".md" | ".markdown":
            return read_text
        case ".txt" | ".text" | "":
            return _read_txt
        case extension:
            raise BadFile(Problem.UNKNOWN_TYPE, detail=extension)


def _read_txt(content: str) -> list[Rows]:
    """Discord names any long paste message.txt, and Excel saves tab-separated sheets as .txt."""
    if _JSON_START.match(content):
        return read_json(content)
    return read_csv(content) if starts_with_header(content) else read_text(content)


def _decode(data: bytes, encoding: str) -> str:
    try:
        if codecs.lookup(encoding).name in _NOT_CHARSETS:
            raise LookupError
        content = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadFile(Problem.WRONG_ENCODING, line, encoding) from None
    except (LookupError, ValueError):
        raise BadFile(Problem.UNKNOWN_ENCODING, detail=encoding) from None
    if (nul := content.find("\0")) >= 0:  # UTF-16 read as anything else, or not text at all
        raise BadFile(Problem.WRONG_ENCODING, content.count("\n", 0, nul) + 1, encoding)
    return unix_newlines(content.lstrip("\ufeff"))


def _memory(row: FileRow, by: int, at: int) -> Memory:
    history = row.history
    # An export whose text was edited by hand keeps its history, and gains the edit.
    if not history or Memory(row.id, history).text != row.text:
        history += (Revision("import", by, at, row.text),)
    return Memory(row.id, history, row.pinned, row.deleted)
