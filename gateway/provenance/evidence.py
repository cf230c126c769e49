"""What an explanation rests on: a bounded number of handoffs, with their recent versions, moves and test runs."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from typing import Any, Literal, NamedTuple

from sqlalchemy import bindparam, or_, select

from handoff.gateway.base.models import to_time
from handoff.gateway.base.text import shorten
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs import citations, disclosure
from handoff.gateway.handoffs.api import Actor
from handoff.gateway.handoffs.lifecycle import Action
from handoff.gateway.handoffs.messages import Message
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.provenance.api import Finding, Source
from handoff.gateway.sessions.rescue.commands import plain, purpose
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
Outcome = Literal["passed", "failed", "unclear"]

_FAULT = r"(?:fail(?:s|ed|ing|ures?)?|error(?:s|ed)?)"
_EXIT = r"(?:exit(?:ed)?(?: with)?(?: code| status)?|rc|status)[ :=]{0,2}"
_NO_FAULTS = re.compile(rf"\b(?:0|no|none|zero|without) (?:\w+ )?{_FAULT}\b(?: or {_FAULT}\b)?|\b{_FAULT} ?[:=] ?0\b")
_FAILED = re.compile(
    rf"\b(?:{_FAULT}|red|broken?|crash(?:es|ed)?|timed out|timeout|false|\w+(?:error|exception))\b|[✗✘❌]"
    rf"|\b{_EXIT}-?[1-9]|^-?[1-9]\d?\d?$|(?:\bnot|n't|\bno longer|\bnever) (?:\w+ )?(?:pass|ok\b|green|succe)"
)
_PASSED = re.compile(
    rf"\b(?:pass(?:es|ed|ing)?|ok|green|succe(?:ss|ssful|eded|eds)|clean|true)\b|[✓✔✅]|\b{_EXIT}0\b|^0$"
)
_DOUBTED = re.compile(r"\b(?:should|would|will|might|may|probably|expected to|flaky|0 passed|not (?:re-?)?run)\b")
_CHANGED = re.compile(r"\b(?:at first|before|earlier|initially|now|then|was|were|used to)\b")
_SHARE = re.compile(r"\b(\d{1,9}) ?(?:/|of|out of) ?(\d{1,9})\b")
_ENDS_IN_RESULT = re.compile(
    r"(?P<name>.+?)(?:: | -> | - | )(?P<result>(?:\d+ )?(?:pass|fail)(?:e?s|ed|ing)?(?:, \d+ \w+)*)\.?", re.IGNORECASE
)
_LONGEST_READ = 500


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


class PacketItem(NamedTuple):
    """An item of a packet's list, in the version that first had it: that says who wrote it, and when."""

    version: Version
    field: str
    place: int

    def finding(self, text: str, status: str | None = None, detail: str | None = None) -> Finding:
        return self.version.finding(f"{self.field}[{self.place}]", text, status, detail)


class RecordedMove(NamedTuple):
    row: HandoffRow
    event: EventRow

    @property
    def by(self) -> Actor | None:
        return _actor(self.event.subject, self.event.agent)

    def finding(self, field: str, text: str, status: str | None = None, detail: str | None = None) -> Finding:
        source = _source(self.row, self.event.version or self.row.version, field, self.event.seq)
        return _finding(source, self.by, self.event.at, text, status, detail)


class Evidence:
    """The handoffs that an answer rests on. The rows are ones that the caller may read."""

    def __init__(self, call: Call, rows: list[HandoffRow], file: str | None) -> None:
        self.call, self.rows, self.file = call, rows, file
        self.cut = False
        self._room = _MOST_EARLIER_BYTES

    @cached_property
    def versions(self) -> dict[str, list[Version]]:
        """By handoff, newest first."""
        return {row.id: list(self._versions_of(row)) for row in self.rows}

    @cached_property
    def moves(self) -> list[RecordedMove]:
        """Newest first."""
        moves = []
        for chain_id, chain in groupby(sorted(self.rows, key=lambda row: row.chain_id), lambda row: row.chain_id):
            rows = {row.id: row for row in chain}
            first = min(row.seq for row in rows.values())
            events = self.call.tx.rows(
                EventRow, _moves_query(len(rows)), chain_id=chain_id, first=first, **spread("id", rows)
            )
            self.cut |= len(events) == _MOST_MOVES
            moves += [RecordedMove(rows[event.handoff_id or ""], event) for event in events]
        return sorted(moves, key=lambda move: -move.event.seq)

    def packet(self, row: HandoffRow) -> Packet:
        return self.versions[row.id][0].packet

    def entries(self, row: HandoffRow, field: str) -> list[PacketItem]:
        """One for each item of the newest version's list, in its order."""
        newest, *earlier = self.versions[row.id]
        places = _places(newest, field)
        found = {key: PacketItem(newest, field, place) for key, place in places.items()}
        unbroken = set(places)
        for version in earlier:
            places = _places(version, field) if unbroken else {}
            unbroken &= places.keys()
            found |= {key: PacketItem(version, field, places[key]) for key in unbroken}
        return list(found.values())

    def words_of(self, move: RecordedMove) -> str | None:
        stored = self.call.tx.value(_MESSAGE, seq=move.event.seq)
        return Message.model_validate_json(stored).text if stored else None

    def _versions_of(self, row: HandoffRow) -> Iterator[Version]:
        found = self.call.tx.tuples(_VERSIONS, id=row.id, limit=_MOST_VERSIONS if self._room > 0 else 1)
        self.cut |= len(found) < row.version
        readable, first = None, disclosure.for_caller(self.call, row).version
        for number, seq, at, subject, agent, text in found:
            if number < first:
                break
            packet = Packet.model_validate_json(text)
            cited = {(each.kind, each.ref) for each in packet.citations if citations.is_stored(each)}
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


class TestResult(NamedTuple):
    name: str
    result: str | None
    field: str
    place: int

    @property
    def outcome(self) -> Outcome:
        return outcome_of(self.result)


def outcome_of(result: str | None) -> Outcome:
    """Return whether a result in free text is a pass or a failure. Any sign of failure outweighs a sign of success, as
    in "41 passed, 1 failed"."""
    said = " ".join((result or "").casefold().split())
    text, clean = _NO_FAULTS.subn("", said if len(said) <= _LONGEST_READ else f"{said[:250]} {said[-250:]}")
    if _FAILED.search(text):
        return "unclear" if _PASSED.search(text) and _CHANGED.search(text) else "failed"
    if _DOUBTED.search(text) or not (clean or _PASSED.search(text)):
        return "unclear"
    return "unclear" if any(int(some) < int(whole) for some, whole in _SHARE.findall(text)) else "passed"


def runs_in(packet: Packet) -> Iterator[TestResult]:
    """Return the test runs that a packet reports. Commands that test or lint, then checks. Where both name one test,
    the check has the last word."""
    checked = {plain(check.check) for check in packet.validation}
    for index, ran in enumerate(packet.commands_run):
        command = plain(ran.command)
        if command in checked or purpose(ran.command[:_LONGEST_READ]) in ("test", "check"):
            yield TestResult(command, ran.result or ran.summary, "commands_run", index)
    for index, check in enumerate(packet.validation):
        name, result = plain(check.check), check.result
        if not result and len(name) <= _LONGEST_READ and (said := _ENDS_IN_RESULT.fullmatch(name)):
            wished = re.search(r"(?i)(?:\b(?:should|must|will|to|not|never|no|none)\b|n't)", said["name"])
            name, result = (name, None) if wished else (said["name"], said["result"])
        yield TestResult(name, result, "validation", index)


def spaced(text: str) -> str:
    return " ".join(text.split())
