"""An A2A sender's side of a conversation with a remote agent. What they send is sealed, and never read here."""

from handoff.gateway.actions import create, update
from handoff.gateway.auth import projects
from handoff.gateway.auth.agents import presence
from handoff.gateway.base.errors import Forbidden, ProjectNotFound
from handoff.gateway.delivery import claims
from handoff.gateway.delivery.api import (
    ASK_TO_CANCEL,
    FOLLOW_UP,
    RELAY,
    ROUTE,
    CancelRequest,
    FollowUpRequest,
    Recipient,
    RelayRequest,
    RouteRequest,
)
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles, prepares
from handoff.gateway.handoffs import conversations, progress, proofs, records, rights
from handoff.gateway.handoffs.api import About, Progress
from handoff.gateway.handoffs.lifecycle import Action, State
from handoff.gateway.handoffs.policy import ApprovalNeeded
from handoff.gateway.handoffs.tables import ConversationRow
from handoff.gateway.handoffs.transitions import note
from handoff.gateway.store.tables import HandoffRow


@handles(ROUTE)
def route(call: Call, request: RouteRequest) -> Recipient:
    try:
        project = projects.current(call, request)
    except ProjectNotFound:  # The send itself is refused, or makes the project.
        project = None
    agent = presence.find(call, project.project_id, request.target_agent) if project else None
    return Recipient(remote=bool(agent and agent.subject), passes_secrets=bool(agent and agent.secrets == "pass"))


prepares(RELAY)(create.prepare)


@handles(RELAY)
def relay(write: Write, request: RelayRequest) -> Progress:
    before = write.tx.last_seq
    described = create.delegate(write, request, relayed=True)
    row = write.handoff
    assert row
    if row.seq > before and (agent := conversations.remote_recipient(write, row)):
        conversations.add_entry(write, row, row.seq, request.sent, from_sender=True)
        # Work for one that is failing queues, so that it is not flooded when it is back.
        if agent.error is None and not row.approval:
            claims.enqueue(write, agent, row.id, row.seq)
    return _with_conversation(write, row, described)


@handles(FOLLOW_UP)
def follow_up(write: Write, request: FollowUpRequest) -> Progress:
    """Answer the agent's question, or else add to the task that it is working on."""
    row, _ = _own(write, request)
    try:
        update.say_to_agent(Action.ANSWER if row.state == State.WAITING else Action.COMMENT, write, request)
    except ApprovalNeeded as needed:
        update.hold(write, needed.row, FOLLOW_UP, request)
        return _with_conversation(write, needed.row, progress.describe(write, needed.row, unmasked=True))
    return _sent(write, request, request.sent)


@handles(ASK_TO_CANCEL)
def ask_to_cancel(write: Write, request: CancelRequest) -> Progress:
    """Pass a cancel on, and leave it to the agent whether the task ends."""
    row, _ = _own(write, request)
    rights.permit(write, row, Action.CANCEL, None)
    proofs.renew(write, row, conversations.remote_recipient(write, row))
    note(write, row, "cancel_request")
    return _sent(write, request, request.sent)


def _own(write: Write, request: About) -> tuple[HandoffRow, ConversationRow]:
    row = records.find(write, request.handoff_id, request)
    conversation = conversations.find(write, row.id)
    if not conversation or conversation.sender != write.caller.subject or row.successor_id:
        raise Forbidden(f"Only its sender ({row.author}) talks to the agent that has {row.code}.")
    return row, conversation


def _sent(write: Write, request: About, sent: str) -> Progress:
    row, conversation = _own(write, request)
    conversations.add_entry(write, row, row.changed_seq, sent, from_sender=True)
    write.tx.update(ConversationRow, conversation, last_sent=row.changed_seq)
    return _with_conversation(write, row, progress.describe(write, row, unmasked=True))


def _with_conversation(write: Write, row: HandoffRow, described: Progress) -> Progress:
    described.conversation = progress.conversation_of(write, row, with_entries=True)
    described.attended = presence.is_attended(write, row)
    return described
