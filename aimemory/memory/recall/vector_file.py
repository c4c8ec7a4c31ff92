"""The SQLite file of a workspace's vectors. Every method blocks, and closes the file again."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from zlib import crc32

import apsw

from . import quantize

_SCHEMA = """
CREATE TABLE IF NOT EXISTS source(model TEXT, dimension INTEGER) STRICT;
CREATE TABLE IF NOT EXISTS vectors(
    id INTEGER PRIMARY KEY, digest INTEGER, checksum INTEGER, length REAL, levels BLOB
) STRICT
"""
_SHORTLIST = 200  # nearest by sign bits, to be scored exactly

# What reading gives when the bytes are not ours. A full or locked disk is not among them.
_DAMAGE = (apsw.CorruptError, apsw.NotADBError, apsw.SQLError, apsw.FormatError, UnicodeError)

Embedded = tuple[int, int, Sequence[float]]  # a memory's id, the digest of its text, its vector


@dataclass
class Contents:
    """What stays in RAM of the file."""

    model: str
    dimension: int = 0
    digests: dict[int, int] = field(default_factory=dict)
    signs: dict[int, int] = field(default_factory=dict)


class _Damaged(Exception):
    pass


class VectorFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.contents: Contents | None = None  # None until loaded, and again once erased

    def load(self, model: str) -> None:
        """Reads the vectors of `model`. Any other file is erased."""
        self.contents = None
        if self._path.exists():
            with self._erased_if_damaged(), self._open() as db:
                self.contents = _read(db, model)
        if self.contents is None:
            self.erase()
            self.contents = Contents(model)

    def add(self, embedded: Sequence[Embedded]) -> None:
        """Vectors of a new dimension come from a new model, so they replace all others."""
        embedded = [entry for entry in embedded if quantize.usable(entry[2])]
        contents = self.contents
        if not (contents and embedded):
            return
        dimension = len(embedded[0][2])
        if contents.dimension and not (contents.dimension == dimension and self._path.exists()):
            self.erase()
            contents = Contents(contents.model)
        rows = []
        for memory_id, digest, vector in embedded:
            if len(vector) == dimension:
                levels, length = quantize.to_levels(vector)
                rows.append((memory_id, digest, crc32(levels), length, levels))
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._erased_if_damaged():
            with self._open(apsw.SQLITE_OPEN_CREATE) as db, db:
                if not contents.dimension:
                    db.execute(_SCHEMA)
                    db.execute("INSERT INTO source VALUES (?, ?)", (contents.model, dimension))
                db.executemany("REPLACE INTO vectors VALUES (?, ?, ?, ?, ?)", rows)
            contents.dimension = dimension
            contents.digests.update((row[0], row[1]) for row in rows)
            contents.signs.update((row[0], quantize.signs(row[4])) for row in rows)
            self.contents = contents

    def drop(self, ids: Collection[int]) -> None:
        if self._path.exists():
            with self._erased_if_damaged(), self._open() as db, db:
                db.executemany("DELETE FROM vectors WHERE id = ?", [(i,) for i in ids])
        if self.contents:
            for memory_id in ids:
                self.contents.digests.pop(memory_id, None)
                self.contents.signs.pop(memory_id, None)

    def nearest(self, model: str, vector: Sequence[float], limit: int) -> list[tuple[int, float]]:
        contents = self.contents
        if not (contents and contents.model == model and contents.signs):
            return []
        if not quantize.usable(vector):
            return []
        with self._erased_if_damaged():
            if len(vector) != contents.dimension or not self._path.exists():
                raise _Damaged
            ids = _shortlist(contents.signs, vector, max(_SHORTLIST, limit))
            with self._open() as db:
                rows = db.execute(
                    "SELECT vectors.id, levels, length"
                    " FROM json_each(?) CROSS JOIN vectors ON vectors.id = value",
                    (json.dumps(ids),),
                ).fetchall()
            if len(rows) != len(ids) or not all(_sound(*row[1:], len(vector)) for row in rows):
                raise _Damaged
            cosines = quantize.cosines(vector, (row[1:] for row in rows))
            found = zip((row[0] for row in rows), cosines, strict=True)
            return sorted(found, key=lambda pair: -pair[1])[:limit]
        return []

    def erase(self) -> None:
        self.contents = None
        self._path.unlink(missing_ok=True)
        self._path.with_name(f"{self._path.name}-journal").unlink(missing_ok=True)

    @contextmanager
    def _open(self, flags: int = 0) -> Iterator[apsw.Connection]:
        with closing(apsw.Connection(str(self._path), apsw.SQLITE_OPEN_READWRITE | flags)) as db:
            # Without it, a deleted vector stays readable in the file's free pages.
            db.pragma("secure_delete", True)
            yield db

    @contextmanager
    def _erased_if_damaged(self) -> Iterator[None]:
        try:
            yield
        except (_Damaged, *_DAMAGE):
            self.erase()


def _read(db: apsw.Connection, model: str) -> Contents | None:
    dimension = db.execute("SELECT dimension FROM source WHERE model = ?", (model,)).get
    if dimension is None:
        return None
    contents = Contents(model, dimension)
    for memory_id, digest, checksum, length, levels in db.execute("SELECT * FROM vectors"):
        if not _sound(levels, length, dimension) or crc32(levels) != checksum:
            raise _Damaged
        contents.digests[memory_id] = digest
        contents.signs[memory_id] = quantize.signs(levels)
    return contents


def _sound(levels: object, length: object, dimension: int) -> bool:
    sized = isinstance(levels, bytes) and len(levels) == dimension
    return sized and isinstance(length, float) and 1 <= length < 1e6


def _shortlist(signs: dict[int, int], vector: Sequence[float], size: int) -> list[int]:
    if len(signs) <= size:
        return list(signs)
    wanted = quantize.signs(quantize.to_levels(vector)[0])
    distances = [(wanted ^ other).bit_count() for other in signs.values()]
    farthest = sorted(distances)[size - 1]
    near = list(compress(signs, map(farthest.__ge__, distances)))
    near.sort(key=lambda memory_id: (wanted ^ signs[memory_id]).bit_count())
    return near[:size]
