"""The A2A door's paths."""

import hashlib
from functools import lru_cache

from a2a.server.request_handlers.response_helpers import agent_card_to_dict
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH
from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from handoff.adapters.a2a.jsonrpc import JsonRpc
from handoff.adapters.web import base_url, protected
from handoff.agent_card.building import JSONRPC_PATH, public_card
from handoff.gateway.dispatcher import Gateway

DOOR = "a2a"


def routes(gateway: Gateway) -> list[BaseRoute]:
    async def card(request: Request) -> Response:
        body, etag = _card(base_url(request.scope, gateway.settings), not gateway.settings.no_auth)
        headers = {"ETag": etag, "Cache-Control": "public, max-age=300"}
        cached = {tag.strip().removeprefix("W/") for tag in request.headers.get("if-none-match", "").split(",")}
        if cached & {etag, "*"}:
            return Response(status_code=304, headers=headers)
        return Response(body, media_type="application/json", headers=headers)

    jsonrpc = protected(JsonRpc(gateway), gateway, DOOR)
    return [
        Route(JSONRPC_PATH, jsonrpc, methods=["POST"]),
        Route(f"{JSONRPC_PATH}/", jsonrpc, methods=["POST"]),  # Clients do not follow a redirect with a POST.
        Route(AGENT_CARD_WELL_KNOWN_PATH, card),
    ]


@lru_cache(maxsize=16)
def _card(url: str, needs_token: bool) -> tuple[bytes, str]:
    body = to_json(agent_card_to_dict(public_card(url, needs_token=needs_token)))
    return body, f'"{hashlib.sha256(body).hexdigest()[:32]}"'
