"""What passes between a sender and a remote agent, sealed for those two and erased a day after the task ends.

Everyone else reads the handoff's masked messages and artifacts. Where masking changed one of those, and the agent's
`secrets` setting is `pass`, its original is sealed beside it.
"""

from sqlalchemy import bindparam, delete, func, select, update

from handoff.gateway.auth.agents import presence
from handoff.gateway.auth.tables import AgentRow
from handoff.gateway.base.models import SECOND
from handoff.gateway.base.paging import LAST
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import when_due
from handoff.gateway.handoffs import quota
from handoff.gateway.handoffs.api import ConversationEntry
from handoff.gateway.handoffs.lifecycle import LIVE
from handoff.gateway.handoffs.records import handoffs
from handoff.gateway.handoffs.tables import ConversationEntryRow, ConversationRow
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import ArtifactRow, HandoffRow, MessageRow, table_of

KEPT_AFTER_THE_END = 86_400 * SECOND
_PURPOSE = "conversations"

table, _entries = table_of(ConversationRow), table_of(ConversationEntryRow)
_FIND = Query(lambda: select(table).where(table.c.handoff_id == bindparam("id")))
_REMOVE = Query(lambda: delete(table).where(table.c.handoff_id == bindparam("id")))
_HANDOFF = Query(lambda: select(handoffs).where(handoffs.c.id == bindparam("id")))
_DUE = Query(lambda: select(table).where(table.c.due_at <= bindparam("now")).order_by(table.c.due_at).limit(200))
_in_range = (_entries.c.handoff_id == bindparam("id"), _entries.c.seq > bindparam("after"))
_ENTRIES = Query(
    lambda: select(_entries).where(*_in_range, _entries.c.seq <= bindparam("until")).order_by(_entries.c.seq)
)
_NEXT_SENT = Query(lambda: select(_entries).where(*_in_range, _entries.c.from_sender).order_by(_entries.c.seq).limit(1))


def _forget_originals(row_type: type[MessageRow | ArtifactRow]) -> Query:
    stored = table_of(row_type)
    has_one = (stored.c.handoff_id == bindparam("id"), stored.c.original.is_not(None))
    return Query(lambda: update(stored).where(*has_one).values(original=None))


_ERASE_ENTRIES = Query(lambda: delete(_entries).where(_entries.c.handoff_id == bindparam("id")))
_SIZE = Query(lambda: select(func.sum(func.length(_entries.c.sealed))).where(_entries.c.handoff_id == bindparam("id")))
_FORGET_ORIGINALS = (_forget_originals(MessageRow), _forget_originals(ArtifactRow))


def find(call: Call, handoff_id: str) -> ConversationRow | None:
    return call.tx.row(ConversationRow, _FIND, id=handoff_id)


def remote_recipient(call: Call, row: HandoffRow) -> AgentRow | None:
    """Return the remote agent that the handoff is addressed to, if it is addressed to one."""
    agent = presence.find(call, row.project_id, row.target_key) if row.target_key else None
    return agent if agent and agent.subject else None


def begin(write: Write, row: HandoffRow, agent: AgentRow, *, relayed: bool = False) -> ConversationRow:
    """Start the handoff's conversation with this agent."""
    conversation = new_row(
        ConversationRow,
        handoff_id=row.id,
        sender=row.author,
        agent=agent.subject,
        relayed=relayed,
        passes_secrets=agent.secrets == "pass",
        needs_authorization=False,
        last_sent=row.changed_seq,
        context_key=write.key.digest("remote contexts", f"{agent.subject}\0{row.author}\0{row.thread_id}")[:32],
        due_at=write.tx.now + KEPT_AFTER_THE_END,
    )
    write.tx.insert(ConversationRow, conversation)
    return conversation


def seal(call: Call, text: str) -> str:
    return call.key.seal(_PURPOSE, text.encode())


def unseal(call: Call, sealed: str) -> str:
    return call.key.unseal(_PURPOSE, sealed).decode()


def is_party(call: Call, conversation: ConversationRow | None) -> bool:
    return conversation is not None and call.caller.subject in (conversation.sender, conversation.agent)


def may_open(call: Call, conversation: ConversationRow, author: str) -> bool:
    """Whether the caller gets an original. An admin's answer is for the agent, and not for the sender."""
    if call.caller.subject == conversation.sender:
        return author in (conversation.sender, conversation.agent)
    return call.caller.subject == conversation.agent


def add_entry(write: Write, row: HandoffRow, first_seq: int, content: str, *, from_sender: bool = False) -> None:
    """Store what a party sent, as standing for the events from `first_seq` to the row's newest."""
    place = {"seq": first_seq, "last_seq": row.changed_seq, "handoff_id": row.id}
    entry = new_row(ConversationEntryRow, **place, from_sender=from_sender, sealed=seal(write, content))
    quota.count(write, row, entry.sealed)
    write.tx.insert(ConversationEntryRow, entry)


def entries(call: Call, row: HandoffRow, after: int = 0, until: int = LAST) -> list[ConversationEntry]:
    """Open the conversation's entries, oldest first. The caller must be known to be a party."""
    found = call.tx.rows(ConversationEntryRow, _ENTRIES, id=row.id, after=after, until=until)
    return [_opened(call, entry) for entry in found]


def next_sent(call: Call, row: HandoffRow, after: int) -> ConversationEntry | None:
    found = call.tx.row(ConversationEntryRow, _NEXT_SENT, id=row.id, after=after)
    return _opened(call, found) if found else None


def start_over(write: Write, row: HandoffRow, conversation: ConversationRow) -> None:
    """Forget the agent's earlier task. The masked record and the originals stay."""
    _erase_entries(write, row)
    write.tx.update(ConversationRow, conversation, relayed=False, needs_authorization=False)


def erase(write: Write, row: HandoffRow) -> None:
    _erase_sealed(write, row)
    write.tx.run(_REMOVE, id=row.id)


@when_due("conversations")
def erase_due(write: Write) -> None:
    """Erase what is sealed for tasks that ended a day ago. One that is still live is looked at again in a day."""
    now = write.tx.now
    while due := write.tx.rows(ConversationRow, _DUE, now=now):
        for conversation in due:
            row = write.tx.row(HandoffRow, _HANDOFF, id=conversation.handoff_id)
            assert row
            if (kept_until := (now if row.state in LIVE else row.updated_at) + KEPT_AFTER_THE_END) > now:
                write.tx.update(ConversationRow, conversation, due_at=kept_until)
            else:
                _erase_sealed(write, row)
                write.tx.update(ConversationRow, conversation, due_at=None, relayed=False, passes_secrets=False)


def _erase_sealed(write: Write, row: HandoffRow) -> None:
    _erase_entries(write, row)
    for query in _FORGET_ORIGINALS:
        write.tx.run(query, id=row.id)


def _erase_entries(write: Write, row: HandoffRow) -> None:
    if size := write.tx.value(_SIZE, id=row.id):
        quota.charge(write, row.project_id, -size)
        write.tx.run(_ERASE_ENTRIES, id=row.id)


def _opened(call: Call, entry: ConversationEntryRow) -> ConversationEntry:
    return ConversationEntry(seq=entry.seq, last_seq=entry.last_seq, content=unseal(call, entry.sealed))
