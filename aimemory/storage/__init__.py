"""Versioned documents in Red's Config, and the changes that write them."""

from .changes import allow, close, drain, unattended, uninterrupted
from .documents import (
    KNOWN_FIELDS,
    MAIN,
    Cached,
    Damaged,
    Document,
    NewerFormat,
    SaveFailed,
    Upgrade,
    destroy,
    open_config,
    reporting_failure,
    unchanged,
)

__all__ = [
    "KNOWN_FIELDS",
    "MAIN",
    "Cached",
    "Damaged",
    "Document",
    "NewerFormat",
    "SaveFailed",
    "Upgrade",
    "allow",
    "close",
    "destroy",
    "drain",
    "open_config",
    "reporting_failure",
    "unattended",
    "unchanged",
    "uninterrupted",
]
