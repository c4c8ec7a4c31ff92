"""Versioned documents in Red's Config, and the changes that write them."""

from .changes import allow, close, drain, unattended, uninterrupted
from .documents import (
    KNOWN_FIELDS,
    MAIN,
    Cached,
    Damaged,
    Document,
    Missing,
    NewerFormat,
    Ownerless,
    SaveFailed,
    Upgrade,
    destroy,
    open_config,
    reporting_failure,
    stored_ids,
    stored_names,
    unchanged,
)
from .files import lacks_file

__all__ = [
    "KNOWN_FIELDS",
    "MAIN",
    "Cached",
    "Damaged",
    "Document",
    "Missing",
    "NewerFormat",
    "Ownerless",
    "SaveFailed",
    "Upgrade",
    "allow",
    "close",
    "destroy",
    "drain",
    "lacks_file",
    "open_config",
    "reporting_failure",
    "stored_ids",
    "stored_names",
    "unattended",
    "unchanged",
    "uninterrupted",
]
