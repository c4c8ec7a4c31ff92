"""A memory's subject, audience and expiry, as a file writes them."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from typing import Any

from ..records import Audience, Text

FIELDS = ("about", "audience", "expires")

_MAX_AUDIENCE = 500  # as many channels as a server can have
_YEAR_10000 = 253_402_300_800
_DATE_LENGTH = len("2030-01-31")


class UnreadableField(ValueError):
    """A field whose value cannot be read. Its argument is the field's name."""


def with_fields(text: Text, written: Mapping[str, object]) -> Text:
    """A value that cannot be read is refused: without its audience a secret would be public."""
    values = {}
    for name, read in _READERS.items():
        if (value := written.get(name, "")) not in ("", []):
            try:
                values[name] = read(value)
            except (ValueError, OverflowError):
                raise UnreadableField(name) from None
    return replace(text, **values) if values else text


def as_json(text: Text) -> dict[str, object]:
    """Ids are strings, because JavaScript and jq round numbers this large."""
    values = (text.about and str(text.about), [str(id_) for id_ in text.audience], text.expires)
    return {name: value for name, value in zip(FIELDS, values, strict=True) if value}


def as_cells(text: Text) -> tuple[str, str, str]:
    """Ids are mentions, because a spreadsheet rounds numbers this large."""
    return (
        f"<@{text.about}>" if text.about else "",
        " ".join(f"<#{id_}>" for id_ in text.audience),
        datetime.fromtimestamp(text.expires, timezone.utc).isoformat() if text.expires else "",
    )


def _id(value: object, sign: str) -> int:
    found = re.fullmatch(rf"<{sign}([0-9]{{1,19}})>|([0-9]{{1,19}})", str(value).strip())
    if not found or not 0 < (id_ := int(found[1] or found[2])) < 2**63:
        raise ValueError
    return id_


def _audience(value: object) -> Audience:
    places = value if isinstance(value, list) else str(value).replace(",", " ").split()
    if not 0 < len(places) <= _MAX_AUDIENCE:
        raise ValueError
    return tuple(sorted({_id(each, "#") for each in places}))


def _expiry(value: object) -> int:
    """Unix seconds or ISO 8601, in UTC unless it says otherwise. A date lasts to its end."""
    if isinstance(value, str):
        moment = datetime.fromisoformat(value.replace("Z", "+00:00"))
        moment += timedelta(days=len(value) <= _DATE_LENGTH)
        value = int(moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp())
    if type(value) is not int or not 0 < value < _YEAR_10000:
        raise ValueError
    return value


_READERS: dict[str, Callable[[object], Any]] = {
    "about": lambda value: _id(value, "@!?"),
    "audience": _audience,
    "expires": _expiry,
}


def has_fields(text: Text) -> bool:
    return bool(text.about or text.audience or text.expires)
