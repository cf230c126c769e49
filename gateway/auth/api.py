"""The operations on callers, projects, members and tokens, with their requests and replies."""

import re
from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from handoff.gateway.base import models
from handoff.gateway.base.caller import Role, Scope
from handoff.gateway.base.confirmation import Confirmable
from handoff.gateway.base.models import Deadline, Label, Model, Paged, Reply, Repository, Request, Time
from handoff.gateway.base.operation import InternalOperation, Operation, Runs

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
    valid_for: int = Field(default=0, description="How long from then the token lasts, in microseconds.")


class VouchedFor(Reply):
    subject: str


class LinkRequest(Request):
    project_id: Name
    """The project that the repository's handoffs go to."""
    repository: Repository
    """The repository to link."""


class Linked(Reply, Project):
    pass


class TokenRequest(Request):
    aliases: ClassVar[Mapping[str, str]] = {**Request.aliases, "scope": "scopes"}

    subject: Name | None = Field(default=None, description="Whom it is for. Only the owner names someone else.")
    name: Label | None = Field(default=None, description="What it is for, to tell it apart in a list.")
    agent: Label | None = Field(default=None, description="The agent that the token speaks for.")
    """It overrides the agent that a request claims, and the record keeps both."""
    role: Role = Field(default=Role.WRITER, description="The subject gets at least this role in the project.")
    scopes: list[Scope] = Field(default_factory=list, description="By default, those of the role.")
    expires_at: Deadline | None = Field(
        default=None, description="A time, or a span such as '30d'. By default 90 days, or never if the owner asks."
    )
    """A token that you make for yourself lasts a year at most, and ends with the API token that made it."""
    only_project: bool = Field(default=False, description="It works in the project that is named, and in no other.")
    """It has no `admin` scope and none of its subject's private memories, and cannot sign in or deal with tokens."""
    send_only: bool = Field(default=False, description="It sends work and follows its own, and does nothing else.")
    """It reads, answers, edits and cancels what its subject sent. It has no drafts, private handoffs or memory."""
    parts_for: Name | None = Field(
        default=None, description="A remote agent, which can then make parts of its tasks. A project admin gives this."
    )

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
    only_project: str | None = None
    send_only: bool = False


class TokenListRequest(Paged):
    subject: Name | None = Field(default=None, description="Only the owner sees the tokens of others.")
    kind: Literal["api", "sign-in"] | None = None
    """Only API tokens, or only sign-ins."""


class Token(Model):
    token_id: str
    kind: str = Field(description="api or sign-in.")
    subject: str
    name: str | None = None
    agent: str | None = None
    scopes: list[Scope]
    created_at: Time
    expires_at: Time | None = None
    current: bool = Field(description="Whether this request was made with it.")
    only_project: str | None = None
    send_only: bool = False


class Tokens(Reply):
    items: list[Token]
    project_id: str | None = Field(default=None, description="If given, only its members' tokens are listed.")
    next_cursor: str | None = None


class RevokeTokenRequest(Request, Confirmable):
    token_id: Name | None = None
    """The token or sign-in to revoke. Give this or `subject`."""
    subject: Name | None = Field(default=None, description="Revoke every token and sign-in of this subject.")

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if (self.token_id is None) == (self.subject is None):
            raise ValueError("give either token_id, which `handoff token list` shows, or subject")
        return self


class TokensRevoked(Reply):
    subject: str
    token_ids: list[str]


class ProjectRequest(Request):
    name: Name
    """The new project's name."""


class NewProject(Reply, Project):
    pass


class ListedProject(Model):
    project_id: str
    name: str
    kind: str
    role: Role | None = Field(default=None, description="Absent where the owner is not a member.")
    members: int


class Projects(Reply):
    items: list[ListedProject]
    current: str | None = Field(default=None, description="The project that was named, else the repository's.")
    next_cursor: str | None = None


def _address(text: str) -> str:
    found = re.fullmatch(r"(?:[^<>@]*<)?([^\s<>@,;]+@[^\s<>@,;]+)>?", text)
    if not found:
        raise ValueError("give one e-mail address, such as ana@example.com")
    return found[1].lower()


def _group(text: str) -> str:
    if not re.fullmatch(r"[^:\s]+:.+", text):
        raise ValueError("give the provider's name and the group, such as okta:engineering")
    return text


class AboutMembers(Request, Confirmable):
    aliases: ClassVar[Mapping[str, str]] = {
        **Request.aliases,
        **{f"{name}s": name for name in ("subject", "email", "group")},
    }

    subject: list[Name] = Field(default_factory=list, max_length=1000)
    """People or programs, by their subjects."""
    email: list[Annotated[Name, AfterValidator(_address)]] = Field(
        default_factory=list, max_length=1000, description="Whoever signs in with this verified address."
    )
    group: list[Annotated[Name, AfterValidator(_group)]] = Field(
        default_factory=list, max_length=100, description="A provider's group, as provider:group."
    )
    expected_role: Literal["reader", "writer", "admin", "none"] | None = Field(
        default=None, description="Refuse unless this is the role that each has now."
    )

    @model_validator(mode="after")
    def _names_someone(self) -> Self:
        if not (self.subject or self.email or self.group):
            raise ValueError("give a subject, an email or a group")
        return self


class MemberRequest(AboutMembers):
    role: Role | None = Field(default=None, description="By default the role that they were given before, else writer.")


class Member(Model):
    kind: Literal["member", "invitation", "group", "barred"]
    name: str = Field(description="A subject, an e-mail address or a group.")
    role: Role | None = None
    granted_role: Role | None = Field(default=None, description="What a member has whatever their groups.")
    groups: list[str] = Field(default_factory=list, description="Those that give a member a role here.")
    groups_lapse_at: Time | None = Field(default=None, description="Unless the provider confirms them again.")


class Members(Reply):
    project_id: str
    items: list[Member]
    next_cursor: str | None = None


class OffboardRequest(Request):
    subject: Name = Field(description="A subject, or a person's verified e-mail address.")
    undo: bool = Field(default=False, description="Let them sign in again. Nothing that was ended comes back.")


class Offboarded(Reply):
    subject: str
    offboarded: bool
    tokens: int = Field(default=0, description="API tokens and sign-ins that were ended.")
    links: int = 0
    leases: int = 0
    projects: list[str] = Field(default_factory=list, description="Those that they were removed from.")


WHOAMI = Operation("whoami", "Show who you are, and your projects.", Request, Identity, Scope.HANDOFF_READ, Runs.READ)
PROJECT_LINK = Operation(
    "project_link", "Send a repository's handoffs to a project.", LinkRequest, Linked, Scope.HANDOFF_WRITE
)
TOKEN_CREATE = Operation("token_create", "Make an API token.", TokenRequest, NewToken, Scope.ADMIN)
PROJECT_CREATE = Operation("project_create", "Make a team's project.", ProjectRequest, NewProject, Scope.ADMIN)
PROJECT_LIST = Operation("project_list", "List your projects.", models.Paged, Projects, Scope.HANDOFF_READ, Runs.SCAN)
MEMBER_ADD = Operation(
    "member_add",
    "Add people, invitations or groups to a project, or change their role.",
    MemberRequest,
    Members,
    Scope.ADMIN,
)
MEMBER_LIST = Operation(
    "member_list", "List who is in a project, and why.", models.Paged, Members, Scope.HANDOFF_READ, Runs.SCAN
)
MEMBER_REMOVE = Operation(
    "member_remove", "Remove people, invitations or groups from a project.", AboutMembers, Members, Scope.ADMIN
)
TOKEN_LIST = Operation(
    "token_list", "List API tokens and sign-ins.", TokenListRequest, Tokens, Scope.HANDOFF_READ, Runs.SCAN
)
TOKEN_REVOKE = Operation(
    "token_revoke", "End an API token or a sign-in.", RevokeTokenRequest, TokensRevoked, Scope.HANDOFF_READ
)
OFFBOARD = Operation(
    "offboard", "End a person's tokens, memberships, leases and links.", OffboardRequest, Offboarded, Scope.ADMIN
)


VOUCH = InternalOperation(
    "vouch", "Admit someone whom a provider vouches for.", Vouched, VouchedFor, Scope.ADMIN, Runs.READ_FIRST
)


# Failed authentication in the audit trail. It has no caller, so the door reports it.


class TurnedAway(Request):
    code: str
    address: str


TURN_AWAY = InternalOperation(
    "turn_away", "Record a token that was refused.", TurnedAway, Reply, Scope.ADMIN, Runs.READ
)
