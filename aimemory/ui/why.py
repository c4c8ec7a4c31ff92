"""`ai why`: the gates as they stand for this person here, and how the last turn ended."""

from __future__ import annotations

from ..base.errors import Refusal
from ..base.i18n import _
from ..base.reasons import Declined, Reason
from ..chat import gate
from ..chat.outcomes import Outcome
from ..conversation.call import Call, Summons
from ..conversation.channels import is_ignored, is_listed
from ..settings.declared import ServerSettings
from ..usage.ledger import Bill
from ..wording import explain
from ..wording.markup import code, shorten, when
from .asker import Asker

_ROLES_LENGTH = 600


async def why(asker: Asker) -> str:
    settings, outcomes = await asker.settings(), asker.app.conductor.outcomes
    said: set[str] = set()
    try:
        await _check_gates(asker, settings)
    except Refusal as shut:
        said.add(explain(shut))
        lines = ["⛔ " + explain(shut)]
        if shut == Declined(Reason.ROLES):
            lines += _who_may_call(asker, settings)
    else:
        lines = ["✅ " + _how_to_call(asker, settings), *_who_may_call(asker, settings)]
        lines += await _features(asker, settings)
    mine, latest = (outcomes.get((asker.channel.id, who)) for who in (asker.user.id, None))
    if mine:
        lines.append(_told(_("Your last call here, {when}:", when=when(mine.at)), mine, said))
    if latest and latest is not mine:
        heading = _("The last spontaneous turn here, {when}:", when=when(latest.at))
        if not latest.spontaneous:
            heading = _("The last call here, {when}:", when=when(latest.at))
        lines.append(_told(heading, latest, said))
    return "\n".join(filter(None, lines))


async def _check_gates(asker: Asker, settings: ServerSettings) -> None:
    core = asker.core
    gate.check_can_send(asker.channel)
    await gate.check(core, Call(asker.channel, asker.user, Summons.ASKED))
    route = await core.settings.route(asker.guild_id)
    bill = Bill("reply", asker.guild_id, asker.user.id, settings, bool(route and route.on_owner))
    if reached := await core.meter.reached_cap(bill):
        raise reached


def _how_to_call(asker: Asker, settings: ServerSettings) -> str:
    if is_listed(settings, "always", asker.channel):
        return _("Every message here counts as a call.")
    text = _("I answer here when you mention me or reply to me.")
    if settings.triggers:
        return (
            text
            + " "
            + _("These words call me too: {words}.", words=code(", ".join(settings.triggers)))
        )
    return text + " " + _("`[p]ai trigger add` and `[p]ai channel add always` give more ways.")


def _who_may_call(asker: Asker, settings: ServerSettings) -> list[str]:
    if asker.guild is None or not settings.roles:
        return []
    names = [code(role.name) for role in map(asker.guild.get_role, settings.roles) if role]
    if not names:
        return [_("The roles that may call me have all been deleted.")]
    return [_("Roles that may call me: {roles}.", roles=shorten(", ".join(names), _ROLES_LENGTH))]


async def _features(asker: Asker, settings: ServerSettings) -> list[str]:
    channel, lines = asker.channel, []
    ignored = await is_ignored(asker.core, channel)
    if ignored:  # whoever got this far is somebody that Red lets through
        lines.append(_("Red ignores this channel, so most members get no answer (`[p]unignore`)."))
    if not is_listed(settings, "read", channel):
        lines.append(_("Replies here use no memory (`[p]ai channel add read`)."))
    if not is_listed(settings, "react", channel):
        lines.append(_("I do not react here (`[p]ai channel add react`)."))
    if not settings.directives:
        lines.append(
            _("Silence, reactions and outside search are off (`[p]ai set directives on`).")
        )
    if asker.guild is None:
        return lines
    if not is_listed(settings, "spontaneous", channel):
        return [*lines, _("I do not join in uncalled here (`[p]ai channel add spontaneous`).")]
    if ignored:
        return [*lines, _("I do not join in uncalled where Red ignores the channel.")]
    quiet_spell = asker.app.conductor.limits.quiet_spell(channel.id)
    cadence = _(
        "I may join in after {needed} messages ({seen} so far), and no sooner than {when} "
        "(`[p]ai set spontaneousmessages`, `[p]ai set spontaneouswait`).",
        needed=settings.spontaneousmessages,
        seen=quiet_spell.messages,
        when=when(quiet_spell.since + settings.spontaneouswait),
    )
    return [*lines, cadence]


def _told(heading: str, outcome: Outcome, said: set[str]) -> str:
    """Only what has not been said above."""
    news = [line for line in outcome.lines if line not in said]
    said.update(news)
    return f"\n**{heading}** " + " ".join(news) if news else ""
