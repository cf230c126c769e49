"""The agent's to-do list, through all its changes."""

from typing import NamedTuple

from handoff.gateway.sessions.observation import Observation
from handoff.gateway.sessions.rescue.recent import Recent
from handoff.gateway.sessions.rescue.wording import gist

_MOST = 200
_CLOSED = ("completed", "dropped")
_FILLER = frozenset(("a", "an", "the", "then", "now", "next", "please"))


class _Item(NamedTuple):
    """With the forms in which it is compared, which are too slow to work out at every step."""

    text: str
    gist: str
    words: str
    status: str = "pending"


class TodoList:
    def __init__(self) -> None:
        self.last_change: Observation | None = None
        self._items: dict[str, _Item] = {}
        self._keyed = Recent[_Item](_MOST)
        self._closed = Recent[_Item](_MOST)  # Outlives the list, which a harness may write anew without them.

    def recall(self, seen: Observation) -> None:
        """Learns what the keys stand for, since a later change may give only a key and a status."""
        for item in seen.plan:
            if item.key and item.text.strip():
                self._keyed.put(item.key, _item(item.text))

    def change(self, seen: Observation) -> None:
        self.last_change = seen
        self.recall(seen)
        if not any(item.key for item in seen.plan):
            self._items = {}
        for place, item in enumerate(seen.plan):
            key = item.key or f"place {place}"
            if not (known := _item(item.text) if item.text.strip() else self._keyed.get(key)):
                continue
            self._items[key] = current = known._replace(status=item.status)
            if item.status in _CLOSED:
                self._closed.put(current.gist, current)
            else:
                self._closed.pop(current.gist, None)
        while len(self._items) > _MOST:
            closed = (key for key, item in self._items.items() if item.status in _CLOSED)
            del self._items[next(closed, next(reversed(self._items)))]

    @property
    def open(self) -> list[str]:
        """What was under way comes first."""
        items = sorted(self._items.values(), key=lambda item: item.status != "in_progress")
        return [item.text for item in items if item.status not in _CLOSED and item.gist not in self._closed]

    @property
    def completed(self) -> list[str]:
        return [item.text for item in self._closed.newest_first() if item.status == "completed"]

    def settles(self, step: str) -> bool:
        """Whether a closed item says what a step written elsewhere does."""
        return _item(step).words in (closed.words for closed in self._closed.values())


def _item(text: str) -> _Item:
    short = gist(text)
    return _Item(text.strip(), short, " ".join(word for word in short.split() if word not in _FILLER))
