"""Reading others' cards, in any version of A2A. Near misses are mended, and a real fault names its field."""

import re
from copy import deepcopy
from typing import Any

from a2a.types import AgentCard
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.json_format import ParseError

from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.base.json_input import field_path

Path = tuple[str | int, ...]

_SECURITY = ("securitySchemes", "securityRequirements", "security")
_OLD_NAMES = {
    "protocol_version": "protocolVersion",
    "preferred_transport": "preferredTransport",
    "additional_interfaces": "additionalInterfaces",
    "supports_authenticated_extended_card": "supportsAuthenticatedExtendedCard",
}
_BINDINGS = {"JSONRPC": "JSONRPC", "HTTPJSON": "HTTP+JSON", "REST": "HTTP+JSON", "GRPC": "GRPC"}
_BEFORE_0_3 = re.compile(r"0\.[0-2](\.|$)")
_UNREADABLE = (ParseError, ValueError, TypeError, OverflowError, RecursionError)


class NotACard(InvalidInput):
    """A document that is no Agent Card. The message names the field, and quotes no value."""

    def __init__(self, fault: str) -> None:
        super().__init__(f"This is not an Agent Card: {fault}.")
        self.fault = fault


def parse(card: Any) -> AgentCard:
    """Return a 1.0, 0.3 or 0.2 card as the SDK's client reads it. This view is what a signature vouches for."""
    from a2a.client.card_resolver import parse_agent_card  # Loads all of the SDK's client.

    if not isinstance(card, dict):
        raise NotACard("it must be a JSON object")
    try:
        mended = _with_interfaces(_mend_object(card, AgentCard.DESCRIPTOR, ()))
        plain = _without_security(mended) | {"skills": [_without_security(each) for each in mended.get("skills", ())]}
        parsed = parse_agent_card(deepcopy(plain))
    except _UNREADABLE:
        raise NotACard("an extension's `params` or a signature's `header` holds what A2A cannot carry") from None
    try:
        parsed = parse_agent_card(deepcopy(mended))
    except _UNREADABLE:
        if parsed.signatures:  # Otherwise it does no harm: the credential is the one that an admin gave.
            raise NotACard("`securitySchemes` or a list of security requirements is malformed") from None
    if not parsed.name:
        raise NotACard("it needs a `name`")
    if not parsed.supported_interfaces:
        raise NotACard("it needs `supportedInterfaces` or a `url`")
    return parsed


def normalize_interfaces(card: AgentCard) -> None:
    """Spell each binding as A2A does, and call an agent from before 0.3 as 0.3, which has the same methods.

    It changes signed fields, so verify first.
    """
    for interface in card.supported_interfaces:
        spelled = re.sub("[^A-Z]", "", interface.protocol_binding.upper()) or "JSONRPC"
        interface.protocol_binding = _BINDINGS.get(spelled, interface.protocol_binding)
        if _BEFORE_0_3.match(interface.protocol_version):
            interface.protocol_version = "0.3"


def _with_interfaces(card: dict[str, Any]) -> dict[str, Any]:
    """Check the fields that named the endpoints before 1.0. The SDK makes interfaces of them."""
    card = {_OLD_NAMES.get(name, name): value for name, value in card.items()}
    if card.get("supportedInterfaces"):
        return card
    card.pop("supportedInterfaces", None)
    for name, default in (("url", ""), ("preferredTransport", "JSONRPC"), ("protocolVersion", "0.3")):
        card[name] = _text(card.get(name) or default, (name,))
    others = card.get("additionalInterfaces", [])
    if not (isinstance(others, list) and all(isinstance(other, dict) for other in others)):
        raise _fault(("additionalInterfaces",), "a list of objects")
    card["additionalInterfaces"] = [
        {name: _text(other.get(name) or "", ("additionalInterfaces", index, name)) for name in ("url", "transport")}
        for index, other in enumerate(others)
    ]
    return card


def _mend_object(given: Any, message: Descriptor, path: Path) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise _fault(path, "an object")
    if message.full_name == "google.protobuf.Struct":
        return given
    mended = {}
    for name, value in given.items():
        field = message.fields_by_camelcase_name.get(name) or message.fields_by_name.get(name)
        if value is None:
            continue
        if field and given.get(field.json_name) not in (None, value):
            raise _fault((*path, field.json_name), "given once, in one spelling")
        if field is None or field.json_name in _SECURITY:
            mended[field.json_name if field else name] = value
        elif field.is_repeated:
            items = enumerate(value if isinstance(value, list) else [value])
            mended[field.json_name] = [
                _mend(item, field, (*path, name, index)) for index, item in items if item is not None
            ]
        else:
            mended[field.json_name] = _mend(value, field, (*path, name))
    return mended


def _mend(value: Any, field: Any, path: Path) -> Any:
    if field.message_type:
        if field.name == "provider" and isinstance(value, str):
            return {"organization": value}
        return _mend_object(value, field.message_type, path)
    if field.type != FieldDescriptor.TYPE_BOOL:
        return _text(value, path)
    if value not in (True, False, "true", "false"):
        raise _fault(path, "true or false")
    return value in (True, "true")


def _text(value: Any, path: Path) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise _fault(path, "a string")
    if re.search("[\ud800-\udfff]", text := str(value)):
        raise _fault(path, "Unicode text, without half of a surrogate pair")
    return text


def _without_security(holder: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in holder.items() if name not in _SECURITY}


def _fault(path: Path, expected: str) -> NotACard:
    return NotACard(f"`{field_path(path)}` must be {expected}")
