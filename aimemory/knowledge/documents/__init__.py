"""Turns files and web sites into passages. Knows nothing of Discord."""

from ...base.unread import Skipped, Unread, Unreadable
from .files import read_file, read_files
from .formats import readable
from .limits import MOST_BYTES
from .results import Progress, Read
from .sites import read_page, read_site
from .worker import read_apart

__all__ = [
    "MOST_BYTES",
    "Progress",
    "Read",
    "Skipped",
    "Unread",
    "Unreadable",
    "read_apart",
    "read_file",
    "read_files",
    "read_page",
    "read_site",
    "readable",
]
