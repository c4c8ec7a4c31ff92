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


WORDS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen"


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        *((mark, mark[::-1]) for mark in ("**", "*", "_", "__", "~~", "||", "`", "***", "||**")),
        *((mark, "") for mark in (">>> ", "> ", "-# ", "## ", "> -# ")),
        (">>> **", "**"),
        ("[", "](https://a.b)"),
        (">>> ```py\n", "\n```"),
        ("||```\n", "\n```||"),
    ],
)
def test_each_part_is_formatted_as_the_whole(opening, closing):
    parts = split_message(opening + WORDS + closing, 60)
    assert len(parts) > 1
    assert all(x.startswith(opening) and x.endswith(closing) and len(x) <= 60 for x in parts)
    inner = [part.removeprefix(opening).removesuffix(closing) for part in parts]
    assert " ".join(inner) == WORDS


def test_formatting_ends_where_it_ended_and_none_is_made_up():
    assert split_message(f"> {WORDS[:48]}\n{WORDS[:27]}", 60)[1] == WORDS[:27]
    assert split_message(f"Hi\n>>> {WORDS[:48]}\n{WORDS[:27]}", 60)[1] == f">>> {WORDS[:27]}"
    assert split_message("x" * 28 + " > 3 and more", 30)[1] == "\u200b> 3 and more"
    text = "2 * 3 and snake_case " * 6 + "4 * 5"
    assert " ".join(split_message(text, 50)).replace("\u200b", "") == text


@SEEDED
@given(
    st.lists(
        st.sampled_from([*PIECES, "**", "*", "||", "`", "_", "\n> ", "\n>>> ", "\n```\n"]),
        min_size=20,
    ),
    st.integers(20, 90),
)
def test_formatted_parts_fit_and_lose_no_word(pieces, limit):
    text = "".join(pieces)
    parts = split_message(text, limit)
    assert all(part.strip() and len(part) <= limit for part in parts)
    assert "".join(parts).count("x") == text.count("x")


def test_a_quoted_code_block_stays_quoted():
    parts = split_message("> ```py\n" + "> total += 1\n" * 5 + "> ```", 60)
    assert parts == ["> ```py\n" + "> total += 1\n" * count + "> ```" for count in (3, 2)]
