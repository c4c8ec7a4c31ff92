"""Words for a setting, a value or a command that was refused."""

from __future__ import annotations

from ..base.i18n import _
from ..base.reasons import SwitchedOff
from ..settings.declared import OWNER_SETTINGS, OwnersChoice, UnknownSetting
from ..settings.kinds import BadValue
from ..settings.reach import SeveralChannels, UnknownChannel
from .explaining import explain
from .markup import code, did_you_mean


@explain.register(SwitchedOff)
def _explain_switched_off(refusal: SwitchedOff) -> str:
    return _("`{command}` is switched off here.", command=refusal.command)


@explain.register(BadValue)
def _explain_bad_value(bad: BadValue) -> str:
    text = _("`{name}` takes {expected}. Nothing changed.", name=bad.name, expected=bad.expected)
    return text + did_you_mean(bad.suggestion)


@explain.register(UnknownChannel)
def _explain_unknown_channel(unknown: UnknownChannel) -> str:
    return _(
        "{typed} is not a channel of this server that you can read. A thread follows its parent.",
        typed=code(unknown.typed),
    ) + did_you_mean(unknown.suggestion)


@explain.register(SeveralChannels)
def _explain_several_channels(_refusal: SeveralChannels) -> str:
    return _("Name one channel at a time. Nothing changed.")


@explain.register(UnknownSetting)
def _explain_unknown(unknown: UnknownSetting) -> str:
    name, group = unknown.name.casefold(), "ai owner" if unknown.for_owner else "ai"
    if name in ("model", "endpoint", "url") or name.endswith("key"):
        return _(
            "The model is set with `[p]{group} endpoint <url> <model>`, its key with "
            "`[p]{group} key`.",
            group=group,
        )
    if name in OWNER_SETTINGS:
        return _("The bot owner sets that with `[p]ai owner set {name}`.", name=name)
    return _(
        "There is no setting {name}. `[p]{panel}` shows them all.",
        name=code(unknown.name),
        panel=group if unknown.for_owner else "ai panel",
    ) + did_you_mean(unknown.suggestion)


@explain.register(OwnersChoice)
def _explain_owners_choice(refusal: OwnersChoice) -> str:
    return _(
        "On the bot owner's endpoint, they choose that with `[p]ai owner set {name}`.",
        name=refusal.name,
    )
