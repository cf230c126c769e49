"""Clients that register themselves (RFC 7591). Anyone may, so those that nobody lets in are few and short-lived."""

import hmac
import json
import secrets

from sqlalchemy import bindparam, delete, select

from handoff.gateway.auth.signin.api import FIND_CLIENT, REGISTER, ClientQuery, OAuthClient, Registered, Registration
from handoff.gateway.auth.tables import ClientRow
from handoff.gateway.base.errors import NotFound
from handoff.gateway.base.json_input import dump_json
from handoff.gateway.base.models import SECOND
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import table_of

UNUSED_LAST = 86_400 * SECOND
MOST_UNUSED = 5000

_clients = table_of(ClientRow)
_BY_ID = Query(lambda: select(_clients).where(_clients.c.id == bindparam("id")))
_FORGET = Query(lambda: delete(_clients).where(_clients.c.expires_at <= bindparam("until")))
_FIRST_TOO_MANY = Query(
    lambda: (
        select(_clients.c.expires_at)
        .where(_clients.c.expires_at > bindparam("now"))
        .order_by(_clients.c.expires_at.desc())
        .limit(1)
        .offset(bindparam("kept"))
    )
)


@handles(REGISTER)
def register_client(write: Write, request: Registration) -> Registered:
    now = write.tx.now
    write.tx.run(_FORGET, until=write.tx.value(_FIRST_TOO_MANY, now=now, kept=MOST_UNUSED - 1) or now)
    secret = secrets.token_urlsafe(32) if request.confidential else None
    row = new_row(
        ClientRow,
        id=secrets.token_hex(16),
        name=request.name,
        redirect_uris=dump_json(request.redirect_uris),
        secret_hash=secret and _hash(write, secret),
        created_at=now,
        expires_at=now + UNUSED_LAST,
    )
    write.tx.insert(ClientRow, row)
    return Registered(client_id=row.id, name=row.name, redirect_uris=request.redirect_uris, secret=secret)


@handles(FIND_CLIENT)
def find_client(call: Call, request: ClientQuery) -> OAuthClient:
    row = call.tx.row(ClientRow, _BY_ID, id=request.client_id)
    if row is None or (row.expires_at and row.expires_at <= call.tx.now):
        raise NotFound("This client is not registered here. Remove the connection in the client, and add it again.")
    authenticated = not row.secret_hash or hmac.compare_digest(row.secret_hash, _hash(call, request.secret))
    uris = json.loads(row.redirect_uris)
    return OAuthClient(client_id=row.id, name=row.name, redirect_uris=uris, authenticated=authenticated)


def keep(write: Write, client_id: str) -> None:
    if row := write.tx.row(ClientRow, _BY_ID, id=client_id):
        write.tx.update(ClientRow, row, expires_at=None)


def _hash(call: Call, secret: str) -> str:
    return call.key.digest("client secrets", secret)
