"""A Red in another process and environment, which has no SDK and no way to the network."""

from __future__ import annotations

import asyncio
import json
import os
import re
import shutil
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
STOCK_PYTHON = CHECKOUT / ".cache" / "stock-red" / "bin" / "python"
WHEELS = CHECKOUT / ".cache" / "wheels"


def offline(wheels: Path = WHEELS) -> dict[str, str]:
    """An environment in which pip sees `wheels` and nothing else, whatever the machine sets."""
    inherited = ("PIP_", "PYTHON", "GIT_")
    return {name: value for name, value in os.environ.items() if not name.startswith(inherited)} | {
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "PIP_FIND_LINKS": str(wheels),
        "PIP_NO_INDEX": "1",
    }


def run(*command: str | Path, cwd: Path) -> str:
    done = subprocess.run(command, cwd=cwd, env=offline(), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def copy_working_tree(target: Path) -> Path:
    """What a commit of everything would hold, so that uncommitted work is tested too."""
    listing = run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=CHECKOUT)
    for name in listing.split("\0"):
        if (CHECKOUT / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, target / name)
    return target


@dataclass
class StockRed:
    process: asyncio.subprocess.Process
    data_dir: Path

    @property
    def shared_lib(self) -> Path:
        return self.data_dir / "cogs" / "Downloader" / "lib"

    async def type(self, text: str, *files: Path, until: str = ".", click: bool = False) -> str:
        """Type `text` as the owner; return what the bot says until the pattern `until` matches."""
        self.process.stdin.write(
            json.dumps([text, until, list(map(str, files)), click]).encode() + b"\n"
        )
        line = await self.process.stdout.readline()
        assert line, "Red exited"
        said = json.loads(line)
        assert re.search(until, said), f"{text!r} was answered with {said!r}"
        return said


@asynccontextmanager
async def stock_red(
    folder: Path, *, python: Path = STOCK_PYTHON, wheels: Path = WHEELS
) -> AsyncIterator[StockRed]:
    """Start Red in `folder`, outside the checkout. The same `folder` again is a restart."""
    data_dir = folder / "red"
    data_dir.mkdir(exist_ok=True)
    process = await asyncio.create_subprocess_exec(
        python,
        Path(__file__).with_name("stock_red_process.py"),
        data_dir,
        cwd=folder,
        env=offline(wheels) | {"PYTHONPATH": str(CHECKOUT / "tests")},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    try:
        yield StockRed(process, data_dir)
    except BaseException:
        if process.returncode is None:
            process.kill()
        raise
    finally:
        process.stdin.close()
        await process.wait()
    assert process.returncode == 0, "Red raised; see its standard error"
