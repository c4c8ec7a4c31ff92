import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aimemory.chat.answer import split_message

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=150)
PIECES = ["word", "가나다", " ", ". ", "\n", "\n\n", "    ", "x" * 45, "👩‍💻", "[a b](c)"]


def content(text):
    return re.sub(r"```|py|\s", "", text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" \n", []),
        ("x" * 30, ["x" * 30]),
        ("A first paragraph\n\nNext. And more", ["A first paragraph", "Next. And more"]),
        ("This is a sentence. And this is one", ["This is a sentence.", "And this is one"]),
        ("あ" * 20 + "。" + "い" * 20, ["あ" * 20 + "。", "い" * 20]),
        ("Please go see [the big docs](url)", ["Please go see", "[the big docs](url)"]),
        ("x" * 28 + "👩‍💻", ["x" * 28, "👩‍💻"]),
        ("Run this:\n```py\na = 1\nb = 2\n```", ["Run this:", "```py\na = 1\nb = 2\n```"]),
        (
            "```py\nif ready:\n    go()\n    stop()\n```",
            ["```py\nif ready:\n    go()\n```", "```py\n    stop()\n```"],
        ),
    ],
)
def test_breaks_are_natural(text, expected):
    assert split_message(text, 30) == expected


def test_a_long_code_block_keeps_every_line():
    lines = [f"    value_{number} = {number}" for number in range(170)]
    parts = split_message("\n".join(["```python", *lines, "```"]))
    assert len(parts) == 2
    assert all(part.startswith("```python\n") and part.endswith("\n```") for part in parts)
    assert [line for part in parts for line in part.split("\n")[1:-1]] == lines


def test_a_limit_with_no_room_for_fences_is_refused():
    with pytest.raises(ValueError, match="at least"):
        split_message("text", 5)


@SEEDED
@given(
    st.lists(st.sampled_from([*PIECES, "\n```py\n", "\n```\n"]), min_size=20), st.integers(20, 90)
)
def test_parts_fit_balance_and_lose_nothing(pieces, limit):
    text = "".join(pieces)
    parts = split_message(text, limit)
    assert all(part.strip() and len(part) <= limit and part.count("```") % 2 == 0 for part in parts)
    assert "".join(map(content, parts)) == content(text)


@SEEDED
@given(st.text("`a \n", min_size=30), st.integers(20, 40))
def test_any_run_of_backticks_stays_balanced(text, limit):
    parts = split_message(text, limit)
    assert all(part.strip() and len(part) <= limit and part.count("```") % 2 == 0 for part in parts)
    assert "".join(parts).count("a") >= text.count("a")
