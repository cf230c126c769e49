"""Storing and loading what a handoff holds: packet versions, messages and artifacts. They are never edited,
except by delete, and when a later chunk shows that an earlier one ended in the start of a secret."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Table, bindparam, delete, func, literal_column, select

from handoff.gateway.base.agent_names import agent_key
from handoff.gateway.base.errors import TooLarge
from handoff.gateway.base.models import to_time
from handoff.gateway.base.paging import LAST
from handoff.gateway.base.settings import Settings
from handoff.gateway.base.text import shorten
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.handoffs import chunks, conversations, external_ids, ids, quota
from handoff.gateway.handoffs.lifecycle import Action
from handoff.gateway.handoffs.messages import EARLIER_RESULT_ID, RESULT_ID, Artifact, Chunks, Envelope, Message
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.records import handoffs, readable, viewer
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import ArtifactRow, EventRow, HandoffRow, MessageRow, VersionRow, table_of

HEADER_GOAL_LENGTH = 300

_versions, _messages, _artifacts = _TABLES = [table_of(row) for row in (VersionRow, MessageRow, ArtifactRow)]


def _in_chain(table: Table, content: str) -> Query:
    return Query(
        lambda: (
            select(table.c.seq, table.c[content], table.c.original, table.c.handoff_id)
            .join_from(handoffs, table, table.c.handoff_id == handoffs.c.id)
            .where(handoffs.c.chain_id == bindparam("chain_id"), readable())
            .where(table.c.seq > bindparam("after"), table.c.seq <= bindparam("until"))
            .order_by(*table.primary_key)
        )
    )


def _erase(table: Table) -> Query:
    return Query(lambda: delete(table).where(table.c.handoff_id == bindparam("id")))


_PACKET = Query(
    lambda: select(_versions.c.packet).where(
        _versions.c.handoff_id == bindparam("id"), _versions.c.version == bindparam("version")
    )
)
_CHAIN_MESSAGES, _CHAIN_ARTIFACTS = _in_chain(_messages, "message"), _in_chain(_artifacts, "artifact")
_OWN_MESSAGES = Query(
    lambda: select(_messages.c.message).where(_messages.c.handoff_id == bindparam("id")).order_by(_messages.c.seq)
)
_MESSAGE_STARTS = Query(  # The id is a message's first field, and the rest can be megabytes.
    lambda: (
        select(func.substr(_messages.c.message, literal_column("15"), literal_column("1600")))
        .where(_messages.c.handoff_id == bindparam("id"))
        .order_by(_messages.c.seq)
        .limit(bindparam("limit"))
    )
)
_ERASE = [_erase(table) for table in _TABLES]

_events = table_of(EventRow)
_LATEST_MOVES = Query(
    lambda: (
        select(_events.c.seq, _events.c.detail)
        .where(_events.c.chain_id == bindparam("chain_id"), _events.c.action == bindparam("action"))
        .where(_events.c.seq <= bindparam("until"))
        .order_by(_events.c.seq.desc())
        .limit(32)
    )
)
_RESULT_SINCE = Query(
    lambda: (
        select(_artifacts.c.seq)
        .where(_artifacts.c.handoff_id == bindparam("id"), _artifacts.c.seq > bindparam("after"))
        .where(_artifacts.c.artifact.like(f'{{"artifact_id":"{RESULT_ID}",%'))  # The id is a chunk's first field.
        .limit(1)
    )
)


def latest_moves(call: Call, row: HandoffRow, action: str, until: int = LAST) -> list[tuple[int, dict[str, Any]]]:
    """The number and detail of the chain's newest events of one kind."""
    found = call.tx.tuples(_LATEST_MOVES, chain_id=row.chain_id, action=str(action), until=until)
    return [(seq, json.loads(detail or "{}")) for seq, detail in found]


def _held_since(call: Call, row: HandoffRow, until: int = LAST) -> int:
    """The event at which the chain's latest holder came in. One who carries on after a lapse is not a new holder."""
    resumes = latest_moves(call, row, Action.RESUME, until)
    return next((seq for seq, detail in resumes if not detail.keys() & {"after_lapse", "continued"}), 0)


def _has_begun_result(call: Call, row: HandoffRow) -> bool:
    found = call.tx.value(_RESULT_SINCE, id=row.id, after=_held_since(call, row))
    return found is not None


def header_columns(packet: Packet) -> dict[str, Any]:
    return {
        "goal": shorten(packet.goal, HEADER_GOAL_LENGTH),
        "name": packet.name or None,
        "name_key": ids.name_key(packet.name),
        "status": packet.status,
        "target_agent": packet.target_agent or None,
        "target_key": agent_key(packet.target_agent),
        "assignee": packet.assignee or None,
        "assignee_key": ids.name_key(packet.assignee),
        "visibility": packet.visibility,
        "branch": packet.workspace.branch if packet.workspace else None,
    }


def encode_packet(call: Call, packet: Packet) -> str:
    return packet_text(call.settings, packet)


def packet_text(settings: Settings, packet: Packet) -> str:
    text = packet.model_dump_json(exclude_defaults=True)
    size, limit = len(text.encode()), settings.max_packet_bytes
    if size > limit:
        raise TooLarge(
            f"The packet is {size:,} bytes, and the limit is {limit:,} (max_packet_bytes). "
            "Shorten it, and cite long material by its path or URL.",
            limit="max_packet_bytes",
        )
    return text


def add_version(write: Write, row: HandoffRow, seq: int, encoded: str) -> None:
    quota.count(write, row, encoded, new_work=row.version == 1)
    write.tx.insert(VersionRow, new_row(VersionRow, handoff_id=row.id, version=row.version, seq=seq, packet=encoded))


def load_packet(call: Call, row: HandoffRow, version: int | None = None) -> Packet:
    return Packet.model_validate_json(call.tx.value(_PACKET, id=row.id, version=version or row.version))


def add_message(
    write: Write,
    row: HandoffRow,
    seq: int,
    envelope: Envelope,
    original: Envelope | None = None,
    *,
    is_first: bool = False,
    **role: Any,
) -> Message:
    """Store a message. `role` gives its kind and side. An `original` that differs is sealed beside it."""
    about: dict[str, Any] = role | {"subject": write.caller.subject, "agent": write.caller.agent}
    about["created_at"] = to_time(write.tx.now)
    about["message_id"] = envelope.message_id or ids.new_id(write.tx.now)
    message = Message(**vars(envelope) | about)
    encoded = message.model_dump_json(exclude_defaults=True)
    sealed = _sealed(write, Message(**vars(original) | about), encoded) if original else None
    quota.count(write, row, encoded)
    write.tx.insert(MessageRow, new_row(MessageRow, seq=seq, handoff_id=row.id, message=encoded, original=sealed))
    external_ids.note_message(write, row, message.message_id, is_first=is_first)
    return message


def add_artifacts(
    write: Write,
    row: HandoffRow,
    seq: int,
    artifacts: Sequence[Artifact],
    originals: Sequence[Artifact] | None = None,
    *,
    seals: bool = False,
) -> None:
    """Store artifacts, with one row for each run of chunks. With `seals`, what masking changed keeps its original."""
    runs = zip(chunks.merged(artifacts), chunks.merged(originals or artifacts, like=artifacts), strict=True)
    earlier = chunks.Earlier(write, row, seq)
    for position, (masked, whole) in enumerate(runs):
        masked.artifact_id = whole.artifact_id = masked.artifact_id or ids.new_id(write.tx.now)
        if masked.append and masked.artifact_id == RESULT_ID:  # A new holder starts the result afresh, in streams too.
            masked.append = whole.append = _has_begun_result(write, row)
        # Masking changes them, and the write may run again.
        masked.parts = [part.model_copy() for part in masked.parts]
        chunks.mask_seams(write, row, masked, whole, earlier, seals=seals)
        encoded = masked.model_dump_json(exclude_defaults=True)
        quota.count(write, row, encoded)
        stored = {"artifact": encoded, "original": _sealed(write, whole, encoded) if seals else None}
        write.tx.insert(ArtifactRow, new_row(ArtifactRow, seq=seq, position=position, handoff_id=row.id, **stored))
        earlier.add(masked.artifact_id, position)


def _sealed(write: Write, original: Message | Chunks, masked: str) -> str | None:
    encoded = original.model_dump_json(exclude_defaults=True)
    return None if encoded == masked else conversations.seal(write, encoded)


def _of_chain(
    call: Call, query: Query, row: HandoffRow, after: int, until: int, unmasked: bool
) -> Iterator[tuple[int, str]]:
    found = call.tx.tuples(query, chain_id=row.chain_id, **viewer(call), after=after, until=until)
    sealed_in = {handoff_id for *_, original, handoff_id in found if original and unmasked}
    talks = {each: conversations.find(call, each) for each in sealed_in}
    for seq, masked, original, handoff_id in found:
        talk = talks.get(handoff_id) if original else None
        may_open = talk and conversations.may_open(call, talk, json.loads(masked).get("subject", talk.agent))
        yield seq, conversations.unseal(call, original) if may_open else masked


def chain_messages(
    call: Call, row: HandoffRow, after: int = 0, until: int = LAST, *, unmasked: bool = False
) -> dict[int, Message]:
    """Return the chain's messages by the number of their event. `unmasked` gives a party the sealed originals."""
    found = _of_chain(call, _CHAIN_MESSAGES, row, after, until, unmasked)
    return {seq: Message.model_validate_json(text) for seq, text in found}


def chain_chunks(
    call: Call, row: HandoffRow, after: int = 0, until: int = LAST, *, unmasked: bool = False
) -> list[tuple[int, Chunks]]:
    """Return the chain's chunks one by one, as they were sent, each with the number of its event."""
    found = _of_chain(call, _CHAIN_ARTIFACTS, row, after, until, unmasked)
    return [(seq, chunk) for seq, text in found for chunk in chunks.split(Chunks.model_validate_json(text))]


def chain_artifacts(call: Call, row: HandoffRow, until: int = LAST, *, unmasked: bool = False) -> list[Artifact]:
    """Return whole artifacts, the result first."""
    whole = [artifact for _, artifact in placed_artifacts(call, row, until, unmasked=unmasked)]
    return sorted(whole, key=lambda artifact: artifact.artifact_id != RESULT_ID)


def placed_artifacts(
    call: Call, row: HandoffRow, until: int = LAST, *, unmasked: bool = False
) -> list[tuple[int, Artifact]]:
    """Return whole artifacts, each with the event that began it. What an earlier holder began as the result is set
    aside. Text that came in more than `max_parts` pieces is joined."""
    whole: dict[str, Artifact] = {}
    begun: dict[str, int] = {}
    found = list(_of_chain(call, _CHAIN_ARTIFACTS, row, 0, until, unmasked))
    is_long = sum(text.count('{"text":') for _, text in found) > call.settings.max_parts
    read = chunks.with_texts_joined if is_long else Chunks.model_validate_json
    stored = [(seq, read(text)) for seq, text in found]
    streamed = any(chunk.artifact_id == RESULT_ID and seq != row.changed_seq for seq, chunk in stored)
    held_since = _held_since(call, row, until) if streamed else 0
    for seq, chunk in stored:
        if chunk.artifact_id == RESULT_ID and seq < held_since:
            chunk.artifact_id, chunk.name = EARLIER_RESULT_ID, "unfinished result of an earlier holder"
        if chunk.append and (earlier := whole.get(chunk.artifact_id)):
            earlier.parts += chunk.parts
            earlier.last_chunk = chunk.last_chunk
            earlier.metadata = (earlier.metadata or {}) | chunk.metadata if chunk.metadata else earlier.metadata
        else:
            whole[chunk.artifact_id] = chunk.model_copy(update={"append": False, "sizes": []})
            begun[chunk.artifact_id] = seq
    return [(begun[name], artifact) for name, artifact in whole.items()]


def own_messages(call: Call, row: HandoffRow) -> list[Message]:
    return [Message.model_validate_json(text) for (text,) in call.tx.tuples(_OWN_MESSAGES, id=row.id)]


def first_message_ids(call: Call, row: HandoffRow, limit: int) -> list[str]:
    starts = call.tx.tuples(_MESSAGE_STARTS, id=row.id, limit=limit)
    return [json.JSONDecoder().raw_decode(start)[0] for (start,) in starts]


def erase(write: Write, row: HandoffRow) -> None:
    quota.release(write, row)
    external_ids.erase(write, row)
    conversations.erase(write, row)
    chunks.drop_tails(write, row)
    for query in _ERASE:
        write.tx.run(query, id=row.id)
