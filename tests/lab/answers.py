"""Answers that look like machinery and are not, and markup that must never show."""

# `bob` is in the chat.
AS_WRITTEN = [
    "1. [Search for traps]\n2. [Stay silent]\n3. [Run]",
    "[Search for traps]\n[Stay silent]\n[Run]",
    "A) [Run]\nB) [Search the bag]",
    "[Search the desk] or [Leave]",
    "The guard stays [silent]",
    "- [Search the room]\n- [Silent]",
    "Guard: Who goes there?\nThief: [silent]\nGuard: Hm.",
    "Guard: Who goes there?\nThief: [silent]",
    '```json\n{"question":"2+2?","answer":"4","hint":"even"}\n```',
    '```json\n{"action":"subscribe"}\n```',
    'Send this:\n```json\n{"action":"subscribe"}\n```\nThen wait.',
    '```\n{"content": "Hello", "role": "user"}\n```',
    "Top 3:\n#1 bob: great attitude",
    "#1 bob: great attitude\n#2 alice: on time",
    "Use /note <thought> to save it",
    "Syntax: !play [search terms]",
    "Try !yt [search song name]",
    "!addcom <trigger> <response>",
    "You rolled a d20 (result 17), so you hit!",
    "#1 [10:00] Opening\n#2 [11:00] Keynote",
    "Close it with </think> when done, and end on <|im_end|> too.",
    "<s>old</s> new",
    "Search results:\n1. Cats",
]
TOOL_CALLS = [
    '<｜DSML｜function_calls>\n<｜DSML｜invoke name="look">\n'
    '<｜DSML｜parameter name="q" string="true">x</｜DSML｜parameter>\n'
    "</｜DSML｜invoke>\n</｜DSML｜function_calls>",
    '<｜｜DSML｜｜tool_calls>\n<｜｜DSML｜｜invoke name="look">',
    "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>look\n"
    '```json\n{"q": 1}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>',
    '<minimax:tool_call>\n<invoke name="look">\n<parameter name="q">x</parameter>\n'
    "</invoke>\n</minimax:tool_call>",
    "<tool_call>look\n<arg_key>q</arg_key>\n<arg_value>x</arg_value>\n</tool_call>",
    "<|tool_calls_section_begin|><|tool_call_begin|>functions.look:0"
    '<|tool_call_argument_begin|>{"q": 1}<|tool_call_end|><|tool_calls_section_end|>',
    '<function_calls>\n<invoke name="look">\n</invoke>\n</function_calls>',
    "<tool_call>\n<function=look>\n<parameter=q>x</parameter>\n</function>\n</tool_call>",
    '<tool_call>\n{"name": "look"}\n</tool_call>',
    '<function=look>{"q": 1}</function>',
    '<|python_tag|>look.call(q="x")',
    '[TOOL_CALLS][{"name": "look"}]',
]
