"""What goes into a model call, and what comes out."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = field(default="", repr=False)
    allow_private: bool = False


@dataclass(frozen=True)
class Usage:
    """A count that the server left out is None. `cost` is in USD, as OpenRouter reported it."""

    prompt: int | None
    completion: int | None
    cached: int = 0  # a part of `prompt`
    cost: float | None = None


@dataclass(frozen=True)
class Citation:
    url: str
    title: str


@dataclass(frozen=True)
class Completion:
    text: str
    truncated: bool
    model: str
    usage: Usage
    citations: tuple[Citation, ...] = ()


@dataclass(frozen=True)
class Embeddings:
    vectors: list[list[float]]
    model: str
    usage: Usage
