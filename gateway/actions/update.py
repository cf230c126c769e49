"""Every write to an existing handoff: check the caller's right, save any progress, then make the move."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

from pydantic import JsonValue

from handoff.gateway.actions import effects
from handoff.gateway.auth import projects
from handoff.gateway.base.agent_names import agent_key
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import Forbidden, InvalidInput, StaleVersion
from handoff.gateway.base.models import say_time
from handoff.gateway.base.operation import Operation
from handoff.gateway.base.redaction import MARK
from handoff.gateway.engine.call import STREAM, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs import api as handoffs
from handoff.gateway.handoffs import (
    citations,
    conversations,
    edits,
    held_requests,
    inheritance,
    policy,
    preconditions,
    recipients,
    records,
    rights,
    storage,
    transitions,
    usage,
)
from handoff.gateway.handoffs.api import (
    ANSWER,
    APPROVE,
    ASK,
    ATTACH,
    CANCEL,
    COMMENT,
    COMPLETE,
    DECLINE,
    FAIL,
    KEEP,
    RELEASE,
    RENEW,
    UPDATE,
    AttachRequest,
    Change,
    CompleteRequest,
    Receipt,
    RenewRequest,
    SayRequest,
)
from handoff.gateway.handoffs.held_requests import HeldRequest
from handoff.gateway.handoffs.indexing import reindex
from handoff.gateway.handoffs.lifecycle import HELD, Action
from handoff.gateway.handoffs.messages import Artifact, Envelope, Part
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.policy import ApprovalNeeded
from handoff.gateway.handoffs.tables import ConversationRow
from handoff.gateway.handoffs.transitions import NO_HOLDER, as_part, deliver, move, note, note_chunks
from handoff.gateway.sessions import draft_links, held
from handoff.gateway.store.tables import HandoffRow

_FOLLOW_THE_CHAIN = (Action.ANSWER, Action.CANCEL, Action.COMMENT, Action.KEEP)
_IN_THE_HOLDERS_PLACE = (Action.COMPLETE, Action.FAIL, Action.DECLINE, Action.ASK, Action.ATTACH)
_NOT_HELD = {"repository", "confirmed_effects", "if_state_tag"}
_END_WITH_A_REASON = (Action.CANCEL, Action.FAIL, Action.DECLINE)
_MUST_SAY = {Action.ASK: "question", Action.ANSWER: "answer", Action.COMMENT: "comment"}


def hold(write: Write, row: HandoffRow, operation: Operation[Any, Any], request: Change) -> Receipt:
    """Keep a request that needs approval, to be carried out once it has it."""
    caller, agent = write.caller, policy.agent_of(write, row)
    masked, original = (
        each.model_dump(mode="json", exclude_unset=True, exclude=_NOT_HELD) | {"handoff_id": row.id}
        for each in (request, getattr(request, "original", request))
    )
    who = {name: getattr(caller, name) for name in ("subject", "door", "token_agent", "claimed_agent")}
    keeps_whole = agent and agent.secrets == "pass" and original != masked
    held = HeldRequest(
        operation=operation.name,
        arguments=masked,
        original=original if keeps_whole else None,
        question=preconditions.open_question(write, row),
        scopes=sorted(caller.scopes),
        **who,
    )
    if held_requests.keep(write, row, held):
        transitions.ask_for_approval(write, row, policy.CHANGE)
    return _receipt(row)


@handles(UPDATE)
def update(write: Write, request: CompleteRequest) -> Receipt:
    if request.status == "complete":
        return complete(write, request)
    if request.result is not None or request.artifacts or request.reply:
        raise InvalidInput("A result ends the work, so it goes with the action `complete`.", field="result")
    if not handoffs.packet_fields(request) and request.expires_at is None:
        write.add_notice("Nothing was changed: give the fields to change, or an action.")
    try:
        row, _ = _begin(write, request, Action.UPDATE)
    except ApprovalNeeded as needed:
        return hold(write, needed.row, UPDATE, request)
    return _receipt(row)


@handles(COMPLETE)
def complete(write: Write, request: CompleteRequest) -> Receipt:
    row, detail = _begin(write, request, Action.COMPLETE)
    result = request.summary if request.result is None else request.result
    deliver(write, row, Action.COMPLETE, detail, result, request.artifacts)
    _complete_with(write, row, result, request.artifacts)
    if request.reply:
        parts = [] if result is None else [as_part(result)]
        parts += [part for artifact in request.artifacts for part in artifact.parts]
        if not parts:
            raise InvalidInput("result: a reply needs something to say. Give the result.", field="result")
        storage.add_message(write, row, row.changed_seq, Envelope(parts=parts), kind="reply", side="holder")
    return _receipt(row)


def _complete_with(write: Write, row: HandoffRow, result: JsonValue, artifacts: Sequence[Artifact]) -> None:
    """The same work may also wait as a draft that adds to this handoff, or as the handoff that this draft adds to."""
    draft_links.retire_drafts_on(write, row, row)
    if base := draft_links.base_of(write, row):
        if base.state not in HELD:
            transitions.take(write, base, held.BY_RESCUE)
        deliver(write, base, Action.COMPLETE, held.BY_RESCUE, result, artifacts)
        write.add_notice(f"This also completes {base.code}, which the draft added to.")
        _complete_with(write, base, result, artifacts)


@handles(ATTACH)
def attach(write: Write, request: AttachRequest) -> Receipt:
    row, detail = _begin(write, request, Action.ATTACH)
    if request.idempotency_key:
        detail["key"] = write.key.digest("idempotency", f"{row.lease}\0{request.idempotency_key}")[:16]
        earlier = [made for action in (Action.ATTACH, STREAM) for _, made in storage.latest_moves(write, row, action)]
        if any(made.get("key") == detail["key"] for made in earlier):
            write.add_notice("This request was made before, so nothing was added.")
            return _receipt(row)
    if all(artifact.append for artifact in request.artifacts):
        storage.add_artifacts(write, row, note_chunks(write, row, detail), request.artifacts)
    else:
        deliver(write, row, Action.ATTACH, detail, None, request.artifacts)
    return _receipt(row)


def _say(action: Action, write: Write, request: SayRequest, *, for_agent: bool = False) -> Receipt:
    """The moves that carry words: a question, an answer, a comment, or the reason for stopping."""
    envelope = request.envelope
    kind = _MUST_SAY.get(action, "reason")
    row, detail = _begin(write, request, action, must_say=None if envelope.parts else _MUST_SAY.get(action))
    holder_speaks = action is not Action.COMMENT or (row.state in HELD and rights.is_holder(write, row, request.lease))
    side = "holder" if holder_speaks and action not in (Action.ANSWER, Action.CANCEL) else "sender"
    lets_go = action is Action.RELEASE or (action is not Action.COMMENT and row.state not in HELD)
    if action is Action.RELEASE:
        policy.check_release(write, row)
    if side == "holder":
        usage.note_tokens(write, row, [envelope.metadata])
    seq = move(write, row, action, detail, **NO_HOLDER if lets_go else {})
    if action is Action.CANCEL and row.approved:
        draft_links.retire_drafts_on(write, row, row)
    if envelope.parts:
        original = None
        role: dict[str, Any] = {}
        if (for_agent or action is Action.ANSWER) and (conversation := conversations.find(write, row.id)):
            envelope, original, role = _to_remote_agent(write, conversation, request, seq)
        storage.add_message(write, row, seq, envelope, original, kind=kind, side=side, **role)
        reindex(write, row)
    return _receipt(row)


def _to_remote_agent(
    write: Write, conversation: ConversationRow, request: SayRequest, seq: int
) -> tuple[Envelope, Envelope | None, dict[str, Any]]:
    """Return the message as others read it, its original if that is kept, and more fields for its message."""
    envelope, role = request.envelope, {"authorization": conversation.needs_authorization}
    write.tx.update(ConversationRow, conversation, last_sent=seq, needs_authorization=False)
    if not conversation.passes_secrets:
        return envelope, None, role
    if role["authorization"]:  # A token need not look like one.
        envelope = Envelope(message_id=envelope.message_id, parts=[Part(text=f"{MARK}authorization]")])
    if envelope != request.original.envelope:
        write.add_notice(handoffs.KEPT_WHOLE)
    return envelope, request.original.envelope, role


@handles(FAIL)
def fail(write: Write, request: SayRequest) -> Receipt:
    return _say(Action.FAIL, write, request)


@handles(RELEASE)
def release(write: Write, request: SayRequest) -> Receipt:
    return _say(Action.RELEASE, write, request)


@handles(DECLINE)
def decline(write: Write, request: SayRequest) -> Receipt:
    return _say(Action.DECLINE, write, request)


@handles(CANCEL)
def cancel(write: Write, request: SayRequest) -> Receipt:
    return _say(Action.CANCEL, write, request)


@handles(ASK)
def ask(write: Write, request: SayRequest) -> Receipt:
    return _say(Action.ASK, write, request)


@handles(ANSWER)
def answer(write: Write, request: SayRequest) -> Receipt:
    return _say_or_hold(ANSWER, write, request)


@handles(COMMENT)
def comment(write: Write, request: SayRequest) -> Receipt:
    return _say_or_hold(COMMENT, write, request)


def _say_or_hold(operation: Operation[Any, Any], write: Write, request: SayRequest) -> Receipt:
    try:
        return _say(Action(operation.name), write, request)
    except ApprovalNeeded as needed:
        return hold(write, needed.row, operation, request)


say_to_agent = partial(_say, for_agent=True)


@handles(KEEP)
def keep(write: Write, request: Change) -> Receipt:
    row, detail = _begin(write, request, Action.KEEP)
    move(write, row, Action.KEEP, detail, kept=True)
    if row.deadline:
        write.add_notice(f"Its deadline of {say_time(row.deadline)} still holds; update expires_at to move it.")
    return _receipt(row)


@handles(APPROVE)
def approve(write: Write, request: Change) -> Receipt:
    row, detail = _begin(write, request, Action.APPROVE)
    before = storage.load_packet(write, row)
    shared = row.visibility == "project"
    packet, dropped = citations.for_whole_project(write, before, row.project_id) if shared else (before, [])
    sent = policy.send(write, row, row.target_key, records.earlier(write, row) or row, opens=True)
    with citations.watching_audience(write, row):
        changes = NO_HOLDER | sent | {"version": row.version + bool(dropped)}
        seq = move(write, row, Action.APPROVE, detail, approved=True, **changes)
        if dropped:
            storage.add_version(write, row, seq, storage.encode_packet(write, packet))
            citations.keep(write, row, packet, citations.check(write, packet, before))
            reindex(write, row)
    recipients.note_unknown(write, row)
    transitions.after_addressing(write, row, asks=bool(row.approval))
    if shared and not row.restricted_to:
        write.add_notice(f"Everyone in {row.project_id} can now read it.")
    if dropped:
        write.add_notice(
            f"Not all of them can read {citations.name_citations(dropped)}, so that citation was dropped. "
            "What the packet took from there is shown."
        )
    return _receipt(row)


@handles(RENEW)
def renew(write: Write, request: RenewRequest) -> Receipt:
    row, detail = _begin(write, request, Action.RENEW)
    if detail:
        raise Forbidden(f"Only its holder can renew the lease on {row.code}. Resume it with `force` to take over.")
    write.wait_for(row.chain_id)
    return _receipt(row)


def _begin(
    write: Write, request: Change, action: Action, must_say: str | None = None
) -> tuple[HandoffRow, dict[str, Any]]:
    row = records.find(write, request.handoff_id, request)
    preconditions.require(write, row, request)
    follows = action in _FOLLOW_THE_CHAIN
    row = records.latest(write, row) if follows else draft_links.past_rescues(write, row, request.lease)
    write.about(row)
    detail = rights.permit(write, row, action, request.lease, force=request.force)
    if (
        detail.get("admin_override")
        and action in _IN_THE_HOLDERS_PLACE
        and (remote := rights.check_takeover(write, row))
    ):
        if row.state in HELD:
            transitions.take(write, row, {"takeover": True, "forced": True})
        else:
            note(write, row, Action.COMMENT, detail)
        rights.announce_takeover(write, row, remote)
    if request.version not in (None, row.version):
        raise StaleVersion(
            f"{row.code} is at version {row.version}, not {request.version}. Get it again, then repeat your change.",
            version=row.version,
        )
    if must_say:
        raise InvalidInput(f"text: give the {must_say}.", field="text")
    given = handoffs.packet_fields(request)
    before = storage.load_packet(write, row) if given or action is Action.APPROVE or request.expires_at else None
    packet = before and edits.edited(before, request)
    _announce(write, row, request, action, before, packet)
    if packet == before and request.status != "complete":  # So it needs no approval either.
        if given and action is Action.UPDATE and request.expires_at is None:
            write.add_notice("Nothing was changed: it says that already.")
        given = {}
    if action in (Action.ANSWER, Action.COMMENT) or (given and action is not Action.CANCEL):
        redirects = agent_key(given.get("target_agent", row.target_agent)) != row.target_key
        holds = row.state in HELD and rights.is_holder(write, row, request.lease)
        as_admin = bool(detail.get("admin_override"))
        answers = action is Action.ANSWER and not given
        if policy.check_addition(write, row, holds=holds, as_admin=as_admin, redirects=redirects, only_answers=answers):
            transitions.ask_for_approval(write, row)
    if before and packet and (given or request.expires_at is not None):
        may_edit = (
            detail
            if action is Action.UPDATE
            else rights.permit(write, row, Action.UPDATE, request.lease, force=request.force)
        )
        _save_progress(write, row, request, may_edit, before, packet)
    return row, detail


def _announce(
    write: Write, row: HandoffRow, request: Change, action: Action, before: Packet | None, packet: Packet | None
) -> None:
    said = effects.of_editing(write, row, before, packet) if before and packet else []
    if packet and action is Action.APPROVE:
        said += effects.of_naming(write, packet, row.project_id, row.id)
        said += effects.of_hiding(write, packet, row.project_id)
        said += effects.of_older_links(write, row)
    if action in _END_WITH_A_REASON and isinstance(request, SayRequest) and request.envelope.parts:
        said += effects.of_giving_a_reason(write, row)
    stopped = []
    if action is Action.CANCEL:
        said += effects.on_parts(write, row)
        stopped = effects.of_stopping(write, row)
    write.announce(request, said, evident=stopped)


def _save_progress(
    write: Write, row: HandoffRow, request: Change, detail: dict[str, Any], before: Packet, packet: Packet
) -> None:
    cited = citations.check(write, packet, before)
    if request.status == "complete":
        if not isinstance(request, CompleteRequest):
            raise InvalidInput(
                "status: 'complete' is the action `complete`, so it cannot go with another.", field="status"
            )
        packet.status = before.status  # The move that follows sets it.
    changes: dict[str, Any] = {}
    if request.expires_at is not None:
        sends = write.caller.subject in records.senders(write, row)
        if not sends and not projects.may(write, Scope.ADMIN, row.project_id):
            raise Forbidden(f"Only its sender ({row.author}) may move the deadline of {row.code}. Ask them.")
        detail = detail if sends else detail | {"admin_override": True}
        changes["deadline"] = edits.deadline(write, request)
    if dropped := edits.dropped_items(before, packet):
        write.add_notice(f"This replaced {dropped}; version {row.version} has them. `append` adds to a list instead.")
    if packet.visibility != before.visibility and packet.visibility == "private":
        edits.require_nobody_else_waits(write, row)
        citations.require_nobody_else_cites(write, row)
        if row.state in HELD and row.holder != write.caller.subject:
            raise Forbidden(f"{row.holder} holds {row.code} and would lose sight of it. Cancel it, or leave it shared.")
    if packet != before:
        changes |= storage.header_columns(packet) | {"version": row.version + 1}
        readdressed = (packet.target_agent, packet.assignee) != (before.target_agent, before.assignee)
        detail = detail | {"readdressed": True} if readdressed else detail
        remote = rights.check_redirect(write, row) if readdressed and row.state not in HELD else None
        if readdressed and row.state not in HELD:
            changes |= NO_HOLDER  # Whoever let it lapse cannot carry on with work that now goes elsewhere.
        encoded = storage.encode_packet(write, packet)
        readers_change = (packet.citations, packet.visibility) != (before.citations, before.visibility)
        if changes["target_key"] != row.target_key:
            changes |= policy.send(write, row, changes["target_key"], row)
            if changes["restricted_to"] and not row.restricted_to:
                citations.require_nobody_else_cites(write, row)
                readers_change = True
        with citations.watching_audience(write, row) if readers_change else nullcontext():
            storage.add_version(write, row, move(write, row, Action.UPDATE, detail, **changes), encoded)
            inheritance.note_retractions(write, row, packet, before)
            if readers_change:
                citations.keep(write, row, packet, cited)
        if remote:
            rights.announce_takeover(write, row, remote)
        reindex(write, row)
        transitions.after_addressing(write, row, asks=bool(changes.get("approval")))
        if readdressed:
            recipients.note_unknown(write, row)
    elif changes:
        move(write, row, Action.UPDATE, detail, **changes)


def _receipt(row: HandoffRow) -> Receipt:
    return Receipt(**vars(records.header(row)))
