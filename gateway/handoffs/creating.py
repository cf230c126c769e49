"""New handoffs: a first one, a successor that passes the work on, and a retry."""

from functools import partial
from typing import Any

from sqlalchemy import bindparam, select

from handoff.gateway.access import projects
from handoff.gateway.access.agents import agent_key
from handoff.gateway.access.caller import Scope
from handoff.gateway.call import Write
from handoff.gateway.errors import IllegalTransition, InvalidInput, KeyReused
from handoff.gateway.handoffs import (
    changing,
    citing,
    completeness,
    contents,
    editing,
    ids,
    inheritance,
    progress,
    records,
    references,
    resuming,
    rights,
)
from handoff.gateway.handoffs.content import Envelope, Message
from handoff.gateway.handoffs.indexing import terms_of
from handoff.gateway.handoffs.lifecycle import HELD, LIVE, Action, State
from handoff.gateway.handoffs.moves import due_time, move
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.records import fetch, handoffs, header, is_live, select_readable
from handoff.gateway.handoffs.replies import Created, Progress, Standing
from handoff.gateway.handoffs.requests import Change, CreateRequest
from handoff.gateway.metrics.recording import move_committed
from handoff.gateway.model import SECOND
from handoff.gateway.observations import lineage
from handoff.gateway.store import search_index
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import HandoffRow

_CODE_TAKEN = Query(lambda: select(handoffs.c.seq).where(handoffs.c.code == bindparam("code")))
_WITH_ID = Query(lambda: select(handoffs).where(handoffs.c.id == bindparam("id")))
_MADE_WITH_KEY = Query(
    lambda: select_readable(handoffs.c.create_key == bindparam("key"), handoffs.c.created_at > bindparam("since"))
)
_LIVE_RETRIES = Query(lambda: select_readable(handoffs.c.retry_of_id == bindparam("id"), is_live()))


def create(write: Write, request: CreateRequest) -> Created:
    row, packet, _ = _create(write, request, must_choose_project=write.caller.door == "a2a")
    return _created(row, packet)


def delegate(write: Write, request: CreateRequest) -> Progress:
    row, _, message = _create(write, request, must_choose_project=True, delegates=True)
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
    asked = next(
        (message for message in contents.chain_messages(write, original).values() if message.kind == "request"), None
    )
    row, _ = open_row(
        write,
        packet,
        Envelope(parts=asked.parts, metadata=asked.metadata) if asked else None,
        contents.load_packet(write, original),
        {},
        project_id=original.project_id,
        thread_id=original.thread_id,
        retry_of_id=original.id,
        save_intent="explicit" if original.approved else "auto",
        deadline=editing.deadline(write, request),
    )
    return _created(row, packet)


def _create(
    write: Write, request: CreateRequest, *, must_choose_project: bool, delegates: bool = False
) -> tuple[HandoffRow, Packet, Message | None]:
    """The message is None if there was none, or if the request repeats an earlier one."""
    packet = editing.first_packet(request)
    keys = _idempotency(write, request)
    if keys and (first := _made_before(write, keys)):
        return first, contents.load_packet(write, first), None

    deadline, aside = editing.deadline(write, request), delegates
    if request.supersedes_handoff_id:
        named = references.find(write, request.supersedes_handoff_id, request)
        predecessor: HandoffRow | None = lineage.past_rescues(write, named, request.lease)
        project_id = named.project_id
    else:
        project_id = projects.destination(write, request, must_choose=must_choose_project).project_id
        projects.require(write, Scope.HANDOFF_WRITE, project_id)
        predecessor = _own_namesake(write, request, project_id)
        if predecessor is None and request.save_intent == "auto":
            predecessor = lineage.draft_of_session(write, request, project_id)
    if request.save_intent == "explicit" and not delegates:
        request, predecessor, aside = _work_saved(write, request, project_id, predecessor)

    place: dict[str, Any] = {"project_id": project_id, "thread_id": request.thread_id, "deadline": deadline}
    if predecessor:
        _require_same_place(write, request, predecessor)
        place |= _supersede(write, request, packet, predecessor) | {"deadline": deadline or predecessor.deadline}
    row, message = open_row(
        write,
        packet,
        request.message,
        None,
        {"aside": aside or None},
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


def _work_saved(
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


def open_row(
    write: Write,
    packet: Packet,
    envelope: Envelope | None,
    copy_of: Packet | None,
    detail: dict[str, Any],
    **given: Any,
) -> tuple[HandoffRow, Message | None]:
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
    if envelope and envelope.parts:
        return row, contents.add_message(write, row, row.seq, envelope, kind="request", side="sender")
    return row, None


def _join_trace(write: Write, row: HandoffRow) -> None:
    earlier_id = row.predecessor_id or row.retry_of_id
    earlier = write.tx.rows(HandoffRow, _WITH_ID, id=earlier_id) if earlier_id else []
    if write.trace and (ids := write.trace.creating(row, next(iter(earlier), None))):
        row.traceparent, row.tracestate = ids.traceparent, ids.state


def _idempotency(write: Write, request: CreateRequest) -> dict[str, str]:
    if not request.idempotency_key or not write.settings.dedupe_window:
        return {}
    content = request.model_dump_json(exclude_defaults=True, exclude={"idempotency_key", "repository", "session_id"})
    caller = write.caller
    return {
        "create_key": write.key.digest(
            "idempotency", f"{caller.subject}\0{caller.token_agent}\0{request.idempotency_key}"
        )[:32],
        "create_digest": write.key.digest("idempotency", content)[:32],
    }


def _made_before(write: Write, keys: dict[str, str]) -> HandoffRow | None:
    since = write.tx.now - int(write.settings.dedupe_window * SECOND)
    for first in fetch(write, _MADE_WITH_KEY, key=keys["create_key"], since=since):
        write.handoff = first
        if first.create_digest != keys["create_digest"]:
            raise KeyReused(
                f"That idempotency_key already made {first.code}, from other content. Update it, or use a new key.",
                handoff_id=first.id,
            )
        write.notices.append("This request was made before; here is the handoff that it made.")
        return first
    return None


def _own_namesake(write: Write, request: CreateRequest, project_id: str) -> HandoffRow | None:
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


def _require_same_place(write: Write, request: CreateRequest, predecessor: HandoffRow) -> None:
    project = projects.named(write, request.project_id).project_id if request.project_id else None
    for field, given in (("project_id", project), ("thread_id", request.thread_id)):
        if given and given != getattr(predecessor, field):
            raise InvalidInput(
                f"{field}: a successor stays in the project and thread of {predecessor.code}. Leave it out.",
                field=field,
            )


def _supersede(write: Write, request: CreateRequest, packet: Packet, predecessor: HandoffRow) -> dict[str, Any]:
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


def _created(row: HandoffRow, packet: Packet) -> Created:
    return Created(
        **vars(header(row)),
        confidence=completeness.score(packet),
        supersedes_handoff_id=row.predecessor_id,
        retry_of_handoff_id=row.retry_of_id,
    )
