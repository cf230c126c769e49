"""The inbox as a queue: the oldest open handoff for an agent goes to exactly one of its workers."""

from typing import Any

from sqlalchemy import bindparam, or_

from handoff.gateway.access import projects
from handoff.gateway.access.agents import addresses
from handoff.gateway.access.caller import Scope
from handoff.gateway.agents.presence import note_contact
from handoff.gateway.call import Call
from handoff.gateway.errors import InvalidInput
from handoff.gateway.feed import inbox
from handoff.gateway.handoffs import contents, ids, reading, resuming
from handoff.gateway.handoffs.brief import write_brief
from handoff.gateway.handoffs.lifecycle import HELD, State
from handoff.gateway.handoffs.moves import renew
from handoff.gateway.handoffs.records import fetch, handoffs, select_readable
from handoff.gateway.model import SECOND
from handoff.gateway.store.sql import any_of, cached_query, spread
from handoff.gateway.store.tables import HandoffRow
from handoff.gateway.telemetry import onward_context
from handoff.gateway.workers.models import Claimed, ClaimRequest

_LISTENING_SECONDS = 20
"""A long wait says again and again that it listens, so a worker that dies in one is soon known to be gone."""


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

    places, key = spread("project", served), resuming.resume_key(call, request.idempotency_key)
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
        resuming.take(call.writing(), row, {}, lease_length=length, resume_key=key)
        return _claimed(call, row, request)

    call.awaited = (*map(inbox, names), *([inbox(None)] if request.unaddressed else []))
    call.awaited_until = call.tx.now + _LISTENING_SECONDS * SECOND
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
    call.handoff = row
    handoff = reading.whole(call, row)
    brief = write_brief(handoff, request.budget)
    sent = next((message for message in contents.own_messages(call, row) if message.kind == "request"), None)
    handoff.messages = [message for message in handoff.messages if message != sent]  # It may hold megabytes.
    return Claimed(
        handoff=handoff,
        message=sent,
        brief=brief,
        lease=row.lease,
        lease_seconds=(row.lease_length or 0) / SECOND,
        trace_context=onward_context(call, row) or None,
    )
