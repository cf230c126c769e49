"""Handoff's errors as A2A's. A2A has few, so the exact one travels in the ErrorInfo metadata under `code`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from a2a.utils import errors as a2a
from starlette.requests import ClientDisconnect

from handoff.gateway.base import errors
from handoff.gateway.base.json_input import dump_json
from handoff.gateway.engine.faults import log_internal_error

_KINDS: Mapping[type, type[a2a.A2AError]] = {
    errors.InvalidInput: a2a.InvalidParamsError,
    errors.ProjectNotFound: a2a.InvalidParamsError,
    errors.Ambiguous: a2a.InvalidParamsError,
    errors.NotFound: a2a.TaskNotFoundError,
    errors.Unauthenticated: a2a.InvalidRequestError,
    errors.Forbidden: a2a.UnsupportedOperationError,
    errors.Conflict: a2a.UnsupportedOperationError,
    errors.HandoffError: a2a.InternalError,
}
# A2A has no error of its own for these, and leaves them to each transport's statuses (3.3.2).
_STATUSES: Mapping[str, tuple[int, str]] = {
    errors.Unauthenticated.code: (401, "UNAUTHENTICATED"),
    errors.Forbidden.code: (403, "PERMISSION_DENIED"),
    errors.RateLimited.code: (429, "RESOURCE_EXHAUSTED"),
    errors.Unavailable.code: (503, "UNAVAILABLE"),
}


def names_a_task(params: Mapping[str, Any]) -> bool:
    """Return whether a method's params are about one task, so that whatever is not found is that task."""
    message = params.get("message")
    named = message if isinstance(message, dict) else params
    return any(named.get(name) for name in ("taskId", "task_id", *(() if named is message else ("id",))))


def to_a2a(error: Exception, kind: type[a2a.A2AError] | None = None, *, about_task: bool = False) -> a2a.A2AError:
    """Return the A2A error for any exception. A fault of the gateway's own is logged, and its message is hidden."""
    if isinstance(error, a2a.A2AError):
        return error
    if isinstance(error, ClientDisconnect):
        return a2a.InvalidRequestError("The client hung up.")  # Nobody reads this, and it is no fault to log.
    if not isinstance(error, errors.HandoffError):
        error = log_internal_error(error)
    kind = kind or next(_KINDS[base] for base in type(error).__mro__ if base in _KINDS)
    # ErrorInfo's metadata is a map of strings.
    details = {
        name: str(value) if isinstance(value, str) else dump_json(value) for name, value in error.details.items()
    }
    message = error.message
    if about_task and type(error) is errors.NotFound and "task" not in message.lower():
        message = f"Task not found. {message.replace('No handoff', 'No task', 1)}"
    return kind(message, details | {"code": error.code})


@contextmanager
def a2a_errors(kind: type[a2a.A2AError] | None = None, *, about_task: bool = False) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise to_a2a(error, kind, about_task=about_task) from None


def malformed(kind: type[a2a.A2AError], message: str) -> a2a.A2AError:
    return to_a2a(errors.InvalidInput(message), kind)


def status_of(error: a2a.A2AError) -> tuple[int, str]:
    """Its HTTP status and the name of its gRPC one."""
    usual = a2a.A2A_ERROR_MAPPING[type(error)]
    return _STATUSES.get((error.data or {}).get("code", ""), (usual.http_code, usual.grpc_status))
