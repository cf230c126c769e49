"""The operations on callers, projects, members and tokens."""

from typing import Any

from handoff.gateway.access import models
from handoff.gateway.access.caller import Scope
from handoff.gateway.operation import Operation, Runs
from handoff.gateway.request import Request

WHOAMI = Operation(
    "whoami",
    "Show who you are, and your projects.",
    Request,
    models.Identity,
    Scope.HANDOFF_READ,
    "access.projects:whoami",
    Runs.READ,
)
PROJECT_LINK = Operation(
    "project_link",
    "Send a repository's handoffs to a project.",
    models.LinkRequest,
    models.Linked,
    Scope.HANDOFF_WRITE,
    "access.projects:link_repository",
)
TOKEN_CREATE = Operation(
    "token_create",
    "Make an API token.",
    models.TokenRequest,
    models.NewToken,
    Scope.ADMIN,
    "access.token_managing:create_token",
)
PROJECT_CREATE = Operation(
    "project_create",
    "Make a team's project.",
    models.ProjectRequest,
    models.NewProject,
    Scope.ADMIN,
    "access.projects:create_project",
)
PROJECT_LIST = Operation(
    "project_list",
    "List your projects.",
    models.Paged,
    models.Projects,
    Scope.HANDOFF_READ,
    "access.projects:list_projects",
    Runs.SCAN,
)
MEMBER_ADD = Operation(
    "member_add",
    "Add people, invitations or groups to a project, or change their role.",
    models.MemberRequest,
    models.Members,
    Scope.ADMIN,
    "access.members:add",
)
MEMBER_LIST = Operation(
    "member_list",
    "List who is in a project, and why.",
    models.Paged,
    models.Members,
    Scope.HANDOFF_READ,
    "access.members:list_members",
    Runs.SCAN,
)
MEMBER_REMOVE = Operation(
    "member_remove",
    "Remove people, invitations or groups from a project.",
    models.AboutMembers,
    models.Members,
    Scope.ADMIN,
    "access.members:remove",
)
TOKEN_LIST = Operation(
    "token_list",
    "List API tokens and sign-ins.",
    models.TokenListRequest,
    models.Tokens,
    Scope.HANDOFF_READ,
    "access.token_managing:list_tokens",
    Runs.SCAN,
)
TOKEN_REVOKE = Operation(
    "token_revoke",
    "End an API token or a sign-in.",
    models.RevokeTokenRequest,
    models.TokensRevoked,
    Scope.HANDOFF_READ,
    "access.token_managing:revoke_token",
)
OFFBOARD = Operation(
    "offboard",
    "End a person's tokens, memberships, leases and links.",
    models.OffboardRequest,
    models.Offboarded,
    Scope.ADMIN,
    "access.offboarding:offboard",
)

PUBLIC: tuple[Operation[Any, Any], ...] = (
    WHOAMI,
    PROJECT_CREATE,
    PROJECT_LIST,
    PROJECT_LINK,
    MEMBER_ADD,
    MEMBER_LIST,
    MEMBER_REMOVE,
    TOKEN_CREATE,
    TOKEN_LIST,
    TOKEN_REVOKE,
    OFFBOARD,
)

VOUCH = Operation(
    "vouch",
    "Admit someone whom a provider vouches for.",
    models.Vouched,
    models.VouchedFor,
    Scope.ADMIN,
    "access.people:vouch",
    Runs.READ_FIRST,
)
