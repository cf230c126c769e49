"""The gateway's Agent Cards."""

from importlib.metadata import version

from a2a.types import (
    AgentCapabilities,
    AgentCard,
    AgentInterface,
    AgentSkill,
    HTTPAuthSecurityScheme,
    SecurityRequirement,
    SecurityScheme,
    StringList,
)

from handoff.gateway.json_input import dump_json
from handoff.gateway.operations import OPERATIONS

JSONRPC_PATH = "/a2a"
PROTOCOL_VERSIONS = ("1.0", "0.3")
"""In order of preference."""

_MODES = ("text/plain", "application/json", "*/*")
_BEARER = SecurityScheme(
    http_auth_security_scheme=HTTPAuthSecurityScheme(scheme="bearer", description="From `handoff token create`.")
)
_DELEGATE = AgentSkill(
    id="delegate",
    name="Delegate work",
    description="Send text, data or files. They become a handoff that another agent takes; the task gives its result.",
    tags=["handoff", "delegation"],
    examples=["Find out why the login test fails at midnight, and fix it."],
)


def public_card(base_url: str, *, needs_token: bool) -> AgentCard:
    """Anyone may read this card, so nothing in it comes from the store."""
    card = AgentCard(
        name="Handoff",
        description="Carries unfinished work from one agent to the next, even if the next is not running yet.",
        version=version("handoff-gateway"),
        supported_interfaces=[
            AgentInterface(url=base_url + JSONRPC_PATH, protocol_binding="JSONRPC", protocol_version=protocol)
            for protocol in PROTOCOL_VERSIONS
        ],
        capabilities=AgentCapabilities(streaming=True, push_notifications=False, extended_agent_card=True),
        default_input_modes=_MODES,
        default_output_modes=_MODES,
        skills=[_DELEGATE],
    )
    if needs_token:
        card.security_schemes["bearer"].CopyFrom(_BEARER)
        card.security_requirements.append(SecurityRequirement(schemes={"bearer": StringList()}))
    return card


def extended_card(base_url: str, *, needs_token: bool) -> AgentCard:
    """The public card, with a skill for each operation."""
    card = public_card(base_url, needs_token=needs_token)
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
