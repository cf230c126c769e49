"""The A2A door's paths: the gateway's own, and the same again for each agent."""

from starlette.routing import BaseRoute, Route

from handoff.adapters.a2a import cards
from handoff.adapters.a2a.context import DOOR
from handoff.adapters.a2a.exchange import Binding
from handoff.adapters.a2a.jsonrpc import JsonRpc
from handoff.adapters.a2a.rest import Rest
from handoff.adapters.a2a.service import Service
from handoff.adapters.web import protected
from handoff.agent_card.building import JSONRPC_PATH
from handoff.gateway.dispatcher import Gateway

_ENDPOINTS = (JSONRPC_PATH, "/agents/{project}/{name}" + JSONRPC_PATH)


def routes(gateway: Gateway) -> list[BaseRoute]:
    service = Service(gateway)
    jsonrpc, rest = (protected(Binding(kind, service, gateway.settings), gateway, DOOR) for kind in (JsonRpc, Rest))
    return [
        # With the slash too, as clients do not follow a redirect with a POST.
        *(Route(endpoint + slash, jsonrpc, methods=["POST"]) for endpoint in _ENDPOINTS for slash in ("", "/")),
        *cards.routes(gateway),
        *(Route(endpoint + "/{path:path}", rest) for endpoint in _ENDPOINTS),
    ]
