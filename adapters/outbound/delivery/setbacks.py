"""From whatever went wrong with a remote agent to a reason, and to whether it is worth trying again."""

from typing import Any, Literal

import httpx
from a2a.client.errors import A2AClientError
from a2a.utils.errors import A2AError, InternalError, TaskNotFoundError

from handoff.adapters.outbound.http import OutboundRefused
from handoff.gateway.agents.courier_models import Remote
from handoff.gateway.redaction import redact_text

_PASSING_STATUSES = (404, 408, 429, 502, 503, 504)
_LONGEST_DETAIL = 500
_NOT_WORDS = ("move", "raw", "artifact_id")


class Trouble(Exception):
    """`reason` is in the gateway's own words; `detail` is in the agent's."""

    def __init__(self, kind: Literal["away", "faulty", "final"], reason: str, detail: str | None = None) -> None:
        super().__init__(reason)
        self.kind, self.reason, self.detail = kind, reason, detail


def explain(error: BaseException, remote: Remote) -> Trouble:
    if isinstance(error, Trouble):
        return error
    if isinstance(error, TaskNotFoundError):
        return Trouble("final", "It no longer knows the task. `retry` sends the work again.")
    if isinstance(error, A2AError) and not isinstance(error, A2AClientError):
        kind: Literal["faulty", "final"] = "faulty" if isinstance(error, InternalError) else "final"
        return Trouble(kind, f"It answered with {type(error).__name__}.", _quoted(str(error), remote))
    cause = error.__cause__ if isinstance(error, A2AClientError) else error
    if isinstance(cause, httpx.HTTPStatusError):
        status = cause.response.status_code
        if status in (401, 403):
            return Trouble("away", f"It refused the credential (HTTP {status}). Set one with `handoff agent add`.")
        return Trouble("away" if status in _PASSING_STATUSES else "faulty", f"It answered with HTTP {status}.")
    if isinstance(cause, OutboundRefused):
        return Trouble("faulty", str(cause))
    if isinstance(cause, httpx.ConnectError | httpx.ConnectTimeout):
        return Trouble("away", "It cannot be reached.")
    if isinstance(cause, httpx.TimeoutException | TimeoutError):
        return Trouble("faulty", "It did not answer in time (reply_timeout for a message, else outbound_timeout).")
    if isinstance(cause, httpx.TransportError):
        return Trouble("away", "It dropped the connection.")
    return Trouble("faulty", "Its answer was not valid A2A.")


def without_credential(said: Any, remote: Remote) -> Any:
    """An agent may repeat the credential that it was sent."""
    if isinstance(said, dict):
        return {
            name: value if name in _NOT_WORDS else without_credential(value, remote) for name, value in said.items()
        }
    if isinstance(said, list):
        return [without_credential(item, remote) for item in said]
    for value in remote.headers.values() if isinstance(said, str) else ():
        said = said.replace(value.split()[-1], "[credential]")
    return said


def _quoted(words: str, remote: Remote) -> str:
    words = without_credential(words, remote)
    printable = "".join(character if character.isprintable() else " " for character in words[:50_000])
    return redact_text(printable)[:_LONGEST_DETAIL]
