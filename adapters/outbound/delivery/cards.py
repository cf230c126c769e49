"""Reading a remote agent's card, and making a client from it."""

from contextlib import suppress
from typing import Any

import httpx
from a2a.client import Client, ClientConfig, ClientFactory
from a2a.types import AgentCard, GetExtendedAgentCardRequest

from handoff.adapters.outbound.card_fetching import NotGiven, get_card, get_keys
from handoff.adapters.outbound.delivery.setbacks import Trouble
from handoff.adapters.outbound.http import http_client
from handoff.agent_card import verifying
from handoff.gateway.agents.models import LONGEST_DESCRIPTION, MOST_SKILLS
from handoff.gateway.errors import InvalidInput, Unavailable
from handoff.gateway.redaction import redact_text
from handoff.gateway.settings import Settings

_BINDINGS = ["JSONRPC", "HTTP+JSON"]
_LONGEST_LABEL = 200


async def fetch(http: httpx.AsyncClient, card_url: str, settings: Settings) -> AgentCard:
    """Nothing of the work has been sent yet, so a card that cannot be had only means that the agent is away."""
    try:
        served, _ = await get_card(http, card_url)
        card = verifying.parse(served)
        if key_sets := verifying.key_set_urls(served):
            async with http_client(settings) as anonymous:  # The card may name any host for its keys.
                verifying.verify(served, await get_keys(anonymous, key_sets))
    except httpx.ReadTimeout:
        raise Trouble("away", "Its card did not arrive in time (outbound_timeout).") from None
    except (NotGiven, Unavailable, verifying.Unverified) as error:
        raise Trouble("away", error.message) from None
    except InvalidInput:  # Its message may quote the card.
        raise Trouble("away", "Its URL does not give a valid Agent Card.") from None
    if not any(interface.protocol_binding in _BINDINGS for interface in card.supported_interfaces):
        raise Trouble("away", "Its card offers neither JSON-RPC nor HTTP+JSON.")
    return card


def connect(http: httpx.AsyncClient, card: AgentCard) -> Client:
    """Where the agent cannot stream, a send returns at once, so that its task's id is known from the start."""
    config = ClientConfig(
        httpx_client=http, supported_protocol_bindings=_BINDINGS, polling=not card.capabilities.streaming
    )
    return ClientFactory(config).create(card)


async def profile(http: httpx.AsyncClient, card: AgentCard) -> dict[str, Any]:
    if card.capabilities.extended_agent_card:
        with suppress(Exception):  # The public card will do.
            card = await connect(http, card).get_extended_agent_card(GetExtendedAgentCardRequest())
    skills = [
        {
            "name": name,
            "description": _cut(skill.description, LONGEST_DESCRIPTION),
            "tags": [_cut(tag, _LONGEST_LABEL) for tag in skill.tags[:50]],
        }
        for skill in card.skills[:MOST_SKILLS]
        if (name := _cut(skill.name, _LONGEST_LABEL) or _cut(skill.id, _LONGEST_LABEL))
    ]
    return {"description": _cut(card.description, LONGEST_DESCRIPTION), "skills": skills}


def _cut(text: str, length: int) -> str:
    return redact_text(text.replace("\0", ""))[:length].strip()
