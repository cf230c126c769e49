"""Serving the signed cards, the key that signs them and the extension's schema."""

import asyncio
import hashlib
from collections.abc import Callable
from contextlib import suppress
from email.utils import formatdate
from functools import lru_cache
from typing import Any, NamedTuple

from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH
from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from handoff.adapters.a2a.context import DOOR
from handoff.adapters.auth.oauth_server import session
from handoff.adapters.auth.oidc.providers import providers_of
from handoff.adapters.auth.throttle import client_address
from handoff.adapters.common.web import base_url, identify, problem, problem_for
from handoff.agent_card import building, extension
from handoff.agent_card.security import TokenUrls
from handoff.agent_card.signing import KEY_PURPOSE, KEY_SET_PATH, Signer
from handoff.gateway.app import Gateway
from handoff.gateway.auth.agents.api import AGENT_CARD, AgentDetails
from handoff.gateway.base.caller import Caller, Scope
from handoff.gateway.base.errors import HandoffError, Unavailable

AGENT_PATH = "/agents/{project}/{name}"
_CARD_PATHS = (AGENT_CARD_WELL_KNOWN_PATH, "/.well-known/agent.json")  # The second is from before 0.3.
_LONGEST_NAME = 255
_DISCOVERY_SECONDS = 2
_FIRST_READING_SECONDS = 4  # The SDK's client gives up after 5.
_ANYONE = Caller("", frozenset({Scope.HANDOFF_READ}), DOOR)
_SHARED = {"Cache-Control": "public, max-age=300"}
# Also on the card that outsiders get, or a cache would give that one to members.
_PRIVATE = {"Cache-Control": "private, max-age=0", "Vary": "Authorization, Cookie"}


class _Document(NamedTuple):
    body: bytes
    etag: str


def routes(gateway: Gateway) -> list[BaseRoute]:
    signer, settings = _signer(gateway), gateway.settings
    started = formatdate(usegmt=True)  # All but real cards change with little but the settings or the release.

    @lru_cache(maxsize=256)
    def public(url: str, agent: tuple[str, str] | None, token_urls: TokenUrls) -> _Document:
        return _document(signer.sign(building.public_card(url, settings, agent, token_urls), url))

    @lru_cache(maxsize=64)
    def real(url: str, agent: tuple[str, str], token_urls: TokenUrls, details: str) -> _Document:
        card = building.agent_card(url, settings, agent, AgentDetails.model_validate_json(details), token_urls)
        return _document(signer.sign(card, url))

    async def gateway_card(request: Request) -> Response:
        document = public(base_url(request.scope, settings), None, await _token_urls(gateway))
        return _conditional(request, document, _SHARED, started)

    async def agent_card(request: Request) -> Response:
        agent = request.path_params["project"], request.path_params["name"]
        if not all(len(name) <= _LONGEST_NAME and name.isprintable() for name in agent):
            return problem(404, "not_found", f"A name is one line of at most {_LONGEST_NAME} characters.")
        try:
            details = await _details(gateway, await _reader(gateway, request), agent)
        except HandoffError as refusal:
            return problem_for(refusal)
        about = base_url(request.scope, settings), agent, await _token_urls(gateway)
        if details.name is None:
            return _conditional(request, public(*about), _PRIVATE, started)
        return _conditional(request, real(*about, details.model_dump_json()), _PRIVATE, None)

    def fixed(path: str, build: Callable[[], dict[str, Any]]) -> Route:
        document = lru_cache(lambda: _document(build()))

        async def serve(request: Request) -> Response:
            return _conditional(request, document(), _SHARED, started)

        return Route(path, serve)

    # Some clients are given an endpoint, and look for the card beneath it.
    paths = [endpoint + path for endpoint in ("", building.JSONRPC_PATH) for path in _CARD_PATHS]
    return [
        *(Route(path, gateway_card) for path in paths),
        *(Route(AGENT_PATH + path, agent_card) for path in (*paths, "", "/")),
        fixed(KEY_SET_PATH, signer.key_set),
        fixed(extension.SCHEMA_PATH, extension.schema),
    ]


async def extended_card(
    gateway: Gateway, caller: Caller, base_url: str, agent: tuple[str, str] | None
) -> dict[str, Any]:
    """Return the signed answer to GetExtendedAgentCard. An outsider gets what they would get without a token."""
    token_urls = await _token_urls(gateway)
    if agent is None:
        card = building.gateway_card(base_url, gateway.settings, token_urls)
    else:
        details = await _details(gateway, caller, agent)
        card = building.agent_card(base_url, gateway.settings, agent, details, token_urls)
    return _signer(gateway).sign(card, base_url, for_both_versions=False)


async def _reader(gateway: Gateway, request: Request) -> Caller:
    """A card needs no token, so one that is refused counts as none. The dashboard's link brings a cookie instead."""
    with suppress(HandoffError):
        authorization = request.headers.get("authorization", "")
        caller = None if authorization else await session.signed_in(request, gateway)
        address = client_address(request.scope, gateway.settings)
        caller = caller or await identify(gateway, DOOR, authorization, address=address)
        if Scope.HANDOFF_READ in caller.scopes:
            return caller
    return _ANYONE


async def _details(gateway: Gateway, caller: Caller, agent: tuple[str, str]) -> AgentDetails:
    arguments = {"project_id": agent[0], "name": agent[1], "wait": _FIRST_READING_SECONDS}
    return await gateway.call(AGENT_CARD, caller, arguments)


async def _token_urls(gateway: Gateway) -> TokenUrls:
    """A provider that is down must not take the card with it. The card then gives its discovery document instead."""
    found = []
    for provider in providers_of(gateway):
        with suppress(Unavailable, TimeoutError):
            async with asyncio.timeout(_DISCOVERY_SECONDS):
                metadata = await provider.metadata()
            grants = metadata.get("grant_types_supported")  # Entra ID lists none.
            if "token_endpoint" in metadata and (not grants or "client_credentials" in grants):
                found.append((provider.config.name, metadata["token_endpoint"]))
    return tuple(found)


def _signer(gateway: Gateway) -> Signer:
    return Signer(gateway.secret(KEY_PURPOSE))


def _document(content: dict[str, Any]) -> _Document:
    """Each signing gives other bytes, so the tag is weak: it leaves them out, and all replicas agree on it."""
    steady = content | {"signatures": [signature["protected"] for signature in content.get("signatures", ())]}
    return _Document(to_json(content), f'"{hashlib.sha256(to_json(steady)).hexdigest()[:32]}"')


def _conditional(request: Request, document: _Document, caching: dict[str, str], modified: str | None) -> Response:
    """Without `modified` the document may have changed just now, so only its tag can tell that it has not."""
    headers = caching | {"ETag": f"W/{document.etag}", "Last-Modified": modified or formatdate(usegmt=True)}
    if tags := request.headers.get("if-none-match"):
        unchanged = document.etag in tags or tags.strip() == "*"
    else:
        unchanged = modified is not None and request.headers.get("if-modified-since") == modified
    if unchanged:
        return Response(status_code=304, headers=headers)
    return Response(document.body, media_type="application/json", headers=headers)
