"""Erasing ended sign-ins. Each refresh leaves two tokens behind, and a login may hold a provider's credential."""

from functools import partial
from typing import NamedTuple

from sqlalchemy import ColumnElement, Table, bindparam, delete, exists, select

from handoff.gateway.call import Call, Write
from handoff.gateway.model import SECOND
from handoff.gateway.outbox.tables import SubscriptionRow
from handoff.gateway.request import Request
from handoff.gateway.signin.models import Forgotten
from handoff.gateway.signin.tables import GrantRow, LoginRow
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import TokenRow, table_of

_KEPT = 7 * 86_400 * SECOND
"""After it expires. A stream goes on under the access token that opened it, for as long as its sign-in lasts."""
_AT_ONCE = 500

_tokens, _grants, _logins = (table_of(row) for row in (TokenRow, GrantRow, LoginRow))
_pushes_with = table_of(SubscriptionRow).c.token_id


class _Step(NamedTuple):
    find: Query
    erase: Query


def _step(table: Table, *is_ended: ColumnElement[bool]) -> _Step:
    return _Step(
        Query(lambda: select(table.c.id).where(*is_ended).limit(_AT_ONCE)),
        Query(lambda: delete(table).where(table.c.id == bindparam("id"))),
    )


_STEPS = (
    _step(
        _tokens,
        _tokens.c.grant_id.is_not(None),
        _tokens.c.expires_at < bindparam("before"),
        _tokens.c.id.not_in(select(_pushes_with).where(_pushes_with.is_not(None))),
    ),
    _step(_grants, ~exists().where(_tokens.c.grant_id == _grants.c.id)),
    _step(_logins, _logins.c.confirmed_at < bindparam("before"), ~exists().where(_grants.c.login_id == _logins.c.id)),
)


def forget_sign_ins(call: Call, request: Request) -> Forgotten:
    """One batch. What has ended cannot come back, so the search needs no write lock."""
    for step in _STEPS:
        if ended := [row_id for (row_id,) in call.tx.tuples(step.find, before=call.tx.now - _KEPT)]:
            call.afterwards.append(partial(_erase, step.erase, ended))
            return Forgotten(more=True)
    return Forgotten(more=False)


def _erase(erase: Query, ended: list[str], write: Write) -> None:
    for row_id in ended:
        write.tx.run(erase, id=row_id)
