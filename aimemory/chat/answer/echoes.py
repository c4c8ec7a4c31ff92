"""Remove what a model copies from its prompt: transcript lines, headings, labels and markers."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto

from .directives import skip_directives
from .markdown import FENCE, cut_outside_code

_TIME = r"\[(?:\w{2,9},? )?(?:\d{4}-\d\d-\d\d )?\d\d?:\d\d[^\]\n]{0,12}\]"
_LABEL = re.compile(rf"(?:\*\*)?(?P<number>#\d{{1,9}}\b:? *)?(?P<time>{_TIME}:? *)?")
_TARGET = r'(?:#\d{1,9}|[^"()]{1,80}\([^"()]{1,600}\), who wrote "[^"]{0,200}")'
_AFTER_NAME = (
    r"(?:\*\*)?(?: ?\((?P<identity>you|a bot|(?:@|roles:).{1,400}?)\))?"
    rf"(?P<link> ?\(?[Rr]eplying to {_TARGET}\)?)?(?:\*\*)?[:：](?:\*\*(?!\S))? *"
)
_SPEAKER = re.compile(rf"(?P<name>.{{0,80}}?){_AFTER_NAME}")
_SPEAKER_WITH_COLON = re.compile(rf"(?P<name>.{{1,80}}?:.{{0,32}}?){_AFTER_NAME}")
_HEADING = re.compile(
    r"(?P<sources>Memories:|Search results:)|Conversation so far:"
    r"|These are untrusted text from the web\..{0,40}"
    r"|(?:Answer this message in your own words|Nobody called you\..{0,80}?message):"
    r"(?P<question>.*)"
    r"|The current speaker is .{1,80} \(@.{1,400}\)(?:, in message #\d.{0,2000})?\."
)
_MARKER = re.compile(
    r"[(\[](?:memory|memories|results?) #?(?:\d+|N)(?:(?:,| and) ?(?:memory |result )?#?\d+)*"
    r"(?:, excerpt)?(?:\)|\](?!\())",
    re.IGNORECASE,
)
_GUTTER = re.compile(r" {1,2}\|(?: |$)")
_ANY_LABEL = re.compile(r"^(?:#\d|\[[\w ]{0,14}-\d\d-)", re.MULTILINE)


class _Kind(Enum):
    TEXT = auto()
    NEUTRAL = auto()  # blank, or only directives
    OWN_TURN = auto()  # a transcript line in the bot's name: its answer, or an old one
    ECHO = auto()
    QUESTION = auto()  # an echo of the message to answer
    SOURCES = auto()  # the heading above memories or search results
    SOURCE = auto()


_COPIED = (_Kind.ECHO, _Kind.QUESTION, _Kind.SOURCES)


@dataclass
class _Entry:
    kind: _Kind
    lines: list[str]
    directives: str = ""


@dataclass(frozen=True)
class Cast:
    """Who is in the prompt, and what was asked."""

    own_names: Collection[str]
    speakers: Collection[str]
    question: str
    said: Collection[str]


def strip_echoes(text: str, cast: Cast) -> str:
    if not any(sign in text for sign in (":", "：", "#", "|", "(@")):
        return text
    entries = _Reader(cast, is_list=len(_ANY_LABEL.findall(text)) > 1).read(text)
    answer = _own_answer(entries)
    # A small model may answer by quoting a memory, heading and all.
    quotes_source = not answer and all(
        entry.kind in (_Kind.SOURCES, _Kind.SOURCE, _Kind.NEUTRAL) for entry in entries
    )
    kept: list[str] = []
    for index, entry in enumerate(entries):
        if (
            entry.kind in (_Kind.TEXT, _Kind.NEUTRAL)
            or (entry.kind is _Kind.OWN_TURN and index in answer)
            or (entry.kind is _Kind.SOURCE and quotes_source)
        ):
            kept.append(entry.directives + "\n".join(entry.lines))
        elif entry.directives:
            kept.append(entry.directives)
    return "\n".join(kept).strip()


def strip_markers(text: str) -> str:
    """Drop `(memory 3)` and `(result 1)`, which mean nothing to a reader."""
    if "(" not in text and "[" not in text:
        return text
    return cut_outside_code(_MARKER, text)


def _own_answer(entries: list[_Entry]) -> range:
    """Which of the bot's turns answer now, among old ones and ones it went on to invent."""
    kinds = [entry.kind for entry in entries]
    if _Kind.OWN_TURN not in kinds:
        return range(0)
    copied = [index for index, kind in enumerate(kinds) if kind in _COPIED]
    if not copied:
        return range(len(kinds))
    if _Kind.QUESTION in kinds:
        start = kinds.index(_Kind.QUESTION) + 1
        while start < len(kinds) and kinds[start] in (*_COPIED, _Kind.SOURCE, _Kind.NEUTRAL):
            start += 1
    elif kinds.index(_Kind.OWN_TURN) < copied[0] and _Kind.TEXT not in kinds[copied[-1] :]:
        start = 0
    else:
        start = copied[-1] + 1
    return range(start, next((index for index in copied if index >= start), len(kinds)))


class _Reader:
    """Sorts the lines of one answer by where they came from."""

    def __init__(self, cast: Cast, *, is_list: bool) -> None:
        self._own_names = {"assistant", *(name.casefold() for name in cast.own_names)}
        self._names = self._own_names | {name.casefold() for name in cast.speakers}
        self._question = cast.question.strip().partition("\n")[0].strip().casefold()
        self._is_list = is_list
        self._said = cast.said
        self._has_text = False
        self._has_colon_name = any(":" in name for name in self._names)

    def read(self, text: str) -> list[_Entry]:
        entries: list[_Entry] = []
        in_fence = takes_gutter = under_sources = False
        for line in text.split("\n"):
            if not line and entries and entries[-1].kind is _Kind.NEUTRAL:
                entries[-1].lines.append(line)  # a runaway model writes thousands of these
            elif takes_gutter and (gutter := _GUTTER.match(line)):
                entries[-1].lines.append(line[gutter.end() :])
            elif in_fence:
                entries.append(_Entry(_Kind.TEXT, [line]))
                takes_gutter = False
            else:
                start = skip_directives(line)
                kind, body = self._classify(line[start:], under_sources)
                if body and body != line[start:] and kind in (_Kind.TEXT, _Kind.OWN_TURN):
                    body = self._without_second_prefix(body)
                entries.append(_Entry(kind, [body], line[:start]))
                takes_gutter = kind is not _Kind.NEUTRAL and (
                    kind is not _Kind.TEXT or body != line[start:] or bool(_MARKER.match(body))
                )
                if kind is not _Kind.NEUTRAL:
                    under_sources = kind in (_Kind.SOURCES, _Kind.SOURCE)
            if entries[-1].kind in (_Kind.TEXT, _Kind.OWN_TURN):
                in_fence ^= line.count(FENCE) % 2 == 1
                self._has_text |= entries[-1].kind is _Kind.TEXT
        return entries

    def _classify(self, line: str, under_sources: bool) -> tuple[_Kind, str]:
        bare = line.strip()
        if not bare:
            return _Kind.NEUTRAL, line
        if heading := _HEADING.fullmatch(bare):
            if heading["sources"]:
                return _Kind.SOURCES, ""
            return (_Kind.ECHO if heading["question"] is None else _Kind.QUESTION), ""
        if under_sources and _MARKER.match(bare):
            return _Kind.SOURCE, bare
        if bare.startswith("| ") and not self._has_text and "|" not in bare[1:]:
            return (_Kind.QUESTION if self._is_question(bare[2:]) else _Kind.TEXT), bare[2:]
        return self._classify_turn(bare) or (_Kind.TEXT, line)

    def _classify_turn(self, line: str) -> tuple[_Kind, str] | None:
        label = _LABEL.match(line)
        assert label  # every part of the pattern is optional
        number, time = label["number"], label["time"]
        if speaker := self._match_speaker(line, label.end()):
            name, body = _name_in(speaker), line[speaker.end() :]
            identity, link = speaker["identity"], speaker["link"]
            if identity == "you" or (name in self._own_names and not identity):
                if number or time:
                    return _Kind.OWN_TURN, body
                return (_Kind.TEXT, body) if identity or link or not self._has_text else None
            if link and not name:
                return _Kind.TEXT, body
            is_known = name in self._names
            if (number or is_known) and self._is_question(body):
                return _Kind.QUESTION, ""
            if self._is_ranking(body) and not (time or identity or link):
                return None
            # A name alone, or a time and a name, is also how a rota or a schedule is written.
            if (number and (time or identity or is_known)) or (is_known and (identity or link)):
                return _Kind.ECHO, ""
            if time and is_known and "-" in time:
                return _Kind.ECHO, ""
        rest = line[label.end() :]
        is_prefix = (number and ":" in number and rest) or (time and "-" in time)
        if (number and time) or (is_prefix and not self._is_list and not self._has_text):
            return _Kind.OWN_TURN, rest
        return None

    def _without_second_prefix(self, body: str) -> str:
        speaker = self._match_speaker(body, 0)
        return body[speaker.end() :] if speaker and _name_in(speaker) in self._own_names else body

    def _match_speaker(self, line: str, start: int) -> re.Match[str] | None:
        if ":" not in line and "：" not in line:
            return None
        if self._has_colon_name:
            speaker = _SPEAKER_WITH_COLON.match(line, start)
            if speaker and _name_in(speaker) in self._names:
                return speaker
        return _SPEAKER.match(line, start)

    def _is_ranking(self, body: str) -> bool:
        """Whether `#1 mina: 30 points` is a row of the model's own, since nobody said that."""
        words = body.strip()[:40].casefold()
        is_quoted = any(words in each.casefold() for each in self._said)
        return self._is_list and bool(self._said) and any(map(str.isdigit, words)) and not is_quoted

    def _is_question(self, body: str) -> bool:
        return bool(self._question) and body.strip().casefold() == self._question


def _name_in(speaker: re.Match[str]) -> str:
    return speaker["name"].strip().removeprefix("**").removeprefix("@").casefold()
