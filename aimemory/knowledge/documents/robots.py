"""Reads robots.txt as RFC 9309 has it.

Python's parser knows no `*` in a path and obeys the first rule that fits, so after `Allow: /` it
would forbid nothing.
"""

from __future__ import annotations

from collections import defaultdict
from fnmatch import fnmatchcase
from urllib.parse import unquote

from yarl import URL

_AGENT = "aimemory"
_MOST_BYTES = 500 << 10
_LITERAL = str.maketrans({"?": "[?]", "[": "[[]"})


class Robots:
    """The rules that one site has for this bot. The longest one that fits an address decides."""

    def __init__(self, data: bytes) -> None:
        rules: defaultdict[str, list[tuple[str, bool]]] = defaultdict(list)
        agents: set[str] = set()
        in_rules = False
        for line in data[:_MOST_BYTES].decode("utf-8-sig", "replace").splitlines():
            key, _, value = (part.strip() for part in line.partition("#")[0].partition(":"))
            if key.lower() == "user-agent":
                named = {value.partition("/")[0].lower()} & {_AGENT, "*"}
                agents, in_rules = named if in_rules else agents | named, False
            elif key.lower() in ("allow", "disallow"):
                in_rules = True
                for agent in agents:
                    rules[agent].append((unquote(value), key.lower() == "allow" or not value))
        self._rules = rules.get(_AGENT) or rules["*"]

    def allows(self, url: URL) -> bool:
        path = unquote(url.raw_path_qs)
        fitting = ((len(rule), allowed) for rule, allowed in self._rules if _fits(rule, path))
        return max(fitting, default=(0, True))[1]


def _fits(rule: str, path: str) -> bool:
    if "*" not in rule and not rule.endswith("$"):
        return path.startswith(rule)
    pattern = rule[:-1] if rule.endswith("$") else f"{rule}*"
    return fnmatchcase(path, pattern.translate(_LITERAL))
