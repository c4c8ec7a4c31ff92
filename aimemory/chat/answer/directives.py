"""Find `[silent]`, `[reply 12]`, `[react 👍 12]`, `[used 3, 7]` and `[search words]`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .markdown import cut_out, find_outside_code, read_block

KEYWORD = r"\[[ \t]*(?:(?:stay|remain)s? (?=silent))?(?P<keyword>silent|reply|react|used|search)"

_CANDIDATE = re.compile(
    rf"(?P<emphasis>\*{{0,2}})(?P<doubled>\[)?{KEYWORD}(?P<argument>[^\[\]\n]{{0,400}})"
    r"(?:\](?(doubled)\])(?P=emphasis)(?!\(|\[\d+\])|(?P<cut_off>\Z))",  # not a Markdown link
    re.IGNORECASE,
)
_PICTURE = (
    "[©®\u203c-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
    "[\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]*"
)
_EMOJI = re.compile(
    r"<a?:\w+:\d+>|:[\w+-]+:|[#*0-9]\ufe0f?\u20e3"
    rf"|[\U0001f1e6-\U0001f1ff]{{2}}|{_PICTURE}(?:\u200d{_PICTURE})*"
)
_NEXT_DIRECTIVE = re.compile(r"[,;|] *(silent|reply|react|used|search)\b", re.IGNORECASE)
_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"[^\d\s,;:=#&<>()\"'.…-]+")
_EMOJI_NAME = re.compile(r"[: ]+([a-z][a-z_]+)(?: #?(\d+))? *")
_REPLY_WITH_TEXT = re.compile(r"(?: #?(\d+))?: +(\S.*)")
_CODE_EXPRESSION = re.compile(r"[=+*/,%-] |for search\b")
_LINE_START = re.compile(r"(?:^|\n|\]) ?\Z")
_LINE_END = re.compile(r" ?(?:\n|\[|\Z)")
_NEXT_WORD = re.compile(r" [a-z]")
_EMPTY_ITEM = re.compile(r"^[-*•] *$\n?", re.MULTILINE)
_SPACES = re.compile(r"[ \t]*")
# What a model writes around a number, or copies from an example in place of one.
_FILLER = re.compile(
    r"[nmxy]|ids?|numbers?|labels?|none|null|emoji|to|on|with|and|message|memory|memories"
    r"|(?:message|memory)_(?:ids?|number)",
    re.IGNORECASE,
)
_EXAMPLE_QUERIES = frozenset({"", "words", "words to look up", "query", "your query", "n"})


@dataclass(frozen=True)
class Reaction:
    emoji: str
    target: int | None


@dataclass(frozen=True)
class Directive:
    """What one pair of brackets asks for. A copied example asks for nothing."""

    silent: bool = False
    reply_to: int | None = None
    reactions: tuple[Reaction, ...] = ()
    used: tuple[int, ...] = ()
    search: str | None = None
    text: str = ""  # an answer written inside the brackets


def find_directives(text: str) -> list[tuple[Directive, tuple[int, int]]]:
    """Each directive outside code, with its span."""
    if "[" not in text:
        return []
    return [
        (directive, candidate.span())
        for candidate in find_outside_code(_CANDIDATE, text)
        if (directive := _read(text, candidate))
    ]


def take_directives(text: str) -> tuple[str, list[Directive]]:
    """The text without its directives, and the directives."""
    text = directives_in_fence(text) or text
    found = [each for each in find_directives(text) if not _is_prose(text, *each)]
    if not found:
        return text, []
    directives = [directive for directive, _ in found]
    rest = _EMPTY_ITEM.sub("", cut_out(text, (span for _, span in found)))
    if not rest.strip(" \t\n.,;:-\"'"):
        rest = ""
    return "\n".join(filter(None, [*(each.text for each in directives), rest])), directives


def directives_in_fence(text: str) -> str | None:
    """The body of the block, if the text is one fence that holds only directives."""
    block = read_block(text)
    if not block:
        return None
    body = block[1]
    found = find_directives(body)
    return body if found and not cut_out(body, (span for _, span in found)).strip() else None


def skip_directives(line: str) -> int:
    """Where the line goes on after the directives that open it."""
    position = 0
    while (candidate := _CANDIDATE.match(line, position)) and _read(line, candidate):
        spaces = _SPACES.match(line, candidate.end())
        position = spaces.end() if spaces else candidate.end()
    return position


def _read(text: str, candidate: re.Match[str]) -> Directive | None:
    keyword = candidate["keyword"].lower()
    argument = text[candidate.start("argument") : candidate.end("argument")]
    before = text[max(candidate.start() - 3, 0) : candidate.start()]
    is_subscript = before[-1:].isascii() and (before[-1:].isalnum() or before.endswith("_"))
    if argument[:1].isalpha() or (is_subscript and not argument.startswith((" ", ":"))):
        return None
    if candidate["cut_off"] is not None:
        # The token cap may have cut a number short, so it is dropped without being obeyed.
        return Directive() if keyword in ("used", "reply") and _numbers(argument) else None
    opens_line = bool(_LINE_START.search(before))
    ends_line = bool(_LINE_END.match(text, candidate.end()))
    if keyword != "silent" and not argument.strip():
        # "Press [Search]" names a button, and "x = [reply]" is a list.
        at_edge = (opens_line or ends_line) and "=" not in before and candidate["keyword"].islower()
        return Directive() if at_edge or (opens_line and ends_line) else None
    directive = _read_several(keyword, argument) or _read_one(keyword, argument)
    is_alone = before[-1:] in "\n" and text[candidate.end() : candidate.end() + 1] in "\n"
    if not directive and candidate["keyword"] == "react" and is_alone:
        return _read_emoji_name(argument)
    return directive


def _read_one(keyword: str, argument: str) -> Directive | None:
    return _READERS.get(keyword.lower(), _read_search)(argument)


def _read_several(keyword: str, argument: str) -> Directive | None:
    """As in `[used 3, react 👍]`. A query or an answer may itself hold such words."""
    first, *rest = _NEXT_DIRECTIVE.split(argument)
    if not rest or keyword == "search":
        return None
    if keyword == "reply" and (answer := _REPLY_WITH_TEXT.fullmatch(argument)) and answer[1]:
        return None
    arguments = [first, *rest[1::2]]
    read = list(map(_read_one, [keyword, *rest[::2]], arguments))
    parts = [each for each in read if each and not each.text]
    is_list_of_names = not "".join(arguments).strip()
    return merged(parts) if len(parts) == len(read) and not is_list_of_names else None


def merged(parts: Sequence[Directive]) -> Directive:
    """The first link and the first query win. Reactions and uses add up."""
    return Directive(
        silent=any(each.silent for each in parts),
        reply_to=next((each.reply_to for each in parts if each.reply_to is not None), None),
        reactions=tuple(dict.fromkeys(one for each in parts for one in each.reactions)),
        used=tuple(dict.fromkeys(number for each in parts for number in each.used)),
        search=next((each.search for each in parts if each.search), None),
    )


def _is_prose(text: str, directive: Directive, span: tuple[int, int]) -> bool:
    """As in "Use the [search bar] at the top": obeying it would cost the sentence."""
    inside = re.fullmatch(r"[A-Za-z] ", text[max(span[0] - 2, 0) : span[0]])
    return bool(
        (directive.silent or directive.search) and inside and _NEXT_WORD.match(text, span[1])
    )


def _numbers(argument: str) -> list[int] | None:
    """The numbers in the argument, or None if it is ordinary words."""
    if all(_FILLER.fullmatch(word) for word in _WORD.findall(argument)):
        return [int(number) for number in _NUMBER.findall(argument)]
    return None


def _read_silent(argument: str) -> Directive | None:
    is_directive = not argument.strip(" \t.") or argument.lstrip().startswith(":")
    return Directive(silent=True) if is_directive else None


def _read_reply(argument: str) -> Directive | None:
    numbers = _numbers(argument)
    if numbers is not None:
        return Directive(reply_to=numbers[0] if numbers else None)
    if found := _REPLY_WITH_TEXT.fullmatch(argument):
        return Directive(reply_to=int(found[1]) if found[1] else None, text=found[2])
    return None


def _read_react(argument: str) -> Directive | None:
    emojis = _EMOJI.findall(argument)
    numbers = _numbers(_EMOJI.sub(" ", argument))
    if numbers and not emojis and "emoji" not in argument.lower():
        return None  # "[React 18]"
    if numbers is None and not emojis:
        return None
    target = numbers[0] if numbers else None
    return Directive(reactions=tuple(Reaction(emoji, target) for emoji in emojis))


def _read_emoji_name(argument: str) -> Directive | None:
    found = _EMOJI_NAME.fullmatch(argument)
    if not found:
        return None
    return Directive(reactions=(Reaction(f":{found[1]}:", int(found[2]) if found[2] else None),))


def _read_used(argument: str) -> Directive | None:
    numbers = _numbers(argument)
    if numbers is None or argument.lstrip().startswith("-"):
        return None
    return Directive(used=tuple(numbers))


def _read_search(argument: str) -> Directive | None:
    query = argument.strip().removeprefix(":").strip()
    if argument[:1] not in " \t:" or _CODE_EXPRESSION.match(query):
        return None
    if query.count('"') == 2 and query[0] == query[-1] == '"':
        query = query[1:-1].strip()
    return Directive(search=None if query.strip("<>.… ").lower() in _EXAMPLE_QUERIES else query)


_READERS: dict[str, Callable[[str], Directive | None]] = {
    "silent": _read_silent,
    "reply": _read_reply,
    "react": _read_react,
    "used": _read_used,
}
