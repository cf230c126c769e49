"""An action may name the state that its caller saw, so that it lands on no other.

The tag leaves out a holder's progress, or nobody could cancel a busy agent's work. `version` covers that.
"""

import json

from handoff.gateway.base.errors import StateChanged
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs import records, storage
from handoff.gateway.handoffs.api import OnState
from handoff.gateway.handoffs.lifecycle import HELD, State
from handoff.gateway.store.tables import HandoffRow


def open_question(call: Call, row: HandoffRow) -> int:
    """Return the event of the question that waits for an answer, or 0. An agent may use a message's id twice."""
    messages = storage.chain_messages(call, row) if row.state == State.WAITING else {}
    return max((seq for seq, message in messages.items() if message.kind == "question"), default=0)


def state_tag(call: Call, row: HandoffRow) -> str:
    row = records.latest(call, row)
    turn = row.lease if row.state in HELD else None
    what = [row.goal, row.name, row.target_agent, row.assignee, row.visibility]
    if row.state == State.DRAFT:  # Approving discloses its messages and files too, and they make no version.
        what.append(str([*storage.chain_messages(call, row), *(seq for seq, _ in storage.chain_chunks(call, row))]))
    return call.key.digest("state tags", json.dumps([row.id, row.state, turn, open_question(call, row), *what]))[:12]


def require(call: Call, row: HandoffRow, request: OnState) -> None:
    if request.if_state_tag in (None, "") or request.if_state_tag == state_tag(call, row):
        return
    now = records.latest(call, row)
    holder = records.holder_of(now) if now.state in HELD else None
    stands = f"is now {now.state}"
    if holder:
        stands = f"now has a question from {holder}" if now.state == State.WAITING else f"is now held by {holder}"
    subject = "It" if now.id == row.id else f"It went on as {now.code}, which"
    raise StateChanged(
        f"{row.code} has changed since you saw it, so nothing was done. {subject} {stands}. "
        "Read it again before you repeat this.",
        state=now.state,
    )
