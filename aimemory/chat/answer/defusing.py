"""Make text from people and web pages safe to echo: `[silent]` becomes `(silent)`."""

import re

from ...base.code_spans import CODE, FENCE, read_block
from .directives import PART
from .teaching import START

_REST = r"[^\[\]\n]{0,400}"
# The look-ahead turns most brackets away at once.
_DIRECTIVE = (
    r"(?=[ srucf])(?!search\]) {0,3}"
    rf"(?:(?:{PART})(?: {{0,3}}|[,;|] *(?:silent|unknown|(?:reply|react|used|search)[ :]{_REST}))"
    rf"|reply #?\d+: {_REST}|{START}{_REST}"
    r"|(?:(?:stay|remain)s? silent|(?-i:react) [a-z_]{2,32}(?: #?\d+)?)(?=\]\Z))\]"
)
# A lesson's text may be long, or hold brackets or lines. Then only its start is rounded.
_LESSON = rf"\[(?={START})(?!{_REST}\]\()"
_ANY = re.compile(rf"{_LESSON}.*|\[{_DIRECTIVE}", re.IGNORECASE)
# Subscripts, links, numbered choices and a command's `[search terms]` are never obeyed.
_LIVE = re.compile(
    rf"\[(?!(?<=[a-z0-9]\[)(?:silent|unknown)\]"
    rf"|(?<=^\d\. \[)(?:search{_REST}|silent)\]$|search terms?\])"
    rf"(?P<body>{_DIRECTIVE})(?!\(|\[\d+\])|{_LESSON}",
    re.IGNORECASE | re.MULTILINE,
)
_CODE_OR_LIVE = re.compile(rf"(?=[`\[])(?:{CODE}|{_LIVE.pattern})", _LIVE.flags)
# Once markup is removed or an escape decoded, code may end elsewhere and a word may join up.
_MARKUP = re.compile(r"<(?:/?[\w:]{0,9}think|[|｜])", re.IGNORECASE)
_BROKEN = re.compile(
    r"\[(?=(?:[a-z ]{0,8}| {0,3}(?:forget|correct)[\w ,:#]{0,80})[<◁\[\0\r\ud800-\udfff])",
    re.IGNORECASE,
)
_ESCAPED = re.compile(r"\\u005b(?= *[srucf])", re.IGNORECASE)
# It would become a directive once the one inside it is rounded.
_OUTER = re.compile(rf"\[(?= {{0,3}}(?:search[ :]|silent:|react|reply #?\d+:){_REST}\[)", re.I)


def defuse(text: str) -> str:
    """Round the brackets of every directive. Call it last: clipping can cut a code span open."""
    if "\\" in text:
        text = _ESCAPED.sub("(", text)
    if "[" not in text or "]" not in text:
        return text
    has_markup = "◁" in text or "\0" in text or ("<" in text and _MARKUP.search(text))
    if has_markup:
        text = _BROKEN.sub("(", text)
    if not _ANY.search(text):
        return text
    has_code = "`" in text and text.count(FENCE) % 2 == 0 and not has_markup
    return (_CODE_OR_LIVE if has_code else _LIVE).sub(_rounded, _OUTER.sub("(", text))


def _rounded(found: re.Match[str]) -> str:
    if body := found["body"]:
        return f"({body[:-1]})"
    if found[0] == "[":
        return "("
    block = read_block(found[0]) if found[0].startswith(FENCE) else None
    if block and not _ANY.sub("", block[1]).strip(" \t\n.,;:*[]-•"):
        return found[0].replace("[", "(").replace("]", ")")  # echoed alone, it would be obeyed
    return found[0]
