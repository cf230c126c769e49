"""A login is someone's proof of who they are. What rests on it is no wider, and ends with it."""

import secrets
from collections.abc import Iterable
from typing import Any

from sqlalchemy import bindparam, select

from handoff.gateway.auth import people, tokens
from handoff.gateway.auth.signin.api import BEGIN_CONFIRMING, END_CONFIRMING, Confirmation, ConfirmationLease
from handoff.gateway.auth.tables import GrantRow, LoginRow
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.models import SECOND, Reply
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.engine.leases import Leases
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import TokenRow, table_of

_CONFIRMING = Leases(LoginRow, "confirming_until")
_SEALED_FOR = "provider logins"

_logins, _grants, _tokens = (table_of(row) for row in (LoginRow, GrantRow, TokenRow))
_LOGIN = Query(lambda: select(_logins).where(_logins.c.id == bindparam("id")))
_GRANT = Query(lambda: select(_grants).where(_grants.c.id == bindparam("id")))
_TOKEN = Query(lambda: select(_tokens).where(_tokens.c.id == bindparam("id")))
_PROVED_BY = Query(lambda: select(_logins).where(_logins.c.token_id == bindparam("token_id")))
_GRANTS_OF = Query(lambda: select(_grants).where(_grants.c.login_id == bindparam("login_id")))


def start(write: Write, subject: str, scopes: Iterable[str], upstream: str | None = None, **columns: Any) -> LoginRow:
    row = new_row(
        LoginRow,
        id=secrets.token_hex(8),
        subject=subject,
        scopes=" ".join(sorted(scopes)),
        sealed=upstream and write.key.seal(_SEALED_FOR, upstream.encode()),
        confirmed_at=write.tx.now,
        **columns,
    )
    write.tx.insert(LoginRow, row)
    return row


def standing(call: Call, login_id: str | None) -> LoginRow | None:
    """The login, unless it, its token or its person's access has ended."""
    login = call.tx.row(LoginRow, _LOGIN, id=login_id)
    if login is None or (login.expires_at and login.expires_at <= call.tx.now):
        return None
    if login.token_id and not in_force(call, token_by_id(call, login.token_id)):
        return None
    person = people.find(call, login.subject)
    return None if person and person.offboarded_at else login


def in_force(call: Call, token: TokenRow | None) -> bool:
    return token is not None and not token.revoked_at and not (token.expires_at and token.expires_at <= call.tx.now)


def token_by_id(call: Call, token_id: str | None) -> TokenRow | None:
    return call.tx.row(TokenRow, _TOKEN, id=token_id)


def grant_of(call: Call, token: TokenRow | None) -> GrantRow | None:
    return call.tx.row(GrantRow, _GRANT, id=token.grant_id) if token else None


def behind(call: Call, token: TokenRow | None) -> LoginRow | None:
    """The login that a token rests on, if both stand."""
    grant = grant_of(call, token) if in_force(call, token) else None
    return standing(call, grant.login_id) if grant else None


def new_grant(write: Write, login: LoginRow, client_id: str | None, must_sign: bool | None = None) -> str:
    grant = new_row(GrantRow, id=secrets.token_hex(6), login_id=login.id, client_id=client_id, must_sign=must_sign)
    write.tx.insert(GrantRow, grant)
    detail = {"token_id": grant.id, "client_id": client_id, "with_token_id": login.token_id}
    tokens.record_access(write, "sign_in", login.subject, None, detail, subject=login.subject, door=write.caller.door)
    return grant.id


def within(login: LoginRow, scopes: Iterable[str]) -> list[Scope]:
    return sorted(map(Scope, set(scopes) & set(login.scopes.split())))


def expiry(call: Call, login: LoginRow, seconds: float) -> int:
    wanted = call.tx.now + int(seconds * SECOND)
    return min(wanted, login.expires_at or wanted)


def end(write: Write, login: LoginRow) -> None:
    write.tx.update(LoginRow, login, expires_at=write.tx.now, sealed=None)
    for grant in write.tx.rows(GrantRow, _GRANTS_OF, login_id=login.id):
        tokens.revoke_grant(write, grant.id)


def end_those_proved_by(write: Write, token_id: str) -> None:
    for login in write.tx.rows(LoginRow, _PROVED_BY, token_id=token_id):
        end(write, login)


@handles(BEGIN_CONFIRMING)
def begin_confirming(call: Call, request: Confirmation) -> ConfirmationLease:
    login = standing(call, request.login_id)
    if login is None or login.sealed is None:
        return ConfirmationLease()
    if not _CONFIRMING.is_due(call, login):
        return ConfirmationLease(busy=True)
    _CONFIRMING.claim(call.writing(), login, 3 * call.settings.outbound_timeout)
    return ConfirmationLease(upstream=call.key.unseal(_SEALED_FOR, login.sealed).decode())


@handles(END_CONFIRMING)
def end_confirming(write: Write, request: Confirmation) -> Reply:
    login = standing(write, request.login_id)
    if login and request.disowned:
        end(write, login)
    elif login:
        sealed = write.key.seal(_SEALED_FOR, request.upstream.encode()) if request.upstream else login.sealed
        confirmed_at = write.tx.now if request.confirmed else login.confirmed_at
        _CONFIRMING.release(write, login, None, sealed=sealed, confirmed_at=confirmed_at)
    return Reply()
