"""Storing a new handoff: its row, first version, search terms and event."""

from functools import partial
from typing import Any

from sqlalchemy import bindparam, select

from handoff.gateway.access.agents import agent_key
from handoff.gateway.call import Write
from handoff.gateway.handoffs import (
    citing,
    contents,
    conversations,
    ids,
    inheritance,
)
from handoff.gateway.handoffs.content import Envelope, Message
from handoff.gateway.handoffs.indexing import terms_of
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.handoffs.moves import due_time
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.records import handoffs
from handoff.gateway.metrics.recording import move_committed
from handoff.gateway.store import search_index
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import HandoffRow

_CODE_TAKEN = Query(lambda: select(handoffs.c.seq).where(handoffs.c.code == bindparam("code")))
_WITH_ID = Query(lambda: select(handoffs).where(handoffs.c.id == bindparam("id")))


def open_row(
    write: Write,
    packet: Packet,
    envelope: Envelope | None,
    copy_of: Packet | None,
    detail: dict[str, Any],
    *,
    original: Envelope | None = None,
    relayed: bool = False,
    **given: Any,
) -> tuple[HandoffRow, Message | None]:
    """Store a new handoff. `original` is its message before masking, which is kept if a remote agent may have it."""
    caller, now = write.caller, write.tx.now
    cited = citing.check(write, packet, copy_of)
    encoded = contents.encode_packet(write, packet)
    handoff_id = given.get("id") or ids.new_id(now)
    code = ids.new_code()
    while write.tx.value(_CODE_TAKEN, code=code) is not None:
        code = ids.new_code()
    approved = given["save_intent"] == "explicit"
    row = new_row(
        HandoffRow,
        **{"id": handoff_id, "chain_id": handoff_id, "kept": False} | given | contents.header_columns(packet),
        code=code,
        author=caller.subject,
        token_agent=caller.token_agent,
        claimed_agent=caller.claimed_agent,
        source_key=agent_key(caller.agent),
        door=caller.door,
        waiting_since=now if approved else None,
        version=1,
        state=State.OPEN if approved else State.DRAFT,
        approved=approved,
        lapses=0,
        cites=False,
        created_at=now,
        updated_at=now,
    )
    row.thread_id = row.thread_id or ids.new_id(now)
    row.due_at = due_time(row, now, write.settings)
    terms = terms_of(row, packet, [envelope] if envelope else [])
    row.term_count = len(terms)
    _join_trace(write, row)

    detail = detail | {"supersedes": row.predecessor_id, "retry_of": row.retry_of_id}
    row.seq = row.changed_seq = write.record("create", row, detail, to_state=row.state)
    write.tx.insert(HandoffRow, row)
    write.tx.after_commit.append(partial(move_committed, "create", None, row.state, row, now))
    contents.add_version(write, row, row.seq, encoded)
    inheritance.note_retractions(write, row, packet, copy_of)
    citing.keep(write, row, packet, cited)
    search_index.add(write.tx, row.seq, terms)
    write.handoff = row
    if not (envelope and envelope.parts):
        return row, None
    agent = conversations.remote_recipient(write, row) if relayed or original not in (None, envelope) else None
    if not (agent and conversations.begin(write, row, agent, relayed=relayed).passes_secrets):
        original = None
    elif original != envelope:
        write.notices.append(conversations.KEPT_WHOLE)
    return row, contents.add_message(write, row, row.seq, envelope, original, kind="request", side="sender")


def _join_trace(write: Write, row: HandoffRow) -> None:
    earlier_id = row.predecessor_id or row.retry_of_id
    earlier = write.tx.rows(HandoffRow, _WITH_ID, id=earlier_id) if earlier_id else []
    if write.trace and (ids := write.trace.creating(row, next(iter(earlier), None))):
        row.traceparent, row.tracestate = ids.traceparent, ids.state
