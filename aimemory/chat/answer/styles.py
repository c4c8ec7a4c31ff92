"""Which Discord formatting is open at a place in a text, so that a split can carry it over."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...base.code_spans import FENCE, INLINE_CODE, mask_code

_DEEPEST = 5
_STYLE = re.compile(
    rf"\\.|```.*?(?:```|\Z)|https?://[^\s<*|~]+|<[^\s<>]+>|{INLINE_CODE}"
    r"|(?P<pair>\*\*|__|~~|\|\|).+?(?P=pair)(?!(?<=\*)\*|(?<=_)_)"
    r"|(?P<star>\*)(?=[^\s*])(?:\*\*|[^*]){1,4000}?(?<!\s)\*(?!\*)"
    r"|\b(?P<under>_)[^_]+_\b|\[[^\[\]\n]+(?P<address>\]\([^\s()\[]+\))",
    re.DOTALL,
)
_LINE = re.compile(r"^(?:>>> (?s:.*)|> .*)", re.MULTILINE)
_QUOTED_BLOCK = re.compile(r"^> ```\w*\n(?:>(?! ```).*\n)+> ```", re.MULTILINE)
_HEADING = re.compile(r"^(?:>>> |> )?(?P<mark>(?:-#|#{1,3}) ).*", re.MULTILINE)
_LINE_MARK = re.compile(r"(?:>>>|>|-#|#{1,3}|[-*]|\d+\.) ")


@dataclass(frozen=True)
class _Span:
    start: int
    end: int
    opening: str
    closing: str = ""


class Styles:
    """The formatting of one text. Marks longer than `room` in all are not carried over."""

    def __init__(self, text: str, room: int) -> None:
        self._text = text
        self._room = room
        masked = mask_code(text)
        self._quoted_blocks = [range(*found.span()) for found in _QUOTED_BLOCK.finditer(text)]
        self._spans = [
            *(_Span(block.start, block.stop, "> ") for block in self._quoted_blocks),
            *(_Span(*x.span(), x[0][: x[0].index(" ") + 1]) for x in _LINE.finditer(masked)),
            *(_Span(x.start("mark"), x.end(), x["mark"]) for x in _HEADING.finditer(masked)),
            *self._inline(0, len(text), _DEEPEST),
        ]

    def opening(self, start: int) -> str:
        """What a part that begins here needs first."""
        marks = "".join(span.opening for span in self._around(start))
        is_mid_line = start and self._text[start - 1] not in "\n"
        if is_mid_line and not marks and _LINE_MARK.match(self._text, start):
            return "\u200b"  # or it would become a quote, a heading or a list
        return marks

    def closing(self, cut: int, *, fence: bool) -> str:
        """What a part that ends here needs last."""
        marks = "".join(span.closing for span in reversed(self._around(cut)))
        quote = "> " if any(cut in block for block in self._quoted_blocks) else ""
        return f"\n{quote}{FENCE}{marks}" if fence else marks

    def outside_marks(self, start: int, cut: int) -> int:
        """Move a cut that would break a mark, or leave one with nothing inside."""
        for span in reversed(self._around(cut)):
            if not self._text[span.start + len(span.opening) : cut].strip() and span.start > start:
                cut = span.start
            elif not self._text[cut : span.end - len(span.closing)].strip():
                cut = span.end
        return cut

    def _around(self, position: int) -> list[_Span]:
        spans = [span for span in self._spans if span.start < position < span.end]
        size = sum(max(len(span.opening), len(span.closing)) for span in spans)
        return spans if size <= self._room else []

    def _inline(self, start: int, end: int, depth: int) -> Iterator[_Span]:
        for found in _STYLE.finditer(self._text, start, end):
            mark = found["ticks"] or found["pair"] or found["star"] or found["under"]
            if not mark and not found["address"]:
                continue
            span = _Span(*found.span(), mark or "[", mark or found["address"])
            yield span
            if depth and not found["ticks"]:
                inside = span.start + len(span.opening), span.end - len(span.closing)
                yield from self._inline(*inside, depth - 1)
