"""Storing artifacts that arrive in chunks: a run of them is one row, and a secret that spans them is masked.

Validation sees each part alone, so it misses such a secret.
"""

import base64
import json
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from typing import Any

from pydantic_core import from_json
from sqlalchemy import bindparam, delete, func, literal_column, select

from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.base.models import Model
from handoff.gateway.base.redaction import LOOK_BACK, WITHHELD_FILE, redact_pieces, secrets_in_file
from handoff.gateway.engine.call import Write
from handoff.gateway.handoffs import conversations
from handoff.gateway.handoffs.ids import is_remote_subject
from handoff.gateway.handoffs.messages import Artifact, Chunks, Part, continues
from handoff.gateway.handoffs.tables import ArtifactTailRow
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import ArtifactRow, HandoffRow, table_of

_BATCHES = (2, 16, 128)  # A chunk may be one letter or megabytes.

_artifacts, _tails = table_of(ArtifactRow), table_of(ArtifactTailRow)
_NEWEST = Query(  # The id is a chunk's first field, and the rest can be megabytes.
    lambda: (
        select(
            _artifacts.c.seq,
            _artifacts.c.position,
            func.substr(_artifacts.c.artifact, literal_column("16"), literal_column("1600")),
        )
        .where(_artifacts.c.handoff_id == bindparam("id"))
        .where(_artifacts.c.seq < bindparam("before"))
        .order_by(_artifacts.c.seq.desc(), _artifacts.c.position.desc())
        .limit(bindparam("limit"))
        .offset(bindparam("offset"))
    )
)
_ROW = Query(
    lambda: select(_artifacts).where(
        _artifacts.c.handoff_id == bindparam("id"),
        _artifacts.c.seq == bindparam("seq"),
        _artifacts.c.position == bindparam("position"),
    )
)
_of_handoff = _tails.c.handoff_id == bindparam("id")
_TAIL = Query(lambda: select(_tails).where(_of_handoff, _tails.c.artifact_id == bindparam("artifact_id")))
_DROP_TAILS = Query(lambda: delete(_tails).where(_of_handoff))


class _Tail(Model):
    text: str = ""
    file: str = ""  # In base64.
    withheld: bool = False  # The file has a secret, so no more of it is shown.


class Earlier:
    """Finds the rows before a chunk. It lists the handoff's newest once, however many chunks one write stores."""

    def __init__(self, write: Write, row: HandoffRow, seq: int) -> None:
        self._write, self._row, self._seq = write, row, seq
        self._added: dict[str, list[int]] = {}
        self._pages: list[list[tuple[int, int, str]]] = []

    def add(self, artifact_id: str, position: int) -> None:
        self._added.setdefault(artifact_id, []).append(position)

    def of(self, artifact_id: str) -> list[tuple[ArtifactRow, Chunks]]:
        """Return the last rows of the artifact, oldest first."""
        found, length = [], 0
        for seq, position in self._places(artifact_id):
            (stored_row,) = self._write.tx.rows(ArtifactRow, _ROW, id=self._row.id, seq=seq, position=position)
            stored = Chunks.model_validate_json(stored_row.artifact)
            found.append((stored_row, stored))
            length += sum(len(part.text or part.raw or "") for part in stored.parts)
            if length >= LOOK_BACK or not stored.append:
                break
        return found[::-1]

    def _places(self, artifact_id: str) -> Iterator[tuple[int, int]]:
        yield from ((self._seq, position) for position in reversed(self._added.get(artifact_id, ())))
        for index, limit in enumerate(_BATCHES):
            if index == len(self._pages):
                page = {"before": self._seq, "limit": limit, "offset": sum(_BATCHES[:index])}
                starts, read = self._write.tx.tuples(_NEWEST, id=self._row.id, **page), json.JSONDecoder().raw_decode
                self._pages.append([(seq, position, read(start)[0]) for seq, position, start in starts])
            yield from ((seq, position) for seq, position, each in self._pages[index] if each == artifact_id)
            if len(self._pages[index]) < limit:
                return


def merged(artifacts: Sequence[Artifact], like: Sequence[Artifact] | None = None) -> list[Chunks]:
    """Join each run of chunks that differ only in their parts. `like` gives another list whose runs to follow."""
    runs: list[list[Artifact]] = []
    model = like or artifacts
    for index, artifact in enumerate(artifacts):
        if index and continues(model[index - 1], model[index]):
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


def with_texts_joined(stored: str) -> Chunks:
    """Read a stored row with each stretch of plain text as one part, which spares making a model of every word."""
    if not any(f'"{name}":' in stored for name in Part.model_fields if name != "text"):
        stored = stored.replace('"},{"text":"', "")  # Within a string the quotes would be escaped.
    fields, parts = from_json(stored), list[Any]()
    for is_plain, group in groupby(fields["parts"], lambda part: len(part) == 1 and "text" in part):
        stretch = list(group)
        parts += [{"text": "".join([part["text"] for part in stretch])}] if is_plain else stretch
    return Chunks.model_validate(fields | {"parts": parts, "sizes": []})


def mask_seams(write: Write, row: HandoffRow, chunks: Chunks, whole: Chunks, before: Earlier, *, seals: bool) -> None:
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
        tail = _tail_of([part for _, each in before.of(chunks.artifact_id) for part in each.parts], _Tail())

    earlier: list[tuple[ArtifactRow, Chunks]] = []
    start = Part.model_construct(text=tail.text)
    masked, withheld = _mask_texts([start, *chunks.parts], keep_first=True), _has_secret_file(tail, chunks, whole)
    if chunks.append and (masked is None or (withheld and not tail.withheld)):
        earlier, tail.text = before.of(chunks.artifact_id), ""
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
