"""The gateway's Agent Cards."""

from collections.abc import Iterator
from importlib.metadata import version
from urllib.parse import quote, urlsplit

from a2a.types import (
    AgentCapabilities,
    AgentCard,
    AgentInterface,
    AgentSkill,
)

from handoff.agent_card import extension
from handoff.agent_card.security import TokenUrls, declare_security
from handoff.gateway.agents.models import Agent
from handoff.gateway.json_input import dump_json
from handoff.gateway.operations import OPERATIONS
from handoff.gateway.settings import Settings

JSONRPC_PATH = "/a2a"
PROTOCOL_VERSIONS = ("1.0", "0.3")
"""In order of preference."""

_VERSION = version("handoff-gateway")
_DESCRIPTION = "Carries unfinished work from one agent to the next, even if the next is not running yet."
_AGENT_DESCRIPTION = "An agent's inbox at a Handoff gateway. Work sent here waits until the agent takes it."
_MODES = ("text/plain", "application/json", "*/*")
_DELEGATE = AgentSkill(
    id="delegate",
    name="Delegate work",
    description="Send text, data or files. They become a handoff that another agent takes; the task gives its result.",
    tags=["handoff", "delegation"],
    examples=["Find out why the login test fails at midnight, and fix it."],
)


def public_card(
    base_url: str, settings: Settings, agent: tuple[str, str] | None = None, token_urls: TokenUrls = ()
) -> AgentCard:
    """The gateway's card, or that of a (project, name). Anyone may read it, so nothing in it comes from the store."""
    card = AgentCard(
        name=agent[1] if agent else "Handoff",
        description=_AGENT_DESCRIPTION if agent else _DESCRIPTION,
        version=_VERSION,
        supported_interfaces=_interfaces(base_url, settings, agent),
        capabilities=AgentCapabilities(streaming=True, push_notifications=True, extended_agent_card=True),
        default_input_modes=_MODES,
        default_output_modes=_MODES,
        skills=[_DELEGATE],
    )
    card.capabilities.extensions.add(
        uri=extension.URI,
        description="A task's metadata carries the handoff's packet, its true state and its lease.",
        params={"schema": base_url + extension.SCHEMA_PATH},
    )
    if not settings.no_auth:
        declare_security(card, settings, token_urls)
    return card


def agent_card(
    base_url: str, settings: Settings, address: tuple[str, str], agent: Agent, token_urls: TokenUrls = ()
) -> AgentCard:
    """An agent's extended card: the public one, with what the directory says of it."""
    card = public_card(base_url, settings, address, token_urls)
    card.name, card.description = agent.name, agent.description or card.description
    for skill in agent.skills:
        # A2A requires each of these fields, and an id only once.
        skill_id = skill.name
        while any(skill_id == listed.id for listed in card.skills):
            skill_id += "_"
        card.skills.add(
            id=skill_id, name=skill.name, description=skill.description or skill.name, tags=skill.tags or [skill.name]
        )
    return card


def gateway_card(base_url: str, settings: Settings, token_urls: TokenUrls = ()) -> AgentCard:
    """The gateway's extended card: the public one, with a skill for each operation."""
    card = public_card(base_url, settings, None, token_urls)
    for name, operation in OPERATIONS.items():
        required = {field: "..." for field, about in operation.request.model_fields.items() if about.is_required()}
        card.skills.add(
            id=name,
            name=name.replace("_", " ").capitalize(),
            description=operation.summary,
            tags=["handoff", operation.scope],
            examples=[dump_json({"operation": name, **required})],
            input_modes=["application/json", "text/plain"],
            output_modes=["application/json", "text/plain"],
        )
    return card


def _interfaces(base_url: str, settings: Settings, agent: tuple[str, str] | None) -> Iterator[AgentInterface]:
    current, older = PROTOCOL_VERSIONS
    prefix = f"/agents/{quote(agent[0], safe='')}/{quote(agent[1], safe='')}" if agent else ""
    url = base_url + prefix + JSONRPC_PATH
    yield AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version=current)
    yield AgentInterface(url=url, protocol_binding="HTTP+JSON", protocol_version=current)
    if settings.grpc_port:
        host = urlsplit(base_url).hostname or ""
        address = settings.grpc_public_address or f"{f'[{host}]' if ':' in host else host}:{settings.grpc_port}"
        tenant = "/".join(agent or ())
        yield AgentInterface(url=address, protocol_binding="GRPC", protocol_version=current, tenant=tenant)
    yield AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version=older)
