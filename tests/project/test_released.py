"""What people and other cogs could use in the first release is still there.

`fixtures/released` lists its commands, with `?` after an optional argument, and its settings.
"""

import inspect
import re
from dataclasses import fields
from pathlib import Path

from aimemory import api
from aimemory.cog import AIMemory

ROOT = Path(__file__).resolve().parents[2]
RELEASED = ROOT / "tests" / "fixtures" / "released"


def rows(path):
    return re.findall(r"^\| `(.+?)` \| (.*?) \|", path.read_text(encoding="utf-8"), re.MULTILINE)


def test_every_command_takes_the_arguments_that_it_took():
    today = {each.qualified_name: each.clean_params.values() for each in AIMemory.__cog_commands__}
    lines = (RELEASED / "commands.txt").read_text(encoding="utf-8").splitlines()
    assert lines
    for name, _, arguments in (line.partition(":") for line in lines):
        took, takes = arguments.split(), list(today[name])
        assert [each.name for each in takes[: len(took)]] == [a.rstrip("?") for a in took], name
        assert {each.name for each in takes if each.required} <= set(took), name


def test_every_setting_has_its_name_and_default():
    released, today = rows(RELEASED / "settings.txt"), rows(ROOT / "docs" / "settings.md")
    assert released and set(released) <= set(today)


def test_the_api_takes_the_same_calls_and_gives_the_same_fields():
    for method, names in {
        api.Api.ask: ["channel", "member", "text", "quick"],
        api.Api.recall: ["guild", "question"],
        api.Api.propose: ["member", "body", "title"],
    }.items():
        signature = inspect.signature(method)
        assert list(signature.parameters)[1 : len(names) + 1] == names
        signature.bind(None, **dict.fromkeys(names))
    for record, names in {
        api.SharedMemory: ["id", "title", "body", "pinned"],
        api.MemoryChange: ["guild_id", "memory_id", "action", "memory"],
    }.items():
        assert [field.name for field in fields(record)][: len(names)] == names
