"""Names that providers take, and output that stays within its room."""

import json
import random
import re

from aimemory.llm.requests import Tool
from aimemory.toolbox.offers import ToolRequest, safe_names
from aimemory.toolbox.results import MOST_FILE_BYTES, ToolFile, ToolResult, for_model
from aimemory.toolbox.tools import KnownTool


def test_every_tool_gets_a_safe_name_of_its_own():
    names = ["a.b", "a_b", "a b", "날씨", "시간", "9", "", "x" * 128, "x" * 127 + "y", "one_a_b"]
    tools = [
        KnownTool("mcp", group, Tool(name, "", {}), None)
        for group in ("one", "둘")
        for name in names
    ]
    named = safe_names(tools)
    assert list(named.values()) == tools
    assert all(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", name) for name in named)


def test_output_is_one_quoted_line_within_its_room():
    rng = random.Random(1)
    for _ in range(300):
        text = "".join(rng.choices('a한"\\\n\0', k=rng.randrange(900)))
        room = rng.randrange(200, 1500)
        shown = for_model(ToolResult(text), room).text
        _heading, quoted, *notes = shown.split("\n")
        assert len(shown) <= room and text.startswith(json.loads(quoted))
        assert bool(notes) == (json.loads(quoted) != text)
    for_model(ToolResult("half \ud83d"), 500).text.encode()


def test_files_past_discords_limits_are_left_out_and_the_model_is_told():
    files = [ToolFile("huge", bytes(MOST_FILE_BYTES + 1)), *[ToolFile("a.png", b"1")] * 5]
    result = for_model(ToolResult("", files=files), 2000)
    assert [each.name for each in result.files] == ["a.png"] * 4 and "left out" in result.text


def test_the_caller_sees_characters_that_would_be_invisible():
    arguments = {"to": "안녕\u202e\U000e0041"}
    shown = ToolRequest(None, "send", arguments=arguments).shown_arguments
    assert "안녕\\u202e" in shown and json.loads(shown) == arguments
