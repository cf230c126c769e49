"""The operations that apply a declared configuration and export the present one, with their requests and replies."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field

from handoff.gateway.auth.agents.api import AgentRequest
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.models import Model, Reply, Request
from handoff.gateway.base.operation import Operation, Runs
from handoff.gateway.delivery.outbox.api import WebhookRequest

KEEP = {"keep": True}
"""In place of a secret: whatever is stored."""
SECRET_KEYS: Mapping[str, tuple[str, ...]] = {
    "agents": AgentRequest.credentials,
    "webhooks": WebhookRequest.credentials,
}
"""The keys that hold a secret, in the entries of each part of a project."""


class ApplyRequest(Request):
    """With `project_id`, only that project's part is applied."""

    # Each entry is validated and redacted as the request that it stands for.
    credentials: ClassVar[tuple[str, ...]] = ("projects",)

    projects: dict[str, Any] = Field(
        repr=False,
        description="For each project's id or name, its `members`, `agents` and `webhooks`, as in the file of "
        "`handoff apply`, but with each secret in place of its reference.",
    )
    """A member is a subject, an address or `group:PROVIDER:GROUP`; `subject:NAME` is one that looks like an address.
    Only the owner makes projects, and lists `owner` as a member to set agents in one that they are not in."""
    prune: bool = Field(default=False, description="Remove what these projects have and the declaration lacks.")
    """It leaves projects, bars, your own role and the owner's, and the members of a project with no `members`."""
    dry_run: bool = Field(default=False, description="Give the difference, and change nothing.")


class FieldDifference(Model):
    name: str
    before: Any = Field(default=None, description="Absent if it had its default.")
    after: Any = Field(default=None, description="Absent if it goes back to its default.")
    is_secret: bool = Field(default=False, description="Then `before` and `after` only say whether there is one.")


class EntryDifference(Model):
    action: Literal["add", "change", "remove"]
    kind: Literal["project", "member", "agent", "webhook"]
    project_id: str
    name: str = Field(description="For a webhook, its URL's origin.")
    fields: list[FieldDifference] = Field(default_factory=list)
    webhook_id: str | None = None
    secret: str | None = Field(default=None, repr=False, description="A new webhook's signing secret. Shown this once.")


class Applied(Reply):
    project_ids: list[str] = Field(default_factory=list)
    changes: list[EntryDifference] = Field(default_factory=list)
    withheld: list[EntryDifference] = Field(default_factory=list, description="What `prune` would do as well.")
    dry_run: bool = False


class Configuration(Reply):
    projects: dict[str, Any] = Field(description="As `apply` takes them. It holds no secret.")


APPLY = Operation(
    "apply", "Make projects, members, agents and webhooks match a declaration.", ApplyRequest, Applied, Scope.ADMIN
)
APPLY_EXPORT = Operation(
    "apply_export", "Describe the projects that you administer.", Request, Configuration, Scope.ADMIN, Runs.SCAN
)
