"""The gateway's Agent Cards."""

from collections.abc import Iterator
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

from a2a.types import AgentCapabilities, AgentCard, AgentInterface, AgentSkill
from google.protobuf.json_format import ParseDict

from handoff.agent_card import extension
from handoff.agent_card.security import TokenUrls, declare_security
from handoff.gateway.auth.agents.api import AgentDetails, agent_path
from handoff.gateway.base.json_input import dump_json
from handoff.gateway.base.redaction import redact
from handoff.gateway.base.settings import Settings
from handoff.gateway.registry import SKILLS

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
# A model sends an example as text, where only a slash command calls an operation. In this order they work as they are.
_LEADING = {
    "create": (
        "Save unfinished work as a handoff that another agent can resume later, and get its code.",
        '/create {"name": "login-fix", "goal": "Fix the login test", "next_steps": ["Freeze the clock"]}',
        "/create The export times out above 10,000 rows. Next, try streaming them.",
    ),
    "get": ("Read a handoff by its code, name or id, with its state and any result.", "/get login-fix"),
    "search": ("Find handoffs by the words in them.", "/search login test"),
    "resume": ("Take an open handoff, by its code, name or id, and get a brief to carry on from.", "/resume login-fix"),
}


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
        skills=[_DELEGATE] if agent else [_DELEGATE, *map(_operation_skill, _LEADING)],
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
    base_url: str, settings: Settings, address: tuple[str, str], agent: AgentDetails, token_urls: TokenUrls = ()
) -> AgentCard:
    """Return an agent's real card, with the gateway's interfaces and security. Empty details give the public card."""
    card = public_card(base_url, settings, address, token_urls)
    if agent.card:
        return _in_front_of(agent.card, card)
    card.name, card.description = agent.name or card.name, agent.description or card.description
    del card.skills[:]
    taken = {_DELEGATE.id}
    for skill in agent.skills:
        # A2A requires each of these fields, and an id only once.
        skill_id = skill.name
        while skill_id in taken:
            skill_id += "_"
        taken.add(skill_id)
        card.skills.add(
            id=skill_id, name=skill.name, description=skill.description or skill.name, tags=skill.tags or [skill.name]
        )
    card.skills.append(_DELEGATE)
    return card


def gateway_card(base_url: str, settings: Settings, token_urls: TokenUrls = ()) -> AgentCard:
    """Return the gateway's extended card: the public one, then a skill for each other operation."""
    card = public_card(base_url, settings, None, token_urls)
    card.skills.extend(_operation_skill(name) for name in SKILLS if name not in _LEADING)
    return card


def _in_front_of(remote: dict[str, Any], ours: AgentCard) -> AgentCard:
    """The remote agent's card, but for what is true of the gateway's endpoint: how to call it, and what it can do."""
    card = AgentCard()
    ParseDict(remote | {"capabilities": None}, card, ignore_unknown_fields=True)
    card.supported_interfaces.extend(ours.supported_interfaces)
    card.security_requirements.extend(ours.security_requirements)
    for name, scheme in ours.security_schemes.items():
        card.security_schemes[name].CopyFrom(scheme)
    extensions, _ = redact(remote.get("capabilities", {}).get("extensions", []))  # They are stored exact.
    # Behind it may be another gateway, whose handoff extension ends here.
    ParseDict({"extensions": [each for each in extensions if each.get("uri") != extension.URI]}, card.capabilities)
    card.capabilities.MergeFrom(ours.capabilities)
    return card


def _operation_skill(name: str) -> AgentSkill:
    operation = SKILLS[name]
    required = {field: "..." for field, about in operation.request.model_fields.items() if about.is_required()}
    description, *examples = _LEADING.get(name) or (operation.summary, dump_json({"operation": name, **required}))
    if name in _LEADING:
        description += f' Send the text /{name} as in the examples, or a data part with "operation": "{name}".'
    return AgentSkill(
        id=name,
        name=name.replace("_", " ").capitalize(),
        description=description,
        tags=["handoff", operation.scope],
        examples=examples,
        input_modes=["application/json", "text/plain"],
        output_modes=["application/json", "text/plain"],
    )


def _interfaces(base_url: str, settings: Settings, agent: tuple[str, str] | None) -> Iterator[AgentInterface]:
    current, older = PROTOCOL_VERSIONS
    prefix = agent_path(*agent) if agent else ""
    url = base_url + prefix + JSONRPC_PATH
    yield AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version=current)
    yield AgentInterface(url=url, protocol_binding="HTTP+JSON", protocol_version=current)
    if settings.grpc_port:
        host = urlsplit(base_url).hostname or ""
        address = settings.grpc_public_address or f"{f'[{host}]' if ':' in host else host}:{settings.grpc_port}"
        tenant = "/".join(agent or ())
        yield AgentInterface(url=address, protocol_binding="GRPC", protocol_version=current, tenant=tenant)
    yield AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version=older)
