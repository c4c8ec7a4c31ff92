"""Words for the memory workflow."""

from __future__ import annotations

from ..errors import Refusal
from ..i18n import N_, _
from ..memory import refusals
from ..memory.jobs import MAX_DRAFTS
from ..memory.records import EmptyBody, JobResult, TooLong
from ..reasons import Reason
from ..services.failures import Cause
from .gates import REASONS
from .services import MODEL_CAUSES

STATES = {
    "pending": N_("pending"),
    "approved": N_("approved"),
    "rejected": N_("rejected"),
    "withdrawn": N_("withdrawn"),
    "resubmitted": N_("resubmitted"),
    "conflict": N_("conflict"),
}
_UNKNOWN = {
    "memory": N_("There is no memory #{id}. `[p]memory` lists them."),
    "proposal": N_("There is no proposal #{id}. `[p]memory` leads to the lists."),
    "draft": N_("That draft no longer exists."),
}
_TOO_LONG = {
    "body": N_("That text has {length} characters, and a memory can hold {limit}."),
    "title": N_("That title has {length} characters, and a title can hold {limit}."),
    "note": N_("That note has {length} characters, and a note can hold {limit}."),
}
_UNCHANGED = {
    "text": N_("Memory #{id} already says exactly that."),
    "pinned": N_("Memory #{id} is already pinned."),
    "unpinned": N_("Memory #{id} is not pinned."),
    "active": N_("Memory #{id} is not deleted."),
}
_FULL = {
    "memories": N_("This workspace is full: its limit is {limit:,} memories. Delete some first."),
    "proposals": N_(
        "You have {limit} pending proposals, the limit. Withdraw one in `[p]memory mine`, or "
        "wait for a review."
    ),
    "drafts": N_(
        "That would pass your limit of {limit} drafts. Confirm or delete some in "
        "`[p]memory drafts`."
    ),
}
_JOB_FAILURES = {
    "unreadable": N_(
        "The model's answer was not the list that I asked for. Try again, or use a stronger model."
    ),
    "full": _FULL["drafts"],
    "no_endpoint": REASONS[Reason.NO_ENDPOINT],
    "no_access": REASONS[Reason.NO_HISTORY],
    "dms_off": REASONS[Reason.DMS_OFF],
    "gone": N_("The channel no longer exists."),
    "unexpected": REASONS[Reason.UNEXPECTED],
    "not_saved": N_("The drafts could not be saved."),
    **{cause.value: text for cause, text in MODEL_CAUSES.items()},
}


def explain_memory(refusal: Refusal) -> str:
    match refusal:
        case EmptyBody():
            return _("A memory needs some text, and that is empty.")
        case TooLong(part, length, limit):
            return _(_TOO_LONG[part], length=length, limit=limit)
        case refusals.Unknown(what, id_):
            return _(_UNKNOWN[what], id=id_)
        case refusals.Duplicate(existing):
            return _("Memory #{id} already says that.", id=existing)
        case refusals.Outdated(latest):
            return _(
                "Memory #{id} has changed since you opened it, so your edit was not saved.",
                id=latest.id,
            )
        case refusals.Conflict(proposal):
            return _(
                "Proposal #{id} has a conflict: its memory was changed or deleted. "
                "Its author can resubmit it from `[p]memory mine`.",
                id=proposal.id,
            )
        case refusals.AlreadyDecided(proposal):
            return _(
                "Proposal #{id} is already {state}.",
                id=proposal.id,
                state=_(STATES[proposal.state]),
            )
        case refusals.AlreadyProposed(id_):
            return _("You have already proposed that, as proposal #{id}.", id=id_)
        case refusals.NotYours(id_):
            return _("Proposal #{id} is not yours. `[p]memory mine` lists yours.", id=id_)
        case refusals.IsDeleted(id_):
            return _("Memory #{id} is deleted. A manager can run `[p]memory restore {id}`.", id=id_)
        case refusals.Unchanged(id_, state):
            return _(_UNCHANGED[state], id=id_)
        case refusals.Full(what, limit):
            return _(_FULL[what], limit=limit)
        case refusals.Archived():
            return _(
                "This workspace is archived, so nothing in it can change. A manager can run "
                "`[p]memory archive off`."
            )
        case refusals.JobRunning():
            return _("This conversation is already being extracted. Wait for that to finish.")
    return _(REASONS[Reason.UNEXPECTED])


def describe_job(result: JobResult) -> str:
    if result.failure:
        cause = _JOB_FAILURES.get(result.failure, MODEL_CAUSES[Cause.REJECTED])
        return _("Extraction failed, and made no drafts.") + " " + _(cause, limit=MAX_DRAFTS)
    if result.drafts:
        return _("Extraction finished. New drafts: {count}.", count=result.drafts)
    return _("Extraction finished and found nothing new.")
