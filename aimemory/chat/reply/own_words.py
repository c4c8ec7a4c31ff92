"""Holds the text that the model wants to keep to what the speaker has typed."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date

import discord

from ...conversation.content import without_block_quotes
from ...conversation.transcript import Transcript, TranscriptLine
from ...knowledge.evidence.check import supports, text_to_keep
from ...knowledge.evidence.stems import content_stems
from ...knowledge.names import named_in
from ...memory.entries import reworded
from ...memory.records import Text
from ...memory.subject import filled_in
from .turn import Turn

_EARLIER_MESSAGES = 3
# A message with no content words but these states nothing, and points at another.
_REQUEST = frozenset(
    content_stems(
        "please pls remember memorize save store note down keep mind forget memory add above "
        "previous last message said wrote now later too thank wrong update correct fix "
        "기억해 기억해줘 저장해 저장해줘 메모해 줘 주세요 둬 좀 꼭 그거 이거 그것 이것 그걸 "
        "방금 위에 말한 거 내용 잊지 마"
    )
)
_THE_SPEAKER = re.compile(r"(?:the )?(?:current )?(?:user|speaker)\b|사용자[는가의]", re.IGNORECASE)


class OwnWords:
    """What the speaker typed in this call and just before. No quote, forward or file is in it."""

    def __init__(self, turn: Turn, transcript: Transcript) -> None:
        self._turn, self._speaker = turn, turn.call.author
        question = transcript.question
        pointed_at = transcript.subjects or transcript.talk
        earlier = list(filter(self._is_own, pointed_at))[-_EARLIER_MESSAGES:][::-1]
        self._asked = "\n".join(filter(None, map(self._typed, question)))
        self._earlier = list(filter(None, map(self._typed, earlier)))
        raw = [line.message.content for line in (*question, *earlier) if line.message]
        self._mentioned = Text(" ".join([turn.call.text, *raw])).mentioned

    def new_text(self, restatement: str) -> Text | None:
        """With its subject filled in. None if the speaker has stated nothing."""
        if not (source := self._source_of(restatement)):
            return None
        text = Text.checked(self._with_mentions(self._kept(restatement, source), self._mentioned))
        guild, speaker = self._turn.call.guild, self._speaker.id
        if guild is None:
            return text
        if (text := filled_in(text, speaker, {guild.me.id})).about or text.mentioned:
            return text
        # A restatement has names where the message had "I" or a mention.
        named = named_in(text.body, guild, {speaker, *self._mentioned} - {guild.me.id})
        if _THE_SPEAKER.match(text.body):
            named = [speaker]
        if len(named) > 1:
            said = filled_in(Text(self._with_mentions(source, self._mentioned)), speaker)
            named = [each for each in named if each == said.about]
        return replace(text, about=named[0]) if named else text

    def corrected(self, old: Text, old_as_read: str, restatement: str) -> Text | None:
        """The words that stay may come from the memory. The new ones must be the speaker's."""
        known = set(content_stems(old_as_read))
        added = " ".join(w for w in restatement.split() if not known.issuperset(content_stems(w)))
        if not (source := self._source_of(added or restatement)):
            return None
        name, today = self._name_in(restatement), self._today()
        rests_on_both = (
            added
            and supports(source, added, name, today)
            and supports(f"{old_as_read}\n{source}", restatement, name, today)
        )
        body = restatement if rests_on_both else self._kept(restatement, source)
        return reworded(old, self._with_mentions(body, self._mentioned | old.mentioned), old.title)

    def _source_of(self, restatement: str) -> str:
        """The question, unless that only points at an earlier message: "remember that"."""
        claimed = set(content_stems(restatement)) - _REQUEST
        asked = set(content_stems(self._asked)) - _REQUEST
        if not claimed & asked:
            shared = [len(claimed.intersection(content_stems(each))) for each in self._earlier]
            if any(shared):
                return self._earlier[shared.index(max(shared))]
        return self._asked if asked else ""

    def _kept(self, restatement: str, source: str) -> str:
        return text_to_keep(restatement, source, self._name_in(restatement), sent=self._today())

    def _name_in(self, restatement: str) -> str:
        nickname, username = self._speaker.display_name, self._speaker.name
        return nickname if nickname.casefold() in restatement.casefold() else username

    def _today(self) -> date:
        return discord.utils.utcnow().astimezone(self._turn.settings.zone).date()

    def _is_own(self, line: TranscriptLine) -> bool:
        message, reposts = line.message, self._turn.core.reposts
        author = message and (reposts.author_of(message.id) or message.author.id)
        return author == self._speaker.id

    def _typed(self, line: TranscriptLine) -> str:
        mention = f"@{self._turn.own_names[0]}"
        said = line.said.removeprefix(mention).removesuffix(mention).lstrip(" ")
        return without_block_quotes(said).strip()

    def _with_mentions(self, text: str, ids: set[int]) -> str:
        """The model reads a mention as `@name`. Stored as an id, it survives a new nickname."""
        guild = self._turn.call.guild
        members = filter(None, map(guild.get_member, ids)) if guild else ()
        for member in sorted(members, key=lambda each: -len(each.display_name)):
            text = re.sub(
                rf"@{re.escape(member.display_name)}(?![A-Za-z0-9_])", member.mention, text
            )
        return text
