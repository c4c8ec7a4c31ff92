import pytest

from aimemory.llm.thinking import strip_reasoning


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("<think>plan</think>Hi", "Hi"),
        ("<THINKING>\nplan\n</THINKING>\n\nHi", "Hi"),
        ("<think>plan, cut off", ""),
        ("Hi <think>more, cut off", "Hi"),
        ("plan\n</think>\nHi", "Hi"),
        ("<think>a</think>Hi<think>b</think> there", "Hi there"),
        ("<think>a</think>Hi</think>", "Hi"),
        ("<think>try ```py\nx</think>Hi ```y```", "Hi ```y```"),
        ("try ```py\nx\n</think>Hi", "Hi"),
        ("a stray ` here</think>Use `x`", "Use `x`"),
        ("<think>they ask what `</think>` does, the </think> tag</think>Hi", "Hi"),
        ("<thought>The user wants", ""),
        ("<think> a plan </think> hi", "hi"),
        ("<thought> The user wants a greeting. </thought> hi", "hi"),
        ("<longcat_think>plan</longcat_think>Hi", "Hi"),
        ("<|inner_prefix|>plan<|inner_suffix|>Hi", "Hi"),
        ("<|think|>plan<|end|><|begin|>assistant<|content|>Hi", "Hi"),
        ("<unused94>thought\nplan<unused95>Hi", "Hi"),
        ("[THINK]plan[/THINK]Hi", "Hi"),
        ("◁think▷plan◁/think▷Hi", "Hi"),
        ("<seed:think>plan</seed:think>Hi", "Hi"),
        (
            "<|channel|>analysis<|message|>plan<|end|>"
            "<|start|>assistant<|channel|>final<|message|>Hi",
            "Hi",
        ),
    ],
)
def test_reasoning_goes(raw, expected):
    assert strip_reasoning(raw) == expected


@pytest.mark.parametrize(
    "text",
    [
        "I think so",
        "Use `<think>` to open and `</think>` to close",
        "Use ``<think>`` to open",
        "```xml\n<think>plan</think>\n```",
        "```xml\n<think>plan</think>\n<cut",
        "The <think> tag holds the plan",
        "It is between <think> and </think> tags",
    ],
)
def test_a_tag_that_is_shown_or_named_stays(text):
    assert strip_reasoning(text) == text
