"""Where a search's words are in a handoff. Only what `get` gives the caller is quoted, and masked."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic_core import from_json
from sqlalchemy import select

from handoff.gateway.base.json_input import strings_in
from handoff.gateway.base.terms import index_terms, word_terms
from handoff.gateway.base.text import ELLIPSIS
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs import storage
from handoff.gateway.handoffs.api import Match
from handoff.gateway.handoffs.messages import RESULT_ID, Part
from handoff.gateway.handoffs.records import handoffs
from handoff.gateway.store.sql import any_of, cached_query, spread
from handoff.gateway.store.tables import HandoffRow, VersionRow, table_of

_MOST_CHARACTERS = 1024 * 1024  # Looked through in one page's packets, and again in what is attached to them.
_BEFORE, _LENGTH = 50, 160
_WORD = re.compile(r"\S{1,100}")

_versions = table_of(VersionRow)


@cached_query
def _newest_packets(count: int) -> Any:
    is_newest = (_versions.c.handoff_id == handoffs.c.id) & (_versions.c.version == handoffs.c.version)
    return (
        select(handoffs.c.id, _versions.c.packet).join(_versions, is_newest).where(any_of(handoffs.c.id, "id", count))
    )


def matches(call: Call, rows: list[HandoffRow], terms: set[str]) -> Iterator[Match | None]:
    """One for each row. Messages and artifacts can be large, so they are read only if the packet has no term."""
    packets = dict(call.tx.tuples(_newest_packets(len(rows)), **spread("id", [row.id for row in rows])))
    room = _MOST_CHARACTERS // len(rows)
    for row in rows:
        packet = _in_packet(row, from_json(packets[row.id]))
        yield _best(packet, terms, room) or _best(_attached(call, row), terms, room)


def _best(texts: Iterator[tuple[str, str]], terms: set[str], room: int) -> Match | None:
    """Quote the text that has the most of the terms, looking through `room` characters at most."""
    best, most = None, 0
    for field, whole in texts:
        text, room = whole[:room], room - len(whole)
        if len(found := terms & index_terms(text)) > most:
            best, most = (field, text, found), len(found)
        if most == len(terms) or room <= 0:
            break
    return _quote(*best) if best else None


def _in_packet(row: HandoffRow, packet: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for field, value in packet.items():
        yield from ((field, text) for text in strings_in(value))
    yield from (("extra", name) for name in packet.get("extra", ()))
    yield "source_agent", row.token_agent or row.claimed_agent or ""


def _attached(call: Call, row: HandoffRow) -> Iterator[tuple[str, str]]:
    for message in reversed(storage.own_messages(call, row)):
        yield from ((message.kind, text) for text in _in_parts(message.parts))
    for artifact in storage.chain_artifacts(call, row):
        field = "result" if artifact.artifact_id == RESULT_ID else "artifact"
        yield from ((field, text) for text in _in_parts(artifact.joined_parts))


def _in_parts(parts: list[Part]) -> Iterator[str]:
    return strings_in([[part.text, part.data, part.filename, part.url] for part in parts])


def _quote(field: str, text: str, terms: set[str]) -> Match:
    text = " ".join(text.split())

    def hits(within: str) -> Iterator[re.Match[str]]:
        return (word for word in _WORD.finditer(within) if not terms.isdisjoint(word_terms(word[0])))

    first = next((word.start() for word in hits(text)), 0)
    start = 0 if first <= _BEFORE else text.find(" ", first - _BEFORE, first) + 1 or first
    end = start + _LENGTH
    if end < len(text) and (space := text.rfind(" ", first, end + 1)) > 0:
        end = space
    quoted = text[start:end]
    return Match(
        field=field,
        text=ELLIPSIS * (start > 0) + quoted + ELLIPSIS * (end < len(text)),
        words=list(dict.fromkeys(word[0] for word in hits(quoted))),
    )
