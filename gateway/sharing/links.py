"""Storing, finding and ending links."""

from hmac import compare_digest
from typing import Any

from sqlalchemy import bindparam, delete, select

from handoff.gateway.base.errors import NotFound
from handoff.gateway.base.models import SECOND
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import when_due
from handoff.gateway.sharing import tokens
from handoff.gateway.sharing.tables import LinkRow
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import HandoffRow, table_of

links = table_of(LinkRow)

_in_force = links.c.due_at > bindparam("now")
_BY_ID = Query(lambda: select(links).where(links.c.id == bindparam("id"), _in_force))
_OF_SUBJECT = Query(lambda: select(links).where(links.c.subject == bindparam("subject"), _in_force))
_OF_HANDOFF = Query(lambda: select(links).where(links.c.handoff_id == bindparam("id"), _in_force).order_by(links.c.seq))
_ERASE = Query(lambda: delete(links).where(links.c.id == bindparam("id")))
_ERASE_EXPIRED = Query(lambda: delete(links).where(links.c.due_at <= bindparam("now")))


def no_such_link() -> NotFound:
    return NotFound("This link has expired, was revoked, or never existed. Ask its sender for a new one.")


def add(write: Write, row: HandoffRow | None, lifetime: float, **columns: Any) -> tuple[str, LinkRow]:
    erase_expired(write)
    token, now = tokens.new_token(), write.tx.now
    identity = {"id": tokens.link_id(token), "hash": tokens.hashed(token)}
    link = new_row(LinkRow, created_at=now, due_at=now + int(lifetime * SECOND), **identity, **columns)
    if row:
        link.subject, link.project_id = write.caller.subject, row.project_id
        link.handoff_id, link.chain_id, link.version = row.id, row.chain_id, row.version
    link.seq = write.record("share", row, {"link": link.id, "until": link.due_at})
    write.tx.insert(LinkRow, link)
    return token, link


def by_id(call: Call, link_id: str) -> LinkRow | None:
    return call.tx.row(LinkRow, _BY_ID, id=link_id, now=call.tx.now)


def by_token(call: Call, token: str) -> LinkRow | None:
    link = by_id(call, tokens.link_id(token))
    return link if link and compare_digest(link.hash, tokens.hashed(token)) else None


def of_handoff(call: Call, handoff_id: str) -> list[LinkRow]:
    return call.tx.rows(LinkRow, _OF_HANDOFF, id=handoff_id, now=call.tx.now)


def end(write: Write, link: LinkRow, **detail: Any) -> None:
    write.tx.run(_ERASE, id=link.id)
    write.record("revoke", None, {"link": link.id, **detail}, **_about(link))


def end_all_of(write: Write, subject: str) -> int:
    """Returns how many were in force."""
    found = write.tx.rows(LinkRow, _OF_SUBJECT, subject=subject, now=write.tx.now)
    for link in found:
        end(write, link, creator=subject)
    return len(found)


@when_due("links")
def erase_expired(write: Write) -> None:
    write.tx.run(_ERASE_EXPIRED, now=write.tx.now)


def _about(link: LinkRow) -> dict[str, Any]:
    return {
        "project_id": link.project_id,
        "handoff_id": link.handoff_id,
        "chain_id": link.chain_id,
        "version": link.version,
    }
