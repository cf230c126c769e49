"""Whether this caller may make this move now, and if not, what to tell them."""

from typing import Any

from sqlalchemy import bindparam, select

from handoff.gateway.access import projects
from handoff.gateway.access.agents import addresses, same_agent
from handoff.gateway.access.caller import Scope
from handoff.gateway.call import Call, Write
from handoff.gateway.errors import Forbidden, IllegalTransition, LeaseLost
from handoff.gateway.handoffs import ids, records
from handoff.gateway.handoffs.lifecycle import HELD, LIVE, MOVES, Action, Party, State, possible_actions
from handoff.gateway.handoffs.moves import move, renew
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
    """Also true after a lapse, until another takes over."""
    if lease:
        return lease == row.lease
    return row.holder == call.caller.subject and same_agent(row.holder_agent, call.caller.agent)


def is_recipient(call: Call, row: HandoffRow) -> bool:
    """True for everyone when the handoff names nobody."""
    right_person = row.assignee_key is None or row.assignee_key in ids.person_keys(call.caller.subject)
    return right_person and row.target_key in (None, *addresses(call.caller.agent))


def recipient_of(row: HandoffRow) -> str:
    return " for ".join(filter(None, (row.target_agent, row.assignee)))


def permit(write: Write, row: HandoffRow, action: Action, lease: str | None, *, force: bool = False) -> dict[str, Any]:
    """Refuse the move, or return what its event should say about how it was allowed. A holder's lease is renewed."""
    projects.require(write, Scope.HANDOFF_WRITE, row.project_id)
    holds = is_holder(write, row, lease)
    parties = {Party.SENDER} if write.caller.subject in records.senders(write, row) else set()
    if is_recipient(write, row):
        parties.add(Party.RECIPIENT)
    legal = MOVES.get((State(row.state), action))

    if action in _HOLDERS_ACTIONS:
        if not holds and (lease or (not force and _was_taken_over(write, row))):
            raise _lease_lost(row)
        lapsed = holds and row.state in (State.OPEN, State.DRAFT)
        if lapsed and (State.ACCEPTED, action) in MOVES and (lease or not (legal and parties.intersection(legal.by))):
            move(write, row, Action.RESUME, {"after_lapse": True})
            legal = MOVES[State.ACCEPTED, action]
    if holds and row.state in HELD:
        parties.add(Party.HOLDER)
        if legal and legal.to == row.state:
            renew(write, row)

    if legal is None:
        raise illegal(write, row, action)
    if parties.intersection(legal.by):
        return {}
    if projects.may(write, Scope.ADMIN, row.project_id):
        return {"admin_override": True}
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
    """Whole calls, since `peek` and `retry` are not among the tools that a chat client lists."""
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
