"""For whom a delivery acts: what the agent is told of its caller, and asking them to sign in again.

The question is the gateway's own, so its answer is not for the agent.
"""

from pydantic import JsonValue

from handoff.gateway.auth.agents import remotes
from handoff.gateway.auth.tables import AgentRow
from handoff.gateway.delivery import updates
from handoff.gateway.delivery.api import SIGN_IN, DeliveryState
from handoff.gateway.engine.call import Write
from handoff.gateway.handoffs import proofs, storage
from handoff.gateway.handoffs.indexing import reindex
from handoff.gateway.handoffs.lifecycle import UNDELIVERED, Action, State
from handoff.gateway.handoffs.messages import Envelope, Message, Part
from handoff.gateway.handoffs.tables import ConversationRow
from handoff.gateway.handoffs.transitions import move
from handoff.gateway.store.tables import HandoffRow


def caller_of(row: HandoffRow) -> str:
    return row.called_by or row.author


def claims(agent: AgentRow, row: HandoffRow) -> dict[str, JsonValue]:
    """Return what Handoff-Caller says. A name that the caller only claimed is left out."""
    said: dict[str, JsonValue] = {"aud": remotes.caller_audience(agent), "sub": caller_of(row)}
    if row.called_by_agent:
        said["act"] = {"sub": row.called_by_agent}
    return said | {"project": row.project_id, "task": row.id}


def ask_to_sign_in(write: Write, agent: AgentRow, row: HandoffRow, conversation: ConversationRow, reason: str) -> int:
    """Return the number of the question's event."""
    words = (
        f"{agent.name} acts as {caller_of(row)}, and needs a token for that. {reason} Get a new token from your "
        "identity provider or sign in through it, and then answer this task. The answer's words are not passed on."
    )
    updates.hold(write, row, {UNDELIVERED: True})
    seq = move(write, row, Action.ASK, {proofs.ASKED_FOR: True})
    question = Envelope(parts=[Part(text=words)], metadata=SIGN_IN)
    storage.add_message(write, row, seq, question, kind="question", side="holder", authorization=True)
    write.tx.update(ConversationRow, conversation, needs_authorization=True)
    reindex(write, row)
    return seq


def has_heard_back(row: HandoffRow, conversation: ConversationRow, state: DeliveryState) -> bool:
    return row.state != State.WAITING or conversation.last_sent > state.asked_to_sign_in


def go_on(write: Write, row: HandoffRow, state: DeliveryState) -> None:
    """Close the question, and note its answer in the state."""
    if row.state == State.WAITING:  # All else that a sender can say to a question is a cancel.
        updates.stop(write, row, Action.CANCEL, "Its sender cancelled it.")
    since = storage.chain_messages(write, row, state.asked_to_sign_in)
    state.not_for_agent += [seq for seq, said in since.items() if said.kind == "answer"][:1]
    state.asked_to_sign_in = 0


def without_sign_ins(messages: list[Message]) -> list[Message]:
    """Leave out the gateway's questions and their answers, in which someone may have put a token."""
    kept, is_asked = [], False
    for said in messages:
        if said.kind == "question":
            is_asked = said.metadata == SIGN_IN
        if not (is_asked and said.kind in ("question", "answer")):
            kept.append(said)
    return kept
