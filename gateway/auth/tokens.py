"""API tokens. They are long and random, so a plain hash is enough to store them safely."""

import hashlib
import secrets
from collections.abc import Iterable
from functools import cache
from typing import Any

from sqlalchemy import bindparam, or_, select

from handoff.gateway.auth import people, projects
from handoff.gateway.auth.api import TURN_AWAY, TurnedAway
from handoff.gateway.base.caller import PARTS, SENDING, Caller, Scope
from handoff.gateway.base.errors import Forbidden, Unauthenticated
from handoff.gateway.base.models import Reply
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.store.sql import Query, Transaction, new_row
from handoff.gateway.store.tables import TokenRow, table_of

_tokens = table_of(TokenRow)
_unrevoked = _tokens.c.revoked_at.is_(None)
IN_FORCE = (_unrevoked, or_(_tokens.c.expires_at.is_(None), _tokens.c.expires_at > bindparam("now")))
_BY_HASH = Query(lambda: select(_tokens).where(_tokens.c.hash == bindparam("hash")))
_BY_ID = Query(lambda: select(_tokens).where(_tokens.c.id == bindparam("id")))
_ANY_OF_SUBJECT = Query(lambda: select(_tokens.c.id).where(_tokens.c.subject == bindparam("subject")).limit(1))
_OF_SUBJECT = Query(lambda: select(_tokens).where(_tokens.c.subject == bindparam("subject"), *IN_FORCE))
_GRANT_LIVES = Query(lambda: select(_tokens.c.id).where(_tokens.c.grant_id == bindparam("id"), *IN_FORCE).limit(1))
_OF_GRANT = Query(lambda: select(_tokens).where(_tokens.c.grant_id == bindparam("grant_id"), _unrevoked))

API, ACCESS = "api", "access"
"""The kinds that open a door. Others, such as refresh tokens, are looked up by whoever issued them."""

_FOR_SENDING = frozenset(
    (
        *("create", "delegate", "route", "relay", "retry", "update", "keep", "answer", "comment", "follow_up"),
        *("cancel", "ask_to_cancel", "get", "peek", "list", "search", "progress", "progress_list", "steps"),
        *("push_set", "push_list", "push_delete", "whoami", "agent_list", "agent_get", "agent_card", "agent_call"),
    )
)
_FOR_PARTS = _FOR_SENDING - {"retry", "update", "keep", "peek"} | {"gather"}
_BEYOND_A_PROJECT = ("token_list", "token_revoke", "session_code")
_ASK = "Ask whoever made it for another."


def find(tx: Transaction, token: str, *kinds: str) -> TokenRow | None:
    """Return the token with this secret, even one that has ended."""
    row = tx.row(TokenRow, _BY_HASH, hash=_hash(token))
    return row if row and row.kind in kinds else None


def issue(write: Write, subject: str, scopes: Iterable[Scope], kind: str, **columns: Any) -> tuple[str, TokenRow]:
    if people.is_offboarded(write.tx, subject):
        raise Unauthenticated(people.ACCESS_ENDED)
    token = f"hof_{secrets.token_urlsafe(32)}"
    given = {"subject": subject, "scopes": " ".join(sorted(scopes)), "kind": kind, **columns}
    row = new_row(TokenRow, id=secrets.token_hex(6), hash=_hash(token), created_at=write.tx.now, **given)
    write.tx.insert(TokenRow, row)
    return token, row


def revoke_grant(write: Write, grant_id: str, *, by_holder: bool = False) -> None:
    """End a sign-in: every token that came from it."""
    revoke(write, write.tx.rows(TokenRow, _OF_GRANT, grant_id=grant_id), by_holder=by_holder)


def revoke_all_of(write: Write, subject: str) -> None:
    revoke(write, write.tx.rows(TokenRow, _OF_SUBJECT, subject=subject, now=write.tx.now))


def revoke(write: Write, rows: Iterable[TokenRow], *, by_holder: bool = False) -> None:
    """`by_holder` is for signing out, where the token itself shows who asks."""
    ended = {}
    for row in rows:
        write.tx.update(TokenRow, row, revoked_at=write.tx.now)
        ended[row.grant_id or row.id] = row
    for token_id, row in ended.items():
        detail = {"token_id": token_id, "member": row.subject}
        actor = {"subject": row.subject, "door": write.caller.door} if by_holder else {}
        record_access(write, "token_revoke", row.subject, row.only_project, detail, **actor)


def record_access(
    write: Write, action: str, holder: str, only_project: str | None, detail: dict[str, Any], **columns: Any
) -> None:
    """Log what became of a token or a sign-in, with a copy in the trail of each shared project that it opens.

    So a project's admins see what could reach it while the holder was a member, and nothing of other projects.
    """
    seq = write.record(action, None, detail, **columns)
    for project_id in projects.shared_with(write, holder):
        if only_project in (None, project_id) and project_id != columns.get("project_id"):
            write.record(action, None, detail | {"copy_of": seq}, **columns | {"project_id": project_id})


def authenticate(tx: Transaction, token: str, door: str) -> Caller:
    row = _in_force(tx, find(tx, token, API, ACCESS))
    limits = {"only_project": row.only_project, "only_for": row.only_for}
    return Caller(
        row.subject, _scopes(row.scopes), door, row.id, row.agent, None, None, bool(row.agent_is_bound), **limits
    )


def authorize(caller: Caller, operation: str) -> None:
    """Raise if a limited token is not for this operation."""
    if caller.only_for and operation not in (_FOR_SENDING if caller.only_for == SENDING else _FOR_PARTS):
        raise only_for(caller)
    if caller.only_project and operation in _BEYOND_A_PROJECT:
        raise only_in_project(caller)


def only_for(caller: Caller) -> Forbidden:
    if caller.only_for == PARTS:
        return Forbidden(
            f"This token only makes and follows parts of its agent's tasks (parts_for). {_ASK}", rule="parts_for"
        )
    return Forbidden(f"This token only sends work and follows its own (send_only). {_ASK}", rule="send_only")


def only_in_project(caller: Caller) -> Forbidden:
    return Forbidden(
        f"This token works only in project {caller.only_project} (only_project). {_ASK}", rule="only_project"
    )


def confirm(tx: Transaction, caller: Caller) -> None:
    """Raise unless the caller's token is still in force. For a caller who has waited: the token may have ended
    meanwhile.

    What a sign-in started, such as a push config, lasts as long as the sign-in and not its short access token.
    """
    if caller.token_id:
        row = tx.row(TokenRow, _BY_ID, id=caller.token_id)
        if not (row and row.grant_id and not row.revoked_at and grant_lives(tx, row.grant_id)):
            _in_force(tx, row)
    elif caller.expires_at and caller.expires_at <= tx.now:
        raise Unauthenticated("The token has expired. Get a new one from your identity provider.")
    elif caller.expires_at and people.is_offboarded(tx, caller.subject):
        raise Unauthenticated(people.ACCESS_ENDED)


def grant_lives(tx: Transaction, grant_id: str) -> bool:
    return tx.value(_GRANT_LIVES, id=grant_id, now=tx.now) is not None


def scopes_held(tx: Transaction, subject: str) -> set[Scope]:
    return {
        scope for row in tx.rows(TokenRow, _OF_SUBJECT, subject=subject, now=tx.now) for scope in _scopes(row.scopes)
    }


def ever_had_token(tx: Transaction, subject: str) -> bool:
    return tx.value(_ANY_OF_SUBJECT, subject=subject) is not None


def _in_force(tx: Transaction, row: TokenRow | None) -> TokenRow:
    if row is None or row.revoked_at or (row.expires_at and row.expires_at <= tx.now):
        raise Unauthenticated("The token is unknown, expired or revoked. Get a new one with `handoff token create`.")
    return row


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


@cache
def _scopes(text: str) -> frozenset[Scope]:
    return frozenset(map(Scope, text.split()))


@handles(TURN_AWAY)
def record_refusal(call: Call, request: TurnedAway) -> Reply:
    detail = {"code": request.code, "door": call.caller.door, "address": request.address or None}
    call.record_read("refused", None, operation="authenticate", **detail)
    return Reply()
