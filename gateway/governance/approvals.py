"""A person lets a task through to an agent that has `approval`, or refuses it."""

import json
from collections.abc import Callable
from typing import Any

from sqlalchemy import bindparam, select

from handoff.gateway.actions import update
from handoff.gateway.auth import projects
from handoff.gateway.auth.agents import policy as rules
from handoff.gateway.auth.agents.presence import agents
from handoff.gateway.auth.tables import AgentRow
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import Conflict, Forbidden, InvalidInput, NotFound, StaleVersion, StateChanged
from handoff.gateway.base.models import Paged
from handoff.gateway.base.operation import Operation
from handoff.gateway.base.paging import page_size, read_cursor, write_cursor
from handoff.gateway.base.redaction import MARK, redact
from handoff.gateway.delivery import relay
from handoff.gateway.delivery.api import FOLLOW_UP
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.engine.validation import validate_and_redact
from handoff.gateway.governance.api import (
    APPROVAL_GET,
    APPROVAL_GRANT,
    APPROVAL_LIST,
    APPROVAL_REFUSE,
    Approval,
    GrantRequest,
    RefuseRequest,
)
from handoff.gateway.handoffs import (
    conversations,
    held_requests,
    lifecycle,
    policy,
    preconditions,
    progress,
    reading,
    records,
    storage,
)
from handoff.gateway.handoffs.api import ANSWER, COMMENT, UPDATE, About, Actor, Page, Receipt
from handoff.gateway.handoffs.lifecycle import Action
from handoff.gateway.handoffs.messages import Envelope, Part
from handoff.gateway.handoffs.records import handoffs, header, select_readable
from handoff.gateway.handoffs.telemetry import send_period
from handoff.gateway.handoffs.transitions import NO_HOLDER, drop_change, move, note
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import EventRow, HandoffRow, MemberRow, table_of

_MOST_LOOKED_AT = 1000
_HANDLERS: dict[Operation[Any, Any], Callable[[Write, Any], object]] = {
    UPDATE: update.update,
    ANSWER: update.answer,
    COMMENT: update.comment,
    FOLLOW_UP: relay.follow_up,
}
_NOT_CONTENT = ("handoff_id", "lease", "sent", "agent", "project_id", "force")

_events, _member = table_of(EventRow), table_of(MemberRow).c
_WRITERS = Query(
    lambda: select(_member.subject, _member.role).where(_member.project_id == bindparam("id"), _member.role != "reader")
)
_WITH_POLICY = Query(
    lambda: select(agents).where(agents.c.project_id.in_(projects.CALLERS_PROJECTS), agents.c.policy.is_not(None))
)
_WAITING = Query(
    lambda: (
        select_readable(
            handoffs.c.approval.in_([bindparam("task"), bindparam("change")]), handoffs.c.seq > bindparam("after")
        )
        .order_by(handoffs.c.seq)
        .limit(_MOST_LOOKED_AT)
    )
)
_WAITING_IN_PROJECT = Query(
    lambda: (
        records.select_by_index(handoffs.c.approval.in_([bindparam("task"), bindparam("change")]))
        .where(handoffs.c.project_id.concat("") == bindparam("project_id"))  # Keeps a planner off its larger indexes.
        .order_by(handoffs.c.seq)
        .limit(bindparam("limit"))
    )
)
_HISTORY = Query(
    lambda: (
        select(_events)
        .where(_events.c.chain_id == bindparam("chain_id"), _events.c.handoff_id == bindparam("id"))
        .where(_events.c.action.startswith("approval_"))
        .order_by(_events.c.seq)
    )
)


@handles(APPROVAL_LIST)
def list_waiting(call: Call, request: Paged) -> Page:
    limit, (after,) = page_size(request.limit, 50, call.settings), read_cursor(request.cursor, "w", 0)
    project_id = projects.named(call, request.project_id).project_id if request.project_id else None
    view_as_approver(call)
    rows = records.fetch(call, _WAITING, after=after, task=policy.TASK, change=policy.CHANGE)
    found, more = list[HandoffRow](), len(rows) == _MOST_LOOKED_AT
    for row in rows:
        if len(found) == limit:
            more = True
            break
        after = row.seq
        if project_id not in (None, row.project_id):
            continue
        if not _obstacle(call, row):
            found.append(row)
        elif _is_concerned(call, row) and _has_no_approver(call, row):  # Else it would be in nobody's list.
            found.append(row)
            call.add_notice(_way_on(row))
    call.record_read("list", found=len(found))
    return Page(items=[header(row) for row in found], next_cursor=write_cursor("w", after) if more else None)


def in_project(call: Call, project_id: str, limit: int) -> list[HandoffRow]:
    """Return the oldest that wait and that the caller may see. Those that they may decide come first."""
    view_as_approver(call)
    kinds = {"task": policy.TASK, "change": policy.CHANGE}
    rows = records.fetch(call, _WAITING_IN_PROJECT, project_id=project_id, limit=limit, **kinds)
    rows.sort(key=lambda row: _obstacle(call, row) is not None)
    records.forget_viewer(call)
    return rows


@handles(APPROVAL_GET)
def show(call: Call, request: About) -> Approval:
    row = _waiting(call, request)
    held, obstacle = held_requests.find(call, row), _obstacle(call, row)
    asker = Actor(subject=row.called_by or row.author, agent=row.called_by_agent)
    if held:
        asker = Actor(subject=held.subject, agent=held.caller.agent)
    elif asker.subject == row.author:
        asker.agent = row.token_agent or row.claimed_agent
    shown = Approval(handoff=reading.whole(call, row), asked_by=asker)
    call.record_read("read", row)
    if obstacle:  # Such as the agent itself, which must not see a change yet.
        shown.has_no_approver = _has_no_approver(call, row)
        call.add_notice(_way_on(row) if shown.has_no_approver else obstacle.message)
        return shown
    if held:
        shown.change = {"operation": held.operation}
        conversation = conversations.find(call, row.id)
        if held.operation != UPDATE.name and conversation and conversation.needs_authorization:
            shown.change["text"] = f"{MARK}authorization]"
        else:
            shown.change |= {name: value for name, value in held.arguments.items() if name not in _NOT_CONTENT}
    entries = (
        [held.arguments.get("sent", "[]")] if held else [each.content for each in conversations.entries(call, row)]
    )
    sends = (item["send"] for entry in entries for item in json.loads(entry) if "send" in item)
    beside = (
        {"headers": send["headers"]} | {name: send["params"].get(name) for name in ("metadata", "configuration")}
        for send in sends
    )
    shown.sent_with = [redact(each)[0] for each in beside if any(each.values())]
    shown.digest = _digest(call, row)
    return shown


@handles(APPROVAL_GRANT)
def grant(write: Write, request: GrantRequest) -> Receipt:
    row = _decided(write, request, "granted")
    if held := held_requests.find(write, row):
        _require_same_question(write, row, held)
        held_requests.drop(write, row)
        write.tx.update(HandoffRow, row, approval=policy.GRANTED)
        operation = next(each for each in _HANDLERS if each.name == held.operation)
        asked = validate_and_redact(operation.request, held.original or held.arguments, write.settings).request
        try:
            _HANDLERS[operation](write.acting_as(held.caller), asked)
        except (Conflict, Forbidden, InvalidInput, NotFound) as refusal:
            raise Conflict(
                f"The change cannot be made now, so refuse it. Its sender would have been told: {refusal.message}"
            ) from None
        row = records.with_id(write, row.id) or row
    if row.approval != policy.TASK or not held:  # Else the change sent it on to an agent that needs approval too.
        called_at = row.called_at if held else write.tx.now  # The wait is not the agent's.
        write.tx.update(HandoffRow, row, approval=None, called_at=called_at)
        note(write, row, lifecycle.APPROVAL_GRANT, {"granted": policy.CHANGE if held else policy.TASK})
    return Receipt(**vars(header(row)))


def _require_same_question(call: Call, row: HandoffRow, held: held_requests.HeldRequest) -> None:
    """A message that is passed on answers whichever question is open, so that must be the one that its sender saw."""
    question = preconditions.open_question(call, row)
    if held.operation in (ANSWER.name, FOLLOW_UP.name) and held.question not in (None, question):
        raise StateChanged(
            f"The message was written before the question that is now open in {row.code}, and would be taken as its "
            "answer. Grant it once its sender has dealt with that question, or refuse it."
            if question and not held.question
            else f"The message answers a question that is no longer the open one in {row.code}, so refuse it.",
            state=row.state,
        )


@handles(APPROVAL_REFUSE)
def refuse(write: Write, request: RefuseRequest) -> Receipt:
    row = _decided(write, request, "refused")
    who, reason = write.caller.subject, request.reason
    if row.approval == policy.CHANGE:
        drop_change(write, row, f"{who} refused the last change or message, which was not passed on: {reason}")
    else:
        write.record(lifecycle.APPROVAL_REFUSE, row, {})
        seq = move(write, row, Action.DECLINE, {"rule": "approval"}, called_at=None, **NO_HOLDER)  # Not its failure.
        said = Envelope(parts=[Part(text=f"{who} refused it: {reason}")])
        storage.add_message(write, row, seq, said, kind="reason", side="holder")
    return Receipt(**vars(header(row)))


def view_as_approver(call: Call) -> None:
    governed = call.tx.rows(AgentRow, _WITH_POLICY, **call.caller.parameters)
    records.view_as(call, (each for each in governed if rules.names(call, rules.parse(each.policy).approvers or [])))


def _waiting(call: Call, request: About) -> HandoffRow:
    view_as_approver(call)
    found = [
        row
        for each in records.matches(call, request.handoff_id, request)
        if (row := records.latest(call, each)).approval
    ]
    if len(found) != 1:  # An approver may know only of what waits.
        records.forget_viewer(call)
        code = records.find(call, request.handoff_id, request).code
        raise Conflict(f"Nothing in {code} waits for approval. `handoff approval list` shows what does.")
    call.about(found[0])
    return found[0]


def _decided(write: Write, request: GrantRequest | RefuseRequest, outcome: str) -> HandoffRow:
    row = _waiting(write, request)
    if obstacle := _obstacle(write, row):
        raise obstacle
    projects.require(write, Scope.HANDOFF_WRITE, row.project_id)
    if request.digest not in (None, _digest(write, row)):
        raise StaleVersion(f"{row.code} has changed since it was shown, or that is not its digest. Look at it again.")
    about = {"handoff.approver": write.caller.subject, "handoff.approval": outcome}
    send_period(write.tx, row, "handoff.wait_for_approval", _open_requests(write, row)[0].at, about)
    return row


def _obstacle(call: Call, row: HandoffRow) -> Forbidden | None:
    """Return why the caller may not decide on the row, if they may not."""
    agent, caller = policy.agent_of(call, row), call.caller
    approvers = rules.parse(agent and agent.policy).approvers
    if agent and approvers and not rules.names(call, approvers):
        return rules.not_listed(call, agent, "approvers", f"approve work for {agent.name}")
    details = {"rule": "approval", "target_agent": row.target_agent}
    if not projects.may(call, Scope.HANDOFF_WRITE if approvers else Scope.ADMIN, row.project_id):
        who = "one of its `approvers` who may write" if approvers else "an admin"
        return Forbidden(f"By its agent's `approval` rule, {row.code} waits for {who} in {row.project_id}.", **details)
    if not caller.is_person:
        return Forbidden("Only a person approves, by the `approval` rule. Use a token that names no agent.", **details)
    if caller.subject in _authors(call, row):
        return Forbidden(
            f"You sent {row.code} or added to it, so by the `approval` rule another must decide.", **details
        )
    return None


def _authors(call: Call, row: HandoffRow) -> set[str | None]:
    added = {each.subject for each in _open_requests(call, row) if not each.detail}  # Not who set the rule.
    return {row.called_by, *added, *records.senders(call, row)}


def _is_concerned(call: Call, row: HandoffRow) -> bool:
    return projects.may(call, Scope.ADMIN, row.project_id) or call.caller.subject in _authors(call, row)


def _has_no_approver(call: Call, row: HandoffRow) -> bool:
    agent, authors = policy.agent_of(call, row), _authors(call, row)
    approvers = rules.parse(agent and agent.policy).approvers
    return not any(
        rules.names(call, approvers, rules.Party(subject, None)) if approvers else role == "admin"
        for subject, role in call.tx.tuples(_WRITERS, id=row.project_id)
        if subject not in authors
    )


def _way_on(row: HandoffRow) -> str:
    return (
        f"No member can approve {row.code}: nobody decides on what they sent or added to. A project admin can name "
        f"another approver for {row.target_agent}, or lift its approval rule, which lets the task through. "
        "Its sender can cancel it."
    )


def _open_requests(call: Call, row: HandoffRow) -> list[EventRow]:
    """Return the requests for approval since the last decision."""
    events = call.tx.rows(EventRow, _HISTORY, chain_id=row.chain_id, id=row.id)
    decided = max((each.seq for each in events if each.action != lifecycle.APPROVAL_REQUEST), default=0)
    return [each for each in events if each.seq > decided]


def _digest(call: Call, row: HandoffRow) -> str:
    """Any event changes a task's. A change's outlasts the agent's work, but not the question that it answers."""
    stands = [row.id, row.changed_seq]
    if row.approval == policy.CHANGE:
        asked = progress.describe(call, row, with_artifacts=False).standing.message
        stands = [
            row.id,
            _open_requests(call, row)[-1].seq,
            asked.message_id if asked and asked.kind == "question" else "",
        ]
    return call.key.digest("approvals", json.dumps(stands))[:12]
