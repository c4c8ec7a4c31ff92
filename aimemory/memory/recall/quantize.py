"""Small forms of an embedding, and arithmetic on them that runs in C without numpy."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence

_ZERO = 128
_SIGN_DIGITS = b"0" * _ZERO + b"1" * (256 - _ZERO)


def usable(vector: Sequence[float]) -> bool:
    """False for one that has no direction: empty, all zero, infinite or not a number."""
    return 1e-30 < math.hypot(*vector) < 1e30


def to_levels(vector: Sequence[float]) -> tuple[bytes, float]:
    """One byte per dimension, and the length of the vector that those bytes stand for."""
    scale = (_ZERO - 1) / max(map(abs, vector))
    levels = bytes([round(value * scale) + _ZERO for value in vector])
    return levels, math.dist(levels, [_ZERO] * len(levels))


def signs(levels: bytes) -> int:
    """One bit per dimension. Vectors that point the same way differ in few of them."""
    return int(levels.translate(_SIGN_DIGITS), 2)


def cosines(vector: Sequence[float], others: Iterable[tuple[bytes, float]]) -> Iterator[float]:
    """By the law of cosines, as `math.dist` is many times faster than a dot product in Python."""
    scale = _ZERO / math.hypot(*vector)
    point = tuple(value * scale + _ZERO for value in vector)
    for levels, length in others:
        yield (_ZERO**2 + length**2 - math.dist(point, levels) ** 2) / (2 * _ZERO * length)
