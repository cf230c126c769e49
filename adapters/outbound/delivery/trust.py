"""Whether a card may name what it names. It only suggests: where a credential goes is for an admin to say."""

import shlex

import httpx
from a2a.types import AgentCard

from handoff.adapters.outbound.card_fetching import is_web_url
from handoff.adapters.outbound.delivery.client import BINDINGS
from handoff.adapters.outbound.delivery.errors import DeliveryError
from handoff.gateway.auth.agents.api import Named, Remote
from handoff.gateway.base.redaction import redact_text

_MOST_NAMED, _LONGEST_URL = 20, 500


def check(card: AgentCard, remote: Remote) -> Named:
    """Return what the card names. Raises `DeliveryError` if an admin has to confirm any of it first."""
    endpoints = [each.url for each in card.supported_interfaces if each.protocol_binding in BINDINGS]
    flows = (each.oauth2_security_scheme.flows for each in card.security_schemes.values())
    token_urls = (getattr(flow, "token_url", "") for each in flows for _, flow in each.ListFields())
    named = Named(
        origins=sorted(set(map(_origin, endpoints)))[:_MOST_NAMED],
        token_urls=sorted({_plain(url) for url in token_urls if is_web_url(url)})[:_MOST_NAMED],
    )
    if not (remote.headers or remote.oauth):
        return named
    confirmed, before, client = set(map(_plain, remote.confirmed_urls)), remote.named, remote.oauth
    # A fixed credential has always gone to the endpoint that the card named when the agent was added.
    origins = {_origin(remote.card_url), *confirmed, *(() if client else (before or named).origins)}
    if strange := [_origin(url) for url in endpoints if _origin(url) not in origins and _plain(url) not in confirmed]:
        raise _unconfirmed(remote, "an endpoint at", strange[0])
    if client and not client.token_url:
        suggestion = f" Its card suggests {redact_text(' or '.join(named.token_urls[:3]))}" if named.token_urls else ""
        reason = f"It has no token URL yet. An admin gives one with `handoff agent add --token-url`.{suggestion}"
        raise DeliveryError("away", reason, is_up=True)
    if before and (client or before.token_urls):
        known = {*before.token_urls, *confirmed, *([_plain(client.token_url or "")] if client else [])}
        if strange := [url for url in named.token_urls if url not in known]:
            raise _unconfirmed(remote, "a new token URL,", strange[0], "--token-url" if client else None)
    return named


def _unconfirmed(remote: Remote, what: str, url: str, flag: str | None = None) -> DeliveryError:
    url = redact_text(url)
    flags = [flag, url] if flag else [word for each in (*remote.confirmed_urls, url) for word in ("--confirm", each)]
    command = shlex.join(["handoff", "agent", "add", remote.name, *flags])
    reason = f"Its card names {what} {url}, so it gets no credential until an admin confirms that: `{command}`."
    return DeliveryError("away", reason, is_up=True)


def _origin(url: str) -> str:
    return _plain(url, with_path=False)


def _plain(url: str, *, with_path: bool = True) -> str:
    """The URL as the client reads it, without what may be a key."""
    try:
        parsed = httpx.URL(url)
    except (httpx.InvalidURL, ValueError):
        raise DeliveryError("away", "Its card or its `confirmed_urls` has a malformed URL.") from None
    path = parsed.raw_path.decode().partition("?")[0].rstrip("/") if with_path else ""
    return f"{parsed.scheme}://{parsed.netloc.decode()}{path}"[:_LONGEST_URL]
