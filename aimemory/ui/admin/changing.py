"""Shows a setting, and what came of changing it, by command or by panel."""

from __future__ import annotations

from typing import Any

from ...actions import settings
from ...actions.advice import Advice, Consequence, Unpriced
from ...actions.settings import SettingChanged
from ...actions.websearch import NeedsSetup, SearchChanged
from ...base.i18n import N_, _
from ...base.reasons import Declined, Reason
from ...settings.declared import Setting
from ...wording import explain
from ...wording.markup import code
from ..asker import Asker
from ..screen import Builder
from . import searching
from .waiting import testing

_CONSEQUENCES = {
    Consequence.ANSWERS_EVERYWHERE: N_("With an empty `chat` list I answer everywhere."),
    Consequence.MEMORY_IN_THREADS: N_(
        "⚠️ Memory may now reach people in a thread who cannot see its parent channel."
    ),
    Consequence.NO_WRITE_CHANNEL: N_(
        "It works only in `write` channels. Add one with `[p]ai channel add write`."
    ),
    Consequence.NO_DEFAULT_ENDPOINT: N_(
        "There is no default endpoint. Set one with `[p]ai owner endpoint <url> <model>`."
    ),
    Consequence.EMBEDDING: N_(
        "Memories are sent to that model in the background, and recall works meanwhile."
    ),
    Consequence.CANNOT_POST_REVIEWS: N_(
        "⚠️ I need the Send Messages and Embed Links permissions there."
    ),
    Consequence.REVIEWS_VISIBLE: N_("Everyone who can see that channel can read the proposals."),
    Consequence.WEB_OPEN: N_("The web panel is on. `[p]ai web` gives a link to it."),
    Consequence.WEB_UNENCRYPTED: N_(
        "⚠️ Without HTTPS, others on the network can read the panel and take over a session. Put "
        "it behind an HTTPS proxy, and set `weburl`."
    ),
    Consequence.OUTSIDE_CHAT: N_(
        "⚠️ I speak only in `chat` channels, and not all of these are in that list."
    ),
}


async def value_of(asker: Asker, setting: Setting) -> Any:
    return (await settings.values(asker, [setting]))[setting.name]


async def describe(asker: Asker, setting: Setting) -> str:
    shown = setting.kind.shown(await value_of(asker, setting))
    return _("`{name}` is {value}.", name=setting.name, value=shown) + " " + _(setting.help)


async def change_typed(
    asker: Asker, setting: Setting, typed: str, back: Builder | None = None
) -> str | None:
    """What to tell the person, or None if a dialog has taken over, which then leads `back`."""
    work = settings.change(asker, setting, typed)
    slow = setting.name in settings.TESTED
    result = await (testing(asker, work) if slow else asker.patiently(work))
    if isinstance(result, NeedsSetup):
        await searching.open_dialog(asker, result, back)
        return None
    return searching.told(result) if isinstance(result, SearchChanged) else told(result)


def told(changed: SettingChanged) -> str:
    name, value = changed.setting.name, changed.value
    lines = [_("`{name}` is now {value}.", name=name, value=changed.setting.kind.shown(value))]
    if name == "persona":
        lines = [_("Saved the persona.") if value else _("Removed the server's persona.")]
    if changed.advice:
        lines.append(advised(changed.advice))
    if count := changed.kept_unreadable:
        lines.append(_("Kept channels that you cannot read: {count}.", count=count))
    if count := changed.removed_unreadable:
        lines.append(_("Removed channels that you cannot read: {count}.", count=count))
    return "\n".join(lines)


def advised(advice: Advice) -> str:
    if isinstance(advice, Unpriced):
        return _(
            "⚠️ The price of {models} is unknown, so `dailycost` cannot be enforced for it. Use "
            "`dailycalls`.",
            models=", ".join(map(code, advice.models)),
        )
    if advice is Consequence.NO_NATIVE_SEARCH:
        return "⚠️ " + explain(Declined(Reason.NO_NATIVE_SEARCH))
    return _(_CONSEQUENCES[advice])
