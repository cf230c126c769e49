"""The one error tree. Programs match `code`; people and models read the message, which names the fix.

HandoffError
├── InvalidInput ── TooLarge
├── Unauthenticated
├── Forbidden
├── NotFound ── ProjectNotFound, NothingToResume
├── Conflict ── Ambiguous, IllegalTransition, StaleVersion, AlreadyAccepted, MeantForAnother, LeaseLost, KeyReused,
│               StateChanged, Unconfirmed
├── RateLimited
├── Unavailable
├── Misconfigured
└── Internal
"""

from collections.abc import Iterator
from typing import Any, ClassVar, Self


class HandoffError(Exception):
    """The base of every error. `details` holds what a program needs to act: `field`, `state`, `version`, `candidates`,
    `limit`."""

    code: ClassVar[str] = "error"

    def __init__(self, message: str, /, **details: Any) -> None:
        super().__init__(message)
        self.message = message
        self.details = details

    @classmethod
    def kinds(cls) -> Iterator[type[Self]]:
        for kind in cls.__subclasses__():
            yield kind
            yield from kind.kinds()

    @classmethod
    def from_code(cls, code: str, message: str, /, **details: Any) -> Self:
        """Rebuild an error that crossed the wire."""
        return next((kind for kind in cls.kinds() if kind.code == code), cls)(message, **details)


class InvalidInput(HandoffError):
    code = "invalid_input"


class TooLarge(InvalidInput):
    code = "too_large"


class Unauthenticated(HandoffError):
    code = "unauthenticated"


class Forbidden(HandoffError):
    code = "forbidden"


class NotFound(HandoffError):
    code = "not_found"


class ProjectNotFound(NotFound):
    code = "project_not_found"


class NothingToResume(NotFound):
    code = "nothing_to_resume"


class Conflict(HandoffError):
    code = "conflict"


class Ambiguous(Conflict):
    code = "ambiguous"


class IllegalTransition(Conflict):
    code = "illegal_transition"


class StaleVersion(Conflict):
    code = "stale_version"


class AlreadyAccepted(Conflict):
    code = "already_accepted"


class MeantForAnother(Conflict):
    code = "meant_for_another"


class LeaseLost(Conflict):
    code = "lease_lost"


class KeyReused(Conflict):
    code = "idempotency_key_reused"


class StateChanged(Conflict):
    """The call named what it is about, such as a question or a holder, and that is no longer so."""

    code = "state_changed"


class Unconfirmed(Conflict):
    """The call would do harm that its caller has not confirmed. `effects` has each sentence by its key."""

    code = "unconfirmed"


class RateLimited(HandoffError):
    """The caller is over a limit. `retry_after` gives the seconds to wait."""

    code = "rate_limited"


class Unavailable(HandoffError):
    code = "unavailable"


class Misconfigured(HandoffError):
    """A setting, key or store that the gateway cannot start with."""

    code = "misconfigured"


class Internal(HandoffError):
    code = "internal"
