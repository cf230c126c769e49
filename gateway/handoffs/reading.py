"""Reading one whole handoff. Showing is never claiming."""

from typing import Any

from handoff.gateway.auth import projects
from handoff.gateway.base.caller import Scope
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs import (
    changes,
    completeness,
    inheritance,
    messages,
    preconditions,
    progress,
    records,
    rights,
    storage,
    subtasks,
)
from handoff.gateway.handoffs.api import Handoff, Origin, Progress
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.handoffs.messages import Message
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.transitions import renew
from handoff.gateway.store.tables import HandoffRow

_LONGEST_PART = 2000


def followed(call: Call, named: HandoffRow) -> HandoffRow:
    row = records.latest(call, named)
    if row.id != named.id:
        call.add_notice(f"{named.code} was passed on; this is its newest successor, {row.code}.")
    return row


def note_read(call: Call, row: HandoffRow, lease: str | None) -> None:
    """A holder who reads is still at work, so reading renews their lease."""
    holds = row.state == State.ACCEPTED and rights.is_holder(call, row, lease)
    if holds and not call.will_wait and projects.may(call, Scope.HANDOFF_WRITE, row.project_id):
        renew(call.writing(), row)
    call.record_read("read", row)


def whole(call: Call, row: HandoffRow, version: int | None = None, chain: Progress | None = None) -> Handoff:
    """Return a whole handoff. The packet is this handoff's own. The conversation and the outcome are those of its whole
    chain."""
    packet = storage.load_packet(call, row, version)
    chain = chain or progress.describe(call, row)
    as_written = vars(packet) | {"version": version} if version else {"goal": packet.goal}
    result, artifacts = messages.result_in(chain.artifacts)
    state = chain.latest.state if chain.standing.awaits_approval else chain.standing.state
    question = chain.standing.message if state is State.WAITING else None
    return Handoff(
        **vars(packet) | vars(chain.handoff) | as_written,
        **_own_fields(call, row, packet),
        latest=chain.latest if chain.latest.handoff_id != row.id else None,
        inherited=inheritance.inherited(call, row, version or row.version, packet, chain.messages),
        question=question.text if question else None,
        answerers=records.named_answerers(call, records.latest(call, row)) if state is State.WAITING else None,
        result=result,
        reason=chain.standing.reason,
        messages=changes.without_replaced(chain.messages),
        artifacts=artifacts,
        parts=subtasks.describe(call, subtasks.of(call, row), longest=_LONGEST_PART) or None,
    )


def without_history(call: Call, row: HandoffRow, packet: Packet, messages: list[Message]) -> Handoff:
    """As `whole`, for a handoff that follows no other and has only been taken. It needs no transaction."""
    fields: dict[str, Any] = vars(packet) | vars(records.header(row)) | {"goal": packet.goal}
    return Handoff(**fields, **_own_fields(call, row, packet), messages=messages)


def _own_fields(call: Call, row: HandoffRow, packet: Packet) -> dict[str, Any]:
    origin = Origin(subject=row.author, agent=row.token_agent, claimed_agent=row.claimed_agent, door=row.door)
    return {
        "confidence": completeness.score(packet),
        "created_by": origin,
        "state_tag": preconditions.state_tag(call, row),
        "session_id": row.session_id,
        "holder_session_id": row.holder_session if row.holder == call.caller.subject else None,
        "save_intent": "auto" if row.save_intent == "auto" else "explicit",
        "supersedes_handoff_id": row.predecessor_id,
        "superseded_by_handoff_id": row.successor_id,
        "retry_of_handoff_id": row.retry_of_id,
    }
