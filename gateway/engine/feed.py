"""Wakes whoever waits for a change. It follows the event log, so it hears of changes made by any process."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager, suppress
from typing import Any

from sqlalchemy import and_, bindparam, select

from handoff.gateway.base.errors import Unavailable
from handoff.gateway.engine.call import READ_ACTIONS, STREAM
from handoff.gateway.store.log import LAST_SEQ
from handoff.gateway.store.notify import Notifier
from handoff.gateway.store.sql import Query, Transaction
from handoff.gateway.store.tables import EventRow, HandoffRow, table_of

_POLL_SECONDS = 2  # Only for a notification that was lost.
_EVENTS_AT_ONCE = 1000

ANY_CHANGE = "*"
"""The topic of every event but reads and refusals."""

SUBSCRIBED = "subscribed"
"""The topic of push configs and webhooks that start or resume."""

AGENTS = "agents"
"""The topic of agents that are added or changed."""

_SUBSCRIBES = ("push_set", "webhook_add", "outbox_retry")
_ENDS_ACCESS = ("_remove", "_revoke")
"""An event whose action ends so wakes everyone, so that a wait ends when its caller's access does."""

_events, _handoffs = table_of(EventRow), table_of(HandoffRow)
_AFTER = Query(
    lambda: (
        select(_events.c.seq, _events.c.action, _events.c.chain_id, _events.c.to_state, _handoffs.c.target_key)
        .outerjoin(_handoffs, and_(_events.c.to_state == "open", _handoffs.c.id == _events.c.handoff_id))
        .where(_events.c.seq > bindparam("after"))
        .order_by(_events.c.seq)
        .limit(_EVENTS_AT_ONCE)
    )
)


def inbox(target_key: str | None) -> str:
    """The topic of work that opens for this agent, or for none."""
    return f"for {target_key or ''}"


def moves_in(chain_id: str) -> str:
    """The topic of a chain's changes, apart from the pieces of its streams."""
    return f"moves in {chain_id}"


class Feed:
    """Wakes those who watch a topic. A topic is a chain's id, or one of those above. One task reads the log, while
    someone watches."""

    def __init__(self, read: Callable[[Callable[[Transaction], Any]], Awaitable[Any]], notifier: Notifier) -> None:
        self._read, self._notifier = read, notifier
        self._watchers: dict[str, set[asyncio.Event]] = {}
        self._notified = asyncio.Event()
        self._follower: asyncio.Task[None] | None = None
        self._listener: asyncio.Task[None] | None = None
        self.rounds = 0
        """Goes up before anyone is woken. While it stands, a new watcher has missed nothing."""

    def notify(self) -> None:
        """Something has been committed: look now."""
        self._notified.set()

    @asynccontextmanager
    async def watch(self, topics: Collection[str]) -> AsyncIterator[asyncio.Event]:
        """Watch topics. The event is set at least once after every change that commits once the block has been
        entered."""
        changed = asyncio.Event()
        for topic in topics:
            self._watchers.setdefault(topic, set()).add(changed)
        if self._follower is None or self._follower.done():
            self._follower = asyncio.create_task(self._follow())
        if self._listener is None or self._listener.done():
            self._listener = asyncio.create_task(self._notifier.listen(self.notify))
        try:
            yield changed
        finally:
            for topic in set(topics):
                self._watchers[topic].discard(changed)
                if not self._watchers[topic]:
                    del self._watchers[topic]

    def wake_all(self) -> None:
        self.rounds += 1
        for topic in self._watchers:
            self._wake(topic)

    async def close(self) -> None:
        tasks = {task for task in (self._follower, self._listener) if task}
        while tasks:  # A driver may swallow a cancel that comes as its connection fails.
            for task in tasks:
                task.cancel()
            _, tasks = await asyncio.wait(tasks, timeout=1)

    async def _follow(self) -> None:
        position: int | None = None
        while self._watchers:
            self._notified.clear()
            with suppress(Unavailable):
                if position is None:
                    position = await self._read(lambda tx: tx.value(LAST_SEQ))
                    self.wake_all()  # For whatever was committed before that position.
                position = await self._catch_up(position)
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await self._notified.wait()

    async def _catch_up(self, position: int) -> int:
        events = await self._read(lambda tx: tx.tuples(_AFTER, after=position))
        self.rounds += bool(events)
        for _, action, chain_id, to_state, target_key in events:
            if action not in READ_ACTIONS:
                self._wake(ANY_CHANGE)
            if action in _SUBSCRIBES:
                self._wake(SUBSCRIBED)
            if action == "agent_add":
                self._wake(AGENTS)
            if to_state:
                self._wake(chain_id)
            if to_state and action != STREAM:
                self._wake(moves_in(chain_id))
            if to_state == "open":
                self._wake(inbox(target_key))
            if action.endswith(_ENDS_ACCESS):
                self.wake_all()
        if len(events) == _EVENTS_AT_ONCE:
            self._notified.set()
        return events[-1][0] if events else position

    def _wake(self, topic: str) -> None:
        for changed in self._watchers.get(topic, ()):
            changed.set()
