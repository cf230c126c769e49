"""Requests and replies of the operations on projects, members and tokens."""

from collections.abc import Mapping
from typing import Annotated, ClassVar

from pydantic import Field, StringConstraints

from handoff.gateway.access.caller import Role, Scope
from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.model import Label, Model, Moment, Time
from handoff.gateway.request import Repository, Request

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


class Vouched(Request):
    """What an identity provider said of someone, once its token has been checked."""

    credentials: ClassVar[tuple[str, ...]] = ("provider_subject", "groups")  # Ids, which may look like secrets.

    issuer: str
    provider_subject: Name
    name: Label | None = None
    email: Label | None = Field(default=None, description="Only if the provider verified it.")
    groups: list[str] | None = Field(default=None, description="Each as provider:group. Absent if it did not say.")
    confirmed_at: int = Field(description="When the provider said so, in microseconds.")


class VouchedFor(Reply):
    subject: str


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
