"""The steps of an extraction job, and the switches that a member holds over their own."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from dataclasses import replace

from .extraction import Candidate
from .records import Draft, Job, JobResult, Member, Place, Text, fingerprint
from .refusals import Full, JobCancelled, JobRunning
from .store import Batch, Head
from .workspace import Change, Workspace, step

MAX_DRAFTS = 200
# Automatic extraction waits this long for more turns, or until it has this many messages.
BATCH_SECONDS = 300
BATCH_MESSAGES = 10


@step()
def accept(
    space: Workspace, author: int, channel: int, until: int, everything: bool = False
) -> Change[Job]:
    """A job asked for by hand."""
    if any(job.due <= space.now() for job in _conversation_jobs(space, author, channel)):
        raise JobRunning
    if len(space.drafts_of(author)) >= MAX_DRAFTS:
        raise Full("drafts", MAX_DRAFTS)
    id_ = secrets.token_hex(6)
    return _with_job(space, Job(id_, author, channel, space.now(), until, everything=everything))


@step()
def add_turn(space: Workspace, author: int, channel: int, messages: Sequence[int]) -> Change[Job]:
    """Add a turn to the conversation's open batch. A batch is closed once it is due."""
    now = space.now()
    job = next(
        (job for job in _conversation_jobs(space, author, channel) if job.due > now),
        Job(secrets.token_hex(6), author, channel, now + BATCH_SECONDS),
    )
    job = replace(job, messages=(*job.messages, *messages))
    return _with_job(space, replace(job, due=now) if len(job.messages) >= BATCH_MESSAGES else job)


@step()
def finish(
    space: Workspace, job: Job, candidates: Sequence[Candidate], scan_limit_reached: bool
) -> Change[JobResult]:
    """End the job and add all of its drafts, in one change."""
    mine = space.drafts_of(job.author)
    proposed = [each for each in space.proposals_of(job.author) if each.state == "pending"]
    known = {fingerprint(text.body) for text in [d.text for d in mine] + [p.text for p in proposed]}
    drafts: dict[int, Draft] = {}
    for candidate in candidates:
        content = fingerprint(candidate.text.body)
        if content not in known and space.holder_of(Text(candidate.text.body)) is None:
            known.add(content)
            id_ = space.store.last_id("drafts") + len(drafts) + 1
            source = Place(job.channel, candidate.message_id)
            drafts[id_] = Draft(id_, job.author, space.now(), candidate.text, source)
    if len(mine) + len(drafts) > MAX_DRAFTS:
        raise Full("drafts", MAX_DRAFTS)
    result = JobResult(space.now(), len(drafts), scan_limit_reached=scan_limit_reached)
    return Change(result, Batch(drafts=drafts), _ended(space, job, result))


@step()
def fail(space: Workspace, job: Job, failure: str) -> Change[JobResult]:
    result = JobResult(space.now(), failure=failure)
    return Change(result, head=_ended(space, job, result))


@step(erasure=True)
def cancel_all(space: Workspace, author: int) -> Change[None]:
    head = space.store.head
    jobs = {id_: job for id_, job in head.jobs.items() if job.author != author}
    return Change(None, head=replace(head, jobs=jobs))


@step()
def set_notify(space: Workspace, user_id: int, notify: bool) -> Change[None]:
    member = replace(space.member(user_id), notify=notify)
    return Change(None, head=_with_member(space, user_id, member))


@step()
def set_excluded(space: Workspace, user_id: int, channel: int, excluded: bool) -> Change[None]:
    member = space.member(user_id)
    others = tuple(each for each in member.excluded if each != channel)
    member = replace(member, excluded=(*others, channel) if excluded else others)
    return Change(None, head=_with_member(space, user_id, member))


def _conversation_jobs(space: Workspace, author: int, channel: int) -> list[Job]:
    jobs = space.store.head.jobs.values()
    return [job for job in jobs if (job.author, job.channel) == (author, channel)]


def _with_job(space: Workspace, job: Job) -> Change[Job]:
    head = space.store.head
    return Change(job, head=replace(head, jobs={**head.jobs, job.id: job}))


def _with_member(space: Workspace, user_id: int, member: Member) -> Head:
    head = space.store.head
    members = {**head.members, user_id: member}
    if member == Member():
        del members[user_id]
    return replace(head, members=members)


def _ended(space: Workspace, job: Job, result: JobResult) -> Head:
    if job.id not in space.store.head.jobs:
        raise JobCancelled
    head = _with_member(space, job.author, replace(space.member(job.author), last_job=result))
    return replace(head, jobs={id_: each for id_, each in head.jobs.items() if id_ != job.id})
