"""Other live work on the same files, for the brief of whoever resumes."""

from typing import Any

from sqlalchemy import bindparam, exists, func, or_, select, union, union_all

from handoff.gateway.base.text import shorten
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs import records, storage
from handoff.gateway.handoffs.indexing import UNINDEXED_SEQS, file_term, path_key
from handoff.gateway.handoffs.lifecycle import LIVE
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.quoting import one_line
from handoff.gateway.handoffs.records import handoffs, readable, viewer
from handoff.gateway.sessions.tables import RescueRow
from handoff.gateway.store.search_index import HANDOFF_SEQ, INDEX, encode, has_all
from handoff.gateway.store.sql import as_row, cached_query, spread
from handoff.gateway.store.tables import HandoffRow, VersionRow, table_of

# A resume holds the write lock, so each step is capped.
_MOST_FILES, _NEWEST_FOR_EACH_FILE, _MOST_COMPARED = 64, 300, 20
_MOST_WARNINGS, _MOST_NAMED = 3, 3

_rescues, _versions = table_of(RescueRow), table_of(VersionRow)


@cached_query
def _touching(count: int) -> Any:
    def newest(term: str) -> Any:
        found = select(HANDOFF_SEQ.label("rowid")).where(has_all(term)).order_by(INDEX.c.rowid.desc())
        return select(found.limit(_NEWEST_FOR_EACH_FILE).subquery().c.rowid)

    def work_of(handoff_id: Any, chain_id: Any) -> Any:
        """The chain that a rescued draft adds to, else the handoff's own."""
        base = handoffs.alias()
        added_to = select(base.c.chain_id).join_from(_rescues, base, base.c.id == _rescues.c.base_id)
        return func.coalesce(added_to.where(_rescues.c.handoff_id == handoff_id).scalar_subquery(), chain_id)

    end = handoffs.alias()
    still_going = exists().where(end.c.chain_id == handoffs.c.chain_id, or_(*(end.c.state == each for each in LIVE)))
    waiting, version = handoffs.alias(), _versions.alias()
    unindexed = (
        select(waiting.c.seq)
        .join(version, (version.c.handoff_id == waiting.c.id) & (version.c.version == waiting.c.version))
        .where(waiting.c.seq.in_(UNINDEXED_SEQS), version.c.packet.contains('"changed_files":'))
    )

    def live_among(found: Any) -> Any:
        touching = select(found.subquery().c[0].label("rowid")).distinct().subquery()
        live = (
            select(handoffs.c.seq)
            .join_from(touching, handoffs, handoffs.c.seq == touching.c.rowid)
            .where(handoffs.c.project_id == bindparam("project_id"), readable(), still_going)
            .where(handoffs.c.chain_id != bindparam("chain_id"))
            .where(work_of(handoffs.c.id, handoffs.c.chain_id) != work_of(bindparam("id"), bindparam("chain_id")))
            .order_by(touching.c.rowid.desc())
        )
        return select(live.limit(_MOST_COMPARED).subquery().c.seq)

    # Each has its own limit: nothing says yet which files the unindexed ones change.
    indexed = union_all(*(newest(f"term{index}") for index in range(count)))
    seqs = union(live_among(indexed), live_among(unindexed)).subquery()
    return (
        select(_versions.c.packet, handoffs)
        .join_from(seqs, handoffs, handoffs.c.seq == seqs.c.seq)
        .join(_versions, (_versions.c.handoff_id == handoffs.c.id) & (_versions.c.version == handoffs.c.version))
        .order_by(handoffs.c.seq.desc())
    )


def overlap_warnings(call: Call, row: HandoffRow, packet: Packet | None = None) -> list[str]:
    """Warn of other live work on the same files. Passing the row's packet saves loading it again."""
    files = (packet or storage.load_packet(call, row)).changed_files
    paths = {key: file.path for file in files if (key := path_key(file.path))}
    if not paths:
        return []
    terms = [encode([file_term(path)]) for path in list(paths)[:_MOST_FILES]]
    about = {"id": row.id, "chain_id": row.chain_id, "project_id": row.project_id} | viewer(call)
    warnings: list[str] = []
    named: set[str] = set()
    for text, *columns in call.tx.tuples(_touching(len(terms)), **about, **spread("term", terms)):
        if len(warnings) == _MOST_WARNINGS:
            return [*warnings, "More live handoffs may change these files. Search by `file` to see them."]
        other = records.latest(call, as_row(HandoffRow, tuple(columns)))  # A successor need not list its files again.
        # The index also matches the end of a path, and `README.md` is not `web/README.md`.
        theirs = {path_key(file.path) for file in Packet.model_validate_json(text).changed_files}
        shared = [path for key, path in paths.items() if key in theirs]
        if shared and other.state in LIVE and other.id not in named and not _drafts_of_one_session(row, other):
            named.add(other.id)
            warnings.append(_warning(other, shared))
    return warnings


def _drafts_of_one_session(one: HandoffRow, other: HandoffRow) -> bool:
    same_session = one.session_id is not None and (one.author, one.session_id) == (other.author, other.session_id)
    return same_session and not (one.approved and other.approved)


def _warning(other: HandoffRow, shared: list[str]) -> str:
    holder = records.holder_of(other)
    named = ", ".join(shorten(path, 120) for path in shared[:_MOST_NAMED])
    rest = f" and {len(shared) - _MOST_NAMED} more" if len(shared) > _MOST_NAMED else ""
    standing = f"held by {holder}" if holder else other.state
    return one_line(f"Another live handoff, {other.code} ({standing}), also changes {named}{rest}.")
