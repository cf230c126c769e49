"""The inbox as a queue: a worker takes the open handoff whose turn it is, or several."""

from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Integer, and_, bindparam, func, literal_column, or_, select, union_all

from handoff.gateway.actions import resume
from handoff.gateway.actions.api import BULK_CLAIM, CLAIM, BulkClaimRequest, Claimed, ClaimRequest, Claims, ClaimTerms
from handoff.gateway.auth import projects
from handoff.gateway.auth.agents import policy
from handoff.gateway.auth.agents.presence import note_contact
from handoff.gateway.base.agent_names import addresses, same_agent
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.base.models import SECOND
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.feed import inbox
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs import changes, ids, reading, storage, transitions
from handoff.gateway.handoffs.api import Handoff
from handoff.gateway.handoffs.brief import write_brief
from handoff.gateway.handoffs.lifecycle import HELD, State
from handoff.gateway.handoffs.messages import Message
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.policy import TASK, not_addressed, takes_only_its_own
from handoff.gateway.handoffs.records import fetch, handoffs, select_by_index, select_readable, viewer
from handoff.gateway.handoffs.telemetry import onward_context
from handoff.gateway.store.sql import any_of, as_row, cached_query, spread
from handoff.gateway.store.tables import HandoffRow, MessageRow, VersionRow, table_of

_LISTENING_SECONDS = 20
"""A long wait says again and again that it listens, so a worker that dies in one is soon known to be gone."""
_SMALL_BYTES = 32 * 1024

_versions, _messages = table_of(VersionRow).c, table_of(MessageRow).c


class _Waiting(NamedTuple):
    row: HandoffRow
    packet: str | None
    """Only if the handoff is small and has no history. Then this and `message` are all that it holds."""
    message: str | None


@handles(CLAIM)
def claim(call: Call, request: ClaimRequest) -> Claimed:
    return next(iter(take(call, request, 1, request.wait)), None) or Claimed()


@handles(BULK_CLAIM)
def bulk_claim(call: Call, request: BulkClaimRequest) -> Claims:
    return Claims(items=take(call, request, request.limit, request.wait))


def take(call: Call, request: ClaimTerms, limit: int, listens_for: float = _LISTENING_SECONDS) -> list[Claimed]:
    """The replies are filled in after the commit, so that no other write waits for a brief."""
    agent, limit = call.caller.agent, min(limit, call.settings.max_page)
    if not agent and not request.unaddressed:
        raise InvalidInput(
            "Say whose work to take with `agent`, or take work that names no agent with `unaddressed`.", field="agent"
        )
    served = _served_projects(call, request)
    for project_id in served:
        if request.unaddressed and (own := takes_only_its_own(call, project_id)):
            raise not_addressed(own)
        for name in (*([agent] if agent else []), *([None] if request.unaddressed else [])):
            note_contact(call, project_id, name, min(listens_for, _LISTENING_SECONDS))

    names, key = addresses(agent), resume.resume_key(call, request.idempotency_key)
    names = tuple(name for name in names if all(_may_work_for(call, project_id, name) for project_id in served))
    shape, subject = (len(served), len(names), request.unaddressed), call.caller.subject
    given = spread("project", served) | spread("address", names) | spread("person", ids.person_keys(subject))
    if not isinstance(call, Write) and call.tx.tuples(_any_open(*shape), **given, **viewer(call)):
        call.writing()

    if key and (taken := fetch(call, _taken_with_key(len(served)), **spread("project", served), key=key)):
        taken = sorted(taken, key=lambda row: (row.queued_at, row.seq))[:limit]
        for row in taken:
            transitions.renew(call.writing(), row)
            call.record_read("read", row)
        return _replies(call, [_Waiting(row, None, None) for row in taken], request.budget)

    if isinstance(call, Write):
        found = call.tx.tuples(_oldest_open(*shape, statement_size(limit)), **given, **viewer(call))
        if batch := _one_batch(found[:limit]):
            length = int((request.lease_seconds or call.settings.worker_lease) * SECOND)
            for each in batch:
                transitions.take(call, each.row, {}, lease_length=length, resume_key=key)
            return _replies(call, batch, request.budget)

    inboxes = (*map(inbox, names), *([inbox(None)] if request.unaddressed else []))
    call.wait_for(*inboxes, until=call.tx.now + _LISTENING_SECONDS * SECOND)
    return []


def statement_size(count: int) -> int:
    """Round a batch's size up to one of a few, as each is a statement of its own to compile and plan."""
    return next((size for size in (1, 8, 32, 128) if count <= size), count)


def _served_projects(call: Call, request: ClaimTerms) -> list[str]:
    """As with resume, a worker inside a git repository leaves other repositories' work alone."""
    here = projects.current(call, request)
    candidates = [
        project.project_id
        for project in projects.memberships(call)
        if project == here or not (request.project_id or (request.repository and project.kind == projects.REPOSITORY))
    ]
    writable = [project_id for project_id in candidates if projects.may(call, Scope.HANDOFF_WRITE, project_id)]
    served = [project_id for project_id in writable if not projects.borrowed_name(call, project_id)]
    if candidates and not served:
        projects.require(call, Scope.HANDOFF_WRITE, (writable or candidates)[0])
    if barred := [project_id for project_id in writable if project_id not in served]:
        call.add_notice(
            f"You may not act as {call.caller.agent} in {', '.join(barred)}, so no work there was looked at."
        )
    return served


def _may_work_for(call: Call, project_id: str, address: str) -> bool:
    """An address that several agents share, such as "claude", may be under the policy of another."""
    agent = None if same_agent(address, call.caller.agent) else policy.addressed(call, project_id, address)
    return agent is None or policy.may_work(call, agent)


def _one_batch(found: list[tuple[Any, ...]]) -> list[_Waiting]:
    """It ends with the first handoff that is large or has a history, which bounds the reply and the time it takes."""
    batch = []
    for *columns, packet, message, message_bytes in found:
        row = as_row(HandoffRow, tuple(columns))
        is_new = row.changed_seq == row.seq and not (row.predecessor_id or row.retry_of_id)
        in_hand = is_new and packet and (message or not message_bytes)
        batch.append(_Waiting(row, packet if in_hand else None, message))
        if not in_hand:
            break
    return batch


def _replies(call: Call, batch: list[_Waiting], budget: int) -> list[Claimed]:
    def load(row: HandoffRow) -> tuple[Handoff, list[Message]]:
        handoff = reading.whole(call, row)
        alone = not (row.predecessor_id or row.successor_id)
        return handoff, handoff.messages if alone else changes.without_replaced(storage.own_messages(call, row))

    call.about(batch[0].row)
    loaded = [None if each.packet else load(each.row) for each in batch]
    replies = [
        Claimed(
            lease=row.lease,
            lease_seconds=(row.lease_length or 0) / SECOND,
            trace_context=onward_context(call, row) or None,
        )
        for row, *_ in batch
    ]

    def fill_in() -> None:
        for reply, waiting, whole in zip(replies, batch, loaded, strict=True):
            handoff, own = whole or _parsed(call, waiting)
            reply.handoff, reply.brief = handoff, write_brief(handoff, budget)
            reply.message = sent = next((message for message in own if message.kind == "request"), None)
            handoff.messages = [message for message in handoff.messages if message != sent]  # It may hold megabytes.

    call.defer_blocking(fill_in)
    return replies


def _parsed(call: Call, waiting: _Waiting) -> tuple[Handoff, list[Message]]:
    messages = [Message.model_validate_json(waiting.message)] if waiting.message else []
    packet = Packet.model_validate_json(waiting.packet or "")
    return reading.without_history(call, waiting.row, packet, messages), messages


# States and limits are written into these statements. As parameters, they make PostgreSQL plan each run anew.


def _in_state(state: State) -> ColumnElement[bool]:
    return handoffs.c.state == literal_column(f"'{state}'")


def _open(project_count: int, address_count: int, unaddressed: bool) -> Any:
    column = handoffs.c
    addressed = any_of(column.target_key, "address", address_count)
    return select_readable(
        any_of(column.project_id, "project", project_count),
        _in_state(State.OPEN),
        column.approval.is_distinct_from(literal_column(f"'{TASK}'")),
        or_(addressed, column.target_key.is_(None)) if unaddressed else addressed,
        or_(column.assignee_key.is_(None), any_of(column.assignee_key, "person", 2)),
    ).order_by(column.queued_at, column.seq)


@cached_query
def _any_open(*shape: Any) -> Any:
    return _open(*shape).with_only_columns(handoffs.c.seq).limit(literal_column("1"))


@cached_query
def _oldest_open(project_count: int, address_count: int, unaddressed: bool, limit: int) -> Any:
    """Each row comes with its packet and its first message, if they are small, and the size of that message."""
    oldest = _open(project_count, address_count, unaddressed).limit(literal_column(str(limit))).subquery()
    its_packet = and_(_versions.handoff_id == oldest.c.id, _versions.version == oldest.c.version)
    its_message = _messages.seq == oldest.c.seq
    small = literal_column(str(_SMALL_BYTES), Integer)
    return select(
        oldest,
        select(_versions.packet).where(its_packet, func.octet_length(_versions.packet) <= small).scalar_subquery(),
        select(_messages.message).where(its_message, func.octet_length(_messages.message) <= small).scalar_subquery(),
        select(func.octet_length(_messages.message)).where(its_message).scalar_subquery(),
    ).order_by(oldest.c.queued_at, oldest.c.seq)


@cached_query
def _taken_with_key(project_count: int) -> Any:
    column = handoffs.c
    mine = any_of(column.project_id, "project", project_count), column.holder == bindparam("subject")
    same_key = column.resume_key == bindparam("key")
    # One for each state, or PostgreSQL may use only the project's part of the index.
    return union_all(*(select_by_index(*mine, same_key, _in_state(state)) for state in HELD))
