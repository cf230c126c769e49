"""The next thing that a subscription has to tell, read from the log with its creator's rights."""

from sqlalchemy import bindparam, select

from handoff.gateway.access import projects, tokens
from handoff.gateway.access.caller import Caller, Scope
from handoff.gateway.call import Call, Write
from handoff.gateway.handoffs import contents, conversations, progress, references
from handoff.gateway.handoffs.content import Artifact
from handoff.gateway.handoffs.lifecycle import LIVE, State
from handoff.gateway.handoffs.records import chain_end, handoffs, header, open_to_its_project
from handoff.gateway.handoffs.replies import Step
from handoff.gateway.model import to_time
from handoff.gateway.outbox.models import Announcement, Kind, Notification
from handoff.gateway.outbox.records import IS_CHANGE, MAY_ANNOUNCE, events
from handoff.gateway.outbox.tables import SubscriptionRow
from handoff.gateway.request import Request
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import EventRow, HandoffRow, VersionRow, table_of
from handoff.gateway.telemetry import onward_context

_versions = table_of(VersionRow)

_NEXT = select(events).where(events.c.seq > bindparam("after")).order_by(events.c.seq).limit(1)
_NEXT_IN_CHAIN = Query(lambda: _NEXT.where(events.c.chain_id == bindparam("chain_id"), IS_CHANGE))
_NEXT_IN_PROJECT = Query(lambda: _NEXT.where(events.c.project_id == bindparam("project_id"), MAY_ANNOUNCE))
_SHARED = Query(
    lambda: select(handoffs).where(
        handoffs.c.id == bindparam("id"),
        open_to_its_project(),
        handoffs.c.deleted_at.is_(None),
    )
)
_VERSION_MADE_BY = Query(
    lambda: select(_versions.c.version).where(
        _versions.c.handoff_id == bindparam("id"), _versions.c.seq == bindparam("seq")
    )
)


def next_for(write: Write, row: SubscriptionRow) -> tuple[Notification | None, bool]:
    """Also whether more can ever come. Moves the cursor past what is not news. Raises if the creator lost access."""
    creator = Caller(row.subject, frozenset(Scope), write.caller.door, row.token_id)
    tokens.confirm(write.tx, creator)
    call = Call(write.tx, creator, write.settings, write.key, write.trace)
    if row.handoff_id is None:
        projects.require(call, Scope.ADMIN, row.project_id)
        found, goes_on = _next_announcement(call, row), True
    else:
        task = references.find(call, row.handoff_id, Request(), or_deleted=True)
        found, goes_on = _next_step(call, row, task), not task.deleted_at and chain_end(call, task).state in LIVE
    write.tx.update(SubscriptionRow, row, cursor=found.cursor - 1 if found else write.tx.last_seq)
    return found, goes_on


def _next_step(call: Call, row: SubscriptionRow, task: HandoffRow) -> Notification | None:
    after = row.cursor
    while event := call.tx.row(EventRow, _NEXT_IN_CHAIN, chain_id=task.chain_id, after=after):
        after = event.seq
        standing = progress.news_of(event, contents.chain_messages(call, task, after - 1, after))
        told = Notification(cursor=after, handoff=header(task), trace_context=onward_context(call, task))
        told.as_agent = bool((conversation := conversations.find(call, task.id)) and conversation.relayed)
        if row.kind == Kind.PUSH:
            chunks: list[Artifact] = [chunk for _, chunk in contents.chain_chunks(call, task, after - 1, after)]
            if chunks or standing:
                return told.model_copy(update={"step": Step(artifacts=chunks, standing=standing)})
        elif standing:  # A 0.3 receiver expects the whole task.
            whole = progress.describe(call, task).model_copy(update={"standing": standing})
            return told.model_copy(update={"progress": whole})
    return None


def _next_announcement(call: Call, row: SubscriptionRow) -> Notification | None:
    after = row.cursor
    while event := call.tx.row(EventRow, _NEXT_IN_PROJECT, project_id=row.project_id, after=after):
        after = event.seq
        work = call.tx.row(HandoffRow, _SHARED, id=event.handoff_id)
        if work and (told := _announce(call, event, work)):
            return told
    return None


def _announce(call: Call, event: EventRow, work: HandoffRow) -> Notification | None:
    """It tells of the recipient and the state as they were at the event, however late it is sent."""
    packet = contents.load_packet(call, work, event.version)
    if packet.visibility == "private":
        return None
    if event.from_state == State.OPEN:
        version = call.tx.value(_VERSION_MADE_BY, id=work.id, seq=event.seq)
        before = contents.load_packet(call, work, version - 1) if version else packet
        routing = ("target_agent", "assignee", "visibility")
        if all(getattr(before, name) == getattr(packet, name) for name in routing):
            return None
    at = to_time(event.at)
    if event.to_state == State.WAITING:
        asked = contents.chain_messages(call, work, event.seq - 1, event.seq).get(event.seq)
        news = Announcement(type="handoff.question", at=at, question=asked.text if asked else None)
    else:
        addressed = packet.target_agent or packet.assignee
        news = Announcement(type="handoff.assigned" if addressed else "handoff.opened", at=at)
    then = {"state": State(event.to_state or ""), "target_agent": packet.target_agent, "assignee": packet.assignee}
    handoff = header(work).model_copy(update=then)
    return Notification(cursor=event.seq, handoff=handoff, announcement=news, trace_context=onward_context(call, work))
