"""What Red's JSON driver leaves undone."""

from __future__ import annotations

import contextlib
import os
import shutil
from functools import lru_cache
from pathlib import Path

from redbot.core import data_manager


def uses_files() -> bool:
    with contextlib.suppress(RuntimeError):  # none is named, and Config falls back on JSON
        return data_manager.storage_type() == "JSON"
    return True


def folder(name: str) -> Path:
    instance: dict[str, str] = data_manager.basic_config or {}
    return _cogs_folder(instance.get("DATA_PATH")) / name


@lru_cache(maxsize=1)
def _cogs_folder(_data_path: str | None) -> Path:
    """Red resolves it anew each time, which takes as long as reading a page."""
    return data_manager.cog_data_path()


def lacks_file(name: str) -> bool:
    return uses_files() and not (folder(name) / "settings.json").exists()


def names_with_files(prefix: str) -> set[str]:
    found = data_manager.cog_data_path().glob(f"{prefix}*/settings.json")
    return {each.parent.name for each in found}


def create_file(name: str) -> None:
    """The driver writes a new file in place, so a kill or a full disk would leave it damaged.

    A new folder arrives with its file in it, since an empty one tells of a lost file.
    """
    staging = folder(f"{name}-new")
    new = staging / "settings.json"
    try:
        staging.mkdir(exist_ok=True)
        with new.open("wb") as file:  # buffered, since only that reports a short write
            file.write(b"{}")
            file.flush()
            os.fsync(file.fileno())
        if folder(name).exists():
            new.replace(folder(name) / "settings.json")
        else:
            staging.rename(folder(name))
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def remove_leftovers(name: str) -> None:
    """A save that was killed or failed leaves its temporary file, with people's text in it."""
    with contextlib.suppress(OSError):  # a read-only disk can still be read
        for each in folder(name).iterdir():
            if each.name.startswith("settings-") and each.name.endswith(".tmp"):
                each.unlink()


def remove_folders(prefix: str) -> None:
    for pattern in (f"{prefix}-*", prefix):
        for each in data_manager.cog_data_path().glob(pattern):
            shutil.rmtree(each)
