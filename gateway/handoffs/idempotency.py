"""A create that is sent again gives the handoff that it made the first time, and a new one gets a free code."""

from typing import Any, NamedTuple

from sqlalchemy import bindparam, select, union_all

from handoff.gateway.base.caller import Caller
from handoff.gateway.base.errors import KeyReused
from handoff.gateway.base.models import SECOND
from handoff.gateway.base.settings import Settings
from handoff.gateway.engine.call import Write
from handoff.gateway.handoffs import ids
from handoff.gateway.handoffs.api import CreateRequest
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.records import fetch, handoffs, select_readable
from handoff.gateway.store.keys import Key
from handoff.gateway.store.log import Batch
from handoff.gateway.store.sql import Query, any_of, cached_query, spread
from handoff.gateway.store.tables import HandoffRow

_MADE_WITH_KEY = Query(
    lambda: select_readable(handoffs.c.create_key == bindparam("key"), handoffs.c.created_at > bindparam("since"))
)


class Prepared(NamedTuple):
    """What can be said of a new handoff before the lock is taken."""

    packet: Packet
    encoded: str
    keys: dict[str, str]
    """Its columns for idempotency, if it has a key."""


@cached_query
def _taken(count: int) -> Any:
    columns = (handoffs.c.code, handoffs.c.create_key)
    return union_all(*(select(column).where(any_of(column, column.name, count)) for column in columns))


class Taken:
    """Which of a batch's idempotency keys are in use, and codes that are not. One query finds both for all its jobs."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._codes: list[str] = []
        self._drawn: set[str] = set()
        prepared = [each for each in batch.prepared if isinstance(each, Prepared)]
        self._unused = self._look_up([each.keys.get("create_key", "") for each in prepared])

    def claim_key(self, key: str) -> bool:
        """Return whether the key is known to be new, which from now on it is not."""
        is_new = key in self._unused
        self._unused.discard(key)
        return is_new

    def new_code(self) -> str:
        while not self._codes:
            self._look_up([])
        return self._codes.pop()

    def finish(self) -> None:
        pass

    def _look_up(self, keys: list[str]) -> set[str]:
        count = 1 << max(len(keys) - 1, 0).bit_length()  # Few shapes, so that each stays prepared.
        codes = [ids.new_code() for _ in range(count)]
        asked = spread("code", codes) | spread("create_key", keys + [""] * (count - len(keys)))
        taken = {value for (value,) in self._batch.tuples(_taken(count), **asked)}
        self._codes += set(codes) - taken - self._drawn
        self._drawn.update(codes)
        return set(keys) - taken


def keys_of(caller: Caller, settings: Settings, key: Key, request: CreateRequest) -> dict[str, str]:
    if not request.idempotency_key or not settings.dedupe_window:
        return {}
    unsaid = {"idempotency_key", "repository", "session_id", "confirmed_effects"}
    content = request.model_dump_json(exclude_defaults=True, exclude=unsaid)
    whose = f"{caller.subject}\0{caller.token_agent}\0{request.idempotency_key}"
    return {
        "create_key": key.digest("idempotency", whose)[:32],
        "create_digest": key.digest("idempotency", content)[:32],
    }


def find_by_key(write: Write, keys: dict[str, str]) -> HandoffRow | None:
    if write.tx.shared(Taken).claim_key(keys["create_key"]):
        return None
    since = write.tx.now - int(write.settings.dedupe_window * SECOND)
    for first in fetch(write, _MADE_WITH_KEY, key=keys["create_key"], since=since):
        check_same_content(write, first, keys, f"{first.code}, from other content. Update it, or use a new key.")
        write.add_notice("This request was made before; here is the handoff that it made.")
        return first
    return None


def check_same_content(write: Write, first: HandoffRow, keys: dict[str, str], what_it_made: str) -> None:
    write.about(first)
    if first.create_digest != keys["create_digest"]:
        raise KeyReused(f"That idempotency_key already made {what_it_made}", handoff_id=first.id)
