"""What a token exchange needs of a caller: their provider's token, or else their sign-in at the gateway.

It is kept only for an agent that is reached by exchange, sealed, and until the task is over and the agent knows that.
"""

import json

from pydantic import Field
from sqlalchemy import bindparam, select

from handoff.gateway.auth import tokens
from handoff.gateway.auth.agents import credentials
from handoff.gateway.auth.signin import logins
from handoff.gateway.auth.tables import AgentRow, DeliveryRow
from handoff.gateway.base.caller import Caller
from handoff.gateway.base.errors import Unauthenticated
from handoff.gateway.base.models import Model
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs.lifecycle import Action, State
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import EventRow, HandoffRow, table_of

ASKED_FOR = "asks_to_sign_in"
"""In the event of the gateway's own question. An agent could put anything in the message of one of its own."""
_PURPOSE = "caller proofs"

_delivery = table_of(DeliveryRow).c
_IS_BEING_DELIVERED = Query(lambda: select(_delivery.handoff_id).where(_delivery.handoff_id == bindparam("id")))
_event = table_of(EventRow).c
_LAST_ASKED = Query(
    lambda: (
        select(_event.detail)
        .where(_event.chain_id == bindparam("chain_id"), _event.action == Action.ASK)
        .order_by(_event.seq.desc())
        .limit(1)
    )
)


class Proof(Model):
    agent: str | None
    provider_token: str | None = Field(repr=False)
    expires_at: int | None
    token_id: str | None
    login_id: str | None


def of_caller(call: Call, agent: AgentRow | None) -> str | None:
    """Return the caller's proof for this agent, sealed. A token that no provider stands behind gives none."""
    client, caller = credentials.oauth_client(call, agent) if agent else None, call.caller
    if not (agent and client and client.auth == "token_exchange"):
        return None
    login = logins.behind(call, logins.token_by_id(call, caller.token_id)) if caller.token_id else None
    if not (caller.provider_token or (login and login.sealed)):
        return None
    proof = Proof(
        agent=agent.subject,
        provider_token=caller.provider_token,
        expires_at=caller.expires_at,
        token_id=caller.token_id,
        login_id=login.id if login else None,
    )
    return call.key.seal(_PURPOSE, proof.model_dump_json().encode())


def renew(call: Call, row: HandoffRow, agent: AgentRow | None) -> None:
    """Take the newest proof of whoever called. What anyone else adds must not be done in their name unasked."""
    is_the_caller = call.caller.subject == (row.called_by or row.author)
    proof = (of_caller(call, agent) or row.caller_proof) if is_the_caller else None
    if proof != row.caller_proof:
        call.writing().tx.update(HandoffRow, row, caller_proof=proof)


def is_asked_for(call: Call, row: HandoffRow) -> bool:
    """Whether the row waits for this caller to sign in, so that their answer gives the agent nothing new."""
    if row.state != State.WAITING or call.caller.subject != (row.called_by or row.author):
        return False
    return ASKED_FOR in json.loads(call.tx.value(_LAST_ASKED, chain_id=row.chain_id) or "{}")


def standing(call: Call, row: HandoffRow, agent: AgentRow) -> Proof | None:
    """Return the row's proof, unless it is for another agent, or its token or sign-in has ended."""
    if not row.caller_proof:
        return None
    proof = Proof.model_validate_json(call.key.unseal(_PURPOSE, row.caller_proof))
    caller = Caller(row.called_by or row.author, frozenset(), "", proof.token_id, expires_at=proof.expires_at)
    try:
        tokens.confirm(call.tx, caller)
    except Unauthenticated:
        return None
    stands = proof.agent == agent.subject and (not proof.login_id or logins.standing(call, proof.login_id))
    return proof if stands else None


def is_still_needed(call: Call, row: HandoffRow) -> bool:
    """Whether the delivery of a task that has ended may have to call it off. It erases the proof when it is over."""
    return call.tx.value(_IS_BEING_DELIVERED, id=row.id) is not None
