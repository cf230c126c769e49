"""A call sends once, and is then run again after each change until it has something to say."""

from sqlalchemy import bindparam, select

from handoff.gateway.auth.agents import presence
from handoff.gateway.base.errors import InvalidInput, NotFound
from handoff.gateway.base.models import SECOND
from handoff.gateway.delivery.attempts import deliveries
from handoff.gateway.delivery.calls import answers, questions, sending
from handoff.gateway.delivery.calls.api import AGENT_CALL, Called, CallRequest
from handoff.gateway.delivery.calls.sending import Sending
from handoff.gateway.engine.call import Call
from handoff.gateway.engine.handlers import handles, keep_spans, prepares
from handoff.gateway.handoffs import conversations, progress, records, storage
from handoff.gateway.handoffs.api import ChainStatus, StepsRequest
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow

_TIME_TO_PICK_UP = 3 * SECOND
_RECENT_DELIVERY = Query(
    lambda: (
        select(deliveries.c.handoff_id)
        .where(deliveries.c.subject == bindparam("subject"), deliveries.c.due_at > bindparam("since"))
        .limit(1)
    )
)

prepares(AGENT_CALL)(sending.prepare)


@handles(AGENT_CALL)
def call_agent(call: Call, request: CallRequest) -> Called:
    state: Sending = call.prepared
    row = _task(call, request, state)
    call.about(row)
    end = records.chain_end(call, row)
    standing = progress.describe(call, row, with_messages=False, with_artifacts=False, unmasked=True).standing
    called = Called(
        agent=row.target_agent or "",
        state=standing.state,
        handoff_id=row.id,
        conversation=row.thread_id,
        project_id=row.project_id,
        reason=standing.reason,
        awaits_approval=standing.awaits_approval or None,
        cursor=standing.cursor,
    )
    due = end.updated_at + _TIME_TO_PICK_UP
    if called.is_settled:
        _add_outcome(call, row, standing, called)
    elif not called.reason and call.tx.now >= due:
        called.reason = _hold_up(call, end, standing)

    has_news = False
    if request.after is not None:
        steps = progress.steps(call, StepsRequest(handoff_id=row.id, after=request.after))
        called.news = answers.news_in(steps.items, with_pieces=not called.is_settled)
        called.cursor = called.cursor if called.is_settled else steps.cursor
        has_news = steps.cursor > request.after
    gives_up = called.reason and request.wait is None and state.creation
    if called.is_settled or has_news or gives_up:
        call.wait_for()
    else:
        call.wait_for(row.chain_id, until=due if call.tx.now < due else None)
    if called.is_settled or request.after is None:
        call.record_read("read", row)
    return called


def _task(call: Call, request: CallRequest, state: Sending) -> HandoffRow:
    if state.handoff_id:
        call.add_notice(*state.notices)
        return records.find(call, state.handoff_id, request)
    if state.creation:
        write = call.writing()
        row = sending.send(write, request, state)
        keep_spans(write)
        # Not before: a write that is rolled back runs again.
        write.tx.after_commit.append(lambda: vars(state).update(handoff_id=row.id, notices=write.effects.notices))
        return row
    if not (request.handoff_id or request.conversation):
        raise InvalidInput("message: say something, or give the handoff_id of a call to wait on.", field="message")
    if not (earlier := sending.earlier_calls(call, request)):
        raise NotFound("conversation: you have made no such call there. Give a message to begin.", field="conversation")
    return earlier[0]


def _add_outcome(call: Call, row: HandoffRow, standing: ChainStatus, called: Called) -> None:
    artifacts, said = storage.chain_artifacts(call, row, unmasked=True), standing.message
    called.answer = answers.answer_in(artifacts)
    called.files = answers.files_in(artifacts, said.parts if said else ())
    if called.state is State.WAITING and said:
        called.question = questions.wording(said)
        so_far = questions.answers_among(storage.chain_messages(call, row).values())
        called.conversation = questions.Asked(row.id, len(so_far)).conversation


def _hold_up(call: Call, end: HandoffRow, standing: ChainStatus) -> str | None:
    """Return why nobody is at work on it, if nobody is. A delivery that is leased, or is to be tried again, is due
    in the future."""
    agent = conversations.remote_recipient(call, end)
    if agent and end.holder in (None, agent.subject):
        since = call.tx.now - _TIME_TO_PICK_UP
        if not call.tx.value(_RECENT_DELIVERY, subject=agent.subject, since=since):
            return "No server is delivering to this agent. The message is kept, and goes once `handoff serve` runs."
        is_failing = standing.message and standing.message.kind == "reason"
        return standing.message.text if standing.message and is_failing else None
    if end.state == State.OPEN and not presence.is_attended(call, end):
        return "No worker is listening for this agent. The message is kept until it claims or resumes its work."
    return None
