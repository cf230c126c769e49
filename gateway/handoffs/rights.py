"""Whether this caller may make this move now, and if not, what to tell them."""

from typing import Any

from sqlalchemy import bindparam, select

from handoff.gateway.auth import projects
from handoff.gateway.base.agent_names import addresses, same_agent
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import Forbidden, IllegalTransition, LeaseLost
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.handoffs import conversations, ids, policy, records, storage
from handoff.gateway.handoffs.api import Actor
from handoff.gateway.handoffs.lifecycle import HELD, LIVE, MOVES, Action, Party, State, possible_actions
from handoff.gateway.handoffs.messages import Envelope, Part
from handoff.gateway.handoffs.tables import ConversationRow
from handoff.gateway.handoffs.transitions import move, renew
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import EventRow, HandoffRow, table_of

_HOLDERS_ACTIONS = {action for (_, action), legal in MOVES.items() if Party.HOLDER in legal.by}

_events = table_of(EventRow)
_AGENTS_THAT_RESUMED = Query(
    lambda: select(_events.c.agent).where(
        _events.c.chain_id == bindparam("chain_id"),
        _events.c.handoff_id == bindparam("id"),
        _events.c.subject == bindparam("subject"),
        _events.c.action == Action.RESUME,
    )
)


def is_holder(call: Call, row: HandoffRow, lease: str | None) -> bool:
    """Return whether the caller holds it. Also true after a lapse, until another takes over."""
    if lease:
        return lease == row.lease
    return row.holder == call.caller.subject and same_agent(row.holder_agent, call.caller.agent)


def is_recipient(call: Call, row: HandoffRow) -> bool:
    """Return whether it is meant for the caller. True for everyone when the handoff names nobody."""
    right_person = row.assignee_key is None or row.assignee_key in ids.person_keys(call.caller.subject)
    return right_person and row.target_key in (None, *addresses(call.caller.agent)) and policy.may_take(call, row)


def recipient_of(row: HandoffRow) -> str:
    return " for ".join(filter(None, (row.target_agent, row.assignee)))


def permit(write: Write, row: HandoffRow, action: Action, lease: str | None, *, force: bool = False) -> dict[str, Any]:
    """Refuse the move, or return what its event should say about how it was allowed. A holder's lease is renewed."""
    projects.require(write, Scope.HANDOFF_WRITE, row.project_id)
    holds = is_holder(write, row, lease)
    senders = records.answerers(write, row) if action is Action.ANSWER else records.senders(write, row)
    parties = {Party.SENDER} if write.caller.subject in senders else set()
    legal = MOVES.get((State(row.state), action))
    if legal and Party.RECIPIENT in legal.by and is_recipient(write, row):
        parties.add(Party.RECIPIENT)

    if action in _HOLDERS_ACTIONS:
        if not holds and (lease or (not force and _was_taken_over(write, row))):
            raise _lease_lost(row)
        lapsed = holds and row.state in (State.OPEN, State.DRAFT)
        if lapsed and (State.ACCEPTED, action) in MOVES and (lease or not (legal and parties.intersection(legal.by))):
            move(write, row, Action.RESUME, {"after_lapse": True})
            legal = MOVES[State.ACCEPTED, action]
    if holds and row.state in HELD:
        policy.check_holder(write, row)
        parties.add(Party.HOLDER)
        if legal and legal.to == row.state:
            renew(write, row)

    if legal is None:
        raise illegal(write, row, action)
    if parties.intersection(legal.by):
        return {}
    if projects.may(write, Scope.ADMIN, row.project_id):
        return {"admin_override": True}
    if Party.RECIPIENT in legal.by:
        policy.check_take(write, row)
    raise _not_a_party(row, action, legal.by)


def illegal(call: Call, row: HandoffRow, action: Action) -> IllegalTransition:
    possible = possible_actions(State(row.state))
    if row.state in LIVE:
        hint = "Resume it first. " if (State.ACCEPTED, action) in MOVES else ""
        way_forward = f"{hint}Possible now: {', '.join(possible)}."
    elif (latest := records.latest(call, row)).id != row.id:
        way_forward = f"Its work went on as {latest.code}."
    else:
        way_forward = way_back(row)
    return IllegalTransition(f"Cannot {action} {row.code}: it is {row.state}. {way_forward}", state=row.state)


def way_back(row: HandoffRow) -> str:
    """Say how to go on with a handoff that has ended. Whole calls, since `peek` and `retry` are not among the tools
    that a chat client lists."""
    return (
        "Nothing in it is lost: resume with `peek` reads it, and a retry opens a copy (the tool memory_handoff_update "
        f'with {{"handoff_id": "{row.code}", "action": "retry"}}, or `handoff retry {row.code}`).'
    )


def _was_taken_over(call: Call, row: HandoffRow) -> bool:
    if row.holder is None:
        return False
    resumed = call.tx.tuples(_AGENTS_THAT_RESUMED, chain_id=row.chain_id, id=row.id, subject=call.caller.subject)
    return any(same_agent(agent, call.caller.agent) for (agent,) in resumed)


def _lease_lost(row: HandoffRow) -> LeaseLost:
    holder = records.holder_of(row)
    return LeaseLost(
        f"You no longer hold {row.code}, so nothing was written. It is {row.state}"
        f"{f', and {holder} took it over' if holder else ''}. "
        "Read it with `get`, and resume it if the work is still yours. Its sender can write with `force`.",
        state=row.state,
    )


def _not_a_party(row: HandoffRow, action: Action, parties: tuple[Party, ...]) -> Forbidden:
    who = {
        Party.SENDER: f"its sender ({row.author})",
        Party.RECIPIENT: f"its recipient ({recipient_of(row)})",
        Party.HOLDER: f"its holder ({records.holder_of(row) or 'nobody yet'})",
    }
    hint = (
        " If the work is yours, pass the `lease` that resume gave you, or resume it." if Party.HOLDER in parties else ""
    )
    allowed = ", ".join(who[party] for party in parties)
    return Forbidden(f"Only {allowed} or a project admin may {action} {row.code}.{hint}", state=row.state)


def check_takeover(write: Write, row: HandoffRow) -> str | None:
    """Return the name of the remote agent whose work this is, if any. Only a sender or an admin may take it."""
    if row.state in HELD:
        name = row.holder_agent if ids.is_remote_subject(row.holder or "") else None
    else:
        delivered = row.state == State.OPEN and row.visibility == "project" and not row.assignee
        agent = conversations.remote_recipient(write, row) if delivered else None
        name = agent.name if agent else None
    sent_it = name and write.caller.subject in records.senders(write, row)
    if name and not sent_it and not projects.may(write, Scope.ADMIN, row.project_id):
        raise Forbidden(
            f"{row.code} is the work of the remote agent {name}. Only its sender ({row.author}) or a project admin "
            "may take it away. Read it with `peek`, or ask them.",
            state=row.state,
        )
    return name


def check_redirect(write: Write, row: HandoffRow) -> str | None:
    """As `check`, for readdressing or superseding. Nobody needs telling unless they wait for that agent's answer."""
    name = check_takeover(write, row)
    conversation = conversations.find(write, row.id) if name else None
    return name if row.state in HELD or (conversation and conversation.relayed) else None


def announce_takeover(write: Write, row: HandoffRow, agent_name: str) -> None:
    """Say in the task, with the move that has just been made, that its answer will not be the remote agent's."""
    taker = Actor(subject=write.caller.subject, agent=write.caller.agent)
    words = f"{taker} took this task from the remote agent {agent_name}. What follows is not from {agent_name}."
    storage.add_message(write, row, row.changed_seq, Envelope(parts=[Part(text=words)]), kind="reason", side="holder")
    if conversation := conversations.find(write, row.id):
        write.tx.update(ConversationRow, conversation, relayed=False, needs_authorization=False)
