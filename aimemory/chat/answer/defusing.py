"""Make text from people and web pages safe to echo: `[silent]` becomes `(silent)`."""

import re

from .directives import KEYWORD, directives_in_fence, find_directives
from .markdown import FENCE
from .reading import read_answer

_ROUNDED = str.maketrans("[]", "()")
_ESCAPED_BRACKET = re.compile(r"\\u005b", re.IGNORECASE)
# A keyword, or a bracket and letters broken by something that reading removes or decodes.
_SUSPECT = re.compile(rf"{KEYWORD}|\[[ \t]*[a-z]{{0,6}}[<◁\[\\\0\r\ud800-\udfff]", re.IGNORECASE)


def defuse(text: str) -> str:
    """Round the brackets of every directive. Call it last: clipping can cut a code span open."""
    if "[" not in text and "\\u005" not in text:
        return text
    if not _SUSPECT.search(text) and not _ESCAPED_BRACKET.search(text):
        return text
    text = _round_directives(text)
    if FENCE in text:
        # Echoed alone, a fence of directives is obeyed.
        parts = text.split(FENCE)
        for index in range(1, len(parts), 2):
            if directives_in_fence(FENCE + parts[index] + FENCE):
                parts[index] = parts[index].translate(_ROUNDED)
        text = FENCE.join(parts)
    if read_answer(text).had_directive:
        # One that only appears once the text is cleaned, such as `[sil<think></think>ent]`.
        return _ESCAPED_BRACKET.sub("(", text).translate(_ROUNDED)
    return text


def _round_directives(text: str) -> str:
    pieces: list[str] = []
    position = 0
    for _, (start, end) in find_directives(text):
        pieces += text[position:start], text[start:end].translate(_ROUNDED)
        position = end
    return "".join([*pieces, text[position:]])
