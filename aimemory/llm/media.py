"""Reads the answers of transcription and image models."""

from __future__ import annotations

import base64
import re
from typing import Annotated

from pydantic import BaseModel, Field

from ..net.failures import Cause, ServiceError
from ..net.payloads import Maybe, Text, shaped
from .requests import Drawing, Endpoint, Picture, Transcription
from .responses import WireBilled, usage_of

PICTURE_BYTES = 10 << 20  # what Discord lets any bot upload

_SIGNATURES = {
    "png": rb"\x89PNG",
    "jpg": rb"\xff\xd8\xff",
    "gif": rb"GIF8",
    "webp": rb"RIFF.{4}WEBP",
}


class _Words(WireBilled):
    text: Text


class _Image(BaseModel):
    b64_json: Maybe[str] = None
    url: Maybe[Text] = None


class _Images(WireBilled):
    data: Annotated[list[_Image], Field(min_length=1)]


def read_transcription(payload: object, status: int, endpoint: Endpoint) -> Transcription:
    answer = shaped(_Words, payload, status)
    return Transcription(answer.text.strip(), usage_of(answer, endpoint))


def read_drawing(payload: object, status: int, endpoint: Endpoint) -> Drawing:
    answer = shaped(_Images, payload, status)
    image, usage = answer.data[0], usage_of(answer, endpoint)
    found = image.b64_json or image.url or ""
    if not (image.b64_json or found.startswith("data:")):
        return Drawing(b"", found, usage)
    try:
        return Drawing(base64.b64decode(found.rpartition(",")[2]), "", usage)
    except ValueError:
        raise ServiceError(Cause.NO_PICTURE) from None


def picture_of(data: bytes) -> Picture:
    """The bytes name the type, so that a server cannot have us post any other kind of file."""
    if len(data) > PICTURE_BYTES:
        raise ServiceError(Cause.TOO_LARGE)
    for extension, signature in _SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            return Picture(data, extension)
    raise ServiceError(Cause.NO_PICTURE)
