"""Words for stored data that cannot be read or saved."""

from __future__ import annotations

from ..base.errors import Unloaded
from ..base.i18n import _
from ..storage import Damaged, Missing, NewerFormat, Ownerless, SaveFailed
from .explaining import explain


@explain.register(Missing)
@explain.register(Ownerless)
@explain.register(Damaged)
@explain.register(NewerFormat)
@explain.register(Unloaded)
@explain.register(SaveFailed)
def _explain_storage(
    refusal: Missing | Ownerless | Damaged | NewerFormat | Unloaded | SaveFailed,
) -> str:
    match refusal:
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
