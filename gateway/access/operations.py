"""The operations on callers, projects, tokens and the audit trail."""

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
AUDIT = Operation(
    "audit",
    "List who did what, oldest first.",
    models.AuditRequest,
    models.AuditPage,
    Scope.HANDOFF_READ,
    "access.audit:list_events",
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

PUBLIC: tuple[Operation[Any, Any], ...] = (WHOAMI, AUDIT, PROJECT_LINK, TOKEN_CREATE)
