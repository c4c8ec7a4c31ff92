"""Calls, tokens and cost by day, and the daily caps that are checked against them."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from typing import Literal

from pydantic import TypeAdapter, with_config

from ..base import clock
from ..base.errors import Refusal
from ..base.tasks import Tasks
from ..settings.declared import OwnerSettings, ServerSettings
from ..storage import (
    KNOWN_FIELDS,
    MAIN,
    Cached,
    Damaged,
    Document,
    NewerFormat,
    SaveFailed,
    unchanged,
    uninterrupted,
)
from ..storage.directory import Directory

KEPT_DAYS = 90
# A change is saved at once, unless a save was this recent; then it is saved a little later.
_QUIET_SECONDS = 5
_LATER_SECONDS = 30

Purpose = Literal[
    "reply", "spontaneous", "extraction", "embedding", "test", "transcription", "image", "catchup"
]
Cap = Literal["dailycalls", "membercalls", "dailycost", "servercalls", "dmcalls", "dailyimages"]


@dataclass
class CapReached(Refusal):
    """A daily cap stops this call."""

    cap: Cap
    resets: datetime
    by_owner: bool = False  # of a cap that both the server and the bot owner have


@dataclass
class Tally:
    """The sums of some calls: their number, tokens and cost."""

    calls: int = 0
    counted: int = 0  # calls whose tokens are known
    priced: int = 0  # calls whose cost is known
    prompt: int = 0
    completion: int = 0
    cost: float = 0.0
    failed: int = 0
    refused: int = 0  # of the failed calls, those that the server turned away, and so did not bill

    @classmethod
    def sum_of(cls, tallies: Iterable[Tally]) -> Tally:
        total = cls()
        for tally in tallies:
            total.add(tally)
        return total

    @property
    def billable(self) -> int:
        return self.calls - self.refused

    def add(self, other: Tally) -> None:
        for name, amount in vars(other).items():
            setattr(self, name, getattr(self, name) + amount)


@dataclass
class Day:
    """One day's usage, by model and purpose."""

    tallies: dict[str, dict[Purpose, Tally]] = field(default_factory=dict)  # by model
    members: dict[int, int] = field(default_factory=dict)  # calls, kept for the current day only

    def rows(self) -> Iterator[tuple[str, Purpose, Tally]]:
        for model, purposes in self.tallies.items():
            yield from ((model, purpose, tally) for purpose, tally in purposes.items())

    def tally(self, model: str, purpose: Purpose) -> Tally:
        return self.tallies.setdefault(model, {}).setdefault(purpose, Tally())

    def capped_calls(self) -> int:
        return sum(tally.calls for _, purpose, tally in self.rows() if _is_capped(purpose))

    def images(self) -> int:
        return sum(tally.billable for _, purpose, tally in self.rows() if purpose == "image")

    def cost(self) -> float:
        return sum(tally.cost for _, _, tally in self.rows())


@with_config(KNOWN_FIELDS)
@dataclass
class Book:
    """One server's usage, or that of all DMs."""

    days: dict[date, Day] = field(default_factory=dict)
    on_owner: dict[date, int] = field(default_factory=dict)  # calls in the current UTC day
    timezone: str = ""  # the one in which the running day is dated

    def date_today(self, settings: ServerSettings) -> date:
        """After a change of time zone the running day takes its new date, so its caps hold."""
        now = today(settings.zone)
        if self.timezone not in ("", settings.timezone):
            before = today(replace(settings, timezone=self.timezone).zone)
            if before != now and (running := self.days.pop(before, None)):
                for model, purpose, tally in self.days.get(now, Day()).rows():
                    running.tally(model, purpose).add(tally)
                self.days[now] = running
        self.timezone = settings.timezone
        return now


@dataclass(frozen=True)
class Bill:
    """Whom a call is counted against. A guild id of None is the DMs' common book."""

    purpose: Purpose
    guild_id: int | None
    user_id: int | None
    settings: ServerSettings
    on_owner: bool
    member_counted: bool = False

    def again(self) -> Bill:
        """For a later call of the same turn, which `membercalls` and `dmcalls` count once."""
        return replace(self, member_counted=True)


_BOOK = TypeAdapter(Book)


def _is_capped(purpose: Purpose) -> bool:
    return purpose not in ("embedding", "test")


def today(zone: tzinfo) -> date:
    return datetime.fromtimestamp(clock.now(), zone).date()


def _midnight(zone: tzinfo) -> datetime:
    return datetime.combine(today(zone) + timedelta(days=1), time(), zone)


def image_cap(bill: Bill, owner: OwnerSettings) -> int | None:
    """On the owner's key a manager can lower it, but not raise it."""
    servers = None if bill.guild_id is None else bill.settings.dailyimages
    owners = owner.dailyimages if bill.on_owner else None
    return min((most for most in (servers, owners) if most is not None), default=None)


def reached_cap(book: Book, bill: Bill, owner: OwnerSettings) -> CapReached | None:
    settings, utc = bill.settings, timezone.utc
    day = book.days.get(book.date_today(settings), Day())
    limits: list[tuple[Cap, float, float | None, tzinfo]] = []
    if bill.purpose != "test":
        limits.append(("dailycost", day.cost(), settings.dailycost, settings.zone))
    mine = day.members.get(bill.user_id or 0, 0)
    if _is_capped(bill.purpose) and bill.guild_id is None:
        limits.append(("dmcalls", mine, owner.dmcalls, utc))
    elif _is_capped(bill.purpose):
        limits.append(("dailycalls", day.capped_calls(), settings.dailycalls, settings.zone))
        if bill.user_id is not None:
            limits.append(("membercalls", mine, settings.membercalls, settings.zone))
        if bill.on_owner:
            limits.append(("servercalls", book.on_owner.get(today(utc), 0), owner.servercalls, utc))
    for cap, used, limit, zone in limits:
        waived = bill.member_counted and cap in ("membercalls", "dmcalls")
        if limit is not None and used >= limit and not waived:
            return CapReached(cap, _midnight(zone))
    most = image_cap(bill, owner) if bill.purpose == "image" else None
    if most is not None and day.images() >= most:
        by_owner = bill.on_owner and most == owner.dailyimages
        return CapReached("dailyimages", _midnight(settings.zone), by_owner)
    return None


class CountedCall:
    """One call in a book. It counts before it is made, so that calls at once cannot pass a cap."""

    def __init__(self, book: Book, bill: Bill, model: str) -> None:
        self._book, self._bill = book, bill
        self._utc_day, local_day = today(timezone.utc), book.date_today(bill.settings)
        if local_day not in book.days:
            oldest = local_day - timedelta(days=KEPT_DAYS)
            book.days = {on: Day(day.tallies) for on, day in book.days.items() if on > oldest}
        self._day = book.days.setdefault(local_day, Day())
        self.tally = self._day.tally(model, bill.purpose)
        self._count(1)

    def cancel(self) -> None:
        """The request never reached a server."""
        self._count(-1)

    def count_refused(self, requests: int) -> None:
        """Requests of this call that the server turned away before its last one."""
        self.tally.add(Tally(calls=requests, failed=requests, refused=requests))

    def _count(self, calls: int) -> None:
        bill, members = self._bill, self._day.members
        self.tally.calls += calls
        if not _is_capped(bill.purpose):
            return
        member = None if bill.member_counted else bill.user_id
        if member is not None and (calls > 0 or member in members):
            members[member] = members.get(member, 0) + calls
        spent = self._book.on_owner
        # A call that is taken back after midnight must not wipe the new day's count.
        if bill.on_owner and (calls > 0 or self._utc_day in spent):
            self._book.on_owner = {self._utc_day: spent.get(self._utc_day, 0) + calls}


class Ledger:
    """Holds the usage books, and saves them."""

    def __init__(self, directory: Cached[Directory], tasks: Tasks) -> None:
        self._directory = directory
        self._tasks = tasks
        # An unreadable ledger is left as it is, and its server's calls are counted in memory.
        self.unreadable: dict[int | None, Damaged | NewerFormat] = {}
        self._books: dict[int | None, Book] = {}
        self._saved_at: dict[int | None, float] = {}
        self._unsaved: set[int | None] = set()
        self._later: asyncio.TimerHandle | None = None
        self._saving = asyncio.Lock()

    async def book(self, guild_id: int | None) -> Book:
        if guild_id not in self._books:
            if guild_id is not None:
                await self._directory.update(
                    lambda old: replace(old, metered=old.metered | {guild_id})
                )
            try:
                stored = await _document(guild_id).read()
            except (Damaged, NewerFormat) as unreadable:
                stored, self.unreadable[guild_id] = None, unreadable.with_traceback(None)
            self._books.setdefault(guild_id, stored or Book())
        return self._books[guild_id]

    def changed(self, guild_id: int | None) -> None:
        self._unsaved.add(guild_id)
        if clock.now() - self._saved_at.get(guild_id, 0) >= _QUIET_SECONDS:
            self._saved_at[guild_id] = clock.now()
            self._tasks.spawn(self._try_to_save([guild_id]))
        elif self._later is None:
            self._later = asyncio.get_running_loop().call_later(_LATER_SECONDS, self._save_the_rest)

    async def calls_of(self, user_id: int) -> dict[str, int | str]:
        calls: dict[str, int | str] = {}
        for guild_id in (None, *self._directory.value.metered):
            for on, day in (await self.book(guild_id)).days.items():
                if user_id in day.members:
                    calls[f"{guild_id or 'DM'} {on}"] = day.members[user_id]
            if guild_id in self.unreadable:
                calls[self.unreadable[guild_id].name] = "unreadable"
            await asyncio.sleep(0)
        return calls

    async def erase_person(self, user_id: int) -> None:
        """Goes on past a ledger that cannot be read or saved, then raises."""
        failures: list[Refusal] = []
        for guild_id in (None, *self._directory.value.metered):
            days = (await self.book(guild_id)).days.values()
            if [day for day in days if day.members.pop(user_id, None) is not None]:
                self._unsaved.add(guild_id)
            try:
                await self._save(guild_id)
            except SaveFailed as failure:
                failures.append(failure)
            await asyncio.sleep(0)
        if failures := [*failures, *map(replace, self.unreadable.values())]:
            raise failures[0]

    async def close(self) -> None:
        if self._later:
            self._later.cancel()
        await self._try_to_save(list(self._unsaved))

    def _save_the_rest(self) -> None:
        self._later = None
        self._tasks.spawn(self._try_to_save(list(self._unsaved)))

    async def _try_to_save(self, guild_ids: list[int | None]) -> None:
        for guild_id in guild_ids:
            # The counts in memory still hold the caps, and the next change tries again.
            with contextlib.suppress(SaveFailed):
                await self._save(guild_id)

    @uninterrupted
    async def _save(self, guild_id: int | None) -> None:
        async with self._saving:
            if guild_id in self._unsaved and guild_id not in self.unreadable:
                self._unsaved.discard(guild_id)
                try:
                    await _document(guild_id).write(self._books[guild_id])
                except SaveFailed:
                    self._unsaved.add(guild_id)
                    raise


def _document(guild_id: int | None) -> Document[Book]:
    return Document(f"{MAIN}-usage-{guild_id or 'dms'}", _BOOK, upgrades=(unchanged,))
