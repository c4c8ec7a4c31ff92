from dataclasses import replace

import pytest

from aimemory.chat.answer import Answer, Reaction, Shown, defuse, read_answer

ALL = Shown(("silent", "reply", "react", "used", "search"), memories=(3, 7))
NOTHING = Answer("", False, None, (), (), None, had_directive=True)
THUMB = (Reaction("👍", None),)

DIRECTIVES = [
    (" [Silent] ", {"silent": True}),
    ("**[ SILENT ]**.", {"silent": True}),
    ("*[silent]*", {"silent": True}),
    ("[[silent]]", {"silent": True}),
    ("[silent: not for me]", {"silent": True}),
    ("```\n[silent]\n```", {"silent": True}),
    ("```text\n[react 👍]\n[used 3]\n```", {"reactions": THUMB, "used": (3,)}),
    ("[silent] Bye", {"silent": True, "text": "Bye"}),
    ("[reply 12]\nHi", {"reply_to": 12, "text": "Hi"}),
    ("[Reply to #12]: Hi", {"reply_to": 12, "text": "Hi"}),
    ("[reply:12][reply 13] Hi", {"reply_to": 12, "text": "Hi"}),
    ("[reply 12: Hi there]", {"reply_to": 12, "text": "Hi there"}),
    ("[react 👍] [used N]", {"reactions": THUMB}),
    ("[react👍][react: 👍]", {"reactions": THUMB}),
    ("[react 👍🏽 #12]", {"reactions": (Reaction("👍🏽", 12),)}),
    ("[react 1️⃣ 2]", {"reactions": (Reaction("1️⃣", 2),)}),
    ("[react 🇰🇷👩‍💻]", {"reactions": (Reaction("🇰🇷", None), Reaction("👩‍💻", None))}),
    ("[react :party_2: 4]", {"reactions": (Reaction(":party_2:", 4),)}),
    ("[react <a:party:123> 4]", {"reactions": (Reaction("<a:party:123>", 4),)}),
    ("[react heart]", {"reactions": (Reaction(":heart:", None),)}),
    ("Seoul [used 3, 7].", {"used": (3, 7), "text": "Seoul."}),
    ("서울입니다[used 3]", {"used": (3,), "text": "서울입니다"}),
    ("A [used 3 and #7] [used 3] B", {"used": (3, 7), "text": "A B"}),
    ("A\n\n[used 3]\n\nB", {"used": (3,), "text": "A\n\nB"}),
    ("Seoul\n[used 3, 1", {"text": "Seoul"}),
    ('Rain?\n[search: "Seoul weather"]', {"search": "Seoul weather", "text": "Rain?"}),
    ("[search `tar` flags]", {"search": "`tar` flags"}),
    ("[reply N] [react EMOJI N] [used <ids>] [search words to look up]", {}),
    ("Hi [used 3, 7, react 👍]", {"used": (3, 7), "reactions": THUMB, "text": "Hi"}),
    ("[react 👍; Silent]", {"reactions": THUMB, "silent": True}),
    ("[reply 2 | search rain] Hm", {"reply_to": 2, "search": "rain", "text": "Hm"}),
    ("[search bikes, used 2020]", {"search": "bikes, used 2020"}),
    ("[reply 2: Sure, search the wiki]", {"reply_to": 2, "text": "Sure, search the wiki"}),
    ("[reply 2: 42, search the wiki]", {"reply_to": 2, "text": "42, search the wiki"}),
    ("Hi [reply: 2,  used: 3]", {"reply_to": 2, "used": (3,), "text": "Hi"}),
    ("Hi [reply 2, used none]", {"reply_to": 2, "text": "Hi"}),
    ("[silent, used N]", {"silent": True}),
    ("[reply N] Hi [used none]", {"text": "Hi"}),
    ("```\n[silent]\nx\n```\n[used 3]", {"used": (3,), "text": "```\n[silent]\nx\n```"}),
    ('{"reply": "[react 👍] hi"}', {"reactions": THUMB, "text": "hi"}),
    ('[reply 2] {"reply": "hi"}\n[used 3]', {"reply_to": 2, "used": (3,), "text": "hi"}),
    ('```json\n{"reply": "hi"}\n```\n[used 3]', {"used": (3,), "text": "hi"}),
]
ORDINARY = [
    "See [search engines](https://example.org) and [search tips][1]",
    "a[1], flags[silent], row[used], row[used - 1] and [1, 2]",
    "[reply to this] [used cars] [silent film] [React 18] [react native] [searching]",
    "Press [Search] or [reply] to go on",
    "x = [reply]",
    "modes = [silent, reply]",
    "x = [reply, search] + [used, react]",
    "Write `[silent]` or ``[used 3]``",
    "`[silent]`",
    "```ini\n[silent]\nlevel = 3\n```",
]


@pytest.mark.parametrize(("raw", "expected"), DIRECTIVES)
def test_directives_are_read_and_removed(raw, expected):
    assert read_answer(raw, ALL) == replace(NOTHING, **expected)


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_brackets_and_code_are_left_alone(text):
    assert read_answer(text, ALL) == replace(NOTHING, text=text, had_directive=False)
    assert defuse(text) == text


@pytest.mark.parametrize(
    "text",
    [
        *(raw for raw, _ in DIRECTIVES if "]" in raw),
        "[sil<think>x</think>ent]",
        "[<|im_end|>silent]",
        "<think>```</think>[silent] ```",
        r'{"reply": "\u005bsilent]"}',
    ],
)
def test_an_echo_of_defused_text_is_not_obeyed(text):
    assert read_answer(text, ALL).had_directive
    assert not read_answer(defuse(text), ALL).had_directive


def test_defusing_changes_only_the_directives():
    assert defuse("a[1] [silent] ```\n[used 3]\n```") == "a[1] (silent) ```\n(used 3)\n```"
