"""Split a long answer into Discord messages."""

import re
import unicodedata
from bisect import bisect_left
from dataclasses import dataclass

from ...base.code_spans import FENCE, INLINE_CODE, LANGUAGE
from .styles import Styles

_SMALLEST_LIMIT = 20
_CLOSING = "\n" + FENCE

_BLOCK = re.compile(rf"```(?:(?P<language>{LANGUAGE})\n)?(?P<body>.*?)(?:```|\Z)", re.DOTALL)
_PROSE_BREAKS = (("\n\n",), ("\n",), (". ", "! ", "? ", "。", "！", "？"), (" ", "、", "，"))
_CODE_BREAKS = (("\n\n",), ("\n",), (" ",))
_UNBREAKABLE = re.compile(
    rf"{INLINE_CODE}|\[[^\[\]\n]+\]\([^\s()\[]+\)|<[^\s<>]+>|https?://[!-~]+"
    r"|\*\*[^*\n]+\*\*|\|\|[^|\n]+\|\||[\U0001f1e6-\U0001f1ff]{2}"
)
_PROSE_GAP = re.compile(r"\s*\n| *")  # keeps the indent of the next line
_CODE_GAP = re.compile(r"(?:\s*\n)?")


@dataclass(frozen=True)
class _Block:
    start: int
    body_start: int
    body_end: int
    end: int
    language: str


def split_message(text: str, limit: int = 2000) -> list[str]:
    """Parts of at most `limit` characters. Formatting that is cut is closed and reopened."""
    if limit < _SMALLEST_LIMIT:
        raise ValueError(f"limit must be at least {_SMALLEST_LIMIT}")
    text = text.strip()
    if text.count(FENCE) % 2:
        text += _CLOSING
    if len(text) <= limit:
        return [text] if text else []
    return _Splitter(text, limit).split()


class _Splitter:
    def __init__(self, text: str, limit: int) -> None:
        self._text = text
        self._limit = limit
        self._blocks = [
            _Block(found.start(), *found.span("body"), found.end(), found["language"] or "")
            for found in _BLOCK.finditer(text)
        ]
        self._styles = Styles(text, limit // 4)
        self._block_starts = [block.start for block in self._blocks]

    def split(self) -> list[str]:
        text = self._text
        parts: list[str] = []
        start = 0
        while start < len(text):
            part, cut = self._part_from(start)
            parts += [part] if part else []
            block = self._block_around(cut)
            gap = (_CODE_GAP if block else _PROSE_GAP).match(text, cut, cut + self._limit)
            start = gap.end() if gap else cut
            if block and start == block.body_end:
                start = block.end  # only the closing fence is left, and it has been written
        return parts

    def _part_from(self, start: int) -> tuple[str, int]:
        fence = self._reopening(self._block_around(start))
        opening = self._styles.opening(start) + fence
        reserved = 0
        while True:
            cut = self._find_cut(start, start + self._limit - len(opening) - reserved)
            cut = self._styles.outside_marks(start, cut)
            body = self._text[start:cut].rstrip()
            if not body or (fence and body.strip() == FENCE):
                return "", cut
            closing = self._styles.closing(cut, fence=bool(self._block_around(cut)))
            part = opening + body + closing
            if len(part) <= self._limit:
                return part, cut
            reserved += 1

    def _block_around(self, position: int) -> _Block | None:
        index = bisect_left(self._block_starts, position) - 1
        return self._blocks[index] if index >= 0 and position < self._blocks[index].end else None

    def _reopening(self, block: _Block | None) -> str:
        if not block:
            return ""
        return f"{FENCE}{block.language if len(block.language) <= self._limit // 3 else ''}\n"

    def _find_cut(self, start: int, end: int) -> int:
        if end >= len(self._text):
            return len(self._text)
        block = self._block_around(end)
        if not block:
            return self._cut_prose(start, end)
        end = min(end - len(_CLOSING), block.body_end)
        if block.start > start:
            fits_alone = block.end - block.start <= self._limit
            if fits_alone or end - block.body_start < self._limit // 4:
                return block.start
        start = max(start, min(block.body_start, end - 1))
        return self._last_break(_CODE_BREAKS, start, end) or self._between_characters(start, end)

    def _cut_prose(self, start: int, end: int) -> int:
        index = bisect_left(self._block_starts, end) - 1
        after_code = self._blocks[index].end if index >= 0 else 0
        cut = self._last_break(_PROSE_BREAKS, start, end) or end
        if cut <= after_code:
            return after_code
        start = max(start, after_code)
        for span in _UNBREAKABLE.finditer(self._text, start, end + self._limit):
            if span.end() > cut:
                if start < span.start() < cut and len(span[0]) <= self._limit:
                    return span.start()
                break
        return self._between_characters(start, cut)

    def _last_break(self, kinds: tuple[tuple[str, ...], ...], start: int, end: int) -> int | None:
        """The best kind of break that leaves the part at least half full."""
        earliest = (start + end + 1) // 2
        for marks in kinds:
            found = max(self._text.rfind(mark, earliest, end) for mark in marks)
            if found >= 0:
                return found + 1
        return None

    def _between_characters(self, start: int, cut: int) -> int:
        """Step back from inside an accented letter or a composed emoji."""
        for position in range(cut, max(start, cut - 16), -1):
            following = self._text[position]
            if not (
                "\u200d" in (following, self._text[position - 1])
                or "\U0001f3fb" <= following <= "\U0001f3ff"
                or unicodedata.category(following).startswith("M")
            ):
                return position
        return cut
