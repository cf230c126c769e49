"""One delivery's record. The caller is the remote agent's own subject, and moves the handoff as any holder does.

A handoff stays open until the agent has it, so one that is down uses up no lease.
"""

from typing import Any, NamedTuple

from sqlalchemy import bindparam, delete, select

from handoff.gateway.auth import people
from handoff.gateway.auth.agents import instances, remotes
from handoff.gateway.auth.tables import AgentRow, DeliveryRow
from handoff.gateway.base.backoff import backoff
from handoff.gateway.base.errors import LeaseLost
from handoff.gateway.base.models import SECOND, Reply
from handoff.gateway.delivery import acting, outgoing, placement, updates
from handoff.gateway.delivery.api import (
    CALLER_PROOF,
    FINISH,
    NEXT_STEP,
    NOTE_EXCHANGE,
    OPEN,
    RECORD,
    RECORD_FAILURE,
    RELEASE,
    RENEW,
    CallerProof,
    DeliveryFailure,
    DeliveryState,
    ExchangeReport,
    NextRequest,
    NextStep,
    Opened,
    RemoteUpdate,
    UnderLease,
)
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.feed import moves_in
from handoff.gateway.engine.handlers import handles
from handoff.gateway.engine.leases import Leases
from handoff.gateway.handoffs import conversations, external_ids, proofs, rights, storage, transitions
from handoff.gateway.handoffs.lifecycle import HELD, LIVE, Action, State
from handoff.gateway.handoffs.records import handoffs
from handoff.gateway.handoffs.tables import ConversationRow
from handoff.gateway.handoffs.telemetry import onward_context, send_period
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow, table_of

MOST_STRIKES = 5
_LONGEST_BACKOFF = 60
_MOST_CANCEL_TRIES = 1440  # A day's worth.
_PURPOSE = "delivery places"
LEASES = Leases(DeliveryRow, "due_at", "turn")

deliveries = table_of(DeliveryRow)
_is_this = deliveries.c.handoff_id == bindparam("id")
_DELIVERY = Query(lambda: select(deliveries).where(_is_this))
_FINISH = Query(lambda: delete(deliveries).where(_is_this))
_OF_AGENT = Query(lambda: select(deliveries.c.handoff_id).where(deliveries.c.subject == bindparam("subject")))
HANDOFF = Query(lambda: select(handoffs).where(handoffs.c.id == bindparam("id")))


class _Leased(NamedTuple):
    agent: AgentRow
    delivery: DeliveryRow
    row: HandoffRow
    state: DeliveryState
    conversation: ConversationRow | None
    """None once the handoff is no longer this agent's."""


def seal_state(call: Call, state: DeliveryState) -> str:
    """Seal it, because the remote agent chose the ids in it."""
    return call.key.seal(_PURPOSE, state.model_dump_json().encode())


def open_state(call: Call, delivery: DeliveryRow) -> DeliveryState:
    return DeliveryState.model_validate_json(call.key.unseal(_PURPOSE, delivery.place or ""))


@handles(OPEN)
def open_up(call: Call, request: UnderLease) -> Opened:
    agent, delivery, row, state, conversation = leased = _leased(call, request)
    instance = instances.find(instances.of(agent), delivery.instance)
    is_back = conversation and state.asked_to_sign_in and acting.has_heard_back(row, conversation, state)
    step = NextStep(step="done", state=state)
    if is_back or not (instance or state.task_id or state.unsure):
        if is_back:
            acting.go_on(call.writing(), row, state)
        # This lease may be hours old. The next has the agent's present instances and credential.
        LEASES.release(call.writing(), delivery, place=seal_state(call, state))
    elif instance:
        step = _next_step(call, leased, 0)
    else:
        if conversation:
            reason = f"The instance of {agent.name} that had this task ({delivery.instance}) was removed."
            updates.stop(call.writing(), row, Action.FAIL, f"{reason} `retry` sends the work again.")
        _finish(call.writing(), row)
    if step.outgoing and outgoing.loops(call, step.outgoing.hops):
        reason = f"Not delivered: it has come round in a loop of gateways, or through {outgoing.MOST_HOPS} of them."
        updates.stop(call.writing(), row, Action.FAIL, reason)
        step = NextStep(step="cancel", state=state)
    resumes = bool(conversation and state.task_id)
    said = storage.chain_messages(call, row, unmasked=True) if resumes else {}
    return Opened(
        **vars(step),
        thread_id=row.thread_id,
        caller=acting.claims(agent, row),
        relayed=bool(conversation and conversation.relayed),
        passes_secrets=bool(conversation and outgoing.passes_secrets(agent, conversation)),
        card=remotes.card_of(call, agent, instance) if instance else None,
        entries=conversations.entries(call, row) if resumes else [],
        hidden=outgoing.authorizations([each for seq, each in said.items() if seq not in state.not_for_agent]),
    )


@handles(NEXT_STEP)
def look(call: Call, request: NextRequest) -> NextStep:
    leased = _leased(call, request)
    step = _next_step(call, leased, request.started)
    if step.step in ("follow", "wait"):
        call.wait_for(moves_in(leased.row.chain_id))
    return step


@handles(RENEW)
def renew(write: Write, request: UnderLease) -> Reply:
    """Extend both leases. A task that has shown no sign of life for as long as an ordinary lease lasts is given up."""
    agent, delivery, row, state, conversation = _leased(write, request)
    LEASES.claim(write, delivery, write.settings.worker_lease, request.lease)
    if conversation and row.state == State.OPEN and conversation.relayed and not state.trouble:
        updates.hold(write, row)  # The agent is at work on a blocking call, and says nothing until it is done.
        conversations.add_entry(write, row, row.changed_seq, "[]")
    elif conversation and row.state == State.ACCEPTED:
        transitions.renew(write, row)
        if write.tx.now - max(state.news_at, row.updated_at) > write.settings.lease * SECOND:
            reason = f"{agent.name} stalled: its task showed no change for {write.settings.lease:g} seconds (lease)."
            updates.stop(write, row, Action.FAIL, reason)
    return Reply()


@handles(RECORD)
def record(write: Write, update: RemoteUpdate) -> NextStep:
    agent, delivery, row, before, conversation = leased = _leased(write, update)
    if 0 < update.state.groups <= before.groups:  # It was committed, and only the reply was lost.
        return _next_step(write, leased, update.started)
    remotes.note_outcome(write, agent, delivery.instance, None)
    state = update.state.model_copy(update={"trouble": None, "news_at": before.news_at, "strikes": before.strikes})
    if update.entry != "[]":
        state.news_at, state.strikes = write.tx.now, 0
    if update.message_id:
        external_ids.note_delivery(write, row, state.task_id, update.message_id)
    if conversation:
        seals = outgoing.passes_secrets(agent, conversation)
        updates.store(write, row, conversation, update, delivery.instance, seals=seals)
    if update.move in updates.ENDINGS:
        _finish(write, row)
        return NextStep(step="done", state=state)
    write.tx.update(DeliveryRow, delivery, place=seal_state(write, state), failures=0)
    return _next_step(write, leased._replace(state=state), update.started)


@handles(RECORD_FAILURE)
def record_failure(write: Write, failure: DeliveryFailure) -> Reply:
    agent, delivery, row, state, conversation = _leased(write, failure)
    if failure.blames_agent:
        remotes.note_outcome(write, agent, delivery.instance, failure.reason)
    state.unsure |= failure.unsure
    listed = instances.of(agent)
    others_are_up = failure.blames_agent and any(not each.error for each in listed if each.id != delivery.instance)
    must_stay = others_are_up and placement.home(write, listed, delivery, state, conversation) == delivery.instance
    moves = others_are_up and not must_stay and delivery.failures < len(listed)  # After a round of them, it waits.
    is_lost = bool(conversation) and must_stay and not failure.is_up and failure.kind != "final"
    asks = failure.kind == "sign_in" and row.state != State.WAITING
    state.strikes += not moves and (failure.kind == "faulty" or is_lost)
    hopeless = failure.kind == "final" or state.strikes >= MOST_STRIKES
    words = " ".join(filter(None, (f"Delivery to {agent.name} failed.", failure.reason, failure.detail)))
    if not conversation:
        if hopeless or failure.kind == "sign_in" or delivery.failures >= _MOST_CANCEL_TRIES:
            _finish(write, row)
            return Reply()
    elif hopeless:
        if is_lost:
            placement.give_up_context(write, conversation)
            words += f" Only that instance ({delivery.instance}) has this conversation. A new task starts afresh."
        updates.stop(write, row, Action.FAIL, words)
    elif asks:
        state.asked_to_sign_in = acting.ask_to_sign_in(write, agent, row, conversation, failure.reason)
        state.trouble = None
    elif row.state == State.ACCEPTED or (row.state == State.OPEN and state.trouble != failure.reason and not moves):
        state.trouble = failure.reason
        updates.stop(write, row, Action.RELEASE, f"{words} It will be tried again.")
    first = write.settings.retry_delay
    delay = 0 if hopeless or moves or asks else backoff(delivery.failures, first, first * _LONGEST_BACKOFF)
    LEASES.release(write, delivery, delay, failures=delivery.failures + 1, place=seal_state(write, state))
    return Reply()


@handles(CALLER_PROOF)
def show_proof(call: Call, request: UnderLease) -> CallerProof:
    agent, _, row, _, _ = _leased(call, request)
    proof, person = proofs.standing(call, row, agent), people.find(call, acting.caller_of(row))
    if not (proof and person):
        return CallerProof()
    return CallerProof(issuer=person.issuer, token=proof.provider_token, login_id=proof.login_id)


@handles(NOTE_EXCHANGE)
def note_exchange(write: Write, report: ExchangeReport) -> Reply:
    agent, _, row, _, _ = _leased(write, report)
    about = {"error.type": None if report.outcome == "exchanged" else report.outcome}
    note_period(write, agent, row, "handoff.token_exchange", write.tx.now - int(report.seconds * SECOND), about)
    return Reply()


@handles(RELEASE)
def release(write: Write, request: UnderLease) -> Reply:
    """Give the lease up, as a process does when it stops. The next one to ask carries on at once."""
    leased = _leased(write, request)
    leased.state.unsure |= not leased.state.asked_to_sign_in  # Nothing is sent while that question is open.
    LEASES.release(write, leased.delivery, place=seal_state(write, leased.state))
    return Reply()


@handles(FINISH)
def finish(write: Write, request: UnderLease) -> Reply:
    _finish(write, _leased(write, request).row)
    return Reply()


def abandon(write: Write, agent: AgentRow) -> int:
    """Forget the agent's deliveries, and return how many handoffs that reopened."""
    reopened = 0
    for (handoff_id,) in write.tx.tuples(_OF_AGENT, subject=agent.subject):
        write.tx.run(_FINISH, id=handoff_id)
        row = write.tx.row(HandoffRow, HANDOFF, id=handoff_id)
        if conversation := conversations.find(write, handoff_id):
            write.tx.update(ConversationRow, conversation, relayed=False, needs_authorization=False)
        if row and row.caller_proof:
            write.tx.update(HandoffRow, row, caller_proof=None)
        if row and row.state in HELD and row.holder == agent.subject:
            transitions.move(write, row, Action.RELEASE, {"admin_override": True}, **transitions.NO_HOLDER)
            reopened += 1
    return reopened


def note_period(write: Write, agent: AgentRow, row: HandoffRow, name: str, since: int, about: dict[str, Any]) -> None:
    """Add a span that names both parties to the handoff's trace."""
    parties = {"handoff.called_by_agent": row.called_by_agent, "gen_ai.agent.id": agent.name}
    send_period(write.tx, row, name, since, parties | {"enduser.id": agent.subject} | about)


def _finish(write: Write, row: HandoffRow) -> None:
    write.tx.run(_FINISH, id=row.id)
    if row.caller_proof and row.state not in LIVE:
        write.tx.update(HandoffRow, row, caller_proof=None)


def _leased(call: Call, request: UnderLease) -> _Leased:
    delivery, agent = call.tx.row(DeliveryRow, _DELIVERY, id=request.handoff_id), remotes.calling(call)
    row = call.tx.row(HandoffRow, HANDOFF, id=request.handoff_id)
    if not (row and agent and delivery and (delivery.subject, delivery.turn) == (agent.subject, request.lease)):
        raise LeaseLost("This delivery is over, or another process has it.")
    call.about(row)
    conversation = conversations.find(call, row.id) if _is_ours(call, row) else None
    return _Leased(agent, delivery, row, open_state(call, delivery), conversation)


def _is_ours(call: Call, row: HandoffRow) -> bool:
    if row.state in HELD:
        return row.holder == call.caller.subject
    addressed = row.target_key is not None and rights.is_recipient(call, row)
    return row.state == State.OPEN and row.visibility == "project" and addressed


def _next_step(call: Call, leased: _Leased, started: int) -> NextStep:
    agent, delivery, row, state, conversation = leased
    step = NextStep(step="cancel", state=state, trace_context=onward_context(call, row))
    if conversation and state.asked_to_sign_in:  # Opening the delivery again closes the question.
        step.step = "send" if acting.has_heard_back(row, conversation, state) else "wait"
    elif conversation:
        if state.task_id:
            step.outgoing = outgoing.following(call, agent, row, conversation, state, max(started, state.forwarded))
        elif not started:
            step.outgoing = outgoing.first(call, agent, row, conversation, delivery.instance)
        step.step = "send" if step.outgoing else "wait" if row.state == State.WAITING else "follow"
    return step
