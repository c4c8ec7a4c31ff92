"""The texts that people see, and what a locale's catalogue lacks of them.

`python -m tools.catalogue ko-KR` brings that catalogue in line with the source: it drops what is
no longer used, and adds each new text with an empty translation. The header stays as written.
"""

from __future__ import annotations

import ast
import io
import sys
from collections.abc import Iterator
from pathlib import Path

import jinja2
from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

PACKAGE = Path(__file__).resolve().parents[1] / "aimemory"
_NEW_HEADER = r"""msgid ""
msgstr ""
"Project-Id-Version: aimemory\n"
"Language: {language}\n"
"MIME-Version: 1.0\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Content-Transfer-Encoding: 8bit\n"
"""


def texts() -> dict[str, str]:
    """Each text, with the first file that has it."""
    found: dict[str, str] = {}
    for path in sorted(PACKAGE.rglob("*.py")):
        for text in _texts_in(ast.parse(path.read_text(encoding="utf-8"))):
            found.setdefault(text, path.relative_to(PACKAGE).as_posix())
    for path in sorted(PACKAGE.rglob("*.html")):
        for text in _texts_in_template(path.read_text(encoding="utf-8")):
            found.setdefault(text, path.relative_to(PACKAGE).as_posix())
    return found


def _texts_in_template(source: str) -> Iterator[str]:
    for call in jinja2.Environment().parse(source).find_all(jinja2.nodes.Call):
        match call:
            case jinja2.nodes.Call(
                node=jinja2.nodes.Name(name="_"), args=[jinja2.nodes.Const(value=str(text))]
            ):
                yield text


def _texts_in(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Name("_" | "N_"), args=[ast.Constant(str(text))]):
                yield text
            case ast.Call(func=ast.Attribute(ast.Name("app_commands"), "describe")):
                yield from (ast.literal_eval(option.value) for option in node.keywords)
            case ast.AsyncFunctionDef() | ast.ClassDef() if _has_help(node):
                yield ast.get_docstring(node, clean=False)  # Red looks it up as written


def _has_help(node: ast.AsyncFunctionDef | ast.ClassDef) -> bool:
    decorators = [ast.unparse(each).partition("(")[0] for each in node.decorator_list]
    return any(name.endswith((".command", "group", "cog_i18n")) for name in decorators)


def path_of(locale: str) -> Path:
    return PACKAGE / "locales" / f"{locale}.po"


def update(locale: str) -> int:
    """Gives the number of texts that await a translation."""
    path, old = path_of(locale), _NEW_HEADER.format(language=locale.replace("-", "_"))
    if path.exists():
        old = path.read_text(encoding="utf-8")
    known = {message.id: message.string for message in read_po(io.StringIO(old))}
    wanted, catalogue, entries = texts(), Catalog(), io.BytesIO()
    for text, source in wanted.items():
        catalogue.add(text, known.get(text, ""), locations=[(source, None)]).flags.clear()
    # Babel would write a header of its own, with a date and a template's names and addresses.
    write_po(entries, catalogue, width=0, omit_header=True, include_lineno=False)
    header = old.partition("\n\n")[0].rstrip()
    path.write_bytes(f"{header}\n\n".encode() + entries.getvalue().rstrip() + b"\n")
    return sum(not known.get(text) for text in wanted)


if __name__ == "__main__":
    print(f"Texts to translate: {update(sys.argv[1])}")
