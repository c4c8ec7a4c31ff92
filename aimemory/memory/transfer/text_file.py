"""Text and Markdown: one memory per paragraph or list item, titled by the heading above it."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, tee, zip_longest
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ..records import MAX_TITLE
from .problems import MAX_DEPTH, BadFile, Problem
from .rows import Row, checked_text, split_lines

_WINDOW_LINES = 50
_FRONT_MATTER = re.compile(r"---\n(?:\w[\w-]*:.*\n(?:[ -].*\n){0,50}){1,50}---\n")
_TYPED_BULLET = re.compile(r"^([ \t]*)[•◦▪●○■·ㆍ・][ \t]*")
# "2025. 5. 3." opens a Korean date, not item 2025.
_ITEM_MARKER = re.compile(r"\s*(?:[-+*]|\d+\)|\d+\.(?! \d+\.))(?:\s+|$)")
_COMMENT = re.compile(r"<!--[^>]*-->")


@dataclass
class _Block:
    kind: Literal["heading", "paragraph", "item", "code"]
    text: str
    start: int  # lines, from 0
    end: int


def read_text(content: str) -> Iterator[Row]:
    if front := _FRONT_MATTER.match(content):
        content = "\n" * front[0].count("\n") + content[front.end() :]
    # Word processors, web pages and IMEs leave spaces that Markdown does not count as spaces.
    content = content.replace("\u00a0", " ").replace("\u3000", " ")
    lines = [_TYPED_BULLET.sub(r"\1- ", line) for line in split_lines(content)]
    blocks = _with_code_attached(b for b in _blocks(lines) if not _COMMENT.fullmatch(b.text))
    opening = list(islice(blocks, 3))
    if len(opening) < 3:
        _refuse_bare_lines([block for block in opening if block.kind != "heading"])
    current, ahead = tee(chain(opening, blocks))
    heading = lead_in = ""
    for block, following in zip_longest(current, islice(ahead, 1, None)):
        if block.kind != "item":
            lead_in = ""
        if block.kind == "heading":
            heading = block.text and checked_text(block.text, block.text, block.start + 1).title
        elif following and following.kind == "item" and _is_lead_in(block):
            lead_in = block.text[:-1]
        elif block.text:
            yield Row(checked_text(block.text, lead_in or heading, block.start + 1))


def _tokens(lines: list[str]) -> list[Token]:
    """Blocks only: a memory keeps its inline Markdown, which Discord draws."""
    parser = MarkdownIt("zero", {"maxNesting": 2 * MAX_DEPTH + 3})
    parser.enable(["fence", "heading", "hr", "lheading", "list"])
    parser.disable(["normalize", "inline", "text_join"])
    return parser.parse("\n".join(lines))


def _blocks(lines: list[str]) -> Iterator[_Block]:
    """Parses a window at a time: a whole file's tokens make the garbage collector pause the bot."""
    start, size = 0, _WINDOW_LINES
    while start + size < len(lines):
        blocks = list(_window(lines, start, start + size))
        resume = blocks.pop().start if blocks else start + size  # the last may be cut short
        yield from blocks
        start, size = resume, size * 2 if resume == start else _WINDOW_LINES
    yield from _window(lines, start, len(lines))


def _window(lines: list[str], first: int, stop: int) -> Iterator[_Block]:
    tokens = _tokens(lines[first:stop])
    for token, following in zip_longest(tokens, tokens[1:]):
        if token.map is None:
            continue
        start, end = first + token.map[0], first + token.map[1]
        # The parser skips what lies past its own nesting limit, without a word.
        if token.type == "list_item_open" and token.level > 2 * MAX_DEPTH:
            raise BadFile(Problem.TOO_DEEP, start + 1, str(MAX_DEPTH))
        if token.type == "fence" and token.level == 0:
            closed = end - start > 1 and lines[end - 1].strip().startswith(token.markup)
            if not closed and stop == len(lines):
                raise BadFile(Problem.UNCLOSED_FENCE, start + 1)
            yield _Block("code", textwrap.dedent("\n".join(lines[start:end])), start, end)
        elif token.type == "list_item_open" and token.level == 1:
            yield _Block("item", _item_text(lines[start:end]), start, end)
        elif following and following.type == "inline" and token.level == 0:
            text = "\n".join(line.strip() for line in following.content.split("\n"))
            yield _Block("heading" if _is_heading(token, text) else "paragraph", text, start, end)


def _is_heading(token: Token, text: str) -> bool:
    if token.markup in ("-", "="):  # under a sentence, a line of dashes is a divider
        return len(text) <= MAX_TITLE and "\n" not in text and not text.endswith((".", "!", "。"))
    return token.type == "heading_open"


def _item_text(lines: list[str]) -> str:
    """Wrapped lines, nested items and code stay with their item."""
    marker = _ITEM_MARKER.match(lines[0])
    first = lines[0][marker.end() if marker else 0 :]
    rest = textwrap.dedent("\n".join(line.rstrip() for line in lines[1:]))
    return f"{first.rstrip()}\n{rest}".strip()


def _with_code_attached(blocks: Iterator[_Block]) -> Iterator[_Block]:
    """Code belongs to the text that touches or introduces it."""
    last = next(blocks, None)
    if last is None:
        return
    for block in blocks:
        belongs = last.end == block.start or last.text.endswith(":")
        if block.kind == "code" and last.kind in ("paragraph", "item") and belongs:
            checked_text(last.text, "", last.start + 1)  # stops a text that grows without end
            last.text, last.end = f"{last.text}\n{block.text}", block.end
        else:
            yield last
            last = block
    yield last


def _is_lead_in(block: _Block) -> bool:
    return block.kind == "paragraph" and block.text.endswith(":") and len(block.text) <= MAX_TITLE


def _refuse_bare_lines(blocks: list[_Block]) -> None:
    if len(blocks) != 1 or blocks[0].kind != "paragraph" or "```" in blocks[0].text:
        return
    lines = blocks[0].text.split("\n")
    wrapped = lines[0][:1].isupper() and any(line[:1].islower() for line in lines)
    if len(lines) > 2 and not wrapped:
        raise BadFile(Problem.LINES_OR_PARAGRAPH, blocks[0].start + 1)
