"""The file in which an index is kept: a header, its slots, and its SQLite database.

Every method blocks. It is written in place: a torn file fails its checksum like any damaged one.
"""

from __future__ import annotations

import struct
import sys
import unicodedata
from hashlib import blake2b
from pathlib import Path
from zlib import crc32

import apsw
import Stemmer

_HEADER = struct.Struct("<16sQI")  # who made it, the size of the slots, the checksum of the rest


def _maker() -> bytes:
    """Differs once anything changes that turns text into terms, without anybody having to say."""
    libraries = (
        apsw.sqlite_lib_version(),
        unicodedata.unidata_version,
        Stemmer.version(),
        Path(Stemmer.__file__).stat().st_size,  # its version is not always raised
        sys.byteorder,
    )
    code = b"".join(each.read_bytes() for each in sorted(Path(__file__).parent.glob("*.py")))
    return blake2b(repr(libraries).encode() + code, digest_size=16).digest()


# At import, since an update changes the files under the running code.
_MAKER = _maker()


class IndexFile:
    """One index on disk."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> tuple[bytes, bytes] | None:
        """The slots and the database. None unless this very code wrote them, and they are whole."""
        try:
            with self.path.open("rb") as file:
                maker, size, checksum = _HEADER.unpack(file.read(_HEADER.size))
                if maker != _MAKER or size > self.path.stat().st_size:
                    return None
                slots, database = file.read(size), file.read()
        except (OSError, struct.error):
            return None
        return (slots, database) if checksum == _checksum(slots, database) else None

    def write(self, slots: bytes, database: bytes) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        header = _HEADER.pack(_MAKER, len(slots), _checksum(slots, database))
        with self.path.open("wb") as file:
            file.writelines((header, slots, database))

    def erase(self) -> None:
        if self.path.exists():
            self.path.unlink()


def _checksum(slots: bytes, database: bytes) -> int:
    return crc32(database, crc32(slots, len(slots)))
