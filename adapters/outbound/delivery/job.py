"""Claims the deliveries that are due, and carries out each in a task of its own."""

import asyncio
import logging
from collections.abc import Awaitable

import httpx

from handoff.adapters.outbound.http import http_client
from handoff.gateway.app import Gateway
from handoff.gateway.auth.agents.api import NOTE_CARD, Remote
from handoff.gateway.base.caller import Caller, Scope
from handoff.gateway.base.errors import HandoffError, Unavailable
from handoff.gateway.delivery.api import CLAIM_DUE, DeliveryLease
from handoff.gateway.engine.faults import log_internal_error

logger = logging.getLogger(__name__)

_DOOR = "delivery"
_SCOPES = frozenset({Scope.HANDOFF_READ, Scope.HANDOFF_WRITE})
_GATEWAY = Caller("", _SCOPES, _DOOR)
_LARGEST_REPLY = 8
"""In units of `max_request_bytes`. One reply may hold a whole task, with all its files."""
_OUTAGE_PAUSE_SECONDS = 0.5


async def run(gateway: Gateway) -> None:
    async with http_client(gateway.settings, size_factor=_LARGEST_REPLY) as http, asyncio.TaskGroup() as tasks:
        while True:
            try:
                due = await gateway.call(CLAIM_DUE, _GATEWAY, {"wait": 3600})
            except Unavailable:  # Deliveries that are under way go on.
                await asyncio.sleep(_OUTAGE_PAUSE_SECONDS)
                continue
            for remote in due.cards:
                tasks.create_task(_alone(_read_card(gateway, remote)))
            for lease in due.deliveries:
                tasks.create_task(_alone(_deliver(gateway, http, lease)))


def _acting_for(remote: Remote) -> Caller:
    """The subject is a member of the agent's one project, and has no token."""
    return Caller(remote.subject, _SCOPES, _DOOR, token_agent=remote.name, agent_is_bound=True)


async def _alone(work: Awaitable[None]) -> None:
    """One task's failure must not stop the others. Its lease runs out, and it is taken up again."""
    try:
        await work
    except HandoffError:
        pass
    except Exception as fault:
        log_internal_error(fault)


async def _deliver(gateway: Gateway, http: httpx.AsyncClient, lease: DeliveryLease) -> None:
    from handoff.adapters.outbound.delivery.attempt import Attempt  # A server with no remote agent need not load it.

    await Attempt(gateway, http, _acting_for(lease.remote), lease).run()


async def _read_card(gateway: Gateway, remote: Remote) -> None:
    from handoff.adapters.outbound.delivery import cards
    from handoff.adapters.outbound.delivery.errors import explain

    try:
        report = await cards.read_as_gateway(gateway, remote)
    except Exception as error:
        report = {"error": explain(error).reason}
        logger.warning("The card of %s cannot be read. %s", remote.name, report["error"])
    await gateway.call(NOTE_CARD, _acting_for(remote), remote.model_dump(include={"card_url", "terms"}) | report)
