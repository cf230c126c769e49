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

from handoff.adapters.sso.providers import providers_of
from handoff.adapters.web import base_url, problem
from handoff.agent_card import building, extension
from handoff.agent_card.security import TokenUrls
from handoff.agent_card.signing import KEY_SET_PATH, Signer
from handoff.gateway.access.caller import Caller
from handoff.gateway.agents.operations import AGENT_GET
from handoff.gateway.dispatcher import Gateway
from handoff.gateway.errors import NotFound, Unavailable

_LONGEST_NAME = 255
_DISCOVERY_SECONDS = 2


class _Document(NamedTuple):
    body: bytes
    etag: str


def routes(gateway: Gateway) -> list[BaseRoute]:
    signer = _signer(gateway)
    started = formatdate(usegmt=True)  # These documents change with little but the settings or the release.

    @lru_cache(maxsize=256)
    def signed(url: str, agent: tuple[str, str] | None, token_urls: TokenUrls) -> _Document:
        return _document(signer.sign(building.public_card(url, gateway.settings, agent, token_urls), url))

    async def card(request: Request) -> Response:
        path = request.path_params
        agent = (path["project"], path["name"]) if path else None
        if not all(len(name) <= _LONGEST_NAME and name.isprintable() for name in agent or ()):
            return problem(404, "not_found", f"A name is one line of at most {_LONGEST_NAME} characters.")
        document = signed(base_url(request.scope, gateway.settings), agent, await _token_urls(gateway))
        return _cacheable(request, document, started)

    def fixed(path: str, build: Callable[[], dict[str, Any]]) -> Route:
        document = lru_cache(lambda: _document(build()))

        async def serve(request: Request) -> Response:
            return _cacheable(request, document(), started)

        return Route(path, serve)

    # Some clients are given an endpoint, and look for the card beneath it.
    bases = (agent + end for agent in ("", "/agents/{project}/{name}") for end in ("", building.JSONRPC_PATH))
    return [
        *(Route(base + AGENT_CARD_WELL_KNOWN_PATH, card) for base in bases),
        fixed(KEY_SET_PATH, signer.key_set),
        fixed(extension.SCHEMA_PATH, extension.schema),
    ]


async def extended_card(
    gateway: Gateway, caller: Caller, base_url: str, agent: tuple[str, str] | None
) -> dict[str, Any]:
    token_urls = await _token_urls(gateway)
    if agent is None:
        card = building.gateway_card(base_url, gateway.settings, token_urls)
    else:
        try:
            entry = await gateway.call(AGENT_GET, caller, {"project_id": agent[0], "name": agent[1]})
            card = building.agent_card(base_url, gateway.settings, agent, entry, token_urls)
        except NotFound:
            # Work may be sent to an agent that is not listed yet, and an outsider learns nothing either way.
            card = building.public_card(base_url, gateway.settings, agent, token_urls)
    return _signer(gateway).sign(card, base_url, for_both_versions=False)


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
    return Signer(gateway.secret("card signing"))


def _document(content: dict[str, Any]) -> _Document:
    """Each signing gives other bytes, so the tag is weak: it leaves them out, and all replicas agree on it."""
    steady = content | {"signatures": [signature["protected"] for signature in content.get("signatures", ())]}
    return _Document(to_json(content), f'"{hashlib.sha256(to_json(steady)).hexdigest()[:32]}"')


def _cacheable(request: Request, document: _Document, modified: str) -> Response:
    headers = {"ETag": f"W/{document.etag}", "Cache-Control": "public, max-age=300", "Last-Modified": modified}
    if tags := request.headers.get("if-none-match"):
        unchanged = document.etag in tags or tags.strip() == "*"
    else:
        unchanged = request.headers.get("if-modified-since") == modified
    if unchanged:
        return Response(status_code=304, headers=headers)
    return Response(document.body, media_type="application/json", headers=headers)
