"""Callers, scopes and roles. Rights are the token's scopes, cut down by the role in the project."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Self

OWNER = "owner"
"""The subject of whoever holds the store's key."""
SENDING = "sending"
"""A token for this sends work and follows its own, and does nothing else."""
PARTS = "parts"
"""With a token for this, a remote agent makes parts of its own tasks, and follows them."""


class Scope(StrEnum):
    HANDOFF_READ = "handoff:read"
    HANDOFF_WRITE = "handoff:write"
    MEMORY_READ = "memory:read"
    MEMORY_WRITE = "memory:write"
    MEMORY_SKIP_REVIEW = "memory:skip_review"
    ADMIN = "admin"


class Role(StrEnum):
    READER = "reader"
    WRITER = "writer"
    ADMIN = "admin"


_WITH_A_ROLE = frozenset(Scope) - {Scope.MEMORY_SKIP_REVIEW}
"""Skipping review comes with no role, not even to the owner: a token must name it."""

ROLE_SCOPES = {
    Role.READER: frozenset({Scope.HANDOFF_READ, Scope.MEMORY_READ}),
    Role.WRITER: _WITH_A_ROLE - {Scope.ADMIN},
    Role.ADMIN: _WITH_A_ROLE,
}


def highest(*roles: str | None) -> Role | None:
    return max((Role(role) for role in roles if role), key=list(Role).index, default=None)


class Door(str):
    """The name of the way by which a caller came, as it is stored, and what its adapter says of such callers."""

    only_agents: bool
    """No caller is a person, even one that names no agent."""
    must_name_project: bool
    """A caller has no folder to infer a project from, so one with several must choose."""

    def __new__(cls, name: str, *, only_agents: bool = False, must_name_project: bool = False) -> Self:
        door = super().__new__(cls, name)
        door.only_agents, door.must_name_project = only_agents, must_name_project
        return door


@dataclass(frozen=True, slots=True)
class Caller:
    subject: str
    scopes: frozenset[Scope]
    door: str
    token_id: str | None = None
    token_agent: str | None = None
    claimed_agent: str | None = None
    expires_at: int | None = None
    """When a provider's token ends. The gateway's own tokens are looked up by `token_id` instead."""
    agent_is_bound: bool = False
    """Whether the owner or the identity provider chose `token_agent`. Any other name is the caller's own say."""
    only_project: str | None = None
    only_for: str | None = None
    """What alone its token is for, such as `SENDING`."""
    provider_token: str | None = field(default=None, repr=False, compare=False)
    """The identity provider's token that it came with, which may be exchanged for an agent's."""

    @property
    def bound_agent(self) -> str | None:
        return self.token_agent if self.agent_is_bound else None

    @property
    def parameters(self) -> dict[str, str]:
        """For a query that keeps to the caller's projects."""
        return {"subject": self.subject, "only_project": self.only_project or ""}

    @property
    def agent(self) -> str | None:
        return self.token_agent or self.claimed_agent

    @property
    def is_owner(self) -> bool:
        return self.subject == OWNER and Scope.ADMIN in self.scopes

    @property
    def is_person(self) -> bool:
        return self.agent is None and not (isinstance(self.door, Door) and self.door.only_agents)

    @property
    def must_name_project(self) -> bool:
        return isinstance(self.door, Door) and self.door.must_name_project

    def claiming(self, agent: str | None) -> Self:
        return replace(self, claimed_agent=agent) if agent else self

    def may(self, scope: Scope, role: Role) -> bool:
        return scope in self.scopes and scope in ROLE_SCOPES[role]


def owner(door: str) -> Caller:
    return Caller(OWNER, _WITH_A_ROLE, door)


CLOCK = Caller("", frozenset(), "")
"""Makes the moves that time makes."""
