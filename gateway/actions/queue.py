"""The inbox as a queue: claiming the oldest open handoff, and cancelling or retrying many."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from sqlalchemy import bindparam, or_

from handoff.gateway.actions import create, resume, update
from handoff.gateway.actions.api import (
    BULK_CANCEL,
    BULK_RETRY,
    CLAIM,
    Affected,
    BulkCancelRequest,
    BulkRequest,
    Claimed,
    ClaimRequest,
    Filter,
    Skipped,
)
from handoff.gateway.auth import projects
from handoff.gateway.auth.agents.presence import note_contact
from handoff.gateway.base.agent_names import addresses
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.base.models import SECOND
from handoff.gateway.base.paging import page_size
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.feed import inbox
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs import ids, reading, records, search, storage, transitions
from handoff.gateway.handoffs.api import Change, Header, SayRequest, SearchRequest
from handoff.gateway.handoffs.brief import write_brief
from handoff.gateway.handoffs.lifecycle import HELD, LIVE, State
from handoff.gateway.handoffs.records import fetch, handoffs, header, select_readable
from handoff.gateway.handoffs.telemetry import onward_context
from handoff.gateway.handoffs.transitions import renew
from handoff.gateway.store.sql import any_of, cached_query, spread
from handoff.gateway.store.tables import HandoffRow

_LISTENING_SECONDS = 20
"""A long wait says again and again that it listens, so a worker that dies in one is soon known to be gone."""
_ENDED = [state for state in State if state not in (*LIVE, State.SUPERSEDED)]


@handles(CLAIM)
def claim(call: Call, request: ClaimRequest) -> Claimed:
    agent = call.caller.agent
    if not agent and not request.unaddressed:
        raise InvalidInput(
            "Say whose work to take with `agent`, or take work that names no agent with `unaddressed`.", field="agent"
        )
    served = _served_projects(call, request)
    for project_id in served:
        for name in (*([agent] if agent else []), *([None] if request.unaddressed else [])):
            note_contact(call, project_id, name, min(request.wait, _LISTENING_SECONDS))

    places, key = spread("project", served), resume.resume_key(call, request.idempotency_key)
    if key and (taken := fetch(call, _taken_with_key(len(served)), **places, key=key)):
        renew(call.writing(), taken[0])
        call.record_read("read", taken[0])
        return _claimed(call, taken[0], request)

    names = addresses(agent)
    query = _oldest_open(len(served), len(names), request.unaddressed)
    for row in fetch(
        call, query, **places, **spread("address", names), **spread("person", ids.person_keys(call.caller.subject))
    ):
        length = int((request.lease_seconds or call.settings.worker_lease) * SECOND)
        transitions.take(call.writing(), row, {}, lease_length=length, resume_key=key)
        return _claimed(call, row, request)

    inboxes = (*map(inbox, names), *([inbox(None)] if request.unaddressed else []))
    call.wait_for(*inboxes, until=call.tx.now + _LISTENING_SECONDS * SECOND)
    return Claimed()


def _served_projects(call: Call, request: ClaimRequest) -> list[str]:
    """As with resume, a worker inside a git repository leaves other repositories' work alone."""
    here = projects.current(call, request)
    candidates = [
        project.project_id
        for project in projects.memberships(call)
        if project == here or not (request.project_id or (request.repository and project.kind == projects.REPOSITORY))
    ]
    writable = [project_id for project_id in candidates if projects.may(call, Scope.HANDOFF_WRITE, project_id)]
    served = [project_id for project_id in writable if not projects.borrows_remote_name(call, project_id)]
    if candidates and not served:
        projects.require(call, Scope.HANDOFF_WRITE, (writable or candidates)[0])
    return served


@cached_query
def _oldest_open(project_count: int, address_count: int, unaddressed: bool) -> Any:
    column = handoffs.c
    addressed = any_of(column.target_key, "address", address_count)
    waiting = select_readable(
        any_of(column.project_id, "project", project_count),
        column.state == State.OPEN,
        or_(addressed, column.target_key.is_(None)) if unaddressed else addressed,
        or_(column.assignee_key.is_(None), any_of(column.assignee_key, "person", 2)),
    )
    return waiting.order_by(column.seq).limit(1)


@cached_query
def _taken_with_key(project_count: int) -> Any:
    column = handoffs.c
    return select_readable(
        any_of(column.project_id, "project", project_count),
        or_(*(column.state == state for state in HELD)),
        column.holder == bindparam("subject"),
        column.resume_key == bindparam("key"),
    )


def _claimed(call: Call, row: HandoffRow, request: ClaimRequest) -> Claimed:
    call.about(row)
    handoff = reading.whole(call, row)
    brief = write_brief(handoff, request.budget)
    sent = next((message for message in storage.own_messages(call, row) if message.kind == "request"), None)
    handoff.messages = [message for message in handoff.messages if message != sent]  # It may hold megabytes.
    return Claimed(
        handoff=handoff,
        message=sent,
        brief=brief,
        lease=row.lease,
        lease_seconds=(row.lease_length or 0) / SECOND,
        trace_context=onward_context(call, row) or None,
    )


# Cancel and retry on a filter. Each handoff gets the ordinary move, with its own event; a page commits as one.


@handles(BULK_CANCEL)
def bulk_cancel(write: Write, request: BulkCancelRequest) -> Affected:
    def obstacle(row: HandoffRow) -> str | None:
        allowed = write.caller.subject in records.senders(write, row) or projects.may(
            write, Scope.ADMIN, row.project_id
        )
        return None if allowed else f"Only its sender ({row.author}) or a project admin may cancel it."

    def cancel(row: HandoffRow) -> Header:
        return update.cancel(write, SayRequest(handoff_id=row.id, text=request.text))

    return _each(write, request, _states(request, LIVE, usual=(State.OPEN, *HELD)), obstacle, cancel)


@handles(BULK_RETRY)
def bulk_retry(write: Write, request: BulkRequest) -> Affected:
    def obstacle(row: HandoffRow) -> str | None:
        """So that repeating the call does not do the work twice."""
        copy = records.retry_of(write, row)
        return f"It was retried as {copy.code}." if copy else None

    def retry(row: HandoffRow) -> Header:
        return create.retry(write, Change(handoff_id=row.id))

    return _each(write, request, _states(request, _ENDED, usual=(State.FAILED, State.EXPIRED)), obstacle, retry)


def _states(request: BulkRequest, possible: Collection[State], usual: Sequence[State]) -> list[State]:
    # The project does not count: a client's default may have put it there.
    if not any(getattr(request, name) for name in Filter.model_fields):
        raise InvalidInput(
            f"Give at least one filter, so that nothing is hit by accident: {', '.join(Filter.model_fields)}."
        )
    if any(state not in possible for state in request.state):
        raise InvalidInput(f"state: this works only on {', '.join(possible)}.", field="state")
    return request.state or list(usual)


def _each(
    write: Write,
    request: BulkRequest,
    states: list[State],
    obstacle: Callable[[HandoffRow], str | None],
    act: Callable[[HandoffRow], Header],
) -> Affected:
    if request.project_id:
        projects.require(write, Scope.HANDOFF_WRITE, projects.named(write, request.project_id).project_id)
    given: dict[str, Any] = {name: getattr(request, name) for name in (*Filter.model_fields, "project_id", "cursor")}
    given["state"] = states
    limit = page_size(request.limit, write.settings.max_page, write.settings)
    rows, cursor = search.newest_page(write, SearchRequest.model_construct(**given), limit)
    items, skipped = [], []
    for row in reversed(rows):  # Copies join the queue in the order of their originals.
        writable = projects.may(write, Scope.HANDOFF_WRITE, row.project_id)
        if reason := obstacle(row) if writable else f"You may only read project {row.project_id}.":
            skipped.append(Skipped(code=row.code, reason=reason))
        else:
            items.append(header(row) if request.dry_run else Header(**vars(act(row))))
    if request.dry_run:
        write.record_read("list", found=len(rows))
    write.about(None)
    return Affected(items=items, skipped=skipped, dry_run=request.dry_run, next_cursor=cursor)
