"""Handoff's errors as A2A's. A2A has few, so the exact one travels in the ErrorInfo metadata under `code`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from a2a.utils import errors as a2a
from starlette.requests import ClientDisconnect

from handoff.gateway import errors
from handoff.gateway.dispatcher import masked
from handoff.gateway.json_input import dump_json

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


def to_a2a(error: Exception, kind: type[a2a.A2AError] | None = None) -> a2a.A2AError:
    if isinstance(error, a2a.A2AError):
        return error
    if isinstance(error, ClientDisconnect):
        return a2a.InvalidRequestError("The client hung up.")  # Nobody reads this, and it is no fault to log.
    if not isinstance(error, errors.HandoffError):
        error = masked(error)
    kind = kind or next(_KINDS[base] for base in type(error).__mro__ if base in _KINDS)
    # ErrorInfo's metadata is a map of strings.
    details = {
        name: str(value) if isinstance(value, str) else dump_json(value) for name, value in error.details.items()
    }
    return kind(error.message, details | {"code": error.code})


@contextmanager
def a2a_errors(kind: type[a2a.A2AError] | None = None) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise to_a2a(error, kind) from None


def malformed(kind: type[a2a.A2AError], message: str) -> a2a.A2AError:
    return to_a2a(errors.InvalidInput(message), kind)


def no_push() -> a2a.A2AError:
    return malformed(
        a2a.PushNotificationNotSupportedError, "This gateway sends no push notifications. Subscribe instead."
    )
