"""Tell code from prose as Discord does: every three backticks open or close a block."""

import re
from collections.abc import Iterable, Iterator

FENCE = "```"
LANGUAGE = r"[A-Za-z0-9_+#.-]{0,20}"
INLINE_CODE = r"(?<!`)(?P<ticks>``?)(?!`)(?:(?!```)[^\n])+?(?<!`)(?P=ticks)(?!`)"
CODE = rf"```(?s:.*?)(?:```|\Z)|{INLINE_CODE}"

_CODE = re.compile(CODE)
_BLOCK = re.compile(rf"```(?:(?P<language>{LANGUAGE})[ \t]*\n)?(?P<body>.*?)(?:```)?", re.DOTALL)
_FENCE_LINE = re.compile(rf" *(?P<fence>`{{3,}}|~{{3,}}) ?(?P<language>{LANGUAGE})")
_BLOCK_START = re.compile(rf"{LANGUAGE}[ \t]*(?:\n|\Z)")


def mask_code(text: str) -> str:
    """A copy with the same length and lines, whose code is blanked out."""
    if "`" not in text:
        return text
    return _CODE.sub(lambda code: "\n".join("\0" * len(x) for x in code[0].split("\n")), text)


def find_outside_code(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    return pattern.finditer(mask_code(text))


def cut_outside_code(pattern: re.Pattern[str], text: str) -> str:
    return cut_out(text, (match.span() for match in find_outside_code(pattern, text)))


def cut_out(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Remove the spans, with the spaces and the empty lines that they would leave behind."""
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    kept = [text[: edges[1]]]
    for start, end in zip(edges[2::2], edges[3::2], strict=True):
        piece = text[start:end]
        spaced = kept[-1].endswith((" ", "\t"))
        kept[-1] = kept[-1].rstrip(" \t")
        if not kept[-1] and len(kept) > 1:
            kept.pop()
        if not kept[-1] or kept[-1].endswith("\n"):
            piece = piece.lstrip(" \t").removeprefix(": ").removeprefix("\n")
            if kept[-1].endswith("\n\n"):
                piece = piece.lstrip("\n")
        elif spaced and piece[:1] not in tuple(" \n.,;:!?)。"):
            piece = " " + piece
        if piece:
            kept.append(piece)
    return "".join(kept)


def read_block(text: str) -> tuple[str, str] | None:
    """The language and the body, if the text is one code block and nothing else."""
    block = _BLOCK.fullmatch(text)
    if not block or FENCE in block["body"]:
        return None
    return block["language"] or "", block["body"]


def fenced(code: str, language: str = "") -> str:
    return f"{FENCE}{language}\n{_disarm_fences(code)}\n{FENCE}"


def normalise_fences(text: str) -> str:
    """Rewrite `~~~` and four-backtick fences, which Discord does not draw."""
    if "~~~" not in text and "````" not in text:
        return text
    lines = text.split("\n")
    opening = ""
    # A lone row of tildes is as often a decoration as a fence.
    tildes_pair_up = lines.count("~~~") > 1
    for index, line in enumerate(lines):
        found = _FENCE_LINE.fullmatch(line.rstrip())
        if not opening:
            if found and (found["language"] or "`" in line or (line == "~~~" and tildes_pair_up)):
                opening = found["fence"]
                lines[index] = line if opening == FENCE else FENCE + found["language"]
        elif found and found["fence"].startswith(opening) and not found["language"]:
            lines[index] = line if found["fence"] == FENCE else FENCE
            opening = ""
        elif opening != FENCE:
            lines[index] = _disarm_fences(line)
    return "\n".join(lines)


def close_fence(text: str) -> str:
    """Close a block that was cut off. Three backticks in a sentence are escaped instead."""
    if text.count(FENCE) % 2 == 0:
        return text
    *earlier, after = text.split(FENCE)
    before = FENCE.join(earlier)
    if not after.strip():
        return before.rstrip()
    if not before.rpartition("\n")[2].strip() or _BLOCK_START.match(after):
        return f"{text}\n{FENCE}"
    return before + r"\`\`\`" + after


def _disarm_fences(code: str) -> str:
    # Discord has no escape inside a block; a zero-width space keeps the block in one piece.
    return re.sub(r"``(?=`)", "``\u200b", code)
