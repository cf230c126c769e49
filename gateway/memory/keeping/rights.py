"""Who may change a record, who counts as a person, and who may skip review."""

from handoff.gateway.access import projects
from handoff.gateway.access.caller import Scope
from handoff.gateway.call import Call
from handoff.gateway.errors import Forbidden
from handoff.gateway.memory.tables import MemoryRow

_DOORS_FOR_AGENTS = ("mcp", "a2a", "hook")


def require_may_change(call: Call, row: MemoryRow) -> None:
    """For a row that the caller can read: one with no project is then their own."""
    if row.project_id:
        projects.require(call, Scope.MEMORY_WRITE, row.project_id)


def may_erase(call: Call, row: MemoryRow) -> bool:
    needed = Scope.MEMORY_WRITE if row.author == call.caller.subject else Scope.ADMIN
    return not row.project_id or projects.may(call, needed, row.project_id)


def require_may_erase(call: Call, row: MemoryRow) -> None:
    require_may_change(call, row)
    if not may_erase(call, row):
        raise Forbidden(
            f"This would erase {row.id}, which {row.author} wrote. Ask a project admin, or set its status to "
            "invalidated, which keeps it out of recall."
        )


def is_person(call: Call) -> bool:
    return call.caller.agent is None and call.caller.door not in _DOORS_FOR_AGENTS


def require_person(call: Call) -> None:
    if not is_person(call):
        raise Forbidden(
            "A person must decide this, and the call came from an agent. Ask them to run `handoff memory review` "
            "in their own terminal, with no agent named by their token or by HANDOFF_AGENT."
        )


def require_may_skip_review(call: Call) -> None:
    if Scope.MEMORY_SKIP_REVIEW not in call.caller.scopes:
        raise Forbidden(
            f"skip_review needs a token with the {Scope.MEMORY_SKIP_REVIEW} scope, which the gateway's owner can "
            "make. Leave it out, and the record waits for review.",
            scope=Scope.MEMORY_SKIP_REVIEW,
        )
