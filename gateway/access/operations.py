"""The operations on callers, projects and tokens."""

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
    "access.tokens:create_token",
)

PUBLIC: tuple[Operation[Any, Any], ...] = (WHOAMI, PROJECT_LINK, TOKEN_CREATE)

VOUCH = Operation(
    "vouch",
    "Admit someone whom a provider vouches for.",
    models.Vouched,
    models.VouchedFor,
    Scope.ADMIN,
    "access.people:vouch",
    Runs.READ_FIRST,
)
