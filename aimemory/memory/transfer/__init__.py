"""Memories to and from files. These calls take a while, so run them in a thread."""

from .card import CharacterCard
from .csv_file import write_csv
from .fields import has_fields
from .json_file import write_json
from .problems import MAX_DEPTH, MAX_FILE_BYTES, MAX_LINES, MAX_ROWS, BadFile, Problem
from .reading import Reading, check_size, lorebook_of, read_card, read_file
from .rows import FilePart, LeftOut, Way

__all__ = [
    "MAX_DEPTH",
    "MAX_FILE_BYTES",
    "MAX_LINES",
    "MAX_ROWS",
    "BadFile",
    "CharacterCard",
    "FilePart",
    "LeftOut",
    "Problem",
    "Reading",
    "Way",
    "check_size",
    "has_fields",
    "lorebook_of",
    "read_card",
    "read_file",
    "write_csv",
    "write_json",
]
