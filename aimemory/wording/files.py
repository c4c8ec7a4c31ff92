"""Words for a file that cannot be imported."""

from __future__ import annotations

from ..i18n import N_, _
from ..memory.transfer import BadFile, Problem
from .markup import code
from .memories import explain_memory

PROBLEMS = {
    Problem.TOO_BIG: N_("The file is larger than the limit of {detail}."),
    Problem.TOO_MANY_ROWS: N_("The file holds more memories than the limit of {detail}."),
    Problem.TOO_MANY_LINES: N_("The file has more lines than the limit of {detail}."),
    Problem.TOO_DEEP: N_("The file is nested deeper than the limit of {detail} levels."),
    Problem.UNKNOWN_TYPE: N_(
        "I cannot read {detail} files. Save it as CSV, JSON, text or Markdown."
    ),
    Problem.UNKNOWN_ENCODING: N_(
        "{detail} is not an encoding that I know. Try `utf-8`, `cp949` or `utf-16`."
    ),
    Problem.WRONG_ENCODING: N_(
        "The file is not in {detail}. Name its encoding with the `encoding` option: for Korean "
        "Excel that is `[p]memory import cp949`, and for Unicode Text `utf-16`."
    ),
    Problem.EMPTY: N_("The file holds no memories."),
    Problem.BROKEN_JSON: N_("That is not valid JSON."),
    Problem.NO_MEMORIES_LIST: N_("The JSON has no list named `memories`."),
    Problem.NEWER_FORMAT: N_(
        "That export has the newer format {detail}. The bot owner needs to update this cog."
    ),
    Problem.BAD_FIELD: N_("The field {detail} is missing or has a wrong value."),
    Problem.REPEATED_FIELD: N_("The field {detail} stands twice in one object."),
    Problem.REPEATED_ID: N_("The id {detail} is used twice."),
    Problem.HISTORY_TOO_LONG: N_("Its history is longer than the limit of {detail} revisions."),
    Problem.NO_HEADER: N_("I found no header row with a `body` column. Add one: `title,body`."),
    Problem.REPEATED_COLUMN: N_("Two columns both mean {detail}."),
    Problem.EXTRA_CELLS: N_(
        "There are more cells than columns. Put quotes around text that holds {detail}."
    ),
    Problem.BROKEN_QUOTES: N_("A quote is not closed properly."),
    Problem.BAD_PINNED: N_("`pinned` must be yes or no, not {detail}."),
    Problem.UNCLOSED_FENCE: N_("A code fence is never closed."),
    Problem.LINES_OR_PARAGRAPH: N_(
        "I cannot tell if these lines are one memory or many. Start each memory with `- `, or "
        "put blank lines between them."
    ),
}
_BY_ENTRY = {
    Problem.BAD_FIELD,
    Problem.BAD_ENTRY_TEXT,
    Problem.REPEATED_ID,
    Problem.HISTORY_TOO_LONG,
}


def explain_file(bad: BadFile) -> str:
    text = (
        explain_memory(bad.cause)
        if bad.cause
        else _(PROBLEMS[bad.problem], detail=code(bad.detail.replace("utf-8-sig", "utf-8")))
    )
    if bad.row is not None and bad.problem in _BY_ENTRY:
        text = _("Entry {row}: {problem}", row=bad.row, problem=text)
    elif bad.row is not None:
        text = _("Row {row}: {problem}", row=bad.row, problem=text)
    return text + " " + _("Nothing was imported.")
