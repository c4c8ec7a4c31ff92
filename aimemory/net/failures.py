"""Why a call to an outside service failed."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from ..base.errors import Refusal


class Cause(Enum):
    """What went wrong with an outside service."""

    BAD_URL = "bad_url"
    PRIVATE_ADDRESS = "private_address"
    UNREACHABLE = "unreachable"  # with `sent`, the connection broke after the request left
    PROXY = "proxy"
    REDIRECT = "redirect"
    NOT_AN_API = "not_an_api"
    KEY = "key"
    QUOTA = "quota"
    RATE = "rate"
    OVER_RATE = "over_rate"  # one request is larger than the rate limit, so waiting cannot help
    NOT_IN_PLAN = "not_in_plan"
    DATA_POLICY = "data_policy"
    BLOCKED = "blocked"  # by a guardrail, or for the host's region
    MODEL = "model"
    CONTEXT = "context"
    IMAGES = "images"  # the model or server takes no images, or not this one
    TOOLS = "tools"
    EMBEDDINGS = "embeddings"
    NO_AUDIO_ROUTE = "no_audio_route"
    NO_IMAGE_ROUTE = "no_image_route"
    NO_PICTURE = "no_picture"  # an image model answered, but its image could not be had
    MODERATION = "moderation"
    REJECTED = "rejected"
    SERVER = "server"
    TIMEOUT = "timeout"
    INTERRUPTED = "interrupted"  # a stream ended before the answer did
    TOO_LARGE = "too_large"
    JSON_DISABLED = "json_disabled"
    LIMITER = "limiter"


@dataclass(eq=False)
class ServiceError(Refusal):
    """A failed call to an outside service. It holds no body or key, so it is safe to log."""

    cause: Cause
    status: int | None = None
    sent: bool = True  # False when no server can have seen the request
    attempts: int = 1  # requests that reached the server, if `sent`

    def __str__(self) -> str:
        return self.cause.value if self.status is None else f"{self.cause.value} ({self.status})"
