"""What each project stores. The count commits with the content, so the quota holds across replicas."""

from collections import Counter

from sqlalchemy import bindparam, func, select, union_all

from handoff.gateway.base.errors import TooLarge
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.handoffs.lifecycle import LIVE
from handoff.gateway.handoffs.tables import UsageRow
from handoff.gateway.store.log import Batch
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import ArtifactRow, HandoffRow, MessageRow, VersionRow, table_of

_usage = table_of(UsageRow)
_CONTENT = (table_of(VersionRow).c.packet, table_of(MessageRow).c.message, table_of(ArtifactRow).c.artifact)
_USAGE = Query(lambda: select(_usage).where(_usage.c.project_id == bindparam("project")))
_SIZES = Query(
    lambda: union_all(
        *(
            select(func.sum(func.octet_length(column))).where(column.table.c.handoff_id == bindparam("id"))
            for column in _CONTENT
        )
    )
)


class _Totals:
    """The totals that a batch changes. Each is read once and written once."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._rows: dict[str, UsageRow | None] = {}
        self._totals: dict[str, int] = {}

    def total(self, project_id: str) -> int:
        if project_id not in self._rows:
            row = self._rows[project_id] = self._batch.row(UsageRow, _USAGE, project=project_id)
            self._totals[project_id] = row.stored_bytes if row else 0
        return self._totals[project_id]

    def add(self, project_id: str, size: int) -> int:
        self._batch.changes_made += 1
        self._totals[project_id] = self.total(project_id) + size
        return self._totals[project_id]

    def finish(self) -> None:
        for project_id, total in self._totals.items():
            if row := self._rows[project_id]:
                self._batch.update(UsageRow, row, stored_bytes=total)
            else:
                self._batch.insert(UsageRow, new_row(UsageRow, project_id=project_id, stored_bytes=max(total, 0)))


class _Growth(list[tuple[HandoffRow, int, bool]]):
    """Each handoff that an operation adds to, by how many bytes, and whether it is new."""

    def finish(self, write: Write) -> None:
        """Judge it once the operation has run, since one that ends its work may store the outcome in a full project."""
        sizes: Counter[str] = Counter()
        for row, size, _ in self:
            sizes[row.project_id] += size
        for project_id, size in sizes.items():
            total = _add(write, project_id, size)
            if any(new_work or row.state in LIVE for row, _, new_work in self):
                _refuse_excess(write, total)


def count(write: Write, row: HandoffRow, content: str, *, new_work: bool = False) -> None:
    write.at_end(_Growth).append((row, len(content.encode()), new_work))


def stored_bytes(write: Write, project_id: str) -> int:
    return write.tx.shared(_Totals).total(project_id)


def uncounted(write: Write) -> int:
    """Return the bytes that this operation has stored so far, which no project's total has yet."""
    return sum(size for _, size, _ in write.at_end(_Growth))


def release(write: Write, row: HandoffRow) -> None:
    """Call it before the handoff's content is erased."""
    _add(write, row.project_id, -sum(size or 0 for (size,) in write.tx.tuples(_SIZES, id=row.id)))


def charge(write: Write, project_id: str, size: int) -> None:
    """Counts at once, for what is no handoff. A negative size gives room back, and is never refused."""
    total = _add(write, project_id, size)
    if size > 0:
        _refuse_excess(write, total)


def _refuse_excess(call: Call, total: int) -> None:
    if 0 < (limit := call.settings.max_project_bytes) < total:
        raise TooLarge(
            f"This would take the project to {total:,} bytes, and the limit is {limit:,} (max_project_bytes). "
            "Delete handoffs or memories that are no longer needed, or ask the operator to raise the limit.",
            limit="max_project_bytes",
        )


def _add(write: Write, project_id: str, size: int) -> int:
    return write.tx.shared(_Totals).add(project_id, size)
