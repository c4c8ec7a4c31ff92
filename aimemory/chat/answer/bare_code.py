"""Fence code that a model wrote without one, where Discord would read `*` and `_` as styling."""

import re

from .directives import skip_directives
from .markdown import FENCE, fenced

# Only openings that no sentence shares.
_OPENING = re.compile(
    r"^(?:(?P<python>(?:async )?def \w+\(.*:|class \w+(?:\(.*\))?:|import [a-z][\w.]*(?: as \w+)?"
    r"|from [\w.]+ import [\w*]+(?:, \w+)*|for \w+(?:, \w+)* in [\w.]+(?:\(.*\)):)"
    r"|(?P<js>(?:export )?(?:async )?function \w+\(.*\{|(?:const|let|var) \w+ = .*[;{])"
    r"|(?P<cpp>#include ?<[\w./]+>)|(?P<sh>#!/.*))$",
    re.MULTILINE,
)
_STATEMENT = re.compile(
    r"[ \t#@})\]]|//|[\w.]+[(\[]|[\w.]+(?:, \w+)* [-+*/]?= |.*[;{]$"
    r"|(?:if|elif|else|for|while|with|try|except|finally)\b.*:$|(?:echo|cd|set|fi|done)\b"
)


def fence_bare_code(text: str) -> str:
    if "\n" not in text or FENCE in text or not _OPENING.search(text):
        return text
    lines = text.split("\n")
    kept: list[str] = []
    start = 0
    while start < len(lines):
        opening = _OPENING.match(lines[start])
        end = _end_of_code(lines, start) if opening else start + 1
        if opening and end > start + 1:
            kept.append(fenced("\n".join(lines[start:end]), opening.lastgroup or ""))
        else:
            kept.append(lines[start])
        start = end
    return "\n".join(kept)


def _end_of_code(lines: list[str], start: int) -> int:
    end = start + 1
    for index in range(end, len(lines)):
        line = lines[index]
        if not line.strip():
            continue
        if skip_directives(line.lstrip()) or not (_STATEMENT.match(line) or _OPENING.match(line)):
            break
        end = index + 1
    return end
