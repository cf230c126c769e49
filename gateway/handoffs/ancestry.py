"""The earlier packets of a piece of work that the caller may read: back along its chain, and across retries."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import bindparam, select

from handoff.gateway.call import Call
from handoff.gateway.handoffs.records import handoffs, readable
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import EventRow, HandoffRow, VersionRow, table_of

MOST_CHARACTERS = 4 * 1024 * 1024
MOST_PACKETS = 2000
_FIRST_PACKETS = 5
_MOST_WRITERS = 8

_versions, _events = table_of(VersionRow), table_of(EventRow)
_originals = handoffs.alias("originals")

_EARLIER = Query(
    lambda: (
        select(*handoffs.c["id", "code", "version", "author", "token_agent", "claimed_agent"])
        .where(handoffs.c.chain_id == bindparam("chain_id"), handoffs.c.seq < bindparam("before"), readable())
        .order_by(handoffs.c.seq.desc())
    )
)
# The link alone is followed through handoffs that the caller cannot read.
_RETRIED = Query(
    lambda: (
        select(_originals.c.chain_id, _originals.c.seq)
        .join_from(handoffs, _originals, _originals.c.id == handoffs.c.retry_of_id)
        .where(handoffs.c.id == bindparam("chain_id"))
    )
)
_PACKET = Query(
    lambda: select(_versions.c.packet).where(
        _versions.c.handoff_id == bindparam("id"), _versions.c.version == bindparam("version")
    )
)
_WRITERS = Query(
    lambda: (
        select(_versions.c.version, _events.c.subject, _events.c.agent)
        .join_from(_versions, _events, _events.c.seq == _versions.c.seq)
        .where(_versions.c.handoff_id == bindparam("id"))
        .order_by(_versions.c.version)
    )
)


class Writing(NamedTuple):
    """A packet as one writer left it. It stays plain JSON, since a long chain has many."""

    subject: str
    agent: str | None
    packet: dict[str, Any]


class Ancestor(NamedTuple):
    code: str
    writings: list[Writing]
    """The sender's, then that of each holder who edited it. The last is the packet as it stands."""


def earlier(call: Call, row: HandoffRow) -> tuple[list[Ancestor], int]:
    """Oldest first, and how many went unread. Past the bound, those are the ones between the first and the newest."""
    found = list(_newest_first(call, row))
    places = range(len(found))
    read: dict[int, Ancestor] = {}
    room = MOST_CHARACTERS
    for place in [*reversed(places[-_FIRST_PACKETS:]), *places[:-_FIRST_PACKETS]][:MOST_PACKETS]:
        if room <= 0:
            break
        handoff_id, code, version, author, token_agent, claimed_agent = found[place]
        turns = _writers(call, handoff_id) if version > 1 else []
        writings, size = _writings(call, handoff_id, author, turns or [(version, author, token_agent or claimed_agent)])
        read[place], room = Ancestor(code, writings), room - size
    return [read[place] for place in sorted(read, reverse=True)], len(found) - len(read)


def up_to(call: Call, row: HandoffRow, version: int) -> list[Writing]:
    """The row's own packet as each writer left it, ending with this version."""
    return _writings(call, row.id, row.author, _writers(call, row.id, version))[0]


def _writings(call: Call, handoff_id: str, author: str, turns: list[tuple[Any, ...]]) -> tuple[list[Writing], int]:
    writings, size = [], 0
    for number, subject, agent in turns:
        text = call.tx.value(_PACKET, id=handoff_id, version=number)
        size, packet = size + len(text), json.loads(text)
        if packet.get("visibility") != "private" or author == call.caller.subject:
            writings.append(Writing(subject or author, agent, packet))
    return writings, size


def _newest_first(call: Call, row: HandoffRow) -> Iterator[tuple[Any, ...]]:
    chain_id, before = row.chain_id, row.seq
    while True:
        yield from call.tx.tuples(_EARLIER, chain_id=chain_id, before=before, subject=call.caller.subject)
        if not (retried := list(call.tx.tuples(_RETRIED, chain_id=chain_id))):
            return
        chain_id, before = retried[0][0], retried[0][1] + 1


def _writers(call: Call, handoff_id: str, until: int | None = None) -> list[tuple[Any, ...]]:
    """The last version of each turn at editing."""
    versions = [found for found in call.tx.tuples(_WRITERS, id=handoff_id) if until is None or found[0] <= until]
    turns = [this for this, then in zip(versions, [*versions[1:], ()], strict=False) if this[1:] != then[1:]]
    return turns[:1] + turns[1:][-_MOST_WRITERS:]
