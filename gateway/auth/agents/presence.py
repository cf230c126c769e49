"""Which agents are about: when each was last heard from, and whether anything listens for its work."""

from sqlalchemy import bindparam, select

from handoff.gateway.auth.tables import AgentRow
from handoff.gateway.base.agent_names import agent_key, keys_matching, same_agent
from handoff.gateway.base.models import SECOND
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import HandoffRow, table_of

CONTACT_PRECISION = 60 * SECOND
_GRACE = 10 * SECOND
"""A worker counts as listening for this long after its wait, which covers the gap before its next claim."""

agents = table_of(AgentRow)
_AGENT = Query(
    lambda: select(agents).where(agents.c.project_id == bindparam("project_id"), agents.c.key == bindparam("key")),
    cached=True,
)


def find(call: Call, project_id: str, name: str | None) -> AgentRow | None:
    """Return a project's agent by its name or an alias. The project must be one of the caller's."""
    key = agent_key(name) or ""
    aliases = [alias for alias in keys_matching(key) if alias != key and same_agent(alias, key)]
    rows = (call.tx.row(AgentRow, _AGENT, project_id=project_id, key=each) for each in (key, *aliases))
    return next(filter(None, rows), None)


def enrol(write: Write, project_id: str, name: str | None) -> AgentRow:
    """The agent's entry, which is made if need be."""
    row = find(write, project_id, name)
    if row is None:
        row = new_row(
            AgentRow, project_id=project_id, key=agent_key(name) or "", name=name or "", created_at=write.tx.now
        )
        write.tx.insert(AgentRow, row)
    return row


def note_contact(call: Call, project_id: str, agent_name: str | None, listening_for_seconds: float = 0) -> None:
    """Record that an agent was heard from. Without a name, it notes a worker for unaddressed work. It writes only if
    what is stored is stale."""
    now, row = call.tx.now, find(call, project_id, agent_name)
    if row and row.card_url:
        return
    needed = now + int(listening_for_seconds * SECOND) if listening_for_seconds else 0
    listening_until = row.listening_until if row else None
    if needed > (listening_until or 0):
        listening_until = needed + _GRACE
    elif row and row.contact_at and now - row.contact_at < CONTACT_PRECISION:
        return
    write = call.writing()
    row = row or enrol(write, project_id, agent_name)
    write.tx.update(AgentRow, row, contact_at=now, listening_until=listening_until)


def note_activity(write: Write, project_id: str) -> None:
    """Record that the caller's agent sent or moved work, if it is listed. Merely sending lists nobody."""
    if (name := write.caller.agent) and find(write, project_id, name):
        note_contact(write, project_id, name)


def is_available(row: AgentRow, now: int) -> bool:
    return row.error is None if row.card_url else (row.listening_until or 0) > now


def is_attended(call: Call, handoff: HandoffRow) -> bool:
    """Whether its recipient has a live worker, or a remote endpoint that is not failing."""
    if handoff.approval:
        return False
    keys = keys_matching(handoff.target_key) if handoff.target_key else ("",)
    rows = (call.tx.row(AgentRow, _AGENT, project_id=handoff.project_id, key=key) for key in keys)
    return any(row and is_available(row, call.tx.now) for row in rows)
