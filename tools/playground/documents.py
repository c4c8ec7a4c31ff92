"""Loads a zip of documents as a source, as a manager would."""

from __future__ import annotations

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path

from lab.redlab import Lab, text_of

MANUAL = Path(__file__).resolve().parents[2] / "docs"
MANUAL_QUESTION = "Can a manager read my drafts?"
_ADD = "!memory source add"


class NotLoaded(Exception):
    """Carries what the bot said about it."""


@dataclass(frozen=True)
class Documents:
    name: str
    data: bytes

    @classmethod
    def at(cls, path: Path) -> Documents:
        """A file as it is, or a folder's Markdown as a zip."""
        if not path.is_dir():
            return cls(path.name, path.read_bytes())
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for page in sorted(path.rglob("*.md")):
                archive.write(page, page.relative_to(path))
        return cls(f"{path.resolve().name}.zip", packed.getvalue())


async def load(lab: Lab, documents: Documents) -> None:
    """In #other, so that the model's context in #general starts empty."""
    print(f"\n{lab.admin.name}: {_ADD} (with {documents.name})", flush=True)
    attachments = [(documents.name, documents.data)]
    command = await lab.admin.send(lab.other, _ADD, attachments=attachments)

    def said() -> str:
        return "\n".join(map(text_of, lab.sent_after(command.id)))

    await lab.until(lambda: said() and "Reading…" not in said())
    if "Added" not in said():
        raise NotLoaded(said())
    print(f"{lab.bot.user.name}: {said()}", flush=True)
