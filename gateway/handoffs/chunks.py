"""Secrets that run across an artifact's parts and chunks. Intake sees each piece alone, so it misses them."""

import base64
from collections.abc import Iterator

from sqlalchemy import bindparam, select

from handoff.gateway.call import Write
from handoff.gateway.errors import InvalidInput
from handoff.gateway.handoffs.content import Artifact
from handoff.gateway.redaction import find_secrets, redact_pieces
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import ArtifactRow, HandoffRow, table_of

_LOOK_BACK = 4096  # Characters: enough for a long JWT.
_BATCHES = (2, 16, 128)  # A chunk may be one letter or megabytes.

_artifacts = table_of(ArtifactRow)
_NEWEST = Query(
    lambda: (
        select(_artifacts)
        .where(_artifacts.c.handoff_id == bindparam("id"))
        .order_by(_artifacts.c.seq.desc(), _artifacts.c.position.desc())
        .limit(bindparam("limit"))
        .offset(bindparam("offset"))
    )
)


def redact_seams(write: Write, row: HandoffRow, chunk: Artifact) -> None:
    """Changes `chunk`, and takes the start of a secret out of the stored chunks before it."""
    earlier = list(_chunks_before(write, row, chunk.artifact_id))[::-1] if chunk.append else []
    parts = [part for each in (*(stored for _, stored in earlier), chunk) for part in each.parts]
    if len(files := [base64.b64decode(part.raw) for part in parts if part.raw]) > 1:
        files[0], files[-1] = files[0][-_LOOK_BACK:], files[-1][:_LOOK_BACK]
        if found := find_secrets(b"".join(files).replace(b"\x00", b"").decode("utf-8", "replace")):
            raise InvalidInput(
                f"artifacts: these chunks make a file that holds a likely secret ({found[0].kind}). Remove it.",
                field="artifacts",
            )
    texts = [part for part in parts if part.text]
    before = [part.text or "" for part in texts]
    if len(texts) < 2 or (after := redact_pieces(before, _LOOK_BACK)) == before:
        return
    for part, text in zip(texts, after, strict=True):
        part.text = text
    for stored_row, stored in earlier:
        write.tx.update(ArtifactRow, stored_row, artifact=stored.model_dump_json(exclude_defaults=True))
    write.notices.append(f"Redacted a likely secret that ran across the parts of artifact {chunk.artifact_id}.")


def _chunks_before(write: Write, row: HandoffRow, artifact_id: str) -> Iterator[tuple[ArtifactRow, Artifact]]:
    """Newest first."""
    offset = length = 0
    for limit in _BATCHES:
        rows = write.tx.rows(ArtifactRow, _NEWEST, id=row.id, limit=limit, offset=offset)
        for stored_row in rows:
            stored = Artifact.model_validate_json(stored_row.artifact)
            if stored.artifact_id == artifact_id:
                yield stored_row, stored
                length += sum(len(part.text or part.raw or "") for part in stored.parts)
                if length >= _LOOK_BACK or not stored.append:
                    return
        if len(rows) < limit:
            return
        offset += limit
