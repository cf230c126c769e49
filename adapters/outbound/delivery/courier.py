"""Takes the deliveries that are due, and carries each in a task of its own."""

import asyncio
from collections.abc import Awaitable

from handoff.adapters.outbound.http import http_client
from handoff.gateway.access.caller import Caller, Scope
from handoff.gateway.agents.courier_models import Remote, Turn
from handoff.gateway.agents.operations import NEXT_ROUND, NOTE_CARD
from handoff.gateway.dispatcher import Gateway, masked
from handoff.gateway.errors import HandoffError

_DOOR = "delivery"
_SCOPES = frozenset({Scope.HANDOFF_READ, Scope.HANDOFF_WRITE})
_COURIER = Caller("", _SCOPES, _DOOR)


async def run(gateway: Gateway) -> None:
    async with asyncio.TaskGroup() as jobs:
        while True:
            due = await gateway.call(NEXT_ROUND, _COURIER, {"wait": 3600})
            for remote in due.cards:
                jobs.create_task(_alone(_read_card(gateway, remote)))
            for turn in due.turns:
                jobs.create_task(_alone(_carry(gateway, turn)))


def _acting_for(remote: Remote) -> Caller:
    """The subject is a member of the agent's one project, and has no token."""
    return Caller(remote.subject, _SCOPES, _DOOR, token_agent=remote.name)


async def _alone(job: Awaitable[None]) -> None:
    """One job's failure must not stop the others. Its turn runs out, and it is taken up again."""
    try:
        await job
    except* HandoffError:
        pass
    except* Exception as faults:
        for fault in faults.exceptions:
            masked(fault)


async def _carry(gateway: Gateway, turn: Turn) -> None:
    from handoff.adapters.outbound.delivery.carrying import (
        Delivery,  # The SDK's client takes memory that most servers can keep.
    )

    await Delivery(gateway, _acting_for(turn.remote), turn).carry()


async def _read_card(gateway: Gateway, remote: Remote) -> None:
    from handoff.adapters.outbound.delivery import cards
    from handoff.adapters.outbound.delivery.setbacks import explain

    async with http_client(gateway.settings, headers=remote.headers) as http:
        try:
            report = await cards.read(http, remote, gateway.settings)
        except Exception as error:
            report = {"error": explain(error, remote).reason}
    await gateway.call(NOTE_CARD, _acting_for(remote), {"card_url": remote.card_url, **report})
