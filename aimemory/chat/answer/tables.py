"""Redraw Markdown tables, which Discord shows as raw pipes."""

import re
from itertools import zip_longest

from rich.cells import cell_len

from ...base.code_spans import FENCE, INLINE_CODE, fenced

PHONE_WIDTH = 36  # columns of a code block that a phone shows without wrapping
_GAP = "  "
_LONGEST_LABEL = 60  # a heading is repeated for every row of a list

_RULE_CELL = re.compile(r":?-+:?")
_DIVIDER = re.compile(rf"{INLINE_CODE}|\\\||(?P<divider>\|)")
_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_STYLING = re.compile(r"\*\*([^*]+)\*\*|`([^`]+)`")
# Links, mentions, custom emoji and the like work only outside a code block.
_NEEDS_MARKDOWN = re.compile(r"https?://|<[@#:]|<[at]:|~~|\|\||`|\*\w")


def redraw_tables(text: str) -> str:
    if "|" not in text or "-" not in text:
        return text
    lines = text.split("\n")
    kept: list[str] = []
    in_fence = False
    start = 0
    while start < len(lines):
        end = start if in_fence else _end_of_table(lines, start)
        if end > start:
            rows = [_cells(line) for line in lines[start + 2 : end]]
            heading = _cells(lines[start])
            kept.append(_as_grid([heading, *rows]) or _as_list(heading, rows))
            start = end
        else:
            in_fence ^= lines[start].count(FENCE) % 2 == 1
            kept.append(lines[start])
            start += 1
    return "\n".join(kept)


def _end_of_table(lines: list[str], start: int) -> int:
    """The index after the table that begins at `start`, or `start` if none does."""
    if start + 1 == len(lines) or not _is_row(lines[start]) or not _is_rule(lines[start + 1]):
        return start
    end = start + 2
    while end < len(lines) and _is_row(lines[end]) and _is_like(lines[end], lines[start]):
        end += 1
    return end


def _is_row(line: str) -> bool:
    return "|" in line and FENCE not in line


def _is_like(line: str, heading: str) -> bool:
    """Whether it is drawn as the heading is. A sentence below a table may hold a pipe too."""
    if line.startswith("||") and line.endswith("||"):
        return False  # a spoiler, which a grid would give away
    if heading.lstrip().startswith("|"):
        return line.lstrip().startswith("|") and (line.rstrip().endswith("|") or " | " in line)
    return line.count(" | ") >= heading.count(" | ") and line.count("|") >= heading.count("|")


def _is_rule(line: str) -> bool:
    cells = line.strip().strip("|").split("|")
    return "|" in line and all(_RULE_CELL.fullmatch(cell.strip()) for cell in cells)


def _cells(line: str) -> list[str]:
    line = line.strip().removeprefix("|")
    dividers = [found.start() for found in _DIVIDER.finditer(line) if found["divider"]]
    cells = [
        line[start + 1 : end]
        for start, end in zip([-1, *dividers], [*dividers, len(line)], strict=True)
    ]
    if len(cells) > 1 and not cells[-1]:
        cells.pop()
    return [_LINE_BREAK.sub("; ", cell).replace("\\|", "|").strip() for cell in cells]


def _as_grid(rows: list[list[str]]) -> str | None:
    """Aligned columns in a code block, if they fit on a phone and lose nothing there."""
    if max(map(len, rows)) * len(_GAP) > PHONE_WIDTH:
        return None
    rows = [[_STYLING.sub(lambda styled: styled[1] or styled[2], c) for c in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip_longest(*rows, fillvalue="")]
    if sum(widths) + len(_GAP) * (len(widths) - 1) > PHONE_WIDTH:
        return None
    if any(_NEEDS_MARKDOWN.search(cell) for row in rows for cell in row):
        return None
    rows.insert(1, ["-" * width for width in widths])
    lines = (_GAP.join(map(_padded, row, widths)).rstrip() for row in rows)
    return fenced("\n".join(lines))


def _padded(cell: str, width: int) -> str:
    return cell + " " * (width - cell_len(cell))


def _as_list(heading: list[str], rows: list[list[str]]) -> str:
    """Each row as a bold first cell above its other cells, which wraps on any screen."""
    labels = [cell.replace("**", "") for cell in heading]
    lines: list[str] = []
    if not rows or max(map(len, labels)) > _LONGEST_LABEL:
        lines.append(" · ".join(labels))
        labels = []
    for row in rows:
        for column, cell in enumerate(row):
            if not cell:
                continue
            label = f"{labels[column]}: " if column < len(labels) and labels[column] else ""
            if column:
                lines.append(f"- {label}{cell}")
            else:
                lines.append(label + cell if "**" in cell else f"**{label}{cell}**")
    return "\n".join(lines)
