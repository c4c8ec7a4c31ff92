"""The texts that people see, and what a locale's catalogue lacks of them.

`python -m tools.catalogue ko-KR` brings that catalogue in line with the source: it drops what is
no longer used, and adds each new text with an empty translation.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

PACKAGE = Path(__file__).resolve().parents[1] / "aimemory"


def texts() -> dict[str, str]:
    """Each text, with the first file that has it."""
    found: dict[str, str] = {}
    for path in sorted(PACKAGE.rglob("*.py")):
        for text in _texts_in(ast.parse(path.read_text(encoding="utf-8"))):
            found.setdefault(text, path.relative_to(PACKAGE).as_posix())
    return found


def _texts_in(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Name("_" | "N_"), args=[ast.Constant(str(text))]):
                yield text
            case ast.AsyncFunctionDef() | ast.ClassDef() if _has_help(node):
                yield ast.get_docstring(node, clean=False)  # Red looks it up as written


def _has_help(node: ast.AsyncFunctionDef | ast.ClassDef) -> bool:
    decorators = [ast.unparse(each).partition("(")[0] for each in node.decorator_list]
    return any(name.endswith((".command", "group", "cog_i18n")) for name in decorators)


def path_of(locale: str) -> Path:
    return PACKAGE / "locales" / f"{locale}.po"


def update(locale: str) -> int:
    """Gives the number of texts that await a translation."""
    path, old = path_of(locale), Catalog(locale=locale.replace("-", "_"), project="aimemory")
    if path.exists():
        with path.open("rb") as file:
            old = read_po(file)
    wanted = texts()
    known = {message.id: message.string for message in old if message.id}
    for text in known:
        old.delete(text)
    for text, source in wanted.items():
        old.add(text, known.get(text, ""), locations=[(source, None)]).flags.clear()
    with path.open("wb") as file:
        write_po(file, old, width=0, include_lineno=False)
    return sum(not known.get(text) for text in wanted)


if __name__ == "__main__":
    print(f"Texts to translate: {update(sys.argv[1])}")
