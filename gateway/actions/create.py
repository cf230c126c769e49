"""New handoffs: a first one, a successor that passes the work on, and a retry."""

from typing import Any

from sqlalchemy import bindparam

from handoff.gateway.actions import effects, splitting
from handoff.gateway.auth import projects
from handoff.gateway.base.agent_names import agent_key
from handoff.gateway.base.caller import Caller, Scope
from handoff.gateway.base.errors import IllegalTransition, InvalidInput
from handoff.gateway.base.settings import Settings
from handoff.gateway.engine.call import Write
from handoff.gateway.engine.handlers import handles, prepares
from handoff.gateway.handoffs import (
    changes,
    citations,
    completeness,
    edits,
    idempotency,
    preconditions,
    progress,
    recipients,
    records,
    rights,
    storage,
    transitions,
)
from handoff.gateway.handoffs.api import CREATE, DELEGATE, RETRY, ChainStatus, Change, Created, CreateRequest, Progress
from handoff.gateway.handoffs.lifecycle import HELD, LIVE, Action, State
from handoff.gateway.handoffs.messages import Envelope, Message
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.records import fetch, handoffs, header, is_live, select_readable
from handoff.gateway.handoffs.transitions import note, open_row, succeed
from handoff.gateway.sessions import draft_links
from handoff.gateway.store.keys import Key
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow

_LIVE_RETRIES = Query(lambda: select_readable(handoffs.c.retry_of_id == bindparam("id"), is_live()))


@prepares(CREATE)
@prepares(DELEGATE)
def prepare(caller: Caller, settings: Settings, key: Key, request: CreateRequest) -> idempotency.Prepared:
    packet = edits.first_packet(request)
    encoded = storage.packet_text(settings, packet)
    return idempotency.Prepared(packet, encoded, idempotency.keys_of(caller, settings, key, request))


@handles(CREATE)
def create(write: Write, request: CreateRequest) -> Created:
    row, packet, _ = _create(write, request, must_choose_project=write.caller.must_name_project)
    recipients.note_unknown(write, row)
    return _created(row, packet)


def delegate(write: Write, request: CreateRequest, *, relayed: bool = False) -> Progress:
    row, _, message = _create(write, request, must_choose_project=True, delegates=True, relayed=relayed)
    recipients.note_unknown(write, row)
    if message is None or row.predecessor_id or row.approval or row.state != State.OPEN:
        return progress.describe(write, row)
    shown = header(row)  # A fresh handoff has nothing stored that is not in hand already.
    standing = ChainStatus(cursor=row.seq, state=State.OPEN, at=shown.created_at)
    return Progress(handoff=shown, latest=shown, standing=standing, messages=[message], artifacts=[])


handles(DELEGATE)(delegate)


@handles(RETRY)
def retry(write: Write, request: Change) -> Created:
    original = records.latest(write, records.find(write, request.handoff_id, request))
    projects.require(write, Scope.HANDOFF_WRITE, original.project_id)
    preconditions.require(write, original, request)
    if original.state in LIVE:
        raise IllegalTransition(
            f"Cannot retry {original.code}: it is {original.state}, and has not ended. Resume it, or cancel it first.",
            state=original.state,
        )
    if copies := fetch(write, _LIVE_RETRIES, id=original.id):
        write.add_notice(f"{original.code} is already being retried; this is that copy, unchanged.")
        return _created(copies[0], storage.load_packet(write, copies[0]))
    packet = storage.load_packet(write, original)
    if packet.status in ("complete", "superseded"):
        packet.status = "active"
    packet = edits.edited(packet, request)
    said = effects.of_repeating(write, original) + effects.of_hiding(write, packet, original.project_id)
    namesakes = records.bearing_name(write, packet.name, original.project_id) if packet.name else []
    if any(row.state in LIVE and row.project_id == original.project_id for row in namesakes):
        packet.name = None
        said.append("Its name has gone to a newer handoff, so the copy has none.")
    write.announce(request, said)
    asked, unmasked = (_first_request(write, original, unmasked=each) for each in (False, True))
    same_recipient = agent_key(packet.target_agent) == original.target_key
    row, _ = open_row(
        write,
        packet,
        asked,
        storage.load_packet(write, original),
        {},
        original=unmasked if same_recipient else None,
        project_id=original.project_id,
        thread_id=original.thread_id,
        retry_of_id=original.id,
        save_intent="explicit" if original.approved else "auto",
        priority=original.priority,
        **splitting.retried(write, original, edits.deadline(write, request)),
    )
    return _created(row, packet)


def _first_request(write: Write, row: HandoffRow, *, unmasked: bool) -> Envelope | None:
    messages = storage.chain_messages(write, row, unmasked=unmasked).values()
    asked = next((message for message in messages if message.kind == "request"), None)
    parts = [part for part in asked.parts if not changes.is_changes(part)] if asked else []
    if newest := changes.attached(list(messages)):
        parts.append(changes.copied(*newest, by=write.caller.subject))
    if not asked:
        return Envelope(parts=parts) if parts else None
    return Envelope(parts=parts, metadata=asked.metadata, extensions=asked.extensions)


def _create(
    write: Write, request: CreateRequest, *, must_choose_project: bool, delegates: bool = False, relayed: bool = False
) -> tuple[HandoffRow, Packet, Message | None]:
    """The message is None if there was none, or if the request repeats an earlier one."""
    packet, encoded, keys = write.prepared or prepare(write.caller, write.settings, write.key, request)
    packet = packet.model_copy()  # It may be changed, and the write may run again.
    if parent := splitting.parent_named(write, request):
        keys = splitting.keys_of(write, request, parent)
    if keys and (first := (splitting if parent else idempotency).find_by_key(write, keys)):
        return first, storage.load_packet(write, first), None
    if request.parent_handoff_id and not (parent or records.matches(write, request.parent_handoff_id, request)):
        packet.extra = packet.extra | {"parent_handoff_id": request.parent_handoff_id}
        write.add_notice("parent_handoff_id names no handoff that you can read, so it was kept under extra.")

    if request.from_export:
        citations.drop_foreign(write, packet)
        if projects.is_repositorys_to_be(write, request):  # Made by name, it would not be found from the checkout.
            request = request.model_copy(update={"project_id": None})

    deadline, aside = edits.deadline(write, request), delegates or bool(parent)
    predecessor: HandoffRow | None = None
    if parent:
        project_id = parent.project_id
    elif request.supersedes_handoff_id:
        named = records.find(write, request.supersedes_handoff_id, request)
        predecessor = draft_links.past_rescues(write, named, request.lease)
        project_id = named.project_id
    else:
        project_id = projects.destination(write, request, must_choose=must_choose_project).project_id
        projects.require(write, Scope.HANDOFF_WRITE, project_id)
        predecessor = own_namesake(write, request, project_id)
        if predecessor is None and request.save_intent == "auto":
            predecessor = draft_links.draft_of_session(write, request, project_id)
    if request.save_intent == "explicit" and not aside:
        request, predecessor, aside = work_saved(write, request, project_id, predecessor)

    place: dict[str, Any] = {"project_id": project_id, "thread_id": request.thread_id, "deadline": deadline}
    if parent:
        place |= splitting.adopt(write, request, packet, parent, deadline)
    replaced = (
        effects.of_replacing(predecessor, request.name) if predecessor and not request.supersedes_handoff_id else []
    )
    if predecessor:
        require_same_place(write, request, predecessor)
        place |= supersede(write, request, packet, predecessor)
        place["deadline"] = deadline or predecessor.deadline
    said = effects.of_hiding(write, packet, project_id)
    if request.name:
        said += effects.of_naming(write, packet, project_id)
    write.announce(request, said, evident=replaced)
    if request.priority is not None:
        place["priority"] = request.priority or None
    row, message = open_row(
        write,
        packet,
        request.message,
        None,
        {"aside": aside or None},
        original=request.original.message,
        relayed=relayed,
        encoded=None if predecessor or request.citations or request.parent_handoff_id else encoded,
        session_id=request.session_id,
        save_intent=request.save_intent,
        **place,
        **keys,
    )
    if parent:
        splitting.check_deliverable(write, row)
    if predecessor and row.approved:
        draft_links.retire_drafts_on(write, predecessor, row)
    if packet.status == "complete" and row.approved:
        transitions.take(write, row, {})
        transitions.deliver(write, row, Action.COMPLETE, {}, packet.summary, [])
    return row, packet, message


def _created(row: HandoffRow, packet: Packet) -> Created:
    return Created(
        **vars(header(row)),
        confidence=completeness.score(packet),
        supersedes_handoff_id=row.predecessor_id,
        retry_of_handoff_id=row.retry_of_id,
    )


def work_saved(
    write: Write, request: CreateRequest, project_id: str, named: HandoffRow | None
) -> tuple[CreateRequest, HandoffRow | None, bool]:
    """What an explicit save passes on, the request with the right to do so, and whether it is about other work."""
    held = named or next(iter(draft_links.held_by_saver(write, request, project_id)), None)
    if held is None or held.state not in LIVE:
        return request, held, False
    if not named and draft_links.is_aside(write, request, held):
        return request, None, True
    work, subject = draft_links.root_of(write, held), write.caller.subject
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
    namesakes = records.bearing_name(write, request.name, project_id) if request.name else []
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
    write.about(predecessor)
    detail = rights.permit(write, predecessor, Action.SUPERSEDE, request.lease, force=request.force)
    packet.name = packet.name or predecessor.name
    if "visibility" not in request.model_fields_set and predecessor.visibility == "private":
        packet.visibility = "private"
    if packet.visibility == "private" or request.save_intent == "auto":
        edits.require_nobody_else_waits(write, predecessor)
    holds = records.holder_of(predecessor) and rights.is_holder(write, predecessor, request.lease)
    if request.save_intent == "auto" and predecessor.approved and not holds:
        raise InvalidInput(
            f"save_intent: a draft would withdraw {predecessor.code} from the project. Save it explicitly.",
            field="save_intent",
        )
    write.add_notice(f"This supersedes {predecessor.code}.")
    if remote := rights.check_redirect(write, predecessor):
        note(write, predecessor, Action.COMMENT, detail)
        rights.announce_takeover(write, predecessor, remote)
    return succeed(write, predecessor, detail)
