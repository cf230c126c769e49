"""The agent's to-do list, followed through its changes."""

from collections.abc import Sequence

from handoff.gateway.observations.models import PlanItem
from handoff.gateway.observations.rescue.recent import Recent
from handoff.gateway.observations.rescue.wording import gist

_MOST = 200


class Plan:
    def __init__(self) -> None:
        self._items: dict[str, PlanItem] = {}
        self._closed = Recent[PlanItem](_MOST)
        """Outlives the list, since a harness may write a new one without its finished items."""

    def change(self, items: Sequence[PlanItem]) -> None:
        if not any(item.key for item in items):
            self._items = {}
        for item in items:
            key = item.key or item.text
            known = self._items.get(key)
            if not (text := item.text or (known.text if known else "")):
                continue
            self._items[key] = current = PlanItem(text=text, status=item.status)
            if item.status in ("completed", "dropped"):
                del self._items[key]
                self._closed.put(gist(text), current)
            else:
                self._closed.pop(gist(text), None)
        while len(self._items) > _MOST:
            self._items.popitem()

    def is_closed(self, step: str) -> bool:
        return gist(step) in self._closed

    @property
    def open(self) -> list[str]:
        """What was under way comes first."""
        items = sorted(self._items.values(), key=lambda item: item.status != "in_progress")
        return [item.text for item in items if not self.is_closed(item.text)]

    @property
    def completed(self) -> list[str]:
        return [item.text for item in self._closed.newest_first() if item.status == "completed"]
