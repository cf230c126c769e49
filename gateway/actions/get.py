"""Reading one handoff, as it is or as it was, or waiting for its result."""

from handoff.gateway.base.agent_names import same_agent
from handoff.gateway.engine.call import Call
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs import progress, recipients, records, rights
from handoff.gateway.handoffs.api import GET, GetRequest, Handoff
from handoff.gateway.handoffs.lifecycle import HELD, LIVE, State
from handoff.gateway.handoffs.reading import followed, note_read, whole
from handoff.gateway.provenance import history
from handoff.gateway.store.tables import HandoffRow


@handles(GET)
def get(call: Call, request: GetRequest) -> Handoff:
    row = records.find(call, request.handoff_id, request)
    if request.wait:
        row = followed(call, row)
        if _worth_waiting(call, row, request.lease):
            call.wait_for(row.chain_id)
    then = history.as_it_was(call, row, request)
    if row.author == call.caller.subject:
        recipients.note_unknown(call, row)
    note_read(call, row, request.lease)
    if then:
        return whole(call, then.row, then.row.version, then.chain).model_copy(update={"parts": None})
    return whole(call, row, request.version, progress.describe(call, row, unmasked=True))


def _worth_waiting(call: Call, row: HandoffRow, lease: str | None) -> bool:
    """A holder waits for the answer, and anyone else for the end or a question. One who is both waits as the sender."""
    sent_it = row.author == call.caller.subject and same_agent(row.token_agent or row.claimed_agent, call.caller.agent)
    if row.state in HELD and rights.is_holder(call, row, lease) and (lease or not sent_it):
        return row.state == State.WAITING
    return records.chain_end(call, row).state in set(LIVE) - {State.WAITING}
