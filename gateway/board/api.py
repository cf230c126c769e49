"""The dashboard's own operations, which no other door offers."""

from typing import ClassVar

from pydantic import Field

from handoff.gateway.base.caller import Scope
from handoff.gateway.base.models import Label, Model, Reply, Request, WaitRequest
from handoff.gateway.base.operation import InternalOperation, Runs
from handoff.gateway.handoffs.api import Cursor, Header
from handoff.gateway.handoffs.lifecycle import State

STOPPED = (State.FAILED, State.DECLINED, State.EXPIRED, State.CANCELLED, State.SUPERSEDED)


class BoardRequest(Request):
    project_id: Label


class Card(Header):
    question: str | None = None
    answerers: list[str] = Field(default_factory=list)
    state_tag: str | None = None
    lapsed_holder: str | None = None
    is_yours: bool = Field(default=False, description="The caller may act as its sender. Set for questions and drafts.")


class Column(Model):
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
    questions: Column
    approvals: Column
    drafts: Column
    lapsed: Column
    expiring: Column
    failed_deliveries: list[FailedDelivery]
    open: Column
    held: Column
    completed: Column
    stopped: Column


class WatchRequest(BoardRequest, WaitRequest):
    after: Cursor | None = Field(default=None, description="Without it the reply is at once, and says `changed`.")


class Watched(Reply):
    changed: bool
    cursor: int


BOARD = InternalOperation(
    "board",
    "What needs a person in a project, and its newest handoffs by state.",
    BoardRequest,
    Board,
    Scope.HANDOFF_READ,
    Runs.SCAN,
)
WATCH = InternalOperation(
    "board_watch",
    "Wait until something that you can see changes in a project.",
    WatchRequest,
    Watched,
    Scope.HANDOFF_READ,
    Runs.READ,
)


class StatisticsRequest(Request):
    project_id: str
    days: int = Field(default=30, ge=1, le=366, description="Count handoffs that changed within this many days.")


class Flow(Model):
    sender: str
    recipient: str | None = Field(description="Who holds or ended it, else whom it is for. None if it is for anyone.")
    handoffs: int


class Figures(Model):
    handoffs: int
    median_wait: float | None = Field(description="Seconds from being open, for a recipient to it, to being accepted.")
    outcomes: dict[str, int] = Field(description="Those that have ended, by state. A superseded one has no outcome.")

    @property
    def share_completed(self) -> float | None:
        ended = sum(self.outcomes.values())
        return self.outcomes["completed"] / ended if ended else None


class WaitBand(Model):
    under: int | None = Field(description="Seconds. The last band has no end.")
    handoffs: int


class Statistics(Reply):
    total: Figures
    recipients: dict[str, Figures] = Field(description="The busiest first.")
    flows: list[Flow] = Field(description="The busiest first.")
    waits: list[WaitBand]
    truncated: bool = Field(description="The period has more handoffs than the latest, which were counted.")


AGENT_STATISTICS = InternalOperation(
    "agent_statistics",
    "Count who hands to whom, how soon work is accepted, and how it ends.",
    StatisticsRequest,
    Statistics,
    Scope.HANDOFF_READ,
    Runs.SCAN,
)


class SubmissionRequest(Request):
    credentials: ClassVar[tuple[str, ...]] = ("key", "content")
    counted: ClassVar[bool] = False

    key: str = Field(description="Finds the record and unseals it. It is not stored.")
    content: str | None = None
    seconds: int = Field(default=0, description="How long the record lasts.")


class Submission(Reply):
    found: bool
    content: str | None = None
    age: float = Field(default=0, description="Seconds since it was written.")


SUBMISSION_BEGIN = InternalOperation(
    "submission_begin",
    "Return a form's record, or else start an empty one.",
    SubmissionRequest,
    Submission,
    Scope.ADMIN,
    Runs.READ_FIRST,
)
SUBMISSION_GET = InternalOperation(
    "submission_get", "Return a form's record.", SubmissionRequest, Submission, Scope.ADMIN, Runs.READ
)
SUBMISSION_SET = InternalOperation(
    "submission_set", "Fill a form's record, or with no content remove it.", SubmissionRequest, Reply, Scope.ADMIN
)
