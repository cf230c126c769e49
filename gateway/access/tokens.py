"""API tokens. They are long and random, so a plain hash is enough to store them safely."""

import hashlib
import secrets
from collections.abc import Iterable
from functools import cache
from typing import Any

from sqlalchemy import bindparam, select

from handoff.gateway.access import projects
from handoff.gateway.access.caller import ROLE_SCOPES, Caller, Scope
from handoff.gateway.access.models import NewToken, TokenRequest
from handoff.gateway.agents import presence
from handoff.gateway.call import Write
from handoff.gateway.errors import Forbidden, InvalidInput, Unauthenticated
from handoff.gateway.model import resolve, to_time
from handoff.gateway.store.sql import Query, Transaction, new_row
from handoff.gateway.store.tables import TokenRow, table_of

_tokens = table_of(TokenRow)
_BY_HASH = Query(lambda: select(_tokens).where(_tokens.c.hash == bindparam("hash")))
_BY_ID = Query(lambda: select(_tokens).where(_tokens.c.id == bindparam("id")))
_ANY_OF_SUBJECT = Query(lambda: select(_tokens.c.id).where(_tokens.c.subject == bindparam("subject")).limit(1))


API, ACCESS = "api", "access"
"""The kinds that open a door. Others, such as refresh tokens, are looked up by whoever issued them."""


def find(tx: Transaction, token: str, *kinds: str) -> TokenRow | None:
    """Even one that has ended."""
    row = tx.row(TokenRow, _BY_HASH, hash=_hash(token))
    return row if row and row.kind in kinds else None


def issue(write: Write, subject: str, scopes: Iterable[Scope], kind: str, **columns: Any) -> tuple[str, TokenRow]:
    token = f"hof_{secrets.token_urlsafe(32)}"
    given = {"subject": subject, "scopes": " ".join(sorted(scopes)), "kind": kind, **columns}
    row = new_row(TokenRow, id=secrets.token_hex(6), hash=_hash(token), created_at=write.tx.now, **given)
    write.tx.insert(TokenRow, row)
    return token, row


def authenticate(tx: Transaction, token: str, door: str) -> Caller:
    row = _in_force(tx, find(tx, token, API, ACCESS))
    return Caller(row.subject, _scopes(row.scopes), door, row.id, row.agent)


def confirm(tx: Transaction, caller: Caller) -> None:
    """For a caller who has waited: the token may have ended meanwhile."""
    if caller.token_id:
        _in_force(tx, tx.row(TokenRow, _BY_ID, id=caller.token_id))
    elif caller.expires_at and caller.expires_at <= tx.now:
        raise Unauthenticated("The token has expired. Get a new one from your identity provider.")


def ever_had_token(tx: Transaction, subject: str) -> bool:
    return tx.value(_ANY_OF_SUBJECT, subject=subject) is not None


def create_token(write: Write, request: TokenRequest) -> NewToken:
    # Rights attach to the subject, so a token for someone opens all of their projects, not only the one named.
    if not write.caller.is_owner:
        raise Forbidden("Only the gateway's owner makes tokens. Ask them to run `handoff token create`.")
    expires_at = resolve(request.expires_at, write.tx.now) if request.expires_at is not None else None
    if expires_at is not None and expires_at <= write.tx.now:
        raise InvalidInput("expires_at: that time has passed. Give a later one.", field="expires_at")
    project_id = projects.named_or_made(write, request.project_id).project_id if request.project_id else None
    if project_id:
        projects.grant(write, project_id, request.subject, request.role)
        if request.agent:
            presence.enrol(write, project_id, request.agent)
    scopes = sorted(set(request.scopes) or ROLE_SCOPES[request.role])
    token, row = issue(write, request.subject, scopes, API, agent=request.agent or None, expires_at=expires_at)
    write.record("token_create", None, {"token_id": row.id, "member": row.subject}, project_id=project_id)
    return NewToken(
        token=token,
        token_id=row.id,
        subject=row.subject,
        agent=row.agent,
        scopes=scopes,
        project_id=project_id,
        expires_at=to_time(expires_at) if expires_at else None,
    )


def _in_force(tx: Transaction, row: TokenRow | None) -> TokenRow:
    if row is None or row.revoked_at or (row.expires_at and row.expires_at <= tx.now):
        raise Unauthenticated("The token is unknown, expired or revoked. Get a new one with `handoff token create`.")
    return row


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


@cache
def _scopes(text: str) -> frozenset[Scope]:
    return frozenset(map(Scope, text.split()))
