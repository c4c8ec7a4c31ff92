"""Tells whether a restatement changes a message's numbers, days or times."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal

from .stems import content_stems, fold

_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_TEENS = "fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_KOREAN_ONES = "한 두 세 네 다섯 여섯 일곱 여덟 아홉"
_KOREAN_TENS = "열 스물 서른 마흔 쉰 예순 일흔 여든 아흔"


def _counted(words: str, start: int, step: int = 1) -> dict[str, int]:
    return {word: start + at * step for at, word in enumerate(words.split())}


_ENGLISH = _counted(f"{_ONES} {_TEENS}", 0) | _counted(_ORDINALS, 1) | _counted("once twice", 1)
_ENGLISH_TENS = _counted(_TENS, 20, 10)
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SCALES |= {"k": 10**3, "백": 100, "천": 10**3, "만": 10**4, "억": 10**8}
_KOREAN = _counted(_KOREAN_ONES, 1) | _counted(_KOREAN_TENS, 10, 10) | {"스무": 20}
_KOREAN_ALONE = _counted("하나 둘 셋 넷", 1)
_VALUES = _ENGLISH | _ENGLISH_TENS | _KOREAN | _KOREAN_ALONE
_COUNTERS = "마리|명|개|시|살|번|달|잔|권|대|장|병|판|곳|채|가지|사람"
_NUMBER = re.compile(
    rf"""(?:(?P<digits>(?:(?<![^\s(])-)?\d{{1,30}}(?:,\d{{3}}(?!\d)){{0,9}}(?:\.\d{{1,30}})?)
    | \b(?P<words>(?:{"|".join(_ENGLISH_TENS)})(?:[ -](?:{"|".join(_ENGLISH)}))?\b
        | (?:{"|".join(_ENGLISH)})\b | a(?=\ (?:dozen|hundred|thousand|million))
        | (?:{"|".join(_KOREAN)}){{1,2}}(?=\ ?(?:{_COUNTERS}))
        | (?:{"|".join(_KOREAN_ALONE)})(?=[이을은를가]|\b)))
    (?P<scale>\ ?(?:dozen|hundred|thousand|million|billion)\b|k\b|[백천만억]{{1,2}})?""",
    re.VERBOSE,
)
_NUMBER_WORD = re.compile("|".join(sorted(_VALUES, key=len, reverse=True)))

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_KOREAN_DAYS = "월화수목금토일"
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_DAY = rf"\b(?:{'|'.join(_DAYS)})s?\b|[{_KOREAN_DAYS}]요일"
_MONTH = rf"\b(?:{'|'.join(month for month in _MONTHS if month != 'may')})\b"
_ANY_MONTH = rf"\b(?:{'|'.join(_MONTHS)})\b"
_DATE = re.compile(
    rf"\d{{4}}-\d\d-\d\d|\b\d\d?(?:st|nd|rd|th)? (?:of )?{_ANY_MONTH}|\b(?:19|20)\d\d(?!\d)년?"
    rf"|{_ANY_MONTH} \d\d?(?!\d)|\d\d?월(?: ?\d\d?일)?|{_DAY}|{_MONTH}|(?<=\bin )may\b"
)
_SHORT_NAME = re.compile(
    r"\b(?:mon|tues?|wed|thu|thurs|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)\b"
)
_DAYS_AWAY = {
    0: r"today|tonight|this (?:morning|evening|week|month|year)|\bnow\b|오늘|올해|이번",
    -1: "yesterday|last night|어제|어젯",
    -2: "그저께|그제",
    1: "tomorrow|내일",
    2: "모레",
    -7: "last week|지난 ?주",
    7: "next week|다음 ?주",
    -30: "last month|지난 ?달",
    30: "next month|다음 ?달",
    -365: "last year|작년",
    365: "next year|내년",
}
# One in the place of the other changes what a number or a day means.
_OPPOSITES = (
    (r"\d ?a\.?m\b|오전|새벽", r"\d ?p\.?m\b|오후|저녁"),
    (r"\bbefore\b|이전|전에|전까지", r"\bafter\b|이후|후에"),
    (
        r"\b(?:at least|more than|minimum)\b|이상|최소|초과",
        r"\b(?:at most|up to|(?:less|fewer) than|maximum)\b|이하|최대|미만",
    ),
)
_CLOCK = re.compile(r"(?<![\d:])(\d\d?)(?::(\d\d)(?![\d:])|시 ?(?:(\d\d?) ?분|(반)(?!드시)))")
_SINO_ONES = "일이삼사오육칠팔구"
_WON = re.compile(rf"(?<![\w.])(?:[{_SINO_ONES}]?[십백천]|[{_SINO_ONES}]?만){{1,8}}(?= ?원)")

_Mark = Decimal | str  # a number, or the first letters of a day's or a month's name


class Quantities:
    """The numbers, days and times that a message states."""

    def __init__(self, message: str, sent: date | None) -> None:
        said = _in_digits(message)
        stated = _marks(said) | {name[:3] for name in _SHORT_NAME.findall(said)}
        days = _days_meant(said, stated, sent)
        self._dated = stated | {mark for day in days for mark in _marks_of(day)}
        self._counts = list(_numbers(said))
        # "One of her friends" counts nothing, and "a year" may be restated as "one year".
        free = set() if self._counts else {Decimal(1)}
        free |= {Decimal(2)} if re.search(r"\b(?:both|couple|pair)\b", said) else set()
        self._allowed = stated | free
        self._sides = [_sides(pair, said) for pair in _OPPOSITES]

    def are_changed_by(self, restatement: str) -> bool:
        """A date may stand for a word like "yesterday", if it is right for the message's day."""
        claim = _in_digits(restatement)
        if not _marks(" ; ".join(_DATE.findall(claim))) <= self._dated:
            return True
        for number, thing in _numbers(_DATE.sub(" ; ", claim)):
            of_that_thing = {each for each, counted in self._counts if thing and counted == thing}
            if number not in (of_that_thing or self._allowed):
                return True
        return any(
            sides and _sides(pair, claim) - sides
            for pair, sides in zip(_OPPOSITES, self._sides, strict=True)
        )


def _sides(pair: tuple[str, str], text: str) -> set[str]:
    return {side for side in pair if re.search(side, text)}


def _in_digits(text: str) -> str:
    """Folded, with a time of day or a Korean sum as one number: 8.30 for 8:30, 50000 for 오만."""
    return _WON.sub(_won, _CLOCK.sub(_time_of_day, fold(text)))


def _time_of_day(found: re.Match[str]) -> str:
    minutes = 30 if found[4] else int(found[2] or found[3])
    return f"{found[1]}.{minutes:02}{'' if found[2] else '시'}"


def _won(found: re.Match[str]) -> str:
    total = 0
    for digit, unit in re.findall(f"([{_SINO_ONES}]?)(.)", found[0]):
        count = _SINO_ONES.index(digit) + 1 if digit else 0
        if unit == "만":
            total = (total + count or 1) * _SCALES[unit]
        else:
            total += (count or 1) * _SCALES.get(unit, 10)
    return str(total)


def without_quantities(text: str) -> str:
    return _NUMBER.sub(" ", _DATE.sub(" ", _in_digits(text)))


def _numbers(text: str) -> Iterator[tuple[Decimal, str]]:
    """Each number, with the stem of the word that follows it."""
    for found in _NUMBER.finditer(text):
        if found["digits"]:
            value = Decimal(found["digits"].replace(",", ""))
        else:
            parts = [_VALUES[word] for word in _NUMBER_WORD.findall(found["words"])]
            value = Decimal(sum(parts or [1]))
        for scale in re.findall("[a-z]+|[가-힣]", found["scale"] or ""):
            value *= _SCALES[scale]
        following = re.match(r" ?([^\W\d]*)", text[found.end() : found.end() + 40])
        yield value, "".join(content_stems(following[1])[:1]) if following else ""


def _marks(text: str) -> set[_Mark]:
    names = re.findall(f"{_DAY}|{_ANY_MONTH}", text)
    english = (_DAYS[_KOREAN_DAYS.index(name[0])] if "요일" in name else name for name in names)
    return {*(number for number, _ in _numbers(text)), *(name[:3] for name in english)}


def _marks_of(day: date) -> set[_Mark]:
    names = (_DAYS[day.weekday()][:3], _MONTHS[day.month - 1][:3])
    return {*map(Decimal, (day.year, day.month, day.day)), *names}


def _days_meant(said: str, stated: set[_Mark], sent: date | None) -> list[date]:
    if sent is None:
        return []
    near = [sent + timedelta(days) for days in range(-7, 14)]
    return [
        *(sent + timedelta(days) for days, words in _DAYS_AWAY.items() if re.search(words, said)),
        *(day for day in near if _DAYS[day.weekday()][:3] in stated),
    ]
