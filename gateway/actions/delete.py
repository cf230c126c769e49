"""Deleting a handoff. Its audit trail stays."""

from typing import Any

from handoff.gateway.actions import effects
from handoff.gateway.auth import projects
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import Forbidden
from handoff.gateway.base.models import to_time
from handoff.gateway.engine import erasure
from handoff.gateway.engine.call import Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs import policy, preconditions, records, storage
from handoff.gateway.handoffs.api import DELETE, Deleted, DeleteRequest
from handoff.gateway.handoffs.lifecycle import LIVE, Action, State
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.transitions import NO_HOLDER, ask_for_approval, move
from handoff.gateway.sharing import links
from handoff.gateway.store import search_index
from handoff.gateway.store.tables import ArtifactRow, HandoffRow, MessageRow, VersionRow


@handles(DELETE)
def delete(write: Write, request: DeleteRequest) -> Deleted:
    row = records.find(write, request.handoff_id, request)
    projects.require(write, Scope.HANDOFF_WRITE, row.project_id)
    detail = {} if row.author == write.caller.subject else {"admin_override": True}
    if detail and not projects.may(write, Scope.ADMIN, row.project_id):
        raise Forbidden(f"Only its sender ({row.author}) or a project admin may delete {row.code}.")
    preconditions.require(write, row, request)
    write.announce(request, effects.on_parts(write, row), evident=effects.of_stopping(write, row))
    if row.state in LIVE:
        move(write, row, Action.CANCEL, detail)
    elif (latest := records.latest(write, row)).id != row.id and latest.state in LIVE:
        write.add_notice(f"Its work went on as {latest.code}, which is still {latest.state}. Cancel that to stop it.")
    if (
        row.successor_id
        and (end := records.chain_end(write, row)).state == State.OPEN
        and policy.needs_approval(write, end)
    ):
        ask_for_approval(write.acting_as(write.caller), end)  # What it inherits is about to change.
    content = ((table, "handoff_id", row.id) for table in (VersionRow, MessageRow, ArtifactRow))
    erasure.wipe(write, [(HandoffRow, "seq", row.seq), *content])
    erase(write, row, detail)
    return Deleted(handoff_id=row.id, code=row.code, deleted_at=to_time(write.tx.now))


def erase(write: Write, row: HandoffRow, detail: dict[str, Any]) -> None:
    """The row stays, blank, so that its code is never reused and its chain and audit trail still lead somewhere."""
    for link in links.of_handoff(write, row.id):
        links.end(write, link)
    storage.erase(write, row)
    search_index.remove(write.tx, search_index.ids_of(row.seq))
    write.record("delete", row, detail, from_state=row.state, to_state=row.state)
    blank = storage.header_columns(Packet(visibility="private" if row.visibility == "private" else "project"))
    blank |= NO_HOLDER | {"thread_id": "", "session_id": None, "create_key": None, "create_digest": None}
    write.tx.update(HandoffRow, row, **blank, unindexed_seq=None, deleted_at=write.tx.now)
