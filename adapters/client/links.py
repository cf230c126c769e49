"""A client for links. It sends no token of the user's, follows no redirect and opens no store."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import httpx

from handoff.adapters.client.transport import http_client, no_answer
from handoff.gateway.base.errors import HandoffError, InvalidInput, NotFound, Unavailable
from handoff.gateway.base.files import create_private_file
from handoff.gateway.base.models import Model
from handoff.gateway.sharing import tokens
from handoff.gateway.sharing.api import Links, Shared, SharedPacket

Replied = TypeVar("Replied", bound=Model)

_LINK = re.compile(r"<?(https?://[^\s?#]+)/s/([\w-]+)(?:\.md|\.json|\.html)?/?(?:[?#]\S*)?[>.,]*", re.ASCII)
_MOST_BYTES = 8 * 1024 * 1024


class Address(NamedTuple):
    gateway: str
    token: str

    @property
    def link_id(self) -> str:
        return tokens.link_id(self.token)


class RevokeKey(Model):
    """What ends an anonymous link. Kept on the machine that made an anonymous link. The link itself is not."""

    gateway: str
    link_id: str
    handoff_id: str
    key: str


def parse(text: str) -> Address | None:
    match = _LINK.fullmatch(text.strip())
    return Address(match[1], match[2]) if match else None


def read(address: Address) -> SharedPacket:
    return _ask(SharedPacket, "GET", address.gateway, f"/s/{address.token}.json")


def post(home: Path, gateway: str, handoff_id: str, packet: SharedPacket, expires_in: str | None) -> Shared:
    fields = packet.model_dump(
        mode="json", exclude_defaults=True, exclude={"notices", "version", "shared_at", "expires_at"}
    )
    shared = _ask(Shared, "POST", gateway, "/s", json=fields | ({"expires_in": expires_in} if expires_in else {}))
    address = parse(shared.reached_by(gateway).url or "")
    if not (address and shared.revoke_key):
        raise _not_a_gateway(gateway)
    kept = RevokeKey(gateway=gateway, link_id=address.link_id, handoff_id=handoff_id, key=shared.revoke_key)
    try:
        create_private_file(_file(home, kept.link_id), kept.model_dump_json())
    except OSError as error:
        withdraw(home, kept)
        raise Unavailable(f"The link was withdrawn, as its revoke key cannot be saved: {error.strerror}.") from None
    shared.revoke_key = None
    return shared.at(shared.url or "")


def revoke_keys(home: Path) -> list[RevokeKey]:
    keys = []
    for path in sorted((home / "links").glob("*.json")):
        try:
            keys.append(RevokeKey.model_validate_json(path.read_bytes()))
        except (OSError, ValueError):
            raise InvalidInput(f"{path} is not a revoke key that can be read. Restore or remove it.") from None
    return keys


def withdraw(home: Path, kept: RevokeKey) -> Links:
    try:
        ended = _ask(
            Links, "DELETE", kept.gateway, f"/s/{kept.link_id}", headers={"Authorization": f"Bearer {kept.key}"}
        )
    except NotFound:
        ended = Links(items=[])
    if (file := _file(home, kept.link_id)).is_file():
        file.unlink()
    return ended


def is_running(gateway: str) -> bool:
    try:
        with http_client(gateway, timeout=2) as http:
            return http.get(f"{gateway}/health").is_success
    except httpx.HTTPError:
        return False


def _file(home: Path, link_id: str) -> Path:
    return home / "links" / f"{link_id}.json"


def _ask(reply: type[Replied], method: str, gateway: str, path: str, **given: Any) -> Replied:
    body = bytearray()
    try:
        with http_client(gateway, timeout=30) as http, http.stream(method, gateway + path, **given) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > _MOST_BYTES:
                    raise _not_a_gateway(gateway)
        if response.is_success:
            return reply.model_validate_json(body)
        problem = json.loads(body)
        refusal = HandoffError.from_code(problem["code"], str(problem["detail"]))
    except httpx.HTTPError as error:
        raise no_answer(gateway, error) from None
    except (ValueError, KeyError, TypeError):
        raise _not_a_gateway(gateway) from None
    raise refusal


def _not_a_gateway(gateway: str) -> Unavailable:
    return Unavailable(f"{gateway} did not answer as a Handoff gateway does. Check the URL.")
