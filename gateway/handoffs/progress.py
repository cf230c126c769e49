"""A chain as its senders follow it: where it stands, and each step that it takes."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic_core import to_json
from sqlalchemy import and_, bindparam, exists, func, or_, select

from handoff.gateway.auth import projects
from handoff.gateway.auth.agents.presence import is_attended
from handoff.gateway.base.agent_names import keys_matching
from handoff.gateway.base.errors import NotFound
from handoff.gateway.base.models import to_micros, to_time
from handoff.gateway.base.paging import LAST, page_size, read_cursor, write_cursor
from handoff.gateway.engine.call import Call
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs import changes, conversations, preconditions, records, storage
from handoff.gateway.handoffs.api import (
    PROGRESS,
    PROGRESS_LIST,
    STEPS,
    ChainStatus,
    ConversationView,
    Progress,
    ProgressListRequest,
    ProgressPage,
    ProgressRequest,
    Step,
    Steps,
    StepsRequest,
)
from handoff.gateway.handoffs.lifecycle import (
    APPROVAL_GRANT,
    APPROVAL_REQUEST,
    AWAITS_APPROVAL,
    HELD,
    LIVE,
    MAX_LAPSES,
    REFUSED,
    Action,
    State,
)
from handoff.gateway.handoffs.messages import Artifact, Message
from handoff.gateway.handoffs.records import fetch, handoffs, header, readable, viewer
from handoff.gateway.store.sql import Query, any_of, cached_query, spread
from handoff.gateway.store.tables import EventRow, HandoffRow, table_of

_STEPS_AT_ONCE = 16  # Each may carry megabytes of artifacts.

_events = table_of(EventRow)
_CHANGES = Query(
    lambda: (
        select(_events)
        .where(_events.c.chain_id == bindparam("chain_id"), _events.c.seq > bindparam("after"))
        .where(_events.c.to_state.is_not(None))
        .order_by(_events.c.seq)
        .limit(_STEPS_AT_ONCE)
    )
)
_EVENT = Query(lambda: select(_events).where(_events.c.seq == bindparam("seq")))


@handles(PROGRESS)
def progress(call: Call, request: ProgressRequest) -> Progress:
    row = records.find(call, request.handoff_id, request)
    if not row.approved:
        raise NotFound(f"{row.code} is a draft. Approve it first.")
    call.record_read("read", row)
    conversation = conversation_of(call, row, with_entries=True) if request.conversation else None
    described = describe(call, row, with_artifacts=not (conversation and conversation.relayed), unmasked=True)
    described.conversation = conversation
    if described.standing.state is State.WAITING:
        described.state_tag = preconditions.state_tag(call, row)
    if described.standing.state is State.OPEN:
        described.attended = is_attended(call, records.chain_end(call, row))
    return described


def conversation_of(call: Call, row: HandoffRow, *, with_entries: bool) -> ConversationView | None:
    """Return what the caller may see of the row's conversation with a remote agent, if it has one."""
    if not (found := conversations.find(call, row.id)):
        return None
    is_own = found.sender == call.caller.subject and not row.successor_id
    relayed = is_own and found.relayed
    return ConversationView(
        reaches_agent=is_own and (row.holder == found.agent or row.state not in HELD),
        relayed=relayed,
        passes_secrets=found.passes_secrets,
        task_metadata=json.loads(found.task_metadata or "null"),
        entries=conversations.entries(call, row) if relayed and with_entries else [],
    )


def describe(
    call: Call, row: HandoffRow, *, with_messages: bool = True, with_artifacts: bool = True, unmasked: bool = False
) -> Progress:
    """Return where the row's chain stands. `unmasked` gives a sender what was sealed for them."""
    end = records.chain_end(call, row)
    state = State(end.state)
    needs_messages = with_messages or state is State.WAITING
    messages = storage.chain_messages(call, row, 0 if needs_messages else end.changed_seq - 1, unmasked=unmasked)
    if state is State.WAITING:
        said = next((message for message in reversed(messages.values()) if message.kind == "question"), None)
    else:
        said = messages.get(end.changed_seq)
    own, untouched = header(row), end.changed_seq == end.seq and end.chain_id == end.id
    standing = _standing(end.changed_seq, state, end.updated_at, said, gave_up=end.lapses >= MAX_LAPSES)
    asked_since = state is State.WAITING and said is not None and said is messages.get(end.changed_seq)
    if end.approval and not asked_since:  # A newer question must show, or its sender could not answer it.
        standing = _awaiting_approval(standing)
    elif (last := messages.get(end.changed_seq)) and last.metadata == REFUSED:
        standing.reason = last.text
    return Progress(
        handoff=own,
        latest=header(records.latest(call, row)) if row.successor_id else own,
        standing=standing,
        messages=changes.without_replaced(list(messages.values())) if with_messages else [],
        artifacts=storage.chain_artifacts(call, row, unmasked=unmasked) if with_artifacts and not untouched else [],
    )


@handles(STEPS)
def steps(call: Call, request: StepsRequest) -> Steps:
    """List what happened in a chain after a cursor. A deleted handoff still has steps, so that whoever follows it hears
    that it was cancelled."""
    row = records.find(call, request.handoff_id, request, or_deleted=True)
    events = call.tx.rows(EventRow, _CHANGES, chain_id=row.chain_id, after=request.after)
    if not events:
        call.wait_for(row.chain_id)
        return Steps(items=[], cursor=request.after)
    after, until, entries = request.after, events[-1].seq, {}
    if request.conversation and row.author == call.caller.subject:
        entries = {entry.seq: entry for entry in conversations.entries(call, row, after, until)}
    covered = {seq for entry in entries.values() for seq in range(entry.seq, entry.last_seq + 1)}
    until = max(until, *covered) if covered else until
    plain = [event.seq for event in events if event.seq not in covered]
    messages = storage.chain_messages(call, row, plain[0] - 1, plain[-1], unmasked=True) if plain else {}
    chunks = storage.chain_chunks(call, row, plain[0] - 1, plain[-1], unmasked=True) if plain else []
    by_seq, items = {event.seq: event for event in events}, []
    for event in events:
        if entry := entries.get(event.seq):
            last = by_seq.get(entry.last_seq) or call.tx.rows(EventRow, _EVENT, seq=entry.last_seq)[0]
            standing = ChainStatus(cursor=last.seq, state=State(last.to_state or ""), at=to_time(last.at))
            items.append(Step(artifacts=[], standing=standing, entry=entry))
        elif event.seq not in covered:
            own: list[Artifact] = [chunk for seq, chunk in chunks if seq == event.seq]
            items.append(Step(artifacts=own, standing=news_of(event, messages)))
    return Steps(items=[step for step in items if step.artifacts or step.standing], cursor=until)


@handles(PROGRESS_LIST)
def list_progress(call: Call, request: ProgressListRequest) -> ProgressPage:
    limit = page_size(request.limit, 50, call.settings)
    changed, seq = read_cursor(request.cursor, "p", LAST, LAST)
    targets = keys_matching(request.target_agent) if request.target_agent else ()
    filters = {
        "project_id": projects.named(call, request.project_id).project_id if request.project_id else None,
        "thread_id": request.thread_id or None,
        "needs_authorization": request.needs_authorization,
        "since": to_micros(request.since) if request.since else None,
    }
    shape = (tuple(name for name, value in filters.items() if value is not None), len(request.state), len(targets))
    parameters = filters | spread("state", request.state) | spread("target", targets)
    rows = fetch(call, _listing(*shape, False), **parameters, changed=changed, seq=seq, limit=limit + 1)
    items: list[Progress] = []
    room = call.settings.max_request_bytes
    for row in rows[:limit]:
        item = describe(
            call, row, with_messages=request.with_messages, with_artifacts=request.with_artifacts, unmasked=True
        )
        room -= len(to_json(item))
        if room < 0 and items:  # A page of tasks with files ends early, and the next one begins here.
            break
        items.append(item)
    for item, row in zip(items if request.conversation else (), rows, strict=False):
        item.conversation = conversation_of(call, row, with_entries=False)
    call.record_read("list", found=len(items))
    return ProgressPage(
        items=items,
        next_cursor=write_cursor("p", items[-1].standing.cursor, rows[len(items) - 1].seq)
        if rows[len(items) :]
        else None,
        total=call.tx.value(_listing(*shape, True), **parameters, **viewer(call)),
    )


@cached_query
def _listing(filters: tuple[str, ...], state_count: int, target_count: int, counting: bool) -> Any:
    end = handoffs.alias("chain_end")
    conditions = [readable(), handoffs.c.approved, end.c.project_id.in_(projects.CALLERS_PROJECTS)]
    asked = conversations.table.c
    compared = {"needs_authorization": exists().where(asked.handoff_id == end.c.id, asked.needs_authorization)}
    for name in filters:
        value = compared[name] if name in compared else end.c["updated_at" if name == "since" else name]
        conditions.append(value >= bindparam(name) if name == "since" else value == bindparam(name))
    if state_count:
        conditions.append(any_of(end.c.state, "state", state_count))
    if target_count:
        conditions.append(any_of(handoffs.c.target_key, "target", target_count))
    chains = end.join(handoffs, and_(end.c.chain_id == handoffs.c.chain_id, end.c.successor_id.is_(None)))
    if counting:
        return select(func.count()).select_from(chains).where(*conditions)
    changed = bindparam("changed", type_=end.c.changed_seq.type)
    earlier = and_(end.c.changed_seq <= changed, or_(end.c.changed_seq < changed, handoffs.c.seq < bindparam("seq")))
    newest_first = (end.c.changed_seq.desc(), handoffs.c.seq.desc())
    return (
        select(handoffs)
        .select_from(chains)
        .where(*conditions, earlier)
        .order_by(*newest_first)
        .limit(bindparam("limit"))
    )


def news_of(event: EventRow, messages: Mapping[int, Message]) -> ChainStatus | None:
    """Return what an event tells a sender, if anything. Passing work on is told by the successor's opening."""
    state, said = State(event.to_state or ""), messages.get(event.seq)
    speaks = said and (said.kind == "reason" or (said.side == "holder" and state is not State.WAITING))
    if event.action == APPROVAL_REQUEST:
        return _awaiting_approval(_standing(event.seq, state, event.at, None, gave_up=False))
    silent = event.from_state == state and not speaks and event.action != APPROVAL_GRANT
    if silent or state is State.SUPERSEDED:
        return None
    return _standing(event.seq, state, event.at, said, gave_up=event.action == Action.GIVE_UP)


def _awaiting_approval(standing: ChainStatus) -> ChainStatus:
    return standing.model_copy(update={"state": State.OPEN, "reason": AWAITS_APPROVAL, "awaits_approval": True})


def _standing(cursor: int, state: State, at: int, said: Message | None, *, gave_up: bool) -> ChainStatus:
    reason = None
    if state is State.EXPIRED:
        reason = "expired"
    elif gave_up:
        reason = f"Its lease lapsed {MAX_LAPSES} times."
    elif said and said.kind == "reason" and state not in LIVE:
        reason = said.text
    if said and said.kind == "reply":
        return ChainStatus(cursor=cursor, state=state, at=to_time(at), reply=said)
    goes_with_state = said and said.kind != "request" and (said.side == "holder" or said.kind == "reason")
    return ChainStatus(
        cursor=cursor, state=state, at=to_time(at), message=said if goes_with_state else None, reason=reason
    )
