"""The `consolidate` setting: a captured session that has gone quiet becomes candidates for its author."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple
from uuid import uuid4

from sqlalchemy import and_, bindparam, delete, exists, or_, select

from handoff.gateway.access import projects
from handoff.gateway.access.caller import Caller, Scope, owner
from handoff.gateway.call import Call, Write
from handoff.gateway.dispatcher import Gateway
from handoff.gateway.errors import Forbidden
from handoff.gateway.memory.reasoning import passages
from handoff.gateway.memory.reasoning.operations import CONSOLIDATE, Consolidated
from handoff.gateway.memory.reasoning.proposing import grounded, propose
from handoff.gateway.memory.reasoning.provider import Finding, Passage, ProviderFailed
from handoff.gateway.memory.reasoning.reflecting import observations_since
from handoff.gateway.memory.reasoning.tables import MemoryJobRow
from handoff.gateway.model import SECOND
from handoff.gateway.observations.records import find_cited, sessions
from handoff.gateway.observations.tables import ObservedSessionRow
from handoff.gateway.operation import Runs
from handoff.gateway.request import Request
from handoff.gateway.steps import Steps
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import table_of

_PAUSE_SECONDS = 30
_QUIET, _RETRY = 2 * 60 * SECOND, 10 * 60 * SECOND
_MOST_ATTEMPTS = 3
_TARGET = ("author", "project_id", "session_id")

_jobs = table_of(MemoryJobRow)
_same_target = and_(*(_jobs.c[name] == sessions.c[name] for name in _TARGET))
_NEXT = Query(
    lambda: (
        select(sessions)
        .outerjoin(_jobs, _same_target)
        .where(sessions.c.last_at <= bindparam("quiet_since"))
        .where(or_(_jobs.c.id.is_(None), _jobs.c.through < sessions.c.last_at, _jobs.c.retry_at <= bindparam("now")))
        .order_by(sessions.c.last_at)
        .limit(1)
    )
)
_JOB = Query(lambda: select(_jobs).where(*(_jobs.c[name] == bindparam(name) for name in _TARGET)))
_DROP_ORPHANS = Query(lambda: delete(_jobs).where(~exists().where(_same_target)))


class _Claim(NamedTuple):
    job: MemoryJobRow
    agent: str
    shown: list[Passage]


async def run(gateway: Gateway) -> None:
    while True:
        await catch_up(gateway)
        await asyncio.sleep(_PAUSE_SECONDS)


async def catch_up(gateway: Gateway) -> None:
    """Replicas may do so at the same time."""
    while gateway.settings.consolidate and (await gateway.call(CONSOLIDATE, owner("server"), {})).found_work:
        pass


async def around(steps: Steps, request: Request) -> Consolidated:
    claim: _Claim | None = await steps.run(_claim, Runs.READ_FIRST)
    if claim is None:
        return Consolidated(found_work=False)
    shown = claim.shown
    # A request for this task alone, such as "don't commit yet", is no memory. So only what was said to last is taken.
    findings = await steps.rules.extract(shown)
    findings += await steps.rules.reflect([passage for passage in shown if passage.kind == "worked"])
    retry = False
    if steps.model and shown:
        try:
            findings += grounded(await steps.model.extract(shown), shown)
        except ProviderFailed:
            retry = True
    reply: Consolidated = await steps.handle(claim, findings, retry)
    return reply


def finish(write: Write, request: Request, claim: _Claim, findings: Sequence[Finding], retry: bool) -> Consolidated:
    job = _job(write, claim.job)
    if job and job.id == claim.job.id:
        author = _as_author(write, job.author, claim.agent)
        if projects.may(author, Scope.MEMORY_WRITE, job.project_id):
            kept = [found for found in findings if found.citation and find_cited(author, found.citation.ref, False)]
            propose(author, kept, job.project_id, "private", "capture")
        if not retry:
            write.tx.update(MemoryJobRow, job, done_through=job.through, retry_at=None)
    return Consolidated(found_work=True)


def _claim(call: Call, request: Request) -> _Claim | None:
    if not call.caller.is_owner:
        raise Forbidden("Only the gateway itself consolidates.")
    session = call.tx.row(ObservedSessionRow, _NEXT, quiet_since=call.tx.now - _QUIET, now=call.tx.now)
    if session is None:
        return None
    write = call.writing()
    write.tx.run(_DROP_ORPHANS)
    job = _job(write, session)
    if job is None:
        target = {name: getattr(session, name) for name in _TARGET}
        job = new_row(MemoryJobRow, **target, id="", done_through=-1, through=-1, attempts=0)
        write.tx.insert(MemoryJobRow, job)
    attempts = job.attempts + 1 if job.through == session.last_at else 1
    lease = _RETRY + int(write.settings.reasoning_timeout * SECOND)
    retry_at = write.tx.now + lease if attempts < _MOST_ATTEMPTS else None
    write.tx.update(MemoryJobRow, job, id=uuid4().hex, through=session.last_at, attempts=attempts, retry_at=retry_at)
    seen = observations_since(_as_author(write, session.author, session.agent), session, job.done_through)
    return _Claim(job, session.agent, list(passages.of_session(seen)))


def _job(call: Call, target: MemoryJobRow | ObservedSessionRow) -> MemoryJobRow | None:
    return call.tx.row(MemoryJobRow, _JOB, **{name: getattr(target, name) for name in _TARGET})


def _as_author(write: Write, subject: str, agent: str) -> Write:
    caller = Caller(subject, frozenset({Scope.MEMORY_READ, Scope.MEMORY_WRITE}), "server", claimed_agent=agent)
    acting = Write(write.tx, caller, write.settings, write.key, write.trace)
    acting.stored = write.stored
    return acting
