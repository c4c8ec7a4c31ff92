"""The file in which an index is kept: a header, and the parts that the index gives.

Every method blocks. It is written in place: a torn file fails its checksum like any damaged one.
"""

from __future__ import annotations

import struct
import sys
import unicodedata
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path
from zlib import crc32

import apsw
import Stemmer

_HEADER = struct.Struct("<16sI4Q")  # who made it, the checksum of the parts, and their sizes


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

    def read(self) -> list[bytes] | None:
        """None unless this very code wrote it, and it is whole."""
        try:
            with self.path.open("rb") as file:
                maker, checksum, *sizes = _HEADER.unpack(file.read(_HEADER.size))
                if maker != _MAKER or _HEADER.size + sum(sizes) != self.path.stat().st_size:
                    return None
                parts = list(map(file.read, sizes))
        except (OSError, struct.error):
            return None
        return parts if checksum == _checksum(parts) else None

    def write(self, parts: Sequence[bytes]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("wb") as file:
            file.writelines((_HEADER.pack(_MAKER, _checksum(parts), *map(len, parts)), *parts))

    def erase(self) -> None:
        if self.path.exists():
            self.path.unlink()


def _checksum(parts: Sequence[bytes]) -> int:
    checksum = 0
    for part in parts:
        checksum = crc32(part, checksum ^ len(part))
    return checksum
