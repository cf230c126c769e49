"""Which handoff a new one replaces, whether it may, and what it inherits."""

from typing import Any

from handoff.gateway.access import projects
from handoff.gateway.call import Write
from handoff.gateway.errors import InvalidInput
from handoff.gateway.handoffs import (
    editing,
    ids,
    records,
    references,
    rights,
    takeovers,
)
from handoff.gateway.handoffs.lifecycle import HELD, LIVE, Action
from handoff.gateway.handoffs.moves import move, note
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.requests import CreateRequest
from handoff.gateway.observations import lineage
from handoff.gateway.store.tables import HandoffRow


def work_saved(
    write: Write, request: CreateRequest, project_id: str, named: HandoffRow | None
) -> tuple[CreateRequest, HandoffRow | None, bool]:
    """What an explicit save passes on, the request with the right to do so, and whether it is about other work."""
    held = named or next(iter(lineage.held_by_saver(write, request, project_id)), None)
    if held is None or held.state not in LIVE:
        return request, held, False
    if not named and lineage.is_aside(write, request, held):
        return request, None, True
    work, subject = lineage.root_of(write, held), write.caller.subject
    if work is named:
        return request, named, False
    if request.visibility == "private" and records.senders(write, work) != {subject}:
        return request, named, False
    if named:
        rights.permit(write, named, Action.SUPERSEDE, request.lease, force=request.force)
    as_holder = work.holder == subject and (work.state in HELD or work.author != subject)
    return request.model_copy(update={"lease": work.lease if as_holder else None, "force": True}), work, False


def own_namesake(write: Write, request: CreateRequest, project_id: str) -> HandoffRow | None:
    """An automatic save never replaces what someone saved on purpose."""
    namesakes = references.bearing_name(write, request.name, project_id) if request.name else []
    for row in sorted(namesakes, key=lambda row: not row.approved):
        own = row.author == write.caller.subject or (
            records.holder_of(row) and rights.is_holder(write, row, request.lease)
        )
        replaceable = request.save_intent == "explicit" or not row.approved
        if own and replaceable and row.project_id == project_id and row.state in LIVE:
            return row
    return None


def require_same_place(write: Write, request: CreateRequest, predecessor: HandoffRow) -> None:
    project = projects.named(write, request.project_id).project_id if request.project_id else None
    for field, given in (("project_id", project), ("thread_id", request.thread_id)):
        if given and given != getattr(predecessor, field):
            raise InvalidInput(
                f"{field}: a successor stays in the project and thread of {predecessor.code}. Leave it out.",
                field=field,
            )


def supersede(write: Write, request: CreateRequest, packet: Packet, predecessor: HandoffRow) -> dict[str, Any]:
    """Ends the predecessor, and returns what the successor inherits."""
    write.handoff = predecessor
    detail = rights.permit(write, predecessor, Action.SUPERSEDE, request.lease, force=request.force)
    packet.name = packet.name or predecessor.name
    if "visibility" not in request.model_fields_set and predecessor.visibility == "private":
        packet.visibility = "private"
    if packet.visibility == "private" or request.save_intent == "auto":
        editing.require_nobody_else_waits(write, predecessor)
    holds = records.holder_of(predecessor) and rights.is_holder(write, predecessor, request.lease)
    if request.save_intent == "auto" and predecessor.approved and not holds:
        raise InvalidInput(
            f"save_intent: a draft would withdraw {predecessor.code} from the project. Save it explicitly.",
            field="save_intent",
        )
    write.notices.append(f"This supersedes {predecessor.code}.")
    if remote := takeovers.check_redirect(write, predecessor):
        note(write, predecessor, Action.COMMENT, detail)
        takeovers.announce(write, predecessor, remote)
    return succeed(write, predecessor, detail)


def succeed(write: Write, predecessor: HandoffRow, detail: dict[str, Any]) -> dict[str, Any]:
    """The move alone, once it is known to be allowed."""
    successor_id = ids.new_id(write.tx.now)
    move(write, predecessor, Action.SUPERSEDE, detail | {"successor": successor_id}, successor_id=successor_id)
    return {
        "id": successor_id,
        "chain_id": predecessor.chain_id,
        "predecessor_id": predecessor.id,
        "thread_id": predecessor.thread_id,
        "kept": predecessor.kept,
    }
