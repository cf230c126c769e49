"""Which search terms a handoff has, and putting them in the index.

A write only marks the handoff's row. Its terms are worked out afterwards, without the lock, and until they are stored
a search works them out for itself.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from functools import partial
from typing import Any, NamedTuple
from zlib import crc32

from pydantic_core import from_json
from sqlalchemy import ClauseElement, Integer, Select, bindparam, func, literal_column, select, union_all

from handoff.gateway.base.json_input import strings_in
from handoff.gateway.base.terms import index_terms
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.follow_ups import Steps
from handoff.gateway.handoffs.records import handoffs
from handoff.gateway.store import search_index
from handoff.gateway.store.sql import Query, any_of, as_row, spread
from handoff.gateway.store.tables import ArtifactRow, HandoffRow, MessageRow, VersionRow, table_of

# Attachments can be far larger than a packet.
_MOST_ATTACHED_CHARACTERS = 256 * 1024
_DEEPEST_PATH = 16
_SEARCHED = ("text", "data", "filename", "url")
_GROUP = 50
_MOST_ROWS, _MOST_WRITES = 200, 20  # In one pass.
_MOST_COST, _REMOVAL_COST = 12_000, 5  # Of one write, and of removing a term. Adding one costs 1.
_MOST_IN_ONE_ROW = 2000
_MOST_BYTES = 2**20  # Of messages and artifacts that are read at once, unless one handoff has more.

IS_UNINDEXED = handoffs.c.unindexed_seq.is_not(None)
_waiting = handoffs.alias("waiting").c
UNINDEXED_SEQS = select(_waiting.seq).where(_waiting.unindexed_seq > literal_column("0"))
"""The same rows as a range, which SQLite finds by their index whatever else a query asks."""
_CONTENT = (table_of(ArtifactRow).c.artifact, table_of(MessageRow).c.message)
_versions = table_of(VersionRow)
_UNINDEXED = Query(lambda: select_with_sizes().where(IS_UNINDEXED).order_by(handoffs.c.unindexed_seq).limit(_MOST_ROWS))
_MARKS = Query(
    lambda: select(handoffs.c.seq, handoffs.c.unindexed_seq).where(
        IS_UNINDEXED, handoffs.c.unindexed_seq.between(bindparam("first"), bindparam("last"))
    )
)


def title_term(term: str) -> str:
    return f"^{term}"


def path_key(path: str) -> str:
    """The same for every way of writing one path."""
    return "/".join(_segments(path))


def file_term(path: str) -> str:
    return "@" + hashlib.blake2s(path_key(path).encode(), digest_size=8).hexdigest()


def file_terms(path: str) -> set[str]:
    """What finds a changed file: its path, each end of it, and each folder above it."""
    steps = _segments(path)[-_DEEPEST_PATH:]
    runs = (run for cut in range(len(steps)) for run in (steps[cut:], steps[: cut + 1]))
    return {file_term(path), *(file_term("/".join(run)) for run in runs)}


def select_with_sizes() -> Select[Any]:
    """Select handoffs for `with_terms`."""
    sizes = (
        select(func.sum(func.octet_length(each))).where(each.table.c.handoff_id == handoffs.c.id) for each in _CONTENT
    )
    return select(*(size.scalar_subquery() for size in sizes), handoffs)


def with_terms(call: Call, found: list[tuple[Any, ...]]) -> Iterator[tuple[HandoffRow, set[str]]]:
    """Yield each handoff with its terms. Their content is read in groups, which saves most of the round trips."""
    group: list[HandoffRow] = []
    room = _MOST_BYTES
    for place, (artifact_bytes, message_bytes, *columns) in enumerate(found, 1):
        group.append(as_row(HandoffRow, tuple(columns)))
        room -= (artifact_bytes or 0) + (message_bytes or 0)
        if room < 0 or len(group) == _GROUP or place == len(found):
            content: dict[str, list[Any]] = defaultdict(list)
            ids = spread("id", [row.id for row in group] + [""] * (_GROUP - len(group)))
            for handoff_id, *_, text in sorted(call.tx.tuples(_CONTENT_OF_GROUP, **ids)):
                content[handoff_id].append(from_json(text))
            yield from ((row, _terms(row, *content[row.id])) for row in group)
            group, room = [], _MOST_BYTES


def _content_of_group() -> ClauseElement:
    """Select rows that sort as each handoff's packet, its artifacts, and its messages from the newest back."""
    artifact, message = (each.table.c for each in _CONTENT)
    zero, is_newest = literal_column("0", Integer), _versions.c.version == handoffs.c.version
    return union_all(
        select(handoffs.c.id, zero.label("kind"), zero.label("seq"), zero.label("position"), _versions.c.packet)
        .join(_versions, (_versions.c.handoff_id == handoffs.c.id) & is_newest)
        .where(any_of(handoffs.c.id, "id", _GROUP)),
        select(artifact.handoff_id, literal_column("1"), artifact.seq, artifact.position, artifact.artifact).where(
            any_of(artifact.handoff_id, "id", _GROUP)
        ),
        select(message.handoff_id, literal_column("2"), -message.seq, zero, message.message).where(
            any_of(message.handoff_id, "id", _GROUP)
        ),
    )


_CONTENT_OF_GROUP = Query(_content_of_group)


def _terms(row: HandoffRow, packet: dict[str, Any], *attached: dict[str, Any]) -> set[str]:
    """Return a handoff's words, its title's words once more, and its changed files."""
    texts = dict.fromkeys(strings_in([packet, row.token_agent, row.claimed_agent]))
    parts = [
        [part.get(name) for name in _SEARCHED] for holder in _current(attached) for part in holder.get("parts", ())
    ]
    more = "\n".join(text for text in strings_in(parts) if text not in texts)[:_MOST_ATTACHED_CHARACTERS]
    terms = index_terms("\n".join([*texts, more, *packet.get("extra", ())]))
    terms.update(map(title_term, index_terms(f"{row.name or ''}\n{row.goal}")))
    for file in packet.get("changed_files", ()):
        terms |= file_terms(file["path"])
    return terms


def _current(attached: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Leave out the chunks of an artifact that was sent anew. No reply shows them, so their words must find nothing."""
    begun = {each.get("artifact_id"): place for place, each in enumerate(attached) if not each.get("append")}
    begun.pop(None, None)  # Messages.
    return [each for place, each in enumerate(attached) if place >= begun.get(each.get("artifact_id"), 0)]


def reindex(write: Write, row: HandoffRow) -> None:
    """Have the handoff indexed soon. Call it after the event that changed its words."""
    write.tx.update(HandoffRow, row, unindexed_seq=write.tx.last_seq)
    write.tx.follow_ups.add(catch_up)


class _Change(NamedTuple):
    """Replaces some of a handoff's rows in the index. Its last change has the number of all its terms."""

    row: HandoffRow
    ids: range
    encoded: str
    cost: int
    term_count: int | None = None


def catch_up(call: Call) -> Steps:
    """Work out the terms of the handoffs that have waited longest, and return the short writes that store them."""
    rows = call.tx.tuples(_UNINDEXED)
    groups: list[list[_Change]] = []
    room = done = 0
    for row, terms in with_terms(call, rows):
        for change in _changes(call, row, terms):
            if change.cost > room or not groups:
                groups.append([])
                room = _MOST_COST
            groups[-1].append(change)
            room -= change.cost
        done += 1
        if len(groups) > _MOST_WRITES:
            break
    return Steps([partial(_apply_if_current, group) for group in groups], more=done < len(rows) or done == _MOST_ROWS)


def index_now(write: Write, found: list[tuple[Any, ...]]) -> int:
    """Index what `select_with_sizes` found within this transaction, and return the last one's number."""
    changes = [change for row, terms in with_terms(write, found) for change in _changes(write, row, terms)]
    _apply(write, changes)
    return changes[-1].row.seq


def _changes(call: Call, row: HandoffRow, terms: set[str]) -> Iterator[_Change]:
    """A large handoff's terms are spread over its rows by their hash, so that a few more words change only a few rows.

    It is then found by each term, but not by a query for all of several, which only helps to rank common ones.
    """
    ids = search_index.ids_of(row.seq)
    if max(len(terms), row.term_count) <= _MOST_IN_ONE_ROW:
        yield _Change(row, ids, search_index.encode(terms), len(terms) + _REMOVAL_COST * row.term_count, len(terms))
        return
    spread_out: dict[int, list[str]] = defaultdict(list)
    for term in sorted(terms):
        spread_out[ids[crc32(term.encode()) % len(ids)]].append(term)
    stored = search_index.stored(call.tx, ids)
    for row_id in ids:
        if (encoded := search_index.encode(spread_out[row_id])) != (before := stored.get(row_id, "")):
            cost = len(spread_out[row_id]) + _REMOVAL_COST * before.count(" ")
            yield _Change(row, range(row_id, row_id + 1), encoded, cost)
    yield _Change(row, range(0), "", 0, len(terms))


def _apply_if_current(changes: list[_Change], write: Write) -> None:
    """Leave out any handoff that has since been changed or deleted, or that another process has indexed."""
    marks = dict(write.tx.tuples(_MARKS, first=changes[0].row.unindexed_seq, last=changes[-1].row.unindexed_seq))
    _apply(write, [change for change in changes if marks.get(change.row.seq) == change.row.unindexed_seq])


def _apply(write: Write, changes: list[_Change]) -> None:
    changes = sorted(changes, key=lambda change: change.ids.start)  # FTS5 writes rising ids as one segment.
    search_index.remove(write.tx, *(change.ids for change in changes if change.ids))
    for change in changes:
        if change.term_count is not None:  # On a copy, since the write may run again.
            write.tx.update(HandoffRow, copy(change.row), term_count=change.term_count, unindexed_seq=None)
    for change in changes:
        if change.encoded:
            search_index.add(write.tx, change.ids[0], change.encoded)


def _segments(path: str) -> list[str]:
    return [step for step in path.strip().casefold().replace("\\", "/").split("/") if step not in ("", ".")]
