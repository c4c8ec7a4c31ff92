"""Turns text into words, and a word into the terms under which it is indexed and looked up."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from operator import add

from . import english

_HANGUL = "가-힣"
_HAN = "々\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_KANA = "ぁ-ゖァ-ヺー"
_UNSPACED = f"{_HAN}{_KANA}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_WORD = re.compile(f"[{_HANGUL}]+|[{_UNSPACED}]+|[^\\W_{_HANGUL}{_UNSPACED}]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_HAN_CHARACTER = re.compile(f"[{_HAN}]")


def words_of(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text))


@lru_cache(maxsize=4096)
def terms_of_word(word: str) -> tuple[str, ...]:
    if "가" <= word[0] <= "힣":
        return (word[0], *map(add, word, word[1:]))
    if _IS_UNSPACED(word):
        return (*_HAN_CHARACTER.findall(word), *map(add, word, word[1:]))
    word = word.casefold()
    if word in english.STOP_WORDS:
        return ()
    return (english.stem(word) if word.isascii() and word.isalpha() else word,)


def terms_of(text: str) -> set[str]:
    return set().union(*map(terms_of_word, words_of(text)))
