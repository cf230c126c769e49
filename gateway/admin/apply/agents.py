"""A project's `agents`. An entry's keys are the arguments of `agent_add`, which is sent only those that differ."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import bindparam, select

from handoff.gateway.admin.apply import entries
from handoff.gateway.admin.apply.api import KEEP
from handoff.gateway.admin.apply.entries import Place
from handoff.gateway.admin.apply.run import Run, compare
from handoff.gateway.auth.agents import credentials, instances, policy, presence, remotes
from handoff.gateway.auth.agents.api import AgentChange, AgentRequest, OAuthClient, Policy
from handoff.gateway.auth.agents.policy import EVERYONE
from handoff.gateway.auth.agents.presence import agents
from handoff.gateway.auth.tables import AgentRow
from handoff.gateway.base.agent_names import addresses
from handoff.gateway.base.json_input import parse_json
from handoff.gateway.base.settings import Settings
from handoff.gateway.delivery import directory, policies
from handoff.gateway.engine.call import Call
from handoff.gateway.store.sql import Query

Fields = dict[str, Any]
"""An agent's settings, without those that have their defaults."""

_FIRST = ("description", "skills", "card_url")
_KEYS = list(dict.fromkeys([*_FIRST, *entries.keys_of(AgentRequest)]))
_SECRETS = AgentRequest.credentials
_OAUTH = tuple(OAuthClient.model_fields)
_PROOF = ("credential", "header", *_OAUTH)
"""How the gateway proves itself to a remote agent. These are stored together."""
_DEFAULTS: Fields = {
    **dict.fromkeys(Policy.model_fields, 0),
    **{"callers": [EVERYONE], "workers": [EVERYONE], "approvers": [], "tasks": "project", "approval": False},
    **{"description": "", "skills": [], "public": False, "instances": [], "confirmed_urls": []},
    **{"client_auth": "basic", "audience": "", "resource": "", "scope": ""},
}
"""What `agent_add` takes for a field's default. `_defaults` adds those that depend on another field."""
_HARMLESS_TO_DROP = ("description", "skills", "public")
"""Dropping any other field lifts a rule or loses something, and so counts as a removal."""
_IN_PROJECT = Query(
    lambda: (
        select(agents).where(agents.c.project_id == bindparam("project_id"), agents.c.key != "").order_by(agents.c.key)
    )
)


class Entry(NamedTuple):
    place: Place
    request: AgentRequest
    kept_secrets: list[str]


def declared(place: Place, value: Any, settings: Settings) -> list[Entry]:
    found: dict[tuple[str, ...], Entry] = {}
    for name, given in entries.table(place, value).items():
        fields = dict(entries.table(place / name, given, _KEYS))
        kept = [key for key in _SECRETS if fields.get(key) == KEEP and fields.pop(key)]
        if isinstance(skills := fields.get("skills"), list):
            fields["skills"] = [{"name": skill} if isinstance(skill, str) else skill for skill in skills]
        request = entries.request(place / name, AgentRequest, {"name": name} | fields, settings)
        if twin := found.get(addresses(request.name)):
            raise (place / name).mistake(f"this is another spelling of {twin.request.name}. Declare it once.")
        found[addresses(request.name)] = Entry(place / name, request, kept)
    return list(found.values())


def export(call: Call, project_id: str) -> dict[str, Fields]:
    return {
        row.name: {key: KEEP if key in _SECRETS else value for key, value in _present(call, row).items()}
        for row in _listed(call, project_id)
    }


def _listed(call: Call, project_id: str) -> list[AgentRow]:
    """An agent with no settings that has listed itself by claiming work would only do so again."""
    rows = call.tx.rows(AgentRow, _IN_PROJECT, project_id=project_id)
    return [row for row in rows if not row.contact_at or _present(call, row)]


def _present(call: Call, row: AgentRow) -> Fields:
    client = credentials.oauth_client(call, row)
    fields = {
        "description": row.description,
        "skills": parse_json(row.skills or "[]"),
        "card_url": row.card_url,
        "instances": [each.card_url for each in instances.of(row)],
        "confirmed_urls": remotes.confirmed_urls(row),
        "credential": next(iter(credentials.headers(call, row).values()), None),
        "client_secret": client.client_secret if client else None,
        "secrets": row.secrets or "mask",
        "public": bool(row.public),
    }
    return _plain(call, fields | credentials.shown(call, row) | policy.parse(row.policy).model_dump())


def _plain(call: Call, given: Fields) -> Fields:
    """Two ways to write the same settings give the same result."""
    fields = {key: value for key, value in given.items() if value is not None}
    fields |= {key: policies.as_stored(call, key, fields[key]) for key in Policy.model_fields if key in fields}
    skills = [{key: value for key, value in skill.items() if value} for skill in fields.get("skills", ())]
    fields["skills"] = [skill["name"] if len(skill) == 1 else skill for skill in skills]
    fields["instances"] = [url for url in dict.fromkeys(fields.get("instances", ())) if url != fields.get("card_url")]
    if credential := fields.get("credential"):
        if "header" not in fields and " " not in credential:
            fields["credential"] = f"Bearer {credential}"
        elif fields.get("header") == "Authorization" and " " in credential:
            del fields["header"]
    defaults = _defaults(fields)
    return {key: fields[key] for key in _KEYS if fields.get(key) not in (None, defaults.get(key))}


def _defaults(fields: Fields) -> Fields:
    return _DEFAULTS | {
        "secrets": "pass" if "card_url" in fields else "mask",
        "auth": "static" if "credential" in fields else "none",
    }


def _dropped(entry: Entry, before: Fields) -> Fields:
    """Return the settings that the entry leaves out, and that only pruning takes away."""
    request = entry.request
    settled = {*request.model_fields_set, *entry.kept_secrets, *_HARMLESS_TO_DROP}
    if request.credential or request.auth == "none":  # To give one kind of proof is to give up the others.
        settled.update(_PROOF)
    elif request.auth:
        settled.update(_OAUTH if request.auth == "static" else ("credential", "header"))
    return {key: value for key, value in before.items() if key not in settled}


def apply(run: Run, place: Place, listed: list[Entry]) -> None:
    keys = {_apply(run, entry).key for entry in listed}
    for row in _listed(run.call, run.project_id):
        if row.key not in keys:
            if run.prune:
                _remove(run, place / row.name, row)
            run.removes("remove", "agent", row.name)


def _apply(run: Run, entry: Entry) -> AgentRow:
    call, place, request = run.call, entry.place, entry.request
    row = presence.find(call, run.project_id, request.name)
    before = _present(call, row) if row else {}
    if absent := next((key for key in entry.kept_secrets if key not in before), None):
        raise (place / absent).mistake("none is stored here to keep. Say where to read it.")
    stated = request.model_dump(mode="json", exclude_unset=True) | {key: before[key] for key in entry.kept_secrets}
    pruned = _plain(call, stated)
    wanted = pruned if run.prune else _plain(call, _dropped(entry, before) | stated)
    if row and "card_url" in before and "card_url" not in wanted:  # No operation makes a remote agent local.
        _remove(run, place, row)
        run.did("remove", "agent", row.name)
        row, before = None, {}
    if row is None or wanted != before:
        action = "change" if row else "add"
        with run.changing(place) as write:
            for fields in _requests(request, before, wanted):
                directory.add(write, AgentRequest(name=request.name, project_id=run.project_id, **fields))
        row = presence.enrol(write, run.project_id, request.name)
        if missed := compare(_present(call, row), wanted):  # Or each later run would find the same difference.
            problem = "this cannot be done with the stored secret, which is for the present address and settings."
            raise (place / missed[0].name).mistake(f"{problem} Say where to read it.")
        run.did(action, "agent", row.name, fields=compare(before, wanted, _SECRETS))
    if wanted != pruned:
        run.withholds("change", "agent", row.name, fields=compare(wanted, pruned, _SECRETS))
    return row


def _requests(request: AgentRequest, before: Fields, wanted: Fields) -> Iterator[Fields]:
    """Yield the arguments of `agent_add`. A stored secret is never among them, or it could follow a new `card_url`."""
    stored = {key: value for key, value in wanted.items() if key not in _SECRETS}
    values = _defaults(wanted) | stored | request.model_dump(exclude_unset=True)
    keys = {key for key in _KEYS if before.get(key) != wanted.get(key)}
    if "card_url" in keys:  # Becoming remote resets `secrets`.
        keys |= request.model_fields_set & {"secrets"}
    if keys.intersection(_PROOF) or ("card_url" in keys and request.model_fields_set.intersection(_SECRETS)):
        keys = keys.difference(_PROOF) | {"auth", *(key for key in _PROOF if key in wanted)}
        keys |= before.keys() & _OAUTH if "client_id" in wanted else set()
    if "token_url" in before and "token_url" not in wanted and request.client_secret:
        yield {"auth": "none"}  # The only way to forget it.
    yield {key: values.get(key) for key in keys}


def _remove(run: Run, place: Place, row: AgentRow) -> None:
    with run.changing(place) as write:
        directory.remove(write, AgentChange(name=row.name, project_id=run.project_id))
