"""Checking and keeping what a packet cites, which decides who may read it.

Only stored records count: a path or a URL is just text.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from sqlalchemy import Select, bindparam, delete, or_, select

from handoff.gateway.auth.projects import CALLERS_PROJECTS
from handoff.gateway.base.errors import Forbidden, NotFound, TooLarge
from handoff.gateway.base.models import Request
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.handoffs import ids, records
from handoff.gateway.handoffs.lifecycle import HELD
from handoff.gateway.handoffs.packet import Citation, Packet
from handoff.gateway.handoffs.records import handoffs, open_to_its_project
from handoff.gateway.handoffs.visibility import KINDS, citations, memories, open_to, readable_memory
from handoff.gateway.store.sql import Query, cached_query, new_row
from handoff.gateway.store.tables import CitationRow, HandoffRow, ObservationRow, table_of

_MOST_CITED = 100

_of_handoff = citations.c.handoff_id == bindparam("id")
_DIRECT = Query(lambda: select(citations.c.kind, citations.c.record_id).where(_of_handoff, citations.c.direct))
_CITERS = Query(lambda: select(citations.c.handoff_id).where(citations.c.record_id == bindparam("id")))
_CITED_BY_ANOTHER = Query(
    lambda: (
        select(citations.c.handoff_id)
        .join(records.handoffs, records.handoffs.c.id == citations.c.handoff_id)
        .where(citations.c.record_id == bindparam("id"), records.handoffs.c.author != bindparam("subject"))
        .where(records.handoffs.c.deleted_at.is_(None))
        .limit(1)
    )
)
_FORGET = Query(lambda: delete(citations).where(_of_handoff))
_FORGET_INDIRECT = Query(lambda: delete(citations).where(_of_handoff, ~citations.c.direct))
_READABLE = Query(lambda: records.select_readable(records.handoffs.c.id == bindparam("id")))
HIDE, UNHIDE = "hide", "unhide"

_citers = select(citations.c.handoff_id).where(citations.c.record_id == bindparam("id"))
_OPEN = Query(
    lambda: select(handoffs).where(
        or_(handoffs.c.id == bindparam("id"), handoffs.c.id.in_(_citers)), open_to_its_project()
    )
)
_seen = table_of(ObservationRow).c
_OBSERVATION = Query(
    lambda: select(_seen.id).where(
        _seen.id == bindparam("id"), _seen.author == bindparam("subject"), _seen.project_id.in_(CALLERS_PROJECTS)
    )
)
_MEMORY_STATUS = Query(lambda: select(memories.c.status).where(memories.c.id == bindparam("id"), readable_memory()))


class Cited(NamedTuple):
    kind: str
    record_id: str


def find_handoff(call: Call, ref: str, or_deleted: bool) -> tuple[str, str] | None:
    """The id of a record that the caller can read, and a reference that will always mean that record."""
    about = call.handoff
    try:
        row = records.find(call, ref.strip(), Request(), or_deleted=or_deleted)
    except NotFound:
        return None
    finally:
        call.about(about)
    return row.id, ref if row.id == ids.as_id(ref.strip()) or row.code == ids.as_code(ref.strip()) else row.code


def find_observation(call: Call, ref: str, or_deleted: bool) -> tuple[str, str] | None:
    """Look up a cited observation. An expired observation leaves no row: it was that of whoever wrote the handoff that
    cites it."""
    subject = call.caller.subject
    gone = or_deleted and (call.handoff is None or call.handoff.author == subject)
    return (subject, ref) if gone or call.tx.tuples(_OBSERVATION, **call.caller.parameters, id=ref) else None


def _find_memory(call: Call, ref: str, or_deleted: bool) -> tuple[str, str] | None:
    memory_id = ref.strip().rpartition("/")[2].lower()  # An id, or a memory:// address that ends in one.
    status = call.tx.value(_MEMORY_STATUS, id=memory_id, **call.caller.parameters)
    return (memory_id, memory_id) if status and (or_deleted or status != "deleted") else None


_FINDERS = {"handoff": find_handoff, "observation": find_observation, "memory": _find_memory}


def is_stored(citation: Citation) -> bool:
    return _kind(citation) in KINDS


def check(call: Call, packet: Packet, before: Packet | None = None) -> set[Cited]:
    """Return the stored records that a packet cites, or refuse it. Also turns names into codes. What `before` cited may
    have been deleted since."""
    _check_count(packet)
    cited, checked, earlier = set(), [], _keys(before.citations if before else ())
    for index, citation in enumerate(packet.citations):
        if is_stored(citation):
            found = _find(call, citation, or_deleted=_key(citation) in earlier)
            if found is None:
                raise NotFound(
                    f"citations[{index}]: no {_kind(citation)} that you can read has that reference. "
                    "Correct it, or cite it with another kind, such as 'url'.",
                    field=f"citations[{index}]",
                )
            cited.add(Cited(_kind(citation), found[0]))
            citation = Citation(kind=_kind(citation), ref=found[1])
        checked.append(citation)
    if cited:
        packet.citations = checked
    return cited


def _check_count(packet: Packet) -> None:
    if sum(map(is_stored, packet.citations)) > _MOST_CITED:
        raise TooLarge(
            f"citations: a packet cites at most {_MOST_CITED} stored records. Cite fewer.", field="citations"
        )


def still_citable(call: Call, packet: Packet) -> list[Citation]:
    """For a packet that nobody is there to correct: its citations, less those that `check` would refuse."""
    stored = [each for each in packet.citations if is_stored(each) and _find(call, each, or_deleted=True)]
    kept = _keys(stored[-_MOST_CITED:])
    return [each for each in packet.citations if not is_stored(each) or _key(each) in kept]


def drop_foreign(write: Write, packet: Packet) -> None:
    """For a packet that was exported elsewhere: take out its citations of records that are not here."""
    _check_count(packet)
    kept = [each for each in packet.citations if not is_stored(each) or _find(write, each, or_deleted=False)]
    if dropped := len(packet.citations) - len(kept):
        packet.citations = kept
        write.add_notice(f"Left out {dropped:,} citation(s) of records that stayed where this was exported.")


def _key(citation: Citation) -> tuple[str, str, str | None]:
    return citation.kind, citation.ref, citation.sha256


def _keys(listed: Iterable[Citation]) -> set[tuple[str, str, str | None]]:
    """A packet may have thousands of citations, and comparing two models is slow."""
    return set(map(_key, listed))


def keep(write: Write, row: HandoffRow, packet: Packet, cited: set[Cited]) -> None:
    """Store what a handoff cites. From now on, only those who can read `cited` can read the handoff."""
    if not cited and not row.cites:
        return
    waiting = records.senders(write, row) | ({row.holder} if row.holder and row.state in HELD else set())
    write.tx.run(_FORGET, id=row.id)
    _insert(write, row.id, cited, direct=True)
    write.tx.update(HandoffRow, row, cites=bool(cited))
    for handoff_id in {row.id, *(citer for (citer,) in write.tx.tuples(_CITERS, id=row.id))}:
        direct = _direct(write, handoff_id)
        write.tx.run(_FORGET_INDIRECT, id=handoff_id)
        _insert(write, handoff_id, _reached(write, direct) - direct, direct=False)

    if not (narrow := _narrow(write, packet, row.project_id)):
        return
    for subject in sorted(waiting - {write.caller.subject}):
        if not write.tx.tuples(_READABLE, id=row.id, **records.parameters_for(subject)):
            raise Forbidden(
                f"{subject} sent or holds this work, and would lose sight of it, as it cites {name_citations(narrow)}. "
                "Leave that out.",
                field="citations",
            )
    if row.approved and row.visibility == "project":
        write.add_notice(
            f"It cites {name_citations(narrow)}, so it is hidden from anyone in {row.project_id} who cannot read that. "
            "Remove the citation to show it to all."
        )


def require_nobody_else_cites(call: Call, row: HandoffRow) -> None:
    if call.tx.value(_CITED_BY_ANOTHER, id=row.id, subject=row.author):
        raise Forbidden(f"Someone else's handoff cites {row.code}, and would be hidden with it. Delete it instead.")


def for_whole_project(call: Call, packet: Packet, project_id: str) -> tuple[Packet, list[Citation]]:
    """The packet without the citations that would hide it from members, and those citations."""
    narrow = _narrow(call, packet, project_id)
    dropped = _keys(narrow)
    return packet.model_copy(
        update={"citations": [each for each in packet.citations if _key(each) not in dropped]}
    ), narrow


def for_outsiders(packet: Packet) -> tuple[Packet, list[Citation]]:
    kept = [each for each in packet.citations if not is_stored(each)]
    return packet.model_copy(update={"citations": kept}), list(filter(is_stored, packet.citations))


def may_read(call: Call, packet: Packet) -> bool:
    """Return whether the caller can read all that a packet cites. For an earlier version, whose citations may not be
    those of the newest."""
    return all(_find(call, citation, or_deleted=True) for citation in filter(is_stored, packet.citations))


def name_citations(some: list[Citation]) -> str:
    return ", ".join(f"{each.kind} {each.ref}" for each in some)


def _kind(citation: Citation) -> str:
    return citation.kind.strip().lower()


def _find(call: Call, citation: Citation, *, or_deleted: bool) -> tuple[str, str] | None:
    return _FINDERS[_kind(citation)](call, citation.ref, or_deleted)


def _insert(write: Write, handoff_id: str, cited: set[Cited], *, direct: bool) -> None:
    for each in cited:
        write.tx.insert(CitationRow, new_row(CitationRow, handoff_id=handoff_id, direct=direct, **each._asdict()))


def _direct(call: Call, handoff_id: str) -> set[Cited]:
    return {Cited(*found) for found in call.tx.tuples(_DIRECT, id=handoff_id)}


def _reached(call: Call, cited: set[Cited]) -> set[Cited]:
    """These records, and whatever they cite in turn."""
    reached, unseen = set(cited), list(cited)
    while unseen:
        more = _direct(call, unseen.pop().record_id) - reached
        reached |= more
        unseen += more
    return reached


@cached_query
def _is_open(kind: str) -> Select[tuple[str]]:
    table = KINDS[kind].table
    return select(table.c.id).where(table.c.id == bindparam("id"), open_to(bindparam("project_id"))(KINDS[kind], table))


def _narrow(call: Call, packet: Packet, project_id: str) -> list[Citation]:
    def is_open(citation: Citation) -> bool:
        found = _find(call, citation, or_deleted=True)
        return found is not None and all(
            call.tx.tuples(_is_open(kind), id=record_id, project_id=project_id)
            for kind, record_id in _reached(call, {Cited(_kind(citation), found[0])})
        )

    return [citation for citation in packet.citations if is_stored(citation) and not is_open(citation)]


@contextmanager
def watching_audience(write: Write, row: HandoffRow) -> Iterator[None]:
    """Record it if a handoff stops or starts being open to its whole project. Goes round a change to the row's
    visibility, approval or citations."""
    before = _open(write, row)
    yield
    after = _open(write, row)
    for handoff_id in sorted(before.keys() - after.keys()):
        write.record(HIDE, row if handoff_id == row.id else before[handoff_id], {})
    for handoff_id in sorted(after.keys() - before.keys() - {row.id}):  # The row has an event of its own.
        write.record(UNHIDE, after[handoff_id], {})


def _open(write: Write, row: HandoffRow) -> dict[str, HandoffRow]:
    return {each.id: each for each in write.tx.rows(HandoffRow, _OPEN, id=row.id)}
