"""Storing artifacts that arrive in chunks: a run of them is one row, and a secret that spans them is masked.

Validation sees each part alone, so it misses such a secret.
"""

import base64
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

from sqlalchemy import bindparam, delete, select

from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.base.models import Model
from handoff.gateway.base.redaction import LOOK_BACK, WITHHELD_FILE, redact_pieces, secrets_in_file
from handoff.gateway.engine.call import Write
from handoff.gateway.handoffs import conversations
from handoff.gateway.handoffs.ids import is_remote_subject
from handoff.gateway.handoffs.messages import Artifact, Chunks, Part
from handoff.gateway.handoffs.tables import ArtifactTailRow
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import ArtifactRow, HandoffRow, table_of

_BATCHES = (2, 16, 128)  # A chunk may be one letter or megabytes.

_artifacts, _tails = table_of(ArtifactRow), table_of(ArtifactTailRow)
_NEWEST = Query(
    lambda: (
        select(_artifacts)
        .where(_artifacts.c.handoff_id == bindparam("id"))
        .order_by(_artifacts.c.seq.desc(), _artifacts.c.position.desc())
        .limit(bindparam("limit"))
        .offset(bindparam("offset"))
    )
)
_of_handoff = _tails.c.handoff_id == bindparam("id")
_TAIL = Query(lambda: select(_tails).where(_of_handoff, _tails.c.artifact_id == bindparam("artifact_id")))
_DROP_TAILS = Query(lambda: delete(_tails).where(_of_handoff))


class _Tail(Model):
    text: str = ""
    file: str = ""  # In base64.
    withheld: bool = False  # The file has a secret, so no more of it is shown.


def merged(artifacts: Sequence[Artifact], like: Sequence[Artifact] | None = None) -> list[Chunks]:
    """Join each run of chunks that differ only in their parts. `like` gives another list whose runs to follow."""
    runs: list[list[Artifact]] = []
    model = like or artifacts
    for index, artifact in enumerate(artifacts):
        if index and _continues(model[index - 1], model[index]):
            runs[-1].append(artifact)
        else:
            runs.append([artifact])
    return [_joined(run) for run in runs]


def _joined(run: Sequence[Artifact]) -> Chunks:
    fields: dict[str, Any] = vars(run[0]) | {"last_chunk": run[-1].last_chunk}
    fields["parts"] = [part for each in run for part in each.parts]
    fields["sizes"] = [len(each.parts) for each in run] if len(run) > 1 else []
    return Chunks.model_construct(**fields)


def split(stored: Chunks) -> list[Chunks]:
    """Return the chunks that `merged` joined, as they were sent."""
    bounds = list(pairwise(accumulate(stored.sizes, initial=0)))
    return [
        stored.model_copy(
            update={
                "parts": stored.parts[start:end],
                "append": stored.append or start > 0,
                "last_chunk": stored.last_chunk and end == len(stored.parts),
            }
        )
        for start, end in bounds
    ] or [stored]


def mask_seams(write: Write, row: HandoffRow, chunks: Chunks, whole: Chunks, *, seals: bool) -> None:
    """Mask in `chunks` any secret that runs across parts, and take its start out of the stored chunks before it.

    `whole` is the same as it was sent. With `seals`, a stored chunk that has to change keeps its original.
    """
    if not chunks.append and chunks.last_chunk and len(chunks.parts) == 1:
        return
    kept = write.tx.row(ArtifactTailRow, _TAIL, id=row.id, artifact_id=chunks.artifact_id)
    if not chunks.append:
        tail = _Tail()
    elif kept:
        tail = _Tail.model_validate_json(kept.tail)
    else:
        tail = _tail_of([part for _, each in _stored_before(write, row, chunks) for part in each.parts], _Tail())

    earlier: list[tuple[ArtifactRow, Chunks]] = []
    start = Part.model_construct(text=tail.text)
    masked, withheld = _mask_texts([start, *chunks.parts], keep_first=True), _has_secret_file(tail, chunks, whole)
    if chunks.append and (masked is None or (withheld and not tail.withheld)):
        earlier, tail.text = _stored_before(write, row, chunks), ""
    parts = [*(part for _, each in earlier for part in each.parts), *chunks.parts]
    if masked is None:
        _mask_texts(parts, keep_first=False)
    if withheld:
        if not is_remote_subject(write.caller.subject):  # A remote agent cannot be asked to send it again.
            raise InvalidInput(
                "artifacts: these chunks make a file that holds a likely secret. Remove it.", field="artifacts"
            )
        tail.withheld, tail.file = True, ""
        for part in (part for part in parts if part.raw is not None):
            part.raw, part.text, part.media_type = None, WITHHELD_FILE, None
    for stored_row, stored in earlier:
        if (encoded := stored.model_dump_json(exclude_defaults=True)) != stored_row.artifact:
            original = stored_row.original or (conversations.seal(write, stored_row.artifact) if seals else None)
            write.tx.update(ArtifactRow, stored_row, artifact=encoded, original=original)
    if masked is not False:
        write.add_notice(f"Redacted a likely secret that ran across the parts of artifact {chunks.artifact_id}.")

    encoded = _tail_of(parts, tail).model_dump_json()
    if kept:
        write.tx.update(ArtifactTailRow, kept, tail=encoded)
    elif chunks.append or not chunks.last_chunk:
        key = {"handoff_id": row.id, "artifact_id": chunks.artifact_id}
        write.tx.insert(ArtifactTailRow, new_row(ArtifactTailRow, **key, tail=encoded))


def drop_tails(write: Write, row: HandoffRow) -> None:
    write.tx.run(_DROP_TAILS, id=row.id)


def _continues(before: Artifact, chunk: Artifact) -> bool:
    about = ("artifact_id", "name", "description", "metadata", "extensions")
    same = all(getattr(before, name) == getattr(chunk, name) for name in about)
    return same and bool(chunk.artifact_id) and chunk.append and not before.last_chunk


def _mask_texts(parts: Sequence[Part], *, keep_first: bool) -> bool | None:
    """Return whether anything was masked, or None, having changed nothing, if the first part would have to change."""
    texts = [part for part in parts if part.text]
    before = [part.text or "" for part in texts]
    if len(texts) < 2 or (after := redact_pieces(before, LOOK_BACK)) == before:
        return False
    if keep_first and texts[0] is parts[0] and after[0] != before[0]:
        return None
    for part, text in zip(texts, after, strict=True):
        part.text = text
    return True


def _has_secret_file(tail: _Tail, chunks: Chunks, whole: Chunks) -> bool:
    files = [base64.b64decode(raw) for raw in (tail.file, *(part.raw for part in whole.parts)) if raw]
    if tail.withheld or not files or (len(files) == 1 and chunks.last_chunk):
        return tail.withheld
    changed = any(part.raw != sent.raw for part, sent in zip(chunks.parts, whole.parts, strict=True))
    files[0], files[-1] = files[0][-LOOK_BACK:], files[-1][:LOOK_BACK]
    return changed or (len(files) > 1 and bool(secrets_in_file(b"".join(files))))


def _tail_of(parts: Sequence[Part], before: _Tail) -> _Tail:
    text = before.text + "".join(part.text or "" for part in parts)
    file = b"".join(base64.b64decode(raw) for raw in (before.file, *(part.raw for part in parts)) if raw)
    return _Tail(text=text[-LOOK_BACK:], file=base64.b64encode(file[-LOOK_BACK:]).decode(), withheld=before.withheld)


def _stored_before(write: Write, row: HandoffRow, chunks: Chunks) -> list[tuple[ArtifactRow, Chunks]]:
    """The last rows of the same artifact, oldest first."""
    found, length = [], 0
    for stored_row in _newest_first(write, row):
        stored = Chunks.model_validate_json(stored_row.artifact)
        if stored.artifact_id == chunks.artifact_id:
            found.append((stored_row, stored))
            length += sum(len(part.text or part.raw or "") for part in stored.parts)
            if length >= LOOK_BACK or not stored.append:
                break
    return found[::-1]


def _newest_first(write: Write, row: HandoffRow) -> Iterator[ArtifactRow]:
    offset = 0
    for limit in _BATCHES:
        rows = write.tx.rows(ArtifactRow, _NEWEST, id=row.id, limit=limit, offset=offset)
        yield from rows
        if len(rows) < limit:
            return
        offset += limit
