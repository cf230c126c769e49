"""Which search terms a handoff has, and putting them in the index.

A write only marks the handoff's row. Its terms are worked out afterwards, without the lock, and until they are stored
a search works them out for itself.
"""

import hashlib
from collections.abc import Callable
from copy import copy

from sqlalchemy import bindparam, select

from handoff.gateway.base.json_input import strings_in
from handoff.gateway.base.terms import index_terms
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.handoffs import storage
from handoff.gateway.handoffs.messages import Artifact, Envelope
from handoff.gateway.handoffs.records import handoffs
from handoff.gateway.store import search_index
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow

# Attachments can be far larger than a packet, and every other write waits while their terms are stored.
_MOST_ATTACHED_CHARACTERS = 256 * 1024
_DEEPEST_PATH = 16
_MOST_ROWS, _MOST_TERMS = 200, 20_000  # In one transaction.

IS_UNINDEXED = handoffs.c.unindexed_seq.is_not(None)
_UNINDEXED = Query(lambda: select(handoffs).where(IS_UNINDEXED).order_by(handoffs.c.unindexed_seq).limit(_MOST_ROWS))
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


def terms_of(call: Call, row: HandoffRow) -> set[str]:
    """Return a handoff's words, its title's words once more, and its changed files."""
    packet = storage.load_packet(call, row)
    attached: list[Envelope | Artifact] = [*storage.own_artifacts(call, row)]
    attached += reversed(storage.own_messages(call, row))
    texts = dict.fromkeys(strings_in([packet.model_dump(exclude_defaults=True), row.token_agent, row.claimed_agent]))
    parts = [[part.text, part.data, part.filename, part.url] for holder in attached for part in holder.parts]
    more = "\n".join(text for text in strings_in(parts) if text not in texts)[:_MOST_ATTACHED_CHARACTERS]
    terms = index_terms("\n".join([*texts, more, *packet.extra]))
    terms.update(map(title_term, index_terms(f"{row.name or ''}\n{row.goal}")))
    for file in packet.changed_files:
        terms |= file_terms(file.path)
    return terms


def reindex(write: Write, row: HandoffRow) -> None:
    """Have the handoff indexed soon. Call it after the event that changed its words."""
    write.tx.update(HandoffRow, row, unindexed_seq=write.tx.last_seq)
    write.tx.follow_ups.add(catch_up)


def catch_up(call: Call) -> Callable[[Write], bool] | None:
    """Work out the terms of the handoffs that have waited longest, and return what stores them."""
    rows = call.tx.rows(HandoffRow, _UNINDEXED)
    found, room = [], _MOST_TERMS
    for row in rows:
        terms = terms_of(call, row)
        found.append((row, search_index.encode(terms), len(terms)))
        if (room := room - len(terms)) < 0:
            break

    def keep(write: Write) -> bool:
        span = {"first": found[0][0].unindexed_seq, "last": found[-1][0].unindexed_seq}
        marks = dict(write.tx.tuples(_MARKS, **span))
        # Any other has since been changed or deleted, or another process has indexed it.
        store_terms(write, [each for each in found if marks.get(each[0].seq) == each[0].unindexed_seq])
        return len(found) < len(rows) or len(rows) == _MOST_ROWS

    return keep if found else None


def store_terms(write: Write, found: list[tuple[HandoffRow, str, int]]) -> None:
    """Store each handoff's encoded terms, and their number."""
    search_index.remove(write.tx, *sorted(row.seq for row, _, _ in found))
    for row, _, count in found:  # A copy, since the write may run again.
        write.tx.update(HandoffRow, copy(row), term_count=count, unindexed_seq=None)
    for row, encoded, _ in sorted(found, key=lambda each: each[0].seq):  # FTS5 writes rising ids as one segment.
        search_index.add(write.tx, row.seq, encoded)


def _segments(path: str) -> list[str]:
    return [step for step in path.strip().casefold().replace("\\", "/").split("/") if step not in ("", ".")]
