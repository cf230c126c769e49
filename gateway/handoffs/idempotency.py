"""A create that is sent again gives the handoff that it made the first time."""

from sqlalchemy import bindparam

from handoff.gateway.base.errors import KeyReused
from handoff.gateway.base.models import SECOND
from handoff.gateway.engine.call import Write
from handoff.gateway.handoffs.api import CreateRequest
from handoff.gateway.handoffs.records import fetch, handoffs, select_readable
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow

_MADE_WITH_KEY = Query(
    lambda: select_readable(handoffs.c.create_key == bindparam("key"), handoffs.c.created_at > bindparam("since"))
)


def keys_of(write: Write, request: CreateRequest) -> dict[str, str]:
    if not request.idempotency_key or not write.settings.dedupe_window:
        return {}
    content = request.model_dump_json(exclude_defaults=True, exclude={"idempotency_key", "repository", "session_id"})
    caller = write.caller
    return {
        "create_key": write.key.digest(
            "idempotency", f"{caller.subject}\0{caller.token_agent}\0{request.idempotency_key}"
        )[:32],
        "create_digest": write.key.digest("idempotency", content)[:32],
    }


def find_by_key(write: Write, keys: dict[str, str]) -> HandoffRow | None:
    since = write.tx.now - int(write.settings.dedupe_window * SECOND)
    for first in fetch(write, _MADE_WITH_KEY, key=keys["create_key"], since=since):
        write.about(first)
        if first.create_digest != keys["create_digest"]:
            raise KeyReused(
                f"That idempotency_key already made {first.code}, from other content. Update it, or use a new key.",
                handoff_id=first.id,
            )
        write.add_notice("This request was made before; here is the handoff that it made.")
        return first
    return None
