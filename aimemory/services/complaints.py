"""Reads a model server's error, in any of the shapes it comes in, and names the cause."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from .failures import Cause, ServiceError

_QUOTA = re.compile(
    r"insufficient[_ ](quota|credits|balance)|credit[_ ]balance|spend_limit_exceeded"
    r"|billing_hard_limit|key limit exceeded"
)
_KEY = re.compile(
    r"(invalid|incorrect|missing|valid)[_ ](x-)?api[_ -]?key|api[_ ]key[_ ](not valid|invalid)"
)
_CONTEXT = re.compile(
    r"context[_ ](length|size|window)|prompt is too long|too many tokens|input token count"
)
_IMAGES = re.compile(r"(?<![a-z])(images?|vision|multi-?modal|mmproj|webp)(?![a-z])")
_MODERATION = re.compile(r"moderation|flagged|content[_ ](policy|filter|management)")
_MODEL = re.compile(
    r"model_not_found|(invalid|unknown|no such|not a valid|not a chat|failed to load)[_ ]model"
    r"|(?<!/)\bmodels?\b.{0,200}(not found|not exist)|no (models loaded|endpoints found)"
    r"|not_found_error.* model:|not support (chat|embeddings)"
)
_NO_ROUTE = re.compile(r"unexpected endpoint|invalid url|\b(route|cannot (post|get))\b")
_UNSUPPORTED = re.compile(
    r"unsupported[_ ]parameter|not supported|not permitted|extra_forbidden"
    r"|(unrecognized|unknown)[_ ](request )?(argument|parameter|field|name)"
)
_BY_STATUS = {
    404: Cause.NOT_AN_API,
    405: Cause.NOT_AN_API,
    408: Cause.TIMEOUT,
    413: Cause.CONTEXT,
    501: Cause.NOT_AN_API,
    504: Cause.TIMEOUT,
}


@dataclass(frozen=True)
class Complaint:
    status: int
    words: str = field(repr=False)  # lower case; empty if the body was not JSON
    code: int  # the status, or the one that an error inside a 200 stands for

    @classmethod
    def read(cls, status: int, payload: object) -> Complaint | None:
        """None if the response reports no error."""
        match payload:
            case {"error": error} | [{"error": error}, *_] if error:
                pass
            case {"choices": [{"error": error}, *_]} if error:
                pass
            case {"choices": [{"finish_reason": "error"}, *_]}:
                error = None
            case _ if status >= 400:
                error = payload
            case _:
                return None
        match error:
            case {"code": int(code)} if status < 400 and 400 <= code < 600:
                return cls(status, _words(error), code)
        return cls(status, _words(error), status)

    @property
    def cause(self) -> Cause:
        code, words = self.code, self.words
        if code == 402 or _QUOTA.search(words):
            return Cause.QUOTA
        if code == 429:
            return Cause.RATE
        if code == 401 or _KEY.search(words):
            return Cause.KEY
        if _CONTEXT.search(words):
            return Cause.CONTEXT
        if _IMAGES.search(words) and not _MODERATION.search(words):
            return Cause.IMAGES
        if code >= 500:
            return _BY_STATUS.get(code, Cause.SERVER)
        if _NO_ROUTE.search(words):
            return Cause.NOT_AN_API
        if _MODEL.search(words):
            return Cause.MODEL
        if _MODERATION.search(words):
            return Cause.MODERATION
        if code == 403 and words:  # without JSON it is a firewall's page, not a verdict on the key
            return Cause.KEY
        return _BY_STATUS.get(code, Cause.REJECTED if code >= 400 else Cause.SERVER)

    def refuses_field(self, name: str) -> bool:
        """Whether the server does not know the field, as opposed to disliking its value."""
        named = self.status in (400, 422) and name in self.words
        return named and _UNSUPPORTED.search(self.words) is not None

    def as_error(self) -> ServiceError:
        return ServiceError(self.cause, self.code)


def _words(error: object) -> str:
    # Only these fields: others, such as OpenRouter's metadata, quote what a member wrote.
    if isinstance(error, dict):
        parts = [error.get(name) for name in ("code", "type", "param", "message", "detail")]
    else:
        parts = [error]
    texts = [text for part in parts for text in _texts(part)]
    return " ".join(" ".join(texts)[:2000].lower().split())


def _texts(part: object) -> list[str]:
    match part:
        case str():
            return [part]
        case [{"type": str(kind), "loc": [*_, str(name)]}, *_]:  # FastAPI's validation error
            return [kind, name]
        case {"detail": [{"type": str(kind), "loc": [*_, str(name)]}, *_]}:  # Mistral's
            return [kind, name]
    return []
