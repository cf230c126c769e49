"""From whatever went wrong with a remote agent to a reason, and to whether it is worth trying again."""

from typing import Any, Literal

import httpx
from a2a.utils.errors import JSON_RPC_ERROR_CODE_MAP, TaskNotFoundError

from handoff.adapters.outbound.http import OutboundRefused
from handoff.adapters.outbound.proxy import ProxyFailed
from handoff.gateway.base.redaction import redact_text
from handoff.gateway.engine.faults import log_internal_error

_ERROR_NAMES = {code: kind.__name__ for kind, code in JSON_RPC_ERROR_CODE_MAP.items()}
_LONGEST_DETAIL = 500


class DeliveryError(Exception):
    """Why a delivery failed. `reason` is in the gateway's own words, and `detail` in the agent's. `unsure`: the request
    may have arrived. `is_up`: the agent is there, but is busy or lacks a credential."""

    def __init__(
        self,
        kind: Literal["away", "faulty", "final", "sign_in"],
        reason: str,
        detail: str | None = None,
        *,
        unsure: bool = False,
        blames_agent: bool = True,
        is_up: bool = False,
    ) -> None:
        super().__init__(reason)
        self.kind, self.reason, self.detail = kind, reason, detail
        self.unsure, self.blames_agent, self.is_up = unsure, blames_agent, is_up


class NoToken(DeliveryError):
    """There is no token to send the request with."""

    def __init__(self, reason: str) -> None:
        super().__init__("away", reason, is_up=True)


class SignInNeeded(NoToken):
    """Only the caller can change that."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.kind, self.blames_agent = "sign_in", False


class Refusal(Exception):
    """The agent answered with an A2A error."""

    def __init__(self, code: int, message: str, data: dict[str, str] | None = None) -> None:
        self.code, self.message, self.data = code, message, data

    @property
    def forgets_task(self) -> bool:
        return self.code == JSON_RPC_ERROR_CODE_MAP[TaskNotFoundError]

    @property
    def reason(self) -> str:
        return f"It answered with {_ERROR_NAMES.get(self.code, f'the error {self.code}')}."

    @property
    def detail(self) -> str:
        printable = "".join(character if character.isprintable() else " " for character in self.message[:50_000])
        return redact_text(printable)[:_LONGEST_DETAIL]

    def as_json(self) -> dict[str, Any]:
        return {"code": self.code, "message": self.message} | ({"data": self.data} if self.data else {})


def explain(error: Exception, endpoint: str = "It") -> DeliveryError:
    """Return any fault as a `DeliveryError`. `endpoint` is how the reason should name where the request went."""
    if isinstance(error, DeliveryError):
        return error
    if isinstance(error, Refusal):
        if error.forgets_task:
            reason = "It no longer knows the task. `retry` sends the work again."
            return DeliveryError("final", reason, blames_agent=False)
        return DeliveryError("faulty", error.reason, error.detail)
    if isinstance(error, OutboundRefused):
        return DeliveryError("faulty", str(error))
    if isinstance(error, ProxyFailed):
        return DeliveryError("away", f"{endpoint} cannot be reached. {error}")
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        return DeliveryError("away", f"{endpoint} cannot be reached.")
    if isinstance(error, httpx.TimeoutException | TimeoutError):
        reason = f"{endpoint} did not answer in time (reply_timeout for a message, else outbound_timeout)."
        return DeliveryError("faulty", reason, unsure=True)
    if isinstance(error, httpx.HTTPError):
        return DeliveryError("faulty", f"{endpoint} dropped the connection.", unsure=True)
    log_internal_error(error)
    return DeliveryError("final", "The gateway hit a fault of its own. Its log says where.", blames_agent=False)
