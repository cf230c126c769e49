"""Where the gateway may send requests: HTTPS to public addresses, and whatever `allowed_outbound` adds. No I/O."""

import re
import socket
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.base.settings import Settings

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

_LONGEST_URL = 2048
_NAME = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")
_LOOPBACK = (ip_network("127.0.0.0/8"), ip_network("::1"))
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Tunnels and protocol assignments, some of which `is_global` lets through.
_SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")))
_PLACEHOLDER = re.compile(r"(.+\.)?example\.(com|net|org)")  # RFC 2606
# The file is named because a variable given to `handoff serve` does not reach the commands that open its store.
_FIX = "or have the operator add it to allowed_outbound in config.toml and restart the gateway"


def check_url(url: str, settings: Settings, field: str = "url") -> None:
    """Refuse what can be refused without resolving a name. The URL is never repeated: it may hold a secret."""
    if problem := url_problem(url, settings):
        raise InvalidInput(f"{field}: {problem}", field=field)


def url_problem(url: str, settings: Settings) -> str | None:
    malformed = f"give a whole URL of at most {_LONGEST_URL:,} characters, such as https://agent.example.com/path."
    try:
        parts = urlsplit(url)
        host, port = _plain((parts.hostname or "").encode("idna").decode()), parts.port
    except ValueError:
        return malformed
    address = _known_address(host)
    odd = len(url) > _LONGEST_URL or not url.isprintable() or re.search(r"[ \\]", url) or port == 0
    if odd or parts.scheme not in ("http", "https") or not (literal_address(host) or _NAME.fullmatch(host)):
        return malformed
    if parts.username is not None:
        return "take the user name and password out of the URL."
    secure = parts.scheme == "https"
    if address:
        return address_problem(address, host, settings, secure=secure)
    names, networks = _allowed(settings.allowed_outbound)
    if secure or host in names or any(not network.is_loopback for network in networks):
        return None  # The address that it resolves to will decide.
    return _needs_https(host)


def name_problem(host: str, settings: Settings) -> str | None:
    """Return why this host may not be called, if its name shows it. Asked before a name is resolved. A URL left as it
    stood in a manual must not receive anyone's work."""
    if _PLACEHOLDER.fullmatch(host := _plain(host)) and not is_listed(host, settings):
        return f"{host} is a name reserved for examples, so nothing is sent to it. Give the real URL."
    return None


def address_problem(address: Address, host: str, settings: Settings, *, secure: bool) -> str | None:
    """Why `host` may not be reached at this address, if it may not."""
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    names, networks = _allowed(settings.allowed_outbound)
    if _plain(host) in names or any(address in network for network in networks):
        return None
    if not _is_public(address):
        return f"{host} is not at a public address. Give one that is, {_FIX}."
    return None if secure else _needs_https(host)


def is_listed(host: str, settings: Settings) -> bool:
    """Whether the operator allows this name, at whatever address."""
    return _plain(host) in _allowed(settings.allowed_outbound)[0]


def uses_proxy(host: str, settings: Settings, address: Address | None = None) -> bool:
    """Whether the way to a host is through `outbound_proxy`. `address` is its own, if its name was resolved."""
    if not settings.outbound_proxy:
        return False
    names, networks = _allowed(settings.outbound_direct)
    host = _plain(host)
    address = address or _known_address(host)
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    in_domain = any(f".{host}".endswith(f".{name.lstrip('*.')}") for name in names)
    return not (in_domain or (address and any(address in network for network in networks)))


def _known_address(host: str) -> Address | None:
    """The address of a host that needs no resolver."""
    return ip_address("127.0.0.1") if f".{host}".endswith(".localhost") else literal_address(host)


def literal_address(host: str) -> Address | None:
    try:
        return ip_address(host)
    except ValueError:
        try:
            return IPv4Address(socket.inet_aton(host))  # Resolvers also take 127.1 and 0x7f000001.
        except (OSError, ValueError):
            return None


def _is_public(address: Address) -> bool:
    if address in _NAT64:
        address = IPv4Address(address.packed[-4:])
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in network for network in _SPECIAL)


def _needs_https(host: str) -> str:
    return f"{host} may not be reached over plain http. Use https, {_FIX}."


def _plain(host: str) -> str:
    return host.lower().removesuffix(".")


@lru_cache(maxsize=16)
def _allowed(entries: tuple[str, ...]) -> tuple[frozenset[str], tuple[Network, ...]]:
    names: set[str] = set()
    networks: list[Network] = []
    for entry in map(_plain, entries):
        try:
            networks += _LOOPBACK if entry == "loopback" else [ip_network(entry.strip("[]"), strict=False)]
        except ValueError:
            names.add(entry)
    return frozenset(names), tuple(networks)
