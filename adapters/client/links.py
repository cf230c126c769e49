"""A client for links. It sends no token of the user's, follows no redirect and opens no store."""

import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import httpx

from handoff.adapters.client.transport import http_client, no_answer
from handoff.gateway.base.errors import HandoffError, InvalidInput, NotFound, Unavailable
from handoff.gateway.base.files import create_private_file
from handoff.gateway.base.models import Model, Time
from handoff.gateway.sharing import tokens
from handoff.gateway.sharing.api import Link, Links, Shared, SharedPacket

Replied = TypeVar("Replied", bound=Model)

_LINK = re.compile(r"<?(https?://[^\s?#]+)/s/([\w-]+)(?:\.md|\.json|\.html)?/?(?:[?#]\S*)?[>.,]*", re.ASCII)
_MOST_BYTES = 8 * 1024 * 1024
_LONGEST_LIFE = timedelta(days=7)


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
    code: str | None = None
    version: int | None = None
    created_at: Time
    expires_at: Time

    def describe(self) -> Link:
        return Link(**self.model_dump(exclude={"gateway", "key"}), via=self.gateway)


def parse(text: str) -> Address | None:
    match = _LINK.fullmatch(text.strip())
    return Address(match[1], match[2]) if match else None


def read(address: Address) -> SharedPacket:
    return _ask(SharedPacket, "GET", address.gateway, f"/s/{address.token}.json")


def post(home: Path, gateway: str, planned: Shared, expires_in: str | None) -> Shared:
    """Put what a preview showed on another gateway."""
    assert planned.shown and planned.handoff_id
    fields = planned.shown.model_dump(
        mode="json", exclude_defaults=True, exclude={"notices", "version", "shared_at", "expires_at"}
    )
    shared = _ask(Shared, "POST", gateway, "/s", json=fields | ({"expires_in": expires_in} if expires_in else {}))
    address = parse(shared.reached_by(gateway).url or "")
    if not (address and shared.revoke_key):
        raise _not_a_gateway(gateway)
    shared.handoff_id, shared.code, shared.version = planned.handoff_id, planned.code, planned.version
    shared.dropped_citations, shared.notices = planned.dropped_citations, planned.notices + shared.notices
    kept = RevokeKey(
        **shared.model_dump(include={"handoff_id", "code", "version", "expires_at"}),
        gateway=gateway,
        link_id=address.link_id,
        key=shared.revoke_key,
        created_at=datetime.now(UTC),
    )
    try:
        create_private_file(_file(home, kept.link_id), kept.model_dump_json())
    except OSError as error:
        withdraw(home, kept)
        raise Unavailable(f"The link was withdrawn, as its revoke key cannot be saved: {error.strerror}.") from None
    shared.revoke_key = None
    return shared.at(shared.url or "")


def revoke_keys(home: Path) -> list[RevokeKey]:
    """Those of the copies that have not expired, newest first."""
    keys = []
    for path in sorted((home / "links").glob("*.json")):
        try:
            made = datetime.fromtimestamp(path.stat().st_mtime, UTC)  # The first release kept no times.
            times = {"created_at": made, "expires_at": made + _LONGEST_LIFE}
            keys.append(RevokeKey.model_validate(times | json.loads(path.read_bytes())))
        except (OSError, ValueError, TypeError):
            raise InvalidInput(f"{path} is not a revoke key that can be read. Restore or remove it.") from None
    in_force = (kept for kept in keys if kept.expires_at > datetime.now(UTC))
    return sorted(in_force, key=lambda kept: kept.created_at, reverse=True)


def withdraw_all(home: Path, keys: Iterable[RevokeKey]) -> tuple[list[Link], list[tuple[RevokeKey, str]]]:
    """Return the copies that were ended, and those that are still open, each with the reason."""
    ended, still_open = [], []
    for kept in keys:
        try:
            ended += [kept.describe() for _ in withdraw(home, kept).items]
        except HandoffError as error:
            still_open.append((kept, error.message))
    return ended, still_open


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
