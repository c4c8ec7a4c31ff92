"""`explain`, with which each module of this package registers the refusals that it words."""

from __future__ import annotations

from functools import singledispatch

from ..base.errors import Refusal


@singledispatch
def explain(refusal: Refusal) -> str:
    """The cause, then the fix, in the language of the current locale."""
    raise NotImplementedError(f"No words are registered for {type(refusal).__name__}")
