"""Requests and replies of the operations on projects, tokens and the audit trail."""

from collections.abc import Mapping
from typing import Annotated, ClassVar

from pydantic import Field, JsonValue, StringConstraints

from handoff.gateway.access.caller import Role, Scope
from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.model import Label, Model, Moment, Time
from handoff.gateway.request import Limit, Repository, Request

Name = Annotated[Label, StringConstraints(min_length=1)]


class Project(Model):
    project_id: str
    name: str
    kind: str = Field(description="team, personal or repository.")
    role: Role


class Identity(Reply):
    subject: str
    agent: str | None = None
    scopes: list[Scope]
    projects: list[Project]


class LinkRequest(Request):
    project_id: Name
    repository: Repository


class Linked(Reply, Project):
    pass


class TokenRequest(Request):
    aliases: ClassVar[Mapping[str, str]] = {**Request.aliases, "scope": "scopes"}

    subject: Name
    agent: Label | None = Field(default=None, description="The agent that the token speaks for.")
    role: Role = Field(default=Role.WRITER, description="The subject gets at least this role in the project.")
    scopes: list[Scope] = Field(default_factory=list, description="By default, those of the role.")
    expires_at: Moment | None = Field(default=None, description="A time, or a span such as '90d'. By default, never.")

    def claimed_agent(self) -> None:
        """Here `agent` is the token's."""


class NewToken(Reply):
    token: str = Field(description="Shown this once; only its hash is stored.")
    token_id: str
    subject: str
    agent: str | None = None
    scopes: list[Scope]
    project_id: str | None = None
    expires_at: Time | None = None


class AuditRequest(Request):
    handoff_id: Label | None = Field(default=None, description="One handoff's trail, which outlives its deletion.")
    limit: Limit | None = None
    cursor: Label | None = None


class AuditEvent(Model):
    seq: int
    at: Time
    action: str
    subject: str | None = Field(default=None, description="Absent when the clock made the move.")
    agent: str | None = None
    door: str | None = None
    project_id: str | None = None
    handoff_id: str | None = None
    from_state: str | None = None
    to_state: str | None = None
    version: int | None = None
    detail: dict[str, JsonValue]
    trace_id: str | None = None
    hash: str


class AuditPage(Reply):
    items: list[AuditEvent]
    next_cursor: str | None = None
