"""What the board's operations take and return."""

from pydantic import Field

from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.handoffs.replies import Header, Reply
from handoff.gateway.handoffs.requests import Cursor
from handoff.gateway.model import Label, Model
from handoff.gateway.request import Patient, Request

STOPPED = (State.FAILED, State.DECLINED, State.EXPIRED, State.CANCELLED, State.SUPERSEDED)


class BoardRequest(Request):
    project_id: Label


class Card(Header):
    question: str | None = None
    lapsed_holder: str | None = None
    is_yours: bool = Field(default=False, description="The caller may act as its sender. Set for questions and drafts.")


class Pile(Model):
    cards: list[Card]
    count: int
    capped: bool = Field(description="There are more than `count`.")


class FailedDelivery(Model):
    to: str = Field(description="A remote agent's name, or the origin of a push config or a webhook.")
    error: str | None
    given_up: bool = False
    handoff_id: str | None = None
    subscription_id: str | None = Field(default=None, description="Set if the caller may retry it.")


class Board(Reply):
    questions: Pile
    drafts: Pile
    lapsed: Pile
    expiring: Pile
    failed_deliveries: list[FailedDelivery]
    open: Pile
    held: Pile
    completed: Pile
    stopped: Pile


class WatchRequest(BoardRequest, Patient):
    after: Cursor | None = Field(default=None, description="Without it the reply is at once, and says `changed`.")


class Watched(Reply):
    changed: bool
    cursor: int
