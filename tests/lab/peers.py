"""Other products' files, in the shapes that those products write."""

from __future__ import annotations

import base64
import json
import sqlite3
import struct
import zlib
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from lab.provider import PNG

_AFTER_HEADER = 33


def png_with(kind: bytes = b"tEXt", **cards: object) -> bytes:
    chunks = b""
    for keyword, card in cards.items():
        text = base64.b64encode(json.dumps(card, ensure_ascii=False).encode())
        packed = {b"tEXt": text, b"zTXt": b"\0" + zlib.compress(text), b"iTXt": bytes(4) + text}
        chunk = kind + keyword.encode() + b"\0" + packed[kind]
        chunks += struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return PNG[:_AFTER_HEADER] + chunks + PNG[_AFTER_HEADER:]


def aiuser_database(cogs: Path, rows: Iterable[tuple[Any, ...]]) -> sqlite3.Connection:
    """Left open, with its rows still in the write-ahead log, as a running cog may have it."""
    (cogs / "AIUser").mkdir(exist_ok=True)
    database = sqlite3.connect(cogs / "AIUser" / "embeddings.sqlite", isolation_level=None)
    database.execute("PRAGMA journal_mode = WAL")
    columns = "guild_id, memory_name, memory_text, user, channel"
    database.execute(f"CREATE TABLE memories (id INTEGER PRIMARY KEY, embedding, {columns})")
    database.executemany(f"INSERT INTO memories ({columns}) VALUES (?, ?, ?, ?, ?)", rows)
    return database


def chroma_database(cogs: Path, entries: Mapping[int, Mapping[str, str]]) -> None:
    """The tables and columns of ChromaDB 1.5 that hold names and texts. `entries` is by server."""
    (folder := cogs / "Assistant" / "chromadb").mkdir(parents=True)
    with closing(sqlite3.connect(folder / "chroma.sqlite3", isolation_level=None)) as database:
        run = database.execute
        run("CREATE TABLE collections (id, name)")
        run("CREATE TABLE segments (id, scope, collection)")
        run("CREATE TABLE embeddings (id INTEGER PRIMARY KEY, segment_id, embedding_id)")
        run("CREATE TABLE embedding_metadata (id, key, string_value)")
        for guild, texts in entries.items():
            run("INSERT INTO collections VALUES (?, ?)", (f"c{guild}", f"assistant-{guild}"))
            for scope in ("VECTOR", "METADATA"):
                run(
                    "INSERT INTO segments VALUES (?, ?, ?)", (f"{scope}{guild}", scope, f"c{guild}")
                )
            for name, text in texts.items():
                row = run("INSERT INTO embeddings VALUES (NULL, ?, ?)", (f"METADATA{guild}", name))
                for pair in (("model", "small"), ("text", text)):
                    run("INSERT INTO embedding_metadata VALUES (?, ?, ?)", (row.lastrowid, *pair))


def snapshot(folder: Path) -> dict[Path, tuple[int, bytes]]:
    paths = [folder, *folder.rglob("*")]
    return {p: (p.stat().st_mtime_ns, p.read_bytes() if p.is_file() else b"") for p in paths}
