"""A form is carried out once, however often and to whichever replica it is sent; and one that comes after its session
has ended is kept until its sender has signed in again."""

import asyncio
import hashlib
import json
import secrets
from contextlib import suppress
from typing import Any, NamedTuple

from itsdangerous import BadData, URLSafeSerializer
from starlette.datastructures import FormData

from handoff.adapters.auth.oauth_server.protocol import OAUTH_CALLER
from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import Conflict, HandoffError
from handoff.gateway.board.api import SUBMISSION_BEGIN, SUBMISSION_GET, SUBMISSION_SET

TICKET = "_ticket"
"""The field that tells one showing of a form from another."""

_NOT_CONTENT = ("csrf", "confirmed_effects", "declined")
_DONE_SECONDS, _SHOWN_SECONDS, _KEPT_SECONDS = 86_400, 60, 3600
_SECRET_SECONDS = 600
_LONGEST_WAIT, _PAUSE = 60, 0.1


class Outcome(NamedTuple):
    """What a form was answered with: a redirect and what it carried, or a page."""

    url: str | None = None
    notices: tuple[str, ...] = ()
    secret: dict[str, Any] | None = None
    page: str | None = None


class Kept(NamedTuple):
    subject: str
    route: str
    path_fields: dict[str, str]
    fields: list[tuple[str, str]]


def new_ticket(gateway: Gateway, subject: str) -> str:
    return _signer(gateway).dumps([subject, secrets.token_urlsafe(16)])


def shown_to(gateway: Gateway, form: FormData) -> str | None:
    """Return the subject to whom the gateway showed this form."""
    try:
        return str(_signer(gateway).loads(str(form.get(TICKET, "")))[0])
    except BadData:
        return None


def key_of(subject: str, path: str, form: FormData) -> str:
    """A form that was changed since it was sent, or sent with another button, asks for something else."""
    content = sorted((name, str(value)) for name, value in form.multi_items() if name not in _NOT_CONTENT)
    return _digest([subject, path, content])


async def outcome_of(gateway: Gateway, key: str, *, or_begin: bool) -> Outcome | None:
    """Return how the form was answered before, waiting for that if need be. Whoever begins must call `end`."""
    operation = SUBMISSION_BEGIN if or_begin else SUBMISSION_GET
    while True:
        earlier = await gateway.call(operation, OAUTH_CALLER, {"key": key, "seconds": _DONE_SECONDS})
        if not earlier.found:
            return None
        if earlier.content:
            outcome = Outcome(*json.loads(earlier.content))
            if outcome.secret and earlier.age > _SECRET_SECONDS:
                said = "This was made earlier, and its secret is not shown again. If you lack it, make a new one."
                return Outcome(outcome.url, (said,))
            return outcome
        if earlier.age > _LONGEST_WAIT or gateway.draining:
            raise Conflict("This form was sent before, and may have been carried out. Check before you send it again.")
        await asyncio.sleep(_PAUSE)


async def end(gateway: Gateway, key: str, outcome: Outcome | None) -> None:
    """With no outcome, nothing was done, and the form may be sent again."""
    seconds = _DONE_SECONDS if outcome and outcome.url else _SHOWN_SECONDS
    arguments = {"key": key, "content": outcome and json.dumps(outcome), "seconds": seconds}
    with suppress(HandoffError):  # What was done must still be reported.
        await gateway.call(SUBMISSION_SET, OAUTH_CALLER, arguments)


async def keep(gateway: Gateway, form: FormData, route: str, path_fields: dict[str, str]) -> str | None:
    """Return the key to the kept form. Only one that the gateway showed is kept, so strangers store nothing."""
    if (subject := shown_to(gateway, form)) is None:
        return None
    kept = Kept(subject, route, path_fields, [(name, str(value)) for name, value in form.multi_items()])
    key = _digest(form[TICKET])
    arguments = {"key": f"kept {key}", "content": json.dumps(kept), "seconds": _KEPT_SECONDS}
    await gateway.call(SUBMISSION_SET, OAUTH_CALLER, arguments)
    return key


async def find_kept(gateway: Gateway, key: str, subject: str) -> Kept | None:
    found = await gateway.call(SUBMISSION_GET, OAUTH_CALLER, {"key": f"kept {key}"})
    kept = Kept(*json.loads(found.content)) if found.content else None
    return kept if kept and kept.subject == subject else None


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _signer(gateway: Gateway) -> URLSafeSerializer:
    return URLSafeSerializer(gateway.secret("forms"), signer_kwargs={"digest_method": hashlib.sha256})
