"""What a refused call was aimed at, so that the project's admins see it. The caller is told none of this."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import bindparam, or_, select

from handoff.gateway.handoffs import ids
from handoff.gateway.store.sql import Query, Transaction
from handoff.gateway.store.tables import HandoffRow, ProjectRow, table_of

_handoffs, _projects = table_of(HandoffRow).c, table_of(ProjectRow).c
_HANDOFF = Query(
    lambda: select(_handoffs.project_id, _handoffs.id, _handoffs.chain_id).where(
        or_(_handoffs.id == bindparam("id"), _handoffs.code == bindparam("code"))
    )
)
_PROJECT = Query(lambda: select(_projects.id).where(_projects.id == bindparam("id")))


def aim_of(tx: Transaction, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """An event's columns. The arguments may not have been validated."""
    reference, project = _label(arguments.get("handoff_id")), _label(arguments.get("project_id"))
    if reference and (found := tx.tuples(_HANDOFF, id=ids.as_id(reference), code=ids.as_code(reference))):
        return dict(zip(("project_id", "handoff_id", "chain_id"), found[0], strict=True))
    return {"project_id": tx.value(_PROJECT, id=project)} if project else {}


def _label(value: Any) -> str | None:
    return value.strip() if isinstance(value, str) and len(value) < 256 and value.isprintable() else None
