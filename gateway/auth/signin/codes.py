"""One-time codes, stored as keyed hashes."""

import re
import secrets
from typing import Any

from sqlalchemy import bindparam, delete, select

from handoff.gateway.auth.signin.api import ASSERTION_SECONDS, Issued
from handoff.gateway.auth.tables import CodeRow
from handoff.gateway.base.models import SECOND
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import table_of

AUTHORIZATION, DEVICE, ENTRY, ASSERTION = "authorization", "device", "entry", "assertion"
PENDING, ALLOWED, DENIED, USED = "pending", "allowed", "denied", "used"

_SECONDS = {AUTHORIZATION: 300, DEVICE: 600, ENTRY: 120, ASSERTION: ASSERTION_SECONDS}
_REMEMBERED = 3600 * SECOND  # After it expires, so that a late replay is still known for one.
_MOST = 20_000

_codes = table_of(CodeRow)
_BY_HASH = Query(lambda: select(_codes).where(_codes.c.hash == bindparam("hash")))
_BY_USER_CODE = Query(lambda: select(_codes).where(_codes.c.user_code_hash == bindparam("hash")))
_FORGET = Query(lambda: delete(_codes).where(_codes.c.expires_at <= bindparam("until")))
_FORGET_PENDING = Query(
    lambda: delete(_codes).where(_codes.c.expires_at <= bindparam("until"), _codes.c.state == PENDING)
)
_FIRST_TOO_MANY = Query(
    lambda: (
        select(_codes.c.expires_at)
        .where(_codes.c.expires_at > bindparam("since"))
        .order_by(_codes.c.expires_at.desc())
        .limit(1)
        .offset(_MOST)
    )
)


def issue(write: Write, kind: str, state: str, **columns: Any) -> Issued:
    secret = secrets.token_urlsafe(32)
    keep(write, kind, state, secret, **columns)
    return Issued(secret=secret, expires_in=_SECONDS[kind])


def keep(write: Write, kind: str, state: str, secret: str, **columns: Any) -> None:
    since = write.tx.now - _REMEMBERED
    write.tx.run(_FORGET, until=since)
    if state == PENDING and (until := write.tx.value(_FIRST_TOO_MANY, since=since)):  # Anyone may ask for these.
        write.tx.run(_FORGET_PENDING, until=until)
    expires_at = write.tx.now + _SECONDS[kind] * SECOND
    row = new_row(CodeRow, hash=_hash(write, secret), kind=kind, state=state, expires_at=expires_at, **columns)
    write.tx.insert(CodeRow, row)


def find(call: Call, kind: str, secret: str) -> CodeRow | None:
    row = call.tx.row(CodeRow, _BY_HASH, hash=_hash(call, secret))
    return row if row and row.kind == kind else None


def find_by_user_code(call: Call, user_code: str) -> CodeRow | None:
    return call.tx.row(CodeRow, _BY_USER_CODE, hash=user_code_hash(call, user_code))


def new_user_code() -> str:
    """Return a code for a person to type. No vowels and no digits, so it spells nothing and is hard to mistype (RFC
    8628, 6.1)."""
    return "-".join("".join(secrets.choice("BCDFGHJKLMNPQRSTVWXZ") for _ in range(4)) for _ in range(2))


def user_code_hash(call: Call, user_code: str) -> str:
    return _hash(call, re.sub(r"[\W_]", "", user_code).upper())


def _hash(call: Call, secret: str) -> str:
    return call.key.digest("sign-in codes", secret)
