"""Drawing candidates, which wait for a person, from a handoff or a captured session."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple
from uuid import uuid4

from sqlalchemy import and_, bindparam, delete, exists, or_, select

from handoff.gateway.auth import projects
from handoff.gateway.base.caller import Caller, Scope
from handoff.gateway.base.errors import InvalidInput, NotFound
from handoff.gateway.base.models import SECOND, Batched, Request
from handoff.gateway.base.operation import Runs
from handoff.gateway.base.redaction import find_secrets
from handoff.gateway.engine.call import AsyncContext, Call, Write
from handoff.gateway.engine.handlers import orchestrates
from handoff.gateway.engine.jobs import BackgroundJob, in_batches, require_server
from handoff.gateway.engine.leases import Leases
from handoff.gateway.handoffs import reading, records
from handoff.gateway.handoffs.api import Handoff
from handoff.gateway.handoffs.citations import find_observation
from handoff.gateway.handoffs.lifecycle import LIVE
from handoff.gateway.handoffs.packet import Citation, Visibility
from handoff.gateway.handoffs.records import handoffs, open_to_its_project
from handoff.gateway.memory.api import (
    CONSOLIDATE,
    MEMORY_REFLECT,
    Memory,
    Reflected,
    ReflectRequest,
    Statement,
)
from handoff.gateway.memory.assist import ask, is_grounded
from handoff.gateway.memory.reasoner import Candidate, Kind, Passage, ProviderFailed
from handoff.gateway.memory.rules import reasoners
from handoff.gateway.memory.save import save_statement
from handoff.gateway.memory.tables import MemoryJobRow
from handoff.gateway.sessions.observation import Observation
from handoff.gateway.sessions.records import own, sessions, unsettled
from handoff.gateway.sessions.rescue import wording
from handoff.gateway.sessions.rescue.activity import Activity
from handoff.gateway.sessions.tables import ObservedSessionRow
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import HandoffRow, table_of

_IS_OPEN = Query(lambda: select(handoffs.c.seq).where(handoffs.c.id == bindparam("id"), open_to_its_project()))
_SESSIONS = Query(
    lambda: (
        select(sessions)
        .where(own(sessions), sessions.c.session_id == bindparam("session_id"))
        .order_by(sessions.c.last_at.desc())
    )
)
_LONGEST = 2000
_LATEST_REQUESTS = 200
_MOST_CANDIDATES = 50
_LEAST_GROUNDING = 0.5
_QUOTED, _INFERRED = 0.6, 0.4
_REDACTED = "[REDACTED"
_QUIET = 2 * 60 * SECOND
_RETRY_SECONDS = 600
_LEASES = Leases(MemoryJobRow, "retry_at")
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


class _Run(NamedTuple):
    handoff: HandoffRow | None
    session: ObservedSessionRow | None
    project_id: str | None


@orchestrates(MEMORY_REFLECT)
async def reflect(context: AsyncContext, request: ReflectRequest) -> Reflected:
    shown: list[Passage] = await context.run(_read, Runs.SCAN)
    findings: list[Candidate] = []
    if request.lessons:
        types = await ask(context, lambda reasoner: reasoner.classify(request.lessons))
        findings += map(Candidate, request.lessons, types)
    if shown:
        findings += await reasoners(context).rules.reflect(shown)
        if reasoners(context).model:
            findings += grounded(await ask(context, lambda reasoner: reasoner.reflect(shown)), shown)
    return await context.run(store_reflection, Runs.WRITE, findings)


def store_reflection(write: Write, request: ReflectRequest, findings: Sequence[Candidate]) -> Reflected:
    """Propose what was found as candidates. The run is looked up again: it may have been deleted or made private while
    the model thought."""
    run = _find(write, request)
    project_id = run.project_id or projects.destination(write, request, must_choose=True).project_id
    projects.require(write, Scope.MEMORY_WRITE, project_id)
    private = bool(run.session or (run.handoff and not write.tx.value(_IS_OPEN, id=run.handoff.id)))
    items = propose(write, findings, project_id, "private" if private else "project", "reflection")
    if run.handoff and run.handoff.state in LIVE:
        write.add_notice(f"{run.handoff.code} is still {run.handoff.state}, so what it says may yet change.")
    if not items:
        write.add_notice("Nothing new was found to propose. Give what you learned as `lessons`.")
    elif private:
        write.add_notice("These are yours alone, as the run is.")
    return Reflected(items=items)


def observations_since(call: Call, session: ObservedSessionRow, after: int) -> list[Observation]:
    return unsettled(call, new_row(ObservedSessionRow, **vars(session) | {"settled_at": after}))


def _read(call: Call, request: ReflectRequest) -> list[Passage]:
    run = _find(call, request)
    shown = [Passage("account", request.summary)] if request.summary else []
    if run.handoff:
        call.record_read("read", run.handoff)
        shown += of_handoff(reading.whole(call, run.handoff))
    if run.session:
        shown += of_session(observations_since(call, run.session, -1))
    return [passage for passage in shown if passage.text.strip()]


def _find(call: Call, request: ReflectRequest) -> _Run:
    if not (request.handoff_id or request.session_id or request.summary or request.lessons):
        raise InvalidInput("Give a handoff_id, a session_id, a summary or lessons.", field="handoff_id")
    handoff = records.find(call, request.handoff_id, request) if request.handoff_id else None
    session = _session(call, request, request.session_id) if request.session_id else None
    if not (source := handoff or session):
        return _Run(None, None, None)
    projects.require(call, Scope.HANDOFF_READ, source.project_id)
    projects.require(call, Scope.MEMORY_WRITE, source.project_id)
    return _Run(handoff, session, source.project_id)


def _session(call: Call, request: ReflectRequest, session_id: str) -> ObservedSessionRow:
    found = call.tx.rows(ObservedSessionRow, _SESSIONS, **call.caller.parameters, session_id=session_id)
    if not found:
        raise NotFound("You have no captured session with that id. Try `observation_list`, or give a summary.")
    here = projects.current(call, request)
    return next((row for row in found if here and row.project_id == here.project_id), found[0])


def of_handoff(handoff: Handoff) -> Iterator[Passage]:
    """Yield what there is to learn from in a handoff. Guesses, next steps and the state of the last test run do not
    outlast the task, and are left out."""
    cited, earlier = Citation(kind="handoff", ref=handoff.handoff_id), handoff.inherited

    def passage(kind: Kind, text: str, reason: str | None = None) -> Passage:
        return Passage(kind, wording.line(f"{text.rstrip('. ')}: {reason}" if reason else text, _LONGEST), cited)

    yield passage("goal", handoff.goal)
    for rule in (*handoff.constraints, *(item.text for item in (earlier.constraints if earlier else ()))):
        yield passage("constraint", rule)
    for choice in [*handoff.decisions, *(earlier.decisions if earlier else ())]:
        yield passage("decision", choice.text, choice.rationale)
    for dropped in [*handoff.rejected, *(earlier.rejected if earlier else ())]:
        yield passage("dead_end", f"Dead end: {dropped.text}", dropped.rationale)
    for fact in handoff.facts:
        if fact.trust == "verified" and not fact.text.startswith(wording.DERIVED_FACTS):
            yield passage("verified", fact.text)
    for text in (handoff.result, handoff.reason, handoff.summary, *(note.text for note in handoff.notes)):
        if isinstance(text, str):
            yield Passage("account", text, cited)


def of_session(observations: Sequence[Observation]) -> Iterator[Passage]:
    """What the user said and what commands showed. A tool's output is nobody's instruction, and is left out."""
    session = Activity()
    for seen in observations:
        session.see(seen)
    for rule in session.conversation.rules:
        if not rule.text.startswith("…"):
            yield Passage("constraint", rule.text, _cited(rule))
    for run in session.checks.newest_first():
        if run.outcome == "passed":
            yield Passage("worked", f"Check changes with `{wording.line(run.command, 160)}`", _cited(run.seen))
    for command, seen in reversed(session.declined.items()):
        if seen.command:
            yield Passage("dead_end", f"The user declined `{wording.line(command, 160)}`", _cited(seen))
    prompts = [seen for seen in observations if seen.kind == "prompt" and not seen.by_subagent]
    for prompt in prompts[-_LATEST_REQUESTS:]:
        yield Passage("request", prompt.text, _cited(prompt))


def _cited(seen: Observation) -> Citation:
    return Citation(kind="observation", ref=seen.observation_id)


def grounded(findings: Iterable[Candidate], passages: Sequence[Passage]) -> list[Candidate]:
    """Return the candidates that the passages support, without what the model made up."""
    return [
        found
        for found in findings
        if not found.by_model
        or is_grounded(found.content, (p.text for p in passages if p.citation == found.citation), _LEAST_GROUNDING)
    ]


def propose(
    write: Write,
    findings: Iterable[Candidate],
    project_id: str,
    visibility: Visibility,
    source: Literal["reflection", "capture"],
) -> list[Memory]:
    distinct: dict[str, Candidate] = {}
    for found in findings:
        distinct.setdefault(found.content.casefold().rstrip("."), found)
    clean = [found for found in distinct.values() if _REDACTED not in found.content and not find_secrets(found.content)]
    if len(clean) < len(distinct):
        write.add_notice(f"Left out, as they held a secret: {len(distinct) - len(clean)}.")
    proposed: list[Memory] = []
    for found in clean:
        if len(proposed) == _MOST_CANDIDATES:
            write.add_notice(f"It stopped at {_MOST_CANDIDATES} candidates. Review them, and reflect again.")
            break
        statement = Statement(
            content=found.content,
            type=found.type,
            scope="project" if visibility == "project" else "user",
            visibility=visibility,
            tags=["model-inferred"] if found.by_model else [],
            citations=[found.citation] if found.citation else [],
            confidence=_INFERRED if found.by_model else _QUOTED,
        )
        saved = save_statement(write, statement, project_id=project_id, source=source)
        if (saved.status, saved.trust) == ("pending", "candidate"):
            proposed.append(Memory.model_validate(vars(saved)))
    return proposed


class _Claim(NamedTuple):
    job: MemoryJobRow
    agent: str
    shown: list[Passage]


CONSOLIDATION = BackgroundJob(in_batches(CONSOLIDATE), every=30)


@orchestrates(CONSOLIDATE)
async def consolidate(context: AsyncContext, request: Request) -> Batched:
    claim: _Claim | None = await context.run(_claim, Runs.READ_FIRST)
    if claim is None:
        return Batched(more=False)
    shown = claim.shown
    # A request for this task alone, such as "don't commit yet", is no memory. So only what was said to last is taken.
    findings = await reasoners(context).rules.extract(shown)
    findings += await reasoners(context).rules.reflect([passage for passage in shown if passage.kind == "worked"])
    retry = False
    if (model := reasoners(context).model) and shown:
        try:
            findings += grounded(await model.extract(shown), shown)
        except ProviderFailed:
            retry = True
    return await context.run(finish_consolidating, Runs.WRITE, claim, findings, retry)


def finish_consolidating(
    write: Write, request: Request, claim: _Claim, findings: Sequence[Candidate], retry: bool
) -> Batched:
    job = _job(write, claim.job)
    if job and job.id == claim.job.id:
        author = _as_author(write, job.author, claim.agent)
        if projects.may(author, Scope.MEMORY_WRITE, job.project_id):
            kept = [
                found for found in findings if found.citation and find_observation(author, found.citation.ref, False)
            ]
            propose(author, kept, job.project_id, "private", "capture")
        if not retry:
            _LEASES.release(write, job, None, done_through=job.through)
    return Batched(more=True)


def _claim(call: Call, request: Request) -> _Claim | None:
    require_server(call)
    when = {"quiet_since": call.tx.now - _QUIET, "now": call.tx.now}
    session = call.tx.row(ObservedSessionRow, _NEXT, **when) if call.settings.consolidate else None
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
    lease = _RETRY_SECONDS + write.settings.reasoning_timeout
    _LEASES.claim(write, job, lease, id=uuid4().hex, through=session.last_at, attempts=attempts)
    if attempts >= _MOST_ATTEMPTS:
        _LEASES.release(write, job, None)
    seen = observations_since(_as_author(write, session.author, session.agent), session, job.done_through)
    return _Claim(job, session.agent, list(of_session(seen)))


def _job(call: Call, target: MemoryJobRow | ObservedSessionRow) -> MemoryJobRow | None:
    return call.tx.row(MemoryJobRow, _JOB, **{name: getattr(target, name) for name in _TARGET})


def _as_author(write: Write, subject: str, agent: str) -> Write:
    caller = Caller(subject, frozenset({Scope.MEMORY_READ, Scope.MEMORY_WRITE}), "server", claimed_agent=agent)
    return write.acting_as(caller)
