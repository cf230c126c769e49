"""The headers of one delivery that say who calls: Handoff-Caller, and the agent's fixed credential or its token."""

import time
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any

from handoff.adapters.outbound.delivery.errors import DeliveryError, SignInNeeded
from handoff.agent_card.signing import KEY_PURPOSE, Signer
from handoff.gateway.app import Gateway
from handoff.gateway.auth.agents.api import OAuthClient, Remote

if TYPE_CHECKING:
    from handoff.adapters.outbound.delivery.oauth import Token

CALLER_HEADER = "Handoff-Caller"

_LIFETIME_SECONDS, _SIGN_AGAIN_SECONDS = 300, 60
_SHORTEST_CREDENTIAL = 8  # A shorter one would also match ordinary words.
_MOST_REMEMBERED = 16


class Credentials:
    def __init__(
        self, gateway: Gateway, remote: Remote, claims: dict[str, Any], call: Callable[..., Awaitable[Any]]
    ) -> None:
        """`call` runs an operation under the delivery's lease."""
        self._gateway, self._remote, self._call = gateway, remote, call
        self._claims = {"iss": gateway.settings.public_url or "handoff"} | claims
        self._caller, self._signed_at = "", 0
        self._token: Token | None = None
        self._fixed = credentials_in(remote.headers)
        self._callers: deque[str] = deque(maxlen=_MOST_REMEMBERED)
        self._tokens: deque[str] = deque(maxlen=_MOST_REMEMBERED)

    @property
    def secrets(self) -> list[str]:
        """What the agent has been sent, and may repeat."""
        return [*self._fixed, *self._callers, *self._tokens]

    async def headers(self) -> dict[str, str]:
        headers = self._remote.headers
        if client := self._remote.oauth:
            token = self._token if self._token and self._token.is_fresh else await self._new_token(client, None)
            headers = {"Authorization": f"Bearer {token.value}"}
        if not 0 <= (now := int(time.time())) - self._signed_at < _SIGN_AGAIN_SECONDS:
            times = {"iat": now, "exp": now + _LIFETIME_SECONDS}
            self._caller, self._signed_at = self._gateway.shared(_signer).sign_caller(self._claims | times), now
            self._callers.append(self._caller)
        return headers | {CALLER_HEADER: self._caller}

    def look_again(self) -> None:
        """Have the next request make sure that its token may still be used."""
        self._token = None

    async def renew(self, sent: Mapping[str, str]) -> bool:
        """Replace the token in headers that were refused. Returns whether there is anything else to try."""
        if client := self._remote.oauth:
            await self._new_token(client, sent["Authorization"].removeprefix("Bearer "))
        return client is not None

    def refusal(self, status: int) -> DeliveryError:
        client, self._token = self._remote.oauth, None
        if client and client.auth == "token_exchange" and status == 403:  # It knows who they are, and says no.
            return SignInNeeded("It refused theirs (HTTP 403), so they may lack a right there.")
        fix = "Check its `audience`, `resource` and `scope`." if client else "Set one with `handoff agent add`."
        return DeliveryError("away", f"It refused the credential (HTTP {status}). {fix}", is_up=True)

    async def _new_token(self, client: OAuthClient, refused: str | None) -> "Token":
        from handoff.adapters.outbound.delivery import oauth, on_behalf  # authlib is slow to import.

        if client.auth == "token_exchange":
            token = await on_behalf.callers_token(self._gateway, self._remote.subject, client, self._call, refused)
        else:
            token = await oauth.own_token(self._gateway, self._remote.subject, client, refused)
        self._token = token
        self._tokens += credentials_in({"Authorization": token.value})
        return token


def credentials_in(headers: dict[str, str]) -> list[str]:
    return [secret for value in headers.values() if len(secret := value.split()[-1]) >= _SHORTEST_CREDENTIAL]


def _signer(gateway: Gateway) -> Signer:
    return Signer(gateway.secret(KEY_PURPOSE))
