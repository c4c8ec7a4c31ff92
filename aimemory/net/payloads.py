"""JSON to and from servers that follow their own documentation only loosely."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ValidationError, WrapValidator

from .failures import Cause, ServiceError

_T = TypeVar("_T")
_Shape = TypeVar("_Shape", bound=BaseModel)
_LARGE_BYTES = 128 << 10


def _or_none(value: Any, validate: Callable[[Any], Any]) -> Any:
    try:
        return validate(value)
    except ValidationError:
        return None


# A side field of the wrong type reads as missing, and does not cost us the whole answer.
Maybe = Annotated[_T | None, WrapValidator(_or_none)]
# JSON can spell half a surrogate pair, which nothing downstream could encode.
Text = Annotated[str, AfterValidator(lambda text: text.encode(errors="replace").decode())]


def encode(payload: object) -> bytes:
    return json.dumps(payload, ensure_ascii=False).encode(errors="replace")


def decode(body: bytes) -> Any:
    """The JSON value in `body`, or None."""
    # A Python hook lets the event loop take the GIL while a thread reads a large body.
    hook = (lambda found: found) if len(body) > _LARGE_BYTES else None
    try:
        return json.loads(body.decode("utf-8-sig", "replace"), strict=False, object_hook=hook)
    except (ValueError, RecursionError):
        return None


def shaped(shape: type[_Shape], value: object, status: int) -> _Shape:
    try:
        return shape.model_validate(value)
    except ValidationError:
        pass
    raise ServiceError(Cause.NOT_AN_API, status)  # out here, because pydantic quotes its input


async def off_loop_if_large(read: Callable[[], _T], body: bytes) -> _T:
    return await asyncio.to_thread(read) if len(body) > _LARGE_BYTES else read()
