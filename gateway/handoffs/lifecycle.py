"""The lifecycle, as data: every legal move and who may make it. A missing entry is an illegal move."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple


class State(StrEnum):
    DRAFT = "draft"
    """Only its author sees it, until they approve it."""
    OPEN = "open"
    """It waits for someone to take it."""
    ACCEPTED = "accepted"
    """A holder is working on it."""
    WAITING = "waiting"
    """The holder has asked the sender a question."""
    COMPLETED = "completed"
    """The holder finished it. This state and those below are final."""
    EXPIRED = "expired"
    """Its time ran out."""
    FAILED = "failed"
    """The holder gave up, or its lease lapsed too often."""
    DECLINED = "declined"
    """The recipient refused it."""
    CANCELLED = "cancelled"
    """The sender withdrew it."""
    SUPERSEDED = "superseded"
    """Another handoff carries the work on."""

    @staticmethod
    def expand(given: object) -> list[object]:
        """Return the states that a filter's word names. It may list several, and `live` is all the live ones."""
        words = given.split(",") if isinstance(given, str) else [given]
        return [state for word in words for state in (LIVE if word == "live" else [word])]


class Action(StrEnum):
    APPROVE = "approve"
    """Open a draft to the project."""
    RESUME = "resume"
    """Take the work, or take it over."""
    ASK = "ask"
    """Put a question to the sender. The lease pauses."""
    ANSWER = "answer"
    """Answer the holder's question."""
    COMPLETE = "complete"
    """Finish, with a result."""
    FAIL = "fail"
    """Give up, with a reason."""
    RELEASE = "release"
    """Put the work back for someone else."""
    DECLINE = "decline"
    """Refuse the work."""
    CANCEL = "cancel"
    """Withdraw the work."""
    SUPERSEDE = "supersede"
    """Create a handoff that takes this one's place."""
    UPDATE = "update"
    """Save a new version of the packet."""
    COMMENT = "comment"
    """Tell the other side something."""
    ATTACH = "attach"
    """Deliver files before the end."""
    KEEP = "keep"
    """Stop it from expiring, unless it has a deadline."""
    RENEW = "renew"
    """Extend the lease."""
    LAPSE = "lapse"
    """The lease ran out."""
    GIVE_UP = "give_up"
    """The lease ran out for the fifth time."""
    EXPIRE = "expire"
    """Its lifetime or its deadline passed."""


class Party(StrEnum):
    """Who may make a move. A project admin may stand in for any party but the clock."""

    SENDER = "sender"
    RECIPIENT = "recipient"
    HOLDER = "holder"
    CLOCK = "clock"


class Move(NamedTuple):
    to: State
    by: tuple[Party, ...]


HELD = (State.ACCEPTED, State.WAITING)
LIVE = (State.DRAFT, State.OPEN, *HELD)
MAX_LAPSES = 5

# The events of an agent's `approval` rule. They change no state.
APPROVAL_REQUEST, APPROVAL_GRANT, APPROVAL_REFUSE = "approval_request", "approval_grant", "approval_refuse"
REFUSED: dict[str, Any] = {"approval": "refused"}
"""The metadata of the message that tells a sender so."""
AWAITS_APPROVAL = "It waits for a person to approve it, by its agent's `approval` rule. Do not send it again."

UNDELIVERED = "undelivered"
"""In an event's detail: the gateway made the move in the name of a remote agent that did not have the work."""

_SENDER, _RECIPIENT, _HOLDER, _CLOCK = ((party,) for party in Party)

MOVES: Mapping[tuple[State, Action], Move] = {
    (State.DRAFT, Action.APPROVE): Move(State.OPEN, _SENDER),
    (State.DRAFT, Action.RESUME): Move(State.ACCEPTED, _SENDER),
    (State.OPEN, Action.RESUME): Move(State.ACCEPTED, _RECIPIENT),
    (State.OPEN, Action.DECLINE): Move(State.DECLINED, _RECIPIENT),
    (State.ACCEPTED, Action.ASK): Move(State.WAITING, _HOLDER),
    (State.ACCEPTED, Action.LAPSE): Move(State.OPEN, _CLOCK),
    (State.ACCEPTED, Action.GIVE_UP): Move(State.FAILED, _CLOCK),
    (State.WAITING, Action.ANSWER): Move(State.ACCEPTED, _SENDER),
    # Taking over changes the holder and nothing else: a question stays open.
    **{(state, Action.RESUME): Move(state, _RECIPIENT) for state in HELD},
    **{(state, Action.RENEW): Move(state, _HOLDER) for state in HELD},
    **{(state, Action.ATTACH): Move(state, _HOLDER) for state in HELD},
    **{(state, Action.COMPLETE): Move(State.COMPLETED, _HOLDER) for state in HELD},
    **{(state, Action.FAIL): Move(State.FAILED, _HOLDER) for state in HELD},
    **{(state, Action.RELEASE): Move(State.OPEN, _HOLDER) for state in HELD},
    **{(state, Action.DECLINE): Move(State.DECLINED, _HOLDER) for state in HELD},
    **{(state, Action.UPDATE): Move(state, _HOLDER + _SENDER) for state in LIVE},
    **{(state, Action.COMMENT): Move(state, _HOLDER + _SENDER) for state in LIVE},
    **{(state, Action.KEEP): Move(state, _SENDER) for state in LIVE},
    **{(state, Action.CANCEL): Move(State.CANCELLED, _SENDER) for state in LIVE},
    **{(state, Action.SUPERSEDE): Move(State.SUPERSEDED, _HOLDER + _SENDER) for state in LIVE},
    **{(state, Action.EXPIRE): Move(State.EXPIRED, _CLOCK) for state in LIVE},
}


def next_state(state: State, action: Action, *, approved: bool) -> State:
    """Where a legal move leads. A draft that was never approved goes back to being one instead of opening."""
    to = MOVES[state, action].to
    return State.DRAFT if to is State.OPEN and not approved else to


def possible_actions(state: State) -> list[Action]:
    return [action for (start, action), move in MOVES.items() if start == state and move.by != _CLOCK]
