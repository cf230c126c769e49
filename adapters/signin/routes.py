from starlette.routing import BaseRoute

from handoff.gateway.dispatcher import Gateway


def routes(gateway: Gateway) -> list[BaseRoute]:
    return []
