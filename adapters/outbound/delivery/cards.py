"""Reading a remote agent's card."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import httpx
from a2a.client import ClientConfig, ClientFactory
from a2a.types import AgentCard, GetExtendedAgentCardRequest
from google.protobuf.json_format import MessageToDict

from handoff.adapters.outbound.card_fetching import NeedsCredential, NotGiven, get_card, get_keys, is_web_url
from handoff.adapters.outbound.delivery import trust
from handoff.adapters.outbound.delivery.client import BINDINGS
from handoff.adapters.outbound.delivery.credentials import credentials_in
from handoff.adapters.outbound.delivery.errors import DeliveryError, NoToken
from handoff.adapters.outbound.http import OutboundRefused, http_client
from handoff.adapters.outbound.proxy import ProxyFailed
from handoff.agent_card import reading, verifying
from handoff.gateway.app import Gateway
from handoff.gateway.auth.agents.api import LONGEST_DESCRIPTION, MOST_SKILLS, Remote
from handoff.gateway.base.errors import InvalidInput, Unavailable
from handoff.gateway.base.json_input import dump_json, screen
from handoff.gateway.base.redaction import redact_text
from handoff.gateway.base.settings import Settings

Json = dict[str, Any]

_LONGEST_LABEL = 200
_LONGEST_PROSE = 20_000
_LARGEST_CARD = 256 * 1024
"""In characters of JSON. Skills that do not fit are left out."""
_EXACT = ("supportedInterfaces", "capabilities", "defaultInputModes", "defaultOutputModes", "inputModes", "outputModes")
_NOT_KEPT = ("signatures", "securitySchemes", "securityRequirements")


class _Guarded(DeliveryError):
    """The card is not given without a credential."""


async def read_as_gateway(gateway: Gateway, remote: Remote) -> Json:
    """Do as `read` does, with the agent's credential. A token is only asked for if the card needs one."""

    async def reading_with(headers: dict[str, str]) -> Json:
        async with http_client(gateway.settings, headers=headers) as http:
            return await read(http, remote.model_copy(update={"headers": headers}), gateway.settings)

    if not (remote.oauth and remote.oauth.auth == "client_credentials"):
        return await reading_with(remote.headers)
    from handoff.adapters.outbound.delivery.oauth import own_token  # authlib is slow to import.

    public = None
    with suppress(_Guarded):
        public = await reading_with({})
        if not public["full_card"].get("capabilities", {}).get("extendedAgentCard"):
            return public
    try:
        token = await own_token(gateway, remote.subject, remote.oauth)
    except NoToken:
        if public:
            return public
        raise
    return await reading_with({"Authorization": f"Bearer {token.value}"})


async def read(http: httpx.AsyncClient, remote: Remote, settings: Settings) -> Json:
    """Fetch and verify an agent's card, and return NOTE_CARD's arguments other than `card_url` and `terms`.

    `full_card` is the extended card if our credential may read it, and `public_card` is then the other.
    Raises `DeliveryError` as `fetch` and `trust.check` do.
    """
    card = await fetch(http, remote.card_url, settings)
    named, credentials = {"named": trust.check(card, remote).model_dump()}, credentials_in(remote.headers)
    public = await asyncio.to_thread(_to_keep, card, credentials, settings)
    if card.capabilities.extended_agent_card:
        config = ClientConfig(httpx_client=http, supported_protocol_bindings=list(BINDINGS))
        with suppress(Exception):  # The public card will do.
            async with asyncio.timeout(settings.outbound_timeout):
                extended = (
                    await ClientFactory(config).create(card).get_extended_agent_card(GetExtendedAgentCardRequest())
                )
            full = await asyncio.to_thread(_to_keep, _completed(extended, card), credentials, settings)
            return _profile(full) | named | {"full_card": full, "public_card": public}
    return _profile(public) | named | {"full_card": public}


async def fetch(http: httpx.AsyncClient, card_url: str, settings: Settings) -> AgentCard:
    """Return an agent's verified public card.

    Nothing of the work has been sent yet, so a card that cannot be had only means that the agent is away.
    """
    try:
        served, _ = await get_card(http, card_url)
        card = reading.parse(served)
        if key_sets := verifying.key_set_urls(served):
            verifying.verify(served, await _keys(key_sets, settings))
    except httpx.ReadTimeout:
        raise DeliveryError("away", "Its card did not arrive in time (outbound_timeout).") from None
    except NeedsCredential as error:
        raise _Guarded("away", error.message, is_up=True) from None
    except (NotGiven, Unavailable, verifying.Unverified) as error:
        raise DeliveryError("away", error.message) from None
    except reading.NotACard as error:
        raise DeliveryError("away", f"Its URL does not give a valid Agent Card: {error.fault}.") from None
    reading.normalize_interfaces(card)
    usable = [interface for interface in card.supported_interfaces if interface.protocol_binding in BINDINGS]
    if not usable:
        field = "`supportedInterfaces` (before A2A 1.0, `preferredTransport`)"
        raise DeliveryError("away", f"Its card offers neither JSON-RPC nor HTTP+JSON in {field}.")
    if not any(is_web_url(interface.url) for interface in usable):
        raise DeliveryError(
            "away", "Its card's endpoint, `url`, must be a whole URL that starts with http:// or https://."
        )
    for interface in usable:
        if not is_web_url(interface.url):
            card.supported_interfaces.remove(interface)
    return card


async def _keys(urls: list[str], settings: Settings) -> list[verifying.Json]:
    try:
        async with http_client(settings) as anonymous:  # The card may name any host for its keys.
            return await get_keys(anonymous, urls)
    except (InvalidInput, Unavailable, OutboundRefused, ProxyFailed) as error:
        cause = str(error)
    except httpx.HTTPError:
        cause = "Its server cannot be reached, or did not answer in time."
    raise DeliveryError("away", f"The key set that its card's signature names (`jku`) cannot be had. {cause}")


def _completed(extended: AgentCard, public: AgentCard) -> AgentCard:
    """Fill the gaps of an extended card. Only the public one was verified, so it alone says where work goes."""
    own, fallback = MessageToDict(extended), MessageToDict(public)
    capabilities = fallback.get("capabilities", {}) | own.get("capabilities", {})
    return reading.parse(
        fallback | own | {"capabilities": capabilities, "supportedInterfaces": fallback["supportedInterfaces"]}
    )


def _to_keep(card: AgentCard, credentials: Iterable[str], settings: Settings) -> Json:
    """The card as JSON of a bounded size, with its prose masked."""
    try:
        fields = MessageToDict(card)
    except ValueError:
        raise DeliveryError("away", "Its card has a number that is not finite in an extension's `params`.") from None
    skills = fields.pop("skills", [])
    kept: Json = _masked(fields, credentials)
    room = _LARGEST_CARD - len(dump_json(kept))
    if room < 0:
        largest = max(kept, key=lambda name: len(dump_json(kept[name])))
        raise DeliveryError(
            "away", f"Its card's `{largest}` is too large: a card may have {_LARGEST_CARD:,} characters."
        )
    kept["skills"] = []
    for skill in skills:
        room -= len(dump_json(skill := _masked(skill, credentials)))
        if room < 0:
            break
        kept["skills"].append(skill)
    try:
        screen(kept, settings.max_nesting - 1)  # As an argument it is one level deeper.
    except InvalidInput as error:
        raise DeliveryError("away", f"Its card cannot be kept: {error.message}") from None
    return kept


def _masked(value: Any, credentials: Iterable[str]) -> Any:
    if isinstance(value, dict):
        return {
            name: item if name in _EXACT else _masked(item, credentials)
            for name, item in value.items()
            if name not in _NOT_KEPT
        }
    if isinstance(value, list):
        return [_masked(item, credentials) for item in value]
    for credential in credentials:  # An agent may repeat what it was sent.
        value = value.replace(credential, "[credential]")
    return redact_text(value.replace("\0", ""))[:_LONGEST_PROSE]


def _profile(card: Json) -> Json:
    """What the directory lists and searches."""
    skills = [
        {
            "name": name,
            "description": _cut(skill.get("description"), LONGEST_DESCRIPTION),
            "tags": [_cut(tag, _LONGEST_LABEL) for tag in skill.get("tags", [])[:50]],
        }
        for skill in card["skills"][:MOST_SKILLS]
        if (name := _cut(skill.get("name"), _LONGEST_LABEL) or _cut(skill.get("id"), _LONGEST_LABEL))
    ]
    return {"description": _cut(card.get("description"), LONGEST_DESCRIPTION), "skills": skills}


def _cut(text: str | None, length: int) -> str:
    return (text or "")[:length].strip()
