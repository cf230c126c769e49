"""Limits for requests that have no caller yet, and so are counted by where they come from."""

from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from starlette.types import Scope

from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import Misconfigured, RateLimited
from handoff.gateway.base.rate_limits import Limiter
from handoff.gateway.base.settings import Settings


class FailedSignIns:
    """Allows an address `most` failures a minute."""

    def __init__(self, most: int) -> None:
        self._failures = Limiter(most / 60, most)

    def check(self, address: str) -> None:
        if wait := self._failures.wait(rate_limit_key(address)):
            raise RateLimited(
                f"Too many sign-ins from this address have failed. Check the token, and try again in {wait} s.",
                retry_after=wait,
                limit="max_failed_sign_ins",
            )

    def note(self, address: str) -> None:
        self._failures.take(rate_limit_key(address))


def failed_sign_ins(gateway: Gateway) -> FailedSignIns:
    """The one count that all of a gateway's doors share."""
    return gateway.shared(_failed_sign_ins)


def _failed_sign_ins(gateway: Gateway) -> FailedSignIns:
    return FailedSignIns(gateway.settings.max_failed_sign_ins)


def client_address(scope: Scope, settings: Settings) -> str:
    """The nearest hop that is not a trusted proxy. Whatever X-Forwarded-For has before that, the client wrote."""
    peer = str((scope.get("client") or ("",))[0])
    if not settings.trusted_proxies:
        return peer
    proxies = proxy_networks(settings.trusted_proxies)
    forwarded = b",".join(value for name, value in scope["headers"] if name == b"x-forwarded-for")
    hops = forwarded.decode("latin-1").split(",")
    nearest = _parse(peer)
    while nearest and hops and any(nearest in network for network in proxies) and (hop := _parse(hops.pop())):
        nearest = hop
    return str(nearest or peer)


@lru_cache(maxsize=8)
def proxy_networks(proxies: tuple[str, ...]) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(proxy, strict=False) for proxy in proxies]
    except ValueError:
        raise Misconfigured("HANDOFF_TRUSTED_PROXIES must list addresses or networks, such as 10.0.0.0/8.") from None


def _parse(hop: str) -> IPv4Address | IPv6Address | None:
    """Some proxies add a port."""
    hop = hop.strip()
    for text in (hop, hop.rpartition(":")[0]):
        with suppress(ValueError):
            address = ip_address(text.strip("[]"))
            return getattr(address, "ipv4_mapped", None) or address
    return None


@lru_cache(maxsize=1024)
def rate_limit_key(address: str) -> str:
    """Return what an address is counted under. One IPv6 subscriber has a whole /64."""
    parsed = _parse(address)
    return parsed.packed[:8].hex() if isinstance(parsed, IPv6Address) else str(parsed or address)
