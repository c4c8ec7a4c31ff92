"""Tables as spreadsheets save and open them."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from ..records import Memory
from .problems import BadFile, Problem
from .rows import Row, checked_text, field_name, split_lines, unfenced, unix_newlines

_COLUMNS = ("title", "body", "pinned")
_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\n])"?[,;\t ]*\n', re.IGNORECASE)
_HEADER_WITHIN = 30  # rows from the top
_MAX_COLUMNS = 16_384  # as in Excel

_YES = {"true", "yes", "y", "1", "1.0", "on", "pinned", "✓", "✔", "✅", "예", "네", "참", "고정"}
_NO = {"false", "no", "n", "0", "0.0", "off", "", "-", "아니요", "아니오", "거짓"}

# A leading apostrophe makes a cell text. Those already there get one more, so it can be undone.
_FORMULA = re.compile(r"'*[=+\-@＝＋－＠]")


def write_csv(memories: Sequence[Memory]) -> bytes:
    """The active memories. Excel takes a file for UTF-8 only if it has a byte-order mark."""
    with io.TextIOWrapper(data := io.BytesIO(), encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerow(_COLUMNS)
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        for memory in memories:
            if not memory.deleted:
                text, pinned = memory.text, str(memory.pinned).lower()
                writer.writerow((_guard(text.title), _guard(unix_newlines(text.body)), pinned))
        file.flush()
        return data.getvalue()


def _guard(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _unguard(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


@dataclass(frozen=True)
class _Header:
    separator: str
    row: int
    names: list[str]  # up to the last column that has one


def starts_with_header(content: str) -> bool:
    first_line = content[:1000].lstrip().partition("\n")[0]
    headers = _headers([first_line], _SEPARATORS)
    return bool(_SEPARATOR_LINE.match(content)) or any("title" in h.names for h in headers)


def read_csv(content: str) -> Iterator[Row]:
    lines, separators = split_lines(unfenced(content)), _SEPARATORS
    if declared := _SEPARATOR_LINE.match(content):
        lines, separators = lines[1:], declared[1]  # a spreadsheet does not show that line
    header = _find_header(lines, separators)
    for row, cells in islice(_records(lines, header.separator), header.row, None):
        # Files that were joined end to end repeat their header.
        if any(cells) and _names(cells) != header.names:
            yield _row(cells, row, header)


def _records(lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Numbered as a spreadsheet would: a cell with line breaks is still one row."""
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    row = 0
    try:
        for row, cells in enumerate(reader, 1):
            yield row, [cell.strip() for cell in cells[:_MAX_COLUMNS]]
    except csv.Error:
        raise BadFile(Problem.BROKEN_QUOTES, row + 1) from None


def _names(cells: list[str]) -> list[str]:
    names = [field_name(cell.lstrip("\ufeff")) for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names


def _headers(lines: list[str], separators: str) -> Iterator[_Header]:
    for separator in separators:
        with suppress(BadFile):  # quotes look broken under the wrong separator
            for row, cells in islice(_records(lines, separator), _HEADER_WITHIN):
                if "body" in (names := _names(cells)):
                    # A lone column was saved with a separator that the file does not show.
                    yield _Header(separator if len(cells) > 1 else _NO_SEPARATOR, row, names)


def _find_header(lines: list[str], separators: str) -> _Header:
    # A sheet's own title may read like a lone body column.
    found = _headers(lines, separators)
    header = min(found, key=lambda header: ("title" not in header.names, header.row), default=None)
    if header is None:
        raise BadFile(Problem.NO_HEADER)
    for column in _COLUMNS:
        if header.names.count(column) > 1:
            raise BadFile(Problem.REPEATED_COLUMN, header.row, column)
    return header


def _row(cells: list[str], row: int, header: _Header) -> Row:
    if any(cells[len(header.names) :]):
        raise BadFile(Problem.EXTRA_CELLS, row, header.separator.replace("\t", "tab"))
    named = dict(zip(header.names, cells, strict=False))
    title, body, pinned = (named.get(column, "") for column in _COLUMNS)
    text = checked_text(_unguard(body), _unguard(title), row)
    if pinned.casefold() not in _YES and pinned.casefold() not in _NO:
        raise BadFile(Problem.BAD_PINNED, row, pinned)
    return Row(text, pinned.casefold() in _YES)
