"""One delivery's record. The caller is the remote agent's own subject, and moves the handoff as any holder does.

A handoff stays open until the agent has it, so one that is down uses up no lease.
"""

from typing import NamedTuple

from sqlalchemy import bindparam, delete, select

from handoff.gateway.agents import opening, remotes
from handoff.gateway.agents.courier_models import Errand, InTurn, Look, Move, News, Place, Setback
from handoff.gateway.agents.tables import AgentRow, DeliveryRow
from handoff.gateway.call import Call, Write
from handoff.gateway.errors import LeaseLost
from handoff.gateway.handoffs import changing, contents, moves, resuming, rights
from handoff.gateway.handoffs.content import Artifact, Envelope, Part
from handoff.gateway.handoffs.lifecycle import HELD, Action, State
from handoff.gateway.handoffs.records import handoffs
from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.handoffs.requests import SayRequest
from handoff.gateway.lineage import outside_ids
from handoff.gateway.model import SECOND
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow, table_of
from handoff.gateway.telemetry import onward_context

MOST_STRIKES = 5
_LONGEST_BACKOFF = 60
_MOST_CANCEL_TRIES = 1440  # A day's worth.
_PURPOSE = "delivery places"

deliveries = table_of(DeliveryRow)
_is_this = deliveries.c.handoff_id == bindparam("id")
_DELIVERY = Query(lambda: select(deliveries).where(_is_this))
_SETTLE = Query(lambda: delete(deliveries).where(_is_this))
_OF_AGENT = Query(lambda: select(deliveries.c.handoff_id).where(deliveries.c.subject == bindparam("subject")))
_HANDOFF = Query(lambda: select(handoffs).where(handoffs.c.id == bindparam("id")))


class _Carried(NamedTuple):
    agent: AgentRow
    delivery: DeliveryRow
    row: HandoffRow
    place: Place


def turn_end(call: Call) -> int:
    return call.tx.now + int(call.settings.worker_lease * SECOND)


def seal_place(call: Call, place: Place) -> str:
    """Sealed because the remote agent chose the ids in it."""
    return call.key.seal(_PURPOSE, place.model_dump_json().encode())


def look(call: Call, request: Look) -> Errand:
    _, _, row, place = _carried(call, request)
    if _is_ours(call, row) and not place.task_id and opening.loops(call, row):
        reason = f"Not delivered: it has come round in a loop of gateways, or through {opening.MOST_HOPS} of them."
        _say(call.writing(), row, "fail", Envelope(parts=[Part(text=reason)]))
    errand = _errand(call, row, place)
    if errand.step in ("follow", "wait"):
        call.awaited = (row.chain_id,)
    return errand


def renew(write: Write, request: InTurn) -> Reply:
    """A task that has shown no sign of life for as long as an ordinary lease lasts is given up."""
    agent, delivery, row, place = _carried(write, request)
    write.tx.update(DeliveryRow, delivery, due_at=turn_end(write))
    if _is_ours(write, row) and row.state == State.ACCEPTED:
        moves.renew(write, row)
        if write.tx.now - max(place.news_at, row.updated_at) > write.settings.lease * SECOND:
            reason = f"{agent.name} stalled: its task showed no change for {write.settings.lease:g} seconds (lease)."
            _say(write, row, "fail", Envelope(parts=[Part(text=reason)]))
    return Reply()


def record(write: Write, news: News) -> Errand:
    agent, delivery, row, before = _carried(write, news)
    remotes.note_outcome(write, agent, None)
    place = news.place
    if place != before:
        place.news_at, place.strikes = write.tx.now, 0
    place.trouble = None
    outside_ids.note_delivery(write, row, place.task_id, place.message_id)
    write.tx.update(DeliveryRow, delivery, place=seal_place(write, place), failures=0)
    if _is_ours(write, row):
        _hold(write, row)
        if news.artifacts:
            changing.deliver(write, row, Action.ATTACH, {}, None, news.artifacts)
        if news.move == "complete":
            _complete(write, row, news.message)
        elif news.move and news.message:
            asked_already = news.move == "ask" and row.state == State.WAITING
            _say(write, row, "comment" if asked_already else news.move, news.message)
    if news.move in ("complete", "fail", "decline"):
        write.tx.run(_SETTLE, id=row.id)
        return Errand(step="done", place=place)
    return _errand(write, row, place)


def set_back(write: Write, setback: Setback) -> Reply:
    agent, delivery, row, place = _carried(write, setback)
    if setback.kind != "final":
        remotes.note_outcome(write, agent, setback.reason)
    place.strikes += setback.kind == "faulty"
    hopeless = setback.kind == "final" or place.strikes >= MOST_STRIKES
    words = " ".join(filter(None, (f"Delivery to {agent.name} failed.", setback.reason, setback.detail)))
    if not _is_ours(write, row):
        if hopeless or delivery.failures >= _MOST_CANCEL_TRIES:
            write.tx.run(_SETTLE, id=row.id)
            return Reply()
    elif hopeless:
        _say(write, row, "fail", Envelope(parts=[Part(text=words)]))
    elif row.state == State.ACCEPTED or (row.state == State.OPEN and place.trouble != setback.reason):
        place.trouble = setback.reason
        _hold(write, row)
        changing.release(write, SayRequest(handoff_id=row.id, text=f"{words} It will be tried again."))
    delay = 0 if hopeless else write.settings.retry_delay * min(2 ** min(delivery.failures, 10), _LONGEST_BACKOFF)
    due_at, failures = write.tx.now + int(delay * SECOND), delivery.failures + 1
    write.tx.update(DeliveryRow, delivery, turn=None, due_at=due_at, failures=failures, place=seal_place(write, place))
    return Reply()


def end_turn(write: Write, request: InTurn) -> Reply:
    """For a process that is stopping: the next one to ask carries on at once."""
    _, delivery, _, _ = _carried(write, request)
    write.tx.update(DeliveryRow, delivery, turn=None, due_at=write.tx.now)
    return Reply()


def settle(write: Write, request: InTurn) -> Reply:
    write.tx.run(_SETTLE, id=_carried(write, request).row.id)
    return Reply()


def abandon(write: Write, agent: AgentRow) -> int:
    """Forgets the agent's deliveries, and returns how many handoffs that reopened."""
    reopened = 0
    for (handoff_id,) in write.tx.tuples(_OF_AGENT, subject=agent.subject):
        write.tx.run(_SETTLE, id=handoff_id)
        row = write.tx.row(HandoffRow, _HANDOFF, id=handoff_id)
        if row and row.state in HELD and row.holder == agent.subject:
            moves.move(write, row, Action.RELEASE, {"admin_override": True}, **moves.NO_HOLDER)
            reopened += 1
    return reopened


def _carried(call: Call, request: InTurn) -> _Carried:
    delivery, agent = call.tx.row(DeliveryRow, _DELIVERY, id=request.handoff_id), remotes.calling(call)
    row = call.tx.row(HandoffRow, _HANDOFF, id=request.handoff_id)
    if not (row and agent and delivery and (delivery.subject, delivery.turn) == (agent.subject, request.turn)):
        raise LeaseLost("This delivery is settled, or another process carries it.")
    call.handoff = row
    return _Carried(agent, delivery, row, Place.model_validate_json(call.key.unseal(_PURPOSE, delivery.place or "")))


def _is_ours(call: Call, row: HandoffRow) -> bool:
    if row.state in HELD:
        return row.holder == call.caller.subject
    addressed = row.target_key is not None and rights.is_recipient(call, row)
    return row.state == State.OPEN and row.visibility == "project" and addressed


def _errand(call: Call, row: HandoffRow, place: Place) -> Errand:
    errand = _next_step(call, row, place)
    errand.trace_context = onward_context(call, row)
    return errand


def _next_step(call: Call, row: HandoffRow, place: Place) -> Errand:
    if not _is_ours(call, row):
        return Errand(step="cancel", place=place)
    if not place.task_id:
        first, context = opening.message(call, row, place.message_id), opening.context_id(call, row)
        return Errand(step="send", place=place, message=first, context_id=context, forwards=row.changed_seq)
    for seq, said in contents.chain_messages(call, row, after=place.forwarded).items():
        if said.kind == "answer":
            answer = Envelope(message_id=f"{place.message_id}-{seq}", parts=said.parts)
            return Errand(step="send", place=place, message=answer, context_id=place.context_id, forwards=seq)
    return Errand(step="wait" if row.state == State.WAITING else "follow", place=place)


def _hold(write: Write, row: HandoffRow) -> None:
    if row.state == State.OPEN:
        resuming.take(write, row, {}, lease_length=int(write.settings.worker_lease * SECOND))


def _say(write: Write, row: HandoffRow, move: Move, message: Envelope) -> None:
    _hold(write, row)
    getattr(changing, move)(write, SayRequest(handoff_id=row.id, message=message))
    vars(row).update(vars(write.tx.row(HandoffRow, _HANDOFF, id=row.id)))


def _complete(write: Write, row: HandoffRow, last_words: Envelope | None) -> None:
    """The result is the agent's last message, else its only artifact. An A2A sender needs no copy of that."""
    artifacts = contents.chain_artifacts(write, row)
    parts = last_words.parts if last_words else []
    if any(artifact.artifact_id == contents.RESULT_ID for artifact in artifacts):
        if last_words:
            _say(write, row, "comment", last_words)
        parts = []
    elif not parts and len(artifacts) == 1 and row.door != "a2a":
        parts = [part for part in artifacts[0].parts if part.text is not None or part.data is not None]
    result = [Artifact(artifact_id=contents.RESULT_ID, name="result", parts=parts)] if parts else []
    changing.deliver(write, row, Action.COMPLETE, {}, None, result)
