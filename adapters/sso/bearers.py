"""Who bears a token, whether it is the gateway's own or a provider's, and what follows when it is refused."""

from weakref import WeakKeyDictionary

from handoff.adapters.sso import access_tokens
from handoff.adapters.sso.providers import call_as_gateway, providers_of
from handoff.adapters.throttle import failed_sign_ins
from handoff.gateway.access.caller import Caller, Scope
from handoff.gateway.access.refusals import TURN_AWAY
from handoff.gateway.dispatcher import Gateway
from handoff.gateway.errors import Forbidden, Unauthenticated
from handoff.gateway.limits.limiter import Limiter

_OWN_PREFIX = "hof_"
_RECORDS: WeakKeyDictionary[Gateway, Limiter] = WeakKeyDictionary()


async def bearer_of(gateway: Gateway, token: str, door: str, address: str) -> Caller:
    try:
        if token.startswith(_OWN_PREFIX) or not gateway.settings.providers:
            return await gateway.authenticate(token, door)
        return await access_tokens.authenticate(providers_of(gateway), token, door)
    except (Unauthenticated, Forbidden) as refusal:
        # Only now, so that a good token is never locked out by others at its address.
        failures = failed_sign_ins(gateway)
        failures.check(address)
        failures.note(address)
        # Many addresses together must not fill the log either.
        if not _RECORDS.setdefault(gateway, Limiter(per_second=1, burst=100)).take(None):
            nobody = Caller("", frozenset({Scope.ADMIN}), door)
            await call_as_gateway(gateway, TURN_AWAY, nobody, {"code": refusal.code, "address": address})
        raise
