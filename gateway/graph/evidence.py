"""What an explanation rests on: a bounded number of handoffs, with their recent versions and moves."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from sqlalchemy import bindparam, or_, select

from handoff.gateway.call import Call
from handoff.gateway.graph.models import Finding, Source
from handoff.gateway.handoffs import citing
from handoff.gateway.handoffs.content import Message
from handoff.gateway.handoffs.contents import shorten
from handoff.gateway.handoffs.lifecycle import Action
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.replies import Actor
from handoff.gateway.model import to_time
from handoff.gateway.store.sql import Query, any_of, cached_query, spread
from handoff.gateway.store.tables import EventRow, HandoffRow, MessageRow, VersionRow, table_of

WORK = (Action.RESUME, Action.UPDATE, Action.ATTACH, Action.ASK, Action.COMPLETE, Action.FAIL, Action.RELEASE)
STOPS = (Action.ASK, Action.FAIL, Action.RELEASE, Action.DECLINE, Action.LAPSE, Action.GIVE_UP, Action.EXPIRE)

_LONGEST_TEXT = 400
_MOST_VERSIONS, _MOST_EARLIER_BYTES, _MOST_MOVES = 20, 2 * 1024 * 1024, 500

_events, _versions, _messages = (table_of(row) for row in (EventRow, VersionRow, MessageRow))
_VERSIONS = Query(
    lambda: (
        select(
            _versions.c.version, _versions.c.seq, _events.c.at, _events.c.subject, _events.c.agent, _versions.c.packet
        )
        .join_from(_versions, _events, _events.c.seq == _versions.c.seq, isouter=True)
        .where(_versions.c.handoff_id == bindparam("id"))
        .order_by(_versions.c.version.desc())
        .limit(bindparam("limit"))
    )
)
_MESSAGE = Query(lambda: select(_messages.c.message).where(_messages.c.seq == bindparam("seq")))


@cached_query
def _moves_query(count: int) -> Any:
    actions = sorted({"create", *map(str, (*WORK, *STOPS, Action.CANCEL))})
    return (
        select(_events)
        .where(_events.c.chain_id == bindparam("chain_id"), _events.c.seq >= bindparam("first"))
        .where(any_of(_events.c.handoff_id, "id", count), or_(*(_events.c.action == action for action in actions)))
        .where(_events.c.to_state.is_not(None))
        .order_by(_events.c.seq.desc())
        .limit(_MOST_MOVES)
    )


class Version(NamedTuple):
    row: HandoffRow
    number: int
    seq: int
    at: int
    by: Actor | None
    packet: Packet

    def finding(self, field: str, text: str, status: str | None = None, detail: str | None = None) -> Finding:
        return _finding(_source(self.row, self.number, field), self.by, self.at, text, status, detail)


class Entry(NamedTuple):
    """An item of a packet's list, in the version that first had it: that says who wrote it, and when."""

    version: Version
    field: str
    place: int

    def finding(self, text: str, status: str | None = None, detail: str | None = None) -> Finding:
        return self.version.finding(f"{self.field}[{self.place}]", text, status, detail)


class Move(NamedTuple):
    row: HandoffRow
    event: EventRow

    @property
    def by(self) -> Actor | None:
        return _actor(self.event.subject, self.event.agent)

    def finding(self, field: str, text: str, status: str | None = None, detail: str | None = None) -> Finding:
        source = _source(self.row, self.event.version or self.row.version, field, self.event.seq)
        return _finding(source, self.by, self.event.at, text, status, detail)


class Evidence:
    """The rows are ones that the caller may read."""

    def __init__(self, call: Call, rows: list[HandoffRow], file: str | None) -> None:
        self.call, self.rows, self.file = call, rows, file
        self.cut = False
        self._room = _MOST_EARLIER_BYTES

    @cached_property
    def versions(self) -> dict[str, list[Version]]:
        """By handoff, newest first."""
        return {row.id: list(self._versions_of(row)) for row in self.rows}

    @cached_property
    def moves(self) -> list[Move]:
        """Newest first."""
        moves = []
        for chain_id, chain in groupby(sorted(self.rows, key=lambda row: row.chain_id), lambda row: row.chain_id):
            rows = {row.id: row for row in chain}
            first = min(row.seq for row in rows.values())
            events = self.call.tx.rows(
                EventRow, _moves_query(len(rows)), chain_id=chain_id, first=first, **spread("id", rows)
            )
            self.cut |= len(events) == _MOST_MOVES
            moves += [Move(rows[event.handoff_id or ""], event) for event in events]
        return sorted(moves, key=lambda move: -move.event.seq)

    def packet(self, row: HandoffRow) -> Packet:
        return self.versions[row.id][0].packet

    def entries(self, row: HandoffRow, field: str) -> list[Entry]:
        """One for each item of the newest version's list, in its order."""
        newest, *earlier = self.versions[row.id]
        places = _places(newest, field)
        found = {key: Entry(newest, field, place) for key, place in places.items()}
        unbroken = set(places)
        for version in earlier:
            places = _places(version, field) if unbroken else {}
            unbroken &= places.keys()
            found |= {key: Entry(version, field, places[key]) for key in unbroken}
        return list(found.values())

    def words_of(self, move: Move) -> str | None:
        stored = self.call.tx.value(_MESSAGE, seq=move.event.seq)
        return Message.model_validate_json(stored).text if stored else None

    def _versions_of(self, row: HandoffRow) -> Iterator[Version]:
        found = self.call.tx.tuples(_VERSIONS, id=row.id, limit=_MOST_VERSIONS if self._room > 0 else 1)
        self.cut |= len(found) < row.version
        readable = None
        for number, seq, at, subject, agent, text in found:
            packet = Packet.model_validate_json(text)
            cited = {(each.kind, each.ref) for each in packet.citations if citing.is_stored(each)}
            readable = cited if readable is None else readable
            self._room -= len(text) if number < row.version else 0
            if packet.visibility == "private" and row.author != self.call.caller.subject:
                continue
            if cited <= readable:  # Reading the handoff only proves the right to what its newest version cites.
                yield Version(row, number, seq, at or row.updated_at, _actor(subject, agent), packet)


def _places(version: Version, field: str) -> dict[tuple[str, int], int]:
    """A repeat of an item is told from the first, since a test can pass, fail and pass again."""
    seen: Counter[str] = Counter()
    places = {}
    for place, item in enumerate(getattr(version.packet, field)):
        key = item if isinstance(item, str) else item.model_dump_json()
        seen[key] += 1
        places[key, seen[key]] = place
    return places


def _actor(subject: str | None, agent: str | None) -> Actor | None:
    return Actor(subject=subject, agent=agent) if subject else None


def _source(row: HandoffRow, version: int, field: str, event: int | None = None) -> Source:
    return Source(
        handoff_id=row.id, code=row.code, project_id=row.project_id, version=version, field=field, event=event
    )


def _finding(source: Source, by: Actor | None, at: int, text: str, status: str | None, detail: str | None) -> Finding:
    detail = shorten(detail, _LONGEST_TEXT) if detail else None
    return Finding(
        text=shorten(text, _LONGEST_TEXT), status=status, detail=detail, by=by, at=to_time(at), source=source
    )
