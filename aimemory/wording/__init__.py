"""The one place where a typed error becomes a sentence: the cause, then the fix."""

from __future__ import annotations

from ..base.errors import Refusal, Unloaded
from ..base.i18n import _
from ..base.reasons import Declined, NotAllowed, SearchFailed, SwitchedOff
from ..memory.transfer import BadFile
from ..net.failures import ServiceError
from ..settings.declared import OWNER_SETTINGS, UnknownSetting
from ..settings.kinds import BadValue
from ..storage import Damaged, Missing, NewerFormat, Ownerless, SaveFailed
from ..usage.ledger import CapReached
from .files import explain_file
from .gates import explain_cap, explain_declined, explain_not_allowed
from .markup import code, did_you_mean
from .memories import explain_memory
from .services import explain_model, explain_search


def explain(refusal: Refusal) -> str:
    match refusal:
        case Declined():
            return explain_declined(refusal)
        case NotAllowed():
            return explain_not_allowed(refusal)
        case SwitchedOff(command):
            return _("`{command}` is switched off here.", command=command)
        case CapReached():
            return explain_cap(refusal)
        case ServiceError():
            return explain_model(refusal)
        case SearchFailed(ServiceError() as error):
            return explain_search(error)
        case BadFile():
            return explain_file(refusal)
        case UnknownSetting():
            return _explain_unknown(refusal)
        case BadValue(name, expected, suggestion):
            text = _("`{name}` takes {expected}. Nothing changed.", name=name, expected=expected)
            return text + did_you_mean(suggestion)
        case Missing(name, traces):
            return _(
                "The stored data `{name}` is missing. The bot owner can restore it from a backup, "
                "or start it empty by deleting {paths} in the `cogs` folder of Red's data.",
                name=name,
                paths=", ".join(f"`{each}`" for each in traces),
            )
        case Ownerless(name, workspaces):
            return _(
                "The stored data `{name}` is missing, so I cannot tell whose the DM memories are. "
                "The bot owner can restore it from a backup. Or delete the DM memories, and I "
                "rebuild the rest: that is the stored data whose names start with {names}.",
                name=name,
                names=", ".join(f"`{each}`" for each in workspaces[:20]),
            )
        case Damaged(name):
            return _(
                "The stored data `{name}` is damaged, so I leave it untouched. "
                "The bot owner can restore it from a backup.",
                name=name,
            )
        case NewerFormat(name, version):
            return _(
                "The stored data `{name}` has the newer format {version}, so I leave it "
                "untouched. The bot owner needs to update this cog.",
                name=name,
                version=version,
            )
        case Unloaded():
            return _(
                "The cog was reloaded, so this was stopped and nothing of it was saved. "
                "Please run it again."
            )
        case SaveFailed():
            return _("I could not save that. The bot owner should check the disk or database.")
    return explain_memory(refusal)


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
