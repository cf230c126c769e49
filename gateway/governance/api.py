"""The operations on approvals and usage, with their requests and replies."""

from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, ClassVar

from pydantic import Field, StringConstraints

from handoff.gateway.auth.api import Name
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.models import Model, Moment, Paged, Reply, Until
from handoff.gateway.base.operation import Operation, Runs
from handoff.gateway.handoffs.api import About, Actor, Handoff, Page, Receipt


class Approval(Reply):
    """All that the agent would get, with secrets masked."""

    handoff: Handoff
    asked_by: Actor = Field(description="Who sent the task, or the change that waits.")
    has_no_approver: bool = Field(default=False, description="Each member who could decide sent it or added to it.")
    change: dict[str, Any] | None = Field(default=None, description="An edit or a follow-up, if only that waits.")
    sent_with: list[dict[str, Any]] = Field(
        default_factory=list, description="The metadata, options and headers of the A2A requests that are passed on."
    )
    digest: str | None = Field(default=None, description="Stands for this content. Only an approver is given it.")


class GrantRequest(About):
    digest: Name = Field(description="From approval_get. If the content has changed since, nothing is let through.")


class RefuseRequest(About):
    aliases: ClassVar[Mapping[str, str]] = {**About.aliases, "text": "reason"}

    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
    """Why. The sender is told."""
    digest: Name | None = None
    """From approval_get. If the content has changed since, nothing is refused."""


class UsageRequest(Paged):
    name: Name | None = Field(default=None, description="Only this agent's.")
    since: Moment | None = Field(default=None, description="From this day (UTC), or this long ago. By default 30d.")
    until: Until | None = Field(default=None, description="Up to and including this day.")
    daily: bool = Field(default=False, description="A row for each day.")


class Usage(Model):
    project_id: str
    agent: str
    caller: str
    day: date | None = None
    calls: int
    completed: int
    failed: int = Field(description="Failed, declined or expired.")
    mean_seconds: float | None = Field(default=None, description="From a call to its result or failure.")
    longest_seconds: float | None = None
    input_tokens: int
    """As the agent last reported in its metadata: `input_tokens`, `prompt_tokens` or `promptTokenCount`, at the top or
    under a key with `usage` in it."""
    output_tokens: int
    """Likewise `output_tokens`, `completion_tokens` or `candidatesTokenCount`."""


class UsageReport(Reply):
    items: list[Usage]
    next_cursor: str | None = None


_READ, _WRITE = Scope.HANDOFF_READ, Scope.HANDOFF_WRITE
APPROVAL_LIST = Operation(
    "approval_list", "List what waits for your approval.", Paged, Page, _READ, Runs.SCAN, for_people=True
)
APPROVAL_GET = Operation(
    "approval_get", "Show what an approval would let through.", About, Approval, _READ, Runs.SCAN, for_people=True
)
APPROVAL_GRANT = Operation(
    "approval_grant", "Let a task through, as it was shown.", GrantRequest, Receipt, _WRITE, for_people=True
)
APPROVAL_REFUSE = Operation(
    "approval_refuse", "Refuse a task, and say why.", RefuseRequest, Receipt, _WRITE, for_people=True
)
AGENT_USAGE = Operation(
    "agent_usage", "Report calls, failures, latency and tokens.", UsageRequest, UsageReport, _READ, Runs.SCAN
)
