"""Between an agent's settings and the boxes of its form. Only what a person changed is sent."""

import base64
import json
from contextlib import suppress
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from starlette.datastructures import FormData

from handoff.adapters.ui.section import PageRequest
from handoff.gateway.auth.agents.api import Agent, AgentRequest
from handoff.gateway.base.errors import InvalidInput

Boxes = dict[str, str]

LABELS = {
    "card_url": "Card URL",
    "description": "Description",
    "skills": "Skills",
    "callers": "Who may call it",
    "workers": "Who may act as it",
    "tasks": "Who reads its tasks",
    "approval": "Approval",
    "approvers": "Who approves",
    "max_active": "Live tasks",
    "max_active_per_caller": "Live tasks from one caller",
    "max_daily": "Tasks a day",
    "max_daily_per_caller": "Tasks a day from one caller",
    "secrets": "Secrets in a conversation",
    "public": "Who sees its card",
    "auth": "Kind of credential",
    "header": "Header",
    "token_url": "Token URL",
    "client_id": "Client id",
    "client_auth": "Send the secret in",
    "audience": "Audience",
    "resource": "Resource",
    "scope": "Scopes",
    "instances": "More instances",
    "confirmed_urls": "Confirmed addresses",
}
CHOICES = {
    "tasks": {"project": "Every member", "caller": "Only the sender, the agent and admins"},
    "approval": {"false": "Not needed", "true": "A person lets each task through"},
    "secrets": {"": "As usual for its kind", "mask": "Masked for both parties", "pass": "Passed to the other party"},
    "public": {"false": "Members", "true": "Anyone"},
    "auth": {
        "none": "None",
        "static": "A fixed token",
        "client_credentials": "OAuth client credentials",
        "token_exchange": "Token exchange, as the caller",
    },
    "client_auth": {"basic": "A Basic header", "post": "The form"},
}
BLANK: Boxes = {name: next(iter(CHOICES.get(name, [""]))) for name in LABELS} | {"callers": "*", "workers": "*"}
_WITH_COMMAS = ("skills", "callers", "workers", "approvers")
_LISTS = (*_WITH_COMMAS, "instances", "confirmed_urls")
_NEVER_EMPTIED = {
    "card_url": "a remote agent keeps one. To make it local, remove it and add it again.",
    "token_url": "give one, or choose None as the kind of credential.",
    "client_id": "give one, or choose None as the kind of credential.",
}
_SEALED_SECONDS = 12 * 3600


def boxes_of(agent: Agent) -> Boxes:
    values = agent.model_dump(include=LABELS.keys() - set(agent.from_card), exclude_none=True)
    if "skills" in values:
        values["skills"] = [skill.name for skill in agent.skills]
    return BLANK | {name: _as_text(value) for name, value in values.items()}


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(value)
    return value.replace("\r\n", "\n") if isinstance(value, str) else json.dumps(value)


def began(visit: PageRequest) -> Boxes:
    """What the boxes held when the form was shown."""
    with suppress(ValueError, TypeError):
        return BLANK | {name: str(text) for name, text in dict(json.loads(visit.typed("began"))).items()}
    return BLANK


def changed(visit: PageRequest) -> Boxes:
    before = began(visit)
    typed = {name: visit.typed(name).strip() for name in LABELS if name in visit.form}
    return {name: text for name, text in typed.items() if text != before[name]}


def arguments(visit: PageRequest, agent: Agent | None) -> dict[str, Any]:
    """Return the arguments of `agent_add` that carry out the form's changes."""
    texts, before = changed(visit), began(visit)
    given: dict[str, Any] = {name: secret for name in AgentRequest.credentials if (secret := _unsealed(visit, name))}
    for name, text in texts.items():
        if not text and name in _NEVER_EMPTIED:
            if name == "card_url" or texts.get("auth") not in ("none", "static"):
                raise InvalidInput(f"{name}: {_NEVER_EMPTIED[name]}", field=name)
        elif name in _LISTS:
            given[name] = _items(text, before[name].split("\n"), at_commas=name in _WITH_COMMAS)
        else:
            given[name] = (text or 0) if name.startswith("max_") else text
    for name in ("callers", "workers"):
        if "*" in given.get(name, ()) and given[name][1:]:
            raise InvalidInput(f"{name}: * is every writer, so the names would limit nothing. Remove it.", field=name)
    if given.get("header") == "" and "credential" not in given and "auth" not in given:
        raise InvalidInput("credential: give it again, to send it as a bearer token.", field="credential")
    if "credential" in given or "header" in given:  # They are stored as one.
        given["header"] = visit.typed("header").strip() or None
    if "card_url" in given:  # Becoming remote would reset it.
        given["secrets"] = visit.typed("secrets") or None
    if "skills" in given:  # The box has only their names.
        known = {skill.name: skill.model_dump() for skill in agent.skills} if agent else {}
        given["skills"] = [known.get(name, name) for name in given["skills"]]
    return given


def _items(text: str, known: list[str], *, at_commas: bool) -> list[str]:
    """An entry that has a comma in it already stays whole."""
    lines = [line.strip() for line in text.split("\n")]
    items = (item for line in lines for item in ([line] if line in known else line.split("," if at_commas else None)))
    return [item.strip() for item in items if item.strip()]


def start_again_from(visit: PageRequest, now: Boxes, revision: str, own: Boxes) -> None:
    """Put the person's own changes on top of the present settings, so that sending again undoes no other."""
    _set(visit, now | own | {"began": json.dumps(now), "revision": revision})


def seal_secrets(visit: PageRequest) -> None:
    """A form that is refused or must be confirmed goes back to the browser. A secret goes with it only sealed."""
    for name in AgentRequest.credentials:
        secret = visit.typed(name).strip()
        kept = "" if visit.typed(f"drop_{name}") else visit.typed(f"sealed_{name}")
        sealed = _cipher(visit).encrypt(secret.encode()).decode() if secret else kept
        _set(visit, {name: "", f"drop_{name}": "", f"sealed_{name}": sealed})


def _unsealed(visit: PageRequest, name: str) -> str | None:
    if not (sealed := visit.typed(f"sealed_{name}")):
        return None
    try:
        return _cipher(visit).decrypt(sealed.encode(), _SEALED_SECONDS).decode()
    except InvalidToken:
        _set(visit, {f"sealed_{name}": ""})
        raise InvalidInput(f"{name}: type it again. It is kept for 12 hours at most.", field=name) from None


def _cipher(visit: PageRequest) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(visit.gateway.secret(f"credentials typed by {visit.caller.subject}")))


def _set(visit: PageRequest, values: Boxes) -> None:
    others = [(name, value) for name, value in visit.form.multi_items() if name not in values]
    visit.form = FormData([*others, *values.items()])
