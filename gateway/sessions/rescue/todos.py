"""The agent's to-do list, through all its changes."""

from handoff.gateway.sessions.observation import Observation, PlanItem
from handoff.gateway.sessions.rescue.recent import Recent
from handoff.gateway.sessions.rescue.wording import gist

_MOST = 200
_CLOSED = ("completed", "dropped")
_FILLER = frozenset(("a", "an", "the", "then", "now", "next", "please"))


class TodoList:
    def __init__(self) -> None:
        self.last_change: Observation | None = None
        self._items: dict[str, PlanItem] = {}
        self._texts = Recent[str](_MOST)
        self._closed = Recent[PlanItem](_MOST)  # Outlives the list, which a harness may write anew without them.

    def recall(self, seen: Observation) -> None:
        """Learns what the keys stand for, since a later change may give only a key and a status."""
        for item in seen.plan:
            if item.key and item.text.strip():
                self._texts.put(item.key, item.text.strip())

    def change(self, seen: Observation) -> None:
        self.last_change = seen
        self.recall(seen)
        if not any(item.key for item in seen.plan):
            self._items = {}
        for place, item in enumerate(seen.plan):
            key = item.key or f"place {place}"
            if not (text := item.text.strip() or self._texts.get(key)):
                continue
            self._items[key] = current = PlanItem(text=text, status=item.status)
            if item.status in _CLOSED:
                self._closed.put(gist(text), current)
            else:
                self._closed.pop(gist(text), None)
        while len(self._items) > _MOST:
            closed = (key for key, item in self._items.items() if item.status in _CLOSED)
            del self._items[next(closed, next(reversed(self._items)))]

    @property
    def open(self) -> list[str]:
        """What was under way comes first."""
        items = sorted(self._items.values(), key=lambda item: item.status != "in_progress")
        return [item.text for item in items if item.status not in _CLOSED and gist(item.text) not in self._closed]

    @property
    def completed(self) -> list[str]:
        return [item.text for item in self._closed.newest_first() if item.status == "completed"]

    def settles(self, step: str) -> bool:
        """Whether a closed item says what a step written elsewhere does."""
        return any(_words(step) == _words(closed) for closed in self._closed)


def _words(text: str) -> list[str]:
    return [word for word in gist(text).split() if word not in _FILLER]
