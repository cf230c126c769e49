"""How the gateway proves itself to a remote agent: with a fixed header, or as an OAuth client. Both are sealed."""

from typing import Any
from urllib.parse import urlsplit

from handoff.gateway.auth.agents.api import AgentRequest, OAuthClient
from handoff.gateway.auth.tables import AgentRow
from handoff.gateway.base.destinations import check_url
from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.engine.call import Call, Write

_PURPOSE = "agent credentials"
_OAUTH_PURPOSE = "agent oauth clients"
_GRANTS = ("client_credentials", "token_exchange")
_OAUTH_FIELDS = tuple(name for name in OAuthClient.model_fields if name != "auth")


def headers(call: Call, row: AgentRow) -> dict[str, str]:
    if not row.credentials:
        return {}
    name, _, value = call.key.unseal(_PURPOSE, row.credentials).decode().partition(":")
    return {name: value}


def oauth_client(call: Call, row: AgentRow) -> OAuthClient | None:
    return OAuthClient.model_validate_json(call.key.unseal(_OAUTH_PURPOSE, row.oauth)) if row.oauth else None


def shown(call: Call, row: AgentRow) -> dict[str, Any]:
    """Return the settings without their secrets, under the names that `agent_add` takes."""
    if client := oauth_client(call, row):
        return client.model_dump(exclude={"client_secret"})
    for name, value in headers(call, row).items():
        return {"auth": "static", "header": None if name == "Authorization" and " " in value else name}
    return {"auth": "none"}


def change(write: Write, row: AgentRow, request: AgentRequest) -> bool:
    """Store what the request says of them, and return whether that is anything new."""
    before = headers(write, row), oauth_client(write, row)
    given = request.model_dump(include=set(_OAUTH_FIELDS), exclude_none=True)
    auth = request.auth or ("static" if request.credential else shown(write, row)["auth"])
    if request.header and not request.credential and request.header != shown(write, row).get("header"):
        raise InvalidInput("credential: give the value to send in that header.", field="credential")
    if request.credential and auth != "static":
        raise InvalidInput(f"credential: it has no use when auth is {auth}. Leave one out.", field="credential")
    if auth not in _GRANTS and (field := next((name for name, value in given.items() if value), None)):
        raise InvalidInput(f"{field}: this is for OAuth, so set auth to {' or '.join(_GRANTS)}.", field=field)
    if auth == "static" and not (request.credential or row.credentials):
        raise InvalidInput("credential: give the token that the agent wants, or another auth.", field="credential")

    changes: dict[str, str | None] = {"credentials": row.credentials if auth == "static" else None, "oauth": None}
    if request.credential:
        changes["credentials"] = write.key.seal(_PURPOSE, _header_line(request.credential, request.header).encode())
    elif auth in _GRANTS:
        client = _changed_client(write, before[1], given | {"auth": auth})
        changes["oauth"] = write.key.seal(_OAUTH_PURPOSE, client.model_dump_json().encode())
    write.tx.update(AgentRow, row, **changes)
    return before != (headers(write, row), oauth_client(write, row))


def _header_line(credential: str, header: str | None) -> str:
    if header:
        return f"{header}:{credential}"
    return f"Authorization:{'' if ' ' in credential else 'Bearer '}{credential}"  # With a space, it names its scheme.


def _changed_client(call: Call, before: OAuthClient | None, given: dict[str, str]) -> OAuthClient:
    fields = before.model_dump() if before else {}
    if url := given.get("token_url"):
        check_url(url, call.settings, "token_url")
        if before and before.token_url and urlsplit(url)[:2] != urlsplit(before.token_url)[:2]:
            del fields["client_secret"]  # It was for another server.
    fields = {name: value for name, value in (fields | given).items() if value}
    for name in ("client_id", "client_secret"):
        if name not in fields:
            raise InvalidInput(f"{name}: give the one that the token endpoint issued for the gateway.", field=name)
    if fields["auth"] == "token_exchange" and not fields.keys() & {"audience", "resource"}:
        raise InvalidInput(
            "audience: give the agent's audience or resource at the provider, so that tokens are for it alone.",
            field="audience",
        )
    return OAuthClient(**fields)
