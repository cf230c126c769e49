"""New handoffs: a first one, a successor that passes the work on, and a retry."""

from typing import Any

from sqlalchemy import bindparam

from handoff.gateway.access import projects
from handoff.gateway.access.agents import agent_key
from handoff.gateway.access.caller import Scope
from handoff.gateway.call import Write
from handoff.gateway.errors import IllegalTransition
from handoff.gateway.handoffs import (
    changing,
    completeness,
    contents,
    editing,
    progress,
    recipients,
    records,
    references,
    repeats,
    resuming,
    superseding,
)
from handoff.gateway.handoffs.content import Envelope, Message
from handoff.gateway.handoffs.lifecycle import LIVE, Action, State
from handoff.gateway.handoffs.opening import open_row
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.records import fetch, handoffs, header, is_live, select_readable
from handoff.gateway.handoffs.replies import Created, Progress, Standing
from handoff.gateway.handoffs.requests import Change, CreateRequest
from handoff.gateway.observations import lineage
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow

_LIVE_RETRIES = Query(lambda: select_readable(handoffs.c.retry_of_id == bindparam("id"), is_live()))


def create(write: Write, request: CreateRequest) -> Created:
    row, packet, _ = _create(write, request, must_choose_project=write.caller.door == "a2a")
    recipients.note_unknown(write, row)
    return _created(row, packet)


def delegate(write: Write, request: CreateRequest, *, relayed: bool = False) -> Progress:
    row, _, message = _create(write, request, must_choose_project=True, delegates=True, relayed=relayed)
    recipients.note_unknown(write, row)
    if message is None or row.predecessor_id or row.state != State.OPEN:
        return progress.describe(write, row)
    shown = header(row)  # A fresh handoff has nothing stored that is not in hand already.
    standing = Standing(cursor=row.seq, state=State.OPEN, at=shown.created_at)
    return Progress(handoff=shown, latest=shown, standing=standing, messages=[message], artifacts=[])


def retry(write: Write, request: Change) -> Created:
    original = records.latest(write, references.find(write, request.handoff_id, request))
    projects.require(write, Scope.HANDOFF_WRITE, original.project_id)
    if original.state in LIVE:
        raise IllegalTransition(
            f"Cannot retry {original.code}: it is {original.state}, and has not ended. Resume it, or cancel it first.",
            state=original.state,
        )
    if copies := fetch(write, _LIVE_RETRIES, id=original.id):
        write.notices.append(f"{original.code} is already being retried; this is that copy, unchanged.")
        return _created(copies[0], contents.load_packet(write, copies[0]))
    packet = contents.load_packet(write, original)
    if packet.status in ("complete", "superseded"):
        packet.status = "active"
    packet = editing.edited(packet, request)
    namesakes = references.bearing_name(write, packet.name, original.project_id) if packet.name else []
    if any(row.state in LIVE and row.project_id == original.project_id for row in namesakes):
        packet.name = None
        write.notices.append("Its name has gone to a newer handoff, so the copy has none.")
    asked, unmasked = (_first_request(write, original, unmasked=each) for each in (False, True))
    same_recipient = agent_key(packet.target_agent) == original.target_key
    row, _ = open_row(
        write,
        packet,
        asked,
        contents.load_packet(write, original),
        {},
        original=unmasked if same_recipient else None,
        project_id=original.project_id,
        thread_id=original.thread_id,
        retry_of_id=original.id,
        save_intent="explicit" if original.approved else "auto",
        deadline=editing.deadline(write, request),
    )
    return _created(row, packet)


def _first_request(write: Write, row: HandoffRow, *, unmasked: bool) -> Envelope | None:
    messages = contents.chain_messages(write, row, unmasked=unmasked).values()
    asked = next((message for message in messages if message.kind == "request"), None)
    return Envelope(parts=asked.parts, metadata=asked.metadata, extensions=asked.extensions) if asked else None


def _create(
    write: Write, request: CreateRequest, *, must_choose_project: bool, delegates: bool = False, relayed: bool = False
) -> tuple[HandoffRow, Packet, Message | None]:
    """The message is None if there was none, or if the request repeats an earlier one."""
    packet = editing.first_packet(request)
    keys = repeats.keys_of(write, request)
    if keys and (first := repeats.made_before(write, keys)):
        return first, contents.load_packet(write, first), None

    deadline, aside = editing.deadline(write, request), delegates
    if request.supersedes_handoff_id:
        named = references.find(write, request.supersedes_handoff_id, request)
        predecessor: HandoffRow | None = lineage.past_rescues(write, named, request.lease)
        project_id = named.project_id
    else:
        project_id = projects.destination(write, request, must_choose=must_choose_project).project_id
        projects.require(write, Scope.HANDOFF_WRITE, project_id)
        predecessor = superseding.own_namesake(write, request, project_id)
        if predecessor is None and request.save_intent == "auto":
            predecessor = lineage.draft_of_session(write, request, project_id)
    if request.save_intent == "explicit" and not delegates:
        request, predecessor, aside = superseding.work_saved(write, request, project_id, predecessor)

    place: dict[str, Any] = {"project_id": project_id, "thread_id": request.thread_id, "deadline": deadline}
    if predecessor:
        superseding.require_same_place(write, request, predecessor)
        place |= superseding.supersede(write, request, packet, predecessor)
        place["deadline"] = deadline or predecessor.deadline
    row, message = open_row(
        write,
        packet,
        request.message,
        None,
        {"aside": aside or None},
        original=request.original.message,
        relayed=relayed,
        session_id=request.session_id,
        save_intent=request.save_intent,
        **place,
        **keys,
    )
    if predecessor and row.approved:
        lineage.retire_drafts_on(write, predecessor, row)
    if packet.status == "complete" and row.approved:
        resuming.take(write, row, {})
        changing.deliver(write, row, Action.COMPLETE, {}, packet.summary, [])
    return row, packet, message


def _created(row: HandoffRow, packet: Packet) -> Created:
    return Created(
        **vars(header(row)),
        confidence=completeness.score(packet),
        supersedes_handoff_id=row.predecessor_id,
        retry_of_handoff_id=row.retry_of_id,
    )
