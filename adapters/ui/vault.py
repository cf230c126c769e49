"""What the memory vault's pages share: their path, and which controls a visitor can use."""

from dataclasses import dataclass
from typing import Any, get_args

from starlette.responses import Response

from handoff.adapters.ui.visit import Visit
from handoff.gateway.access.caller import Scope
from handoff.gateway.memory.records import Memory, MemoryScope, MemoryType, Saved, Status

VAULT = "/ui/p/{project}/memory"

_CHOICES: dict[str, Any] = {
    "types": get_args(MemoryType),
    "scopes": get_args(MemoryScope),
    "statuses": get_args(Status),
}


@dataclass
class Rights:
    """Only decides what to show. The gateway checks each call for itself."""

    visit: Visit

    @property
    def write_own(self) -> bool:
        """No role is needed for one's private records."""
        return Scope.MEMORY_WRITE in self.visit.caller.scopes

    def change(self, memory: Memory) -> bool:
        return self.visit.may(Scope.MEMORY_WRITE) if memory.project_id else self.write_own

    def edit(self, memory: Memory) -> bool:
        is_open = memory.trust == "verified" and memory.status not in ("pending", "superseded", "deleted")
        return is_open and self.change(memory)

    def decide(self, memory: Memory) -> bool:
        return self.change(memory) and (memory.trust != "candidate" or self.visit.caller.agent is None)

    def forget(self, memory: Memory) -> bool:
        is_theirs = memory.author.subject == self.visit.caller.subject or self.visit.may(Scope.ADMIN)
        return memory.status != "deleted" and is_theirs and self.change(memory)


def show(visit: Visit, name: str, **values: Any) -> Response:
    return visit.page(f"memory/{name}.html", rights=Rights(visit), **_CHOICES, **values)


def after_saving(visit: Visit, saved: Saved, url: str, said: str) -> Response:
    if saved.outcome == "conflict":
        url, said = visit.url("memory", "conflicts"), "It contradicts another memory, and waits until that is settled."
    elif saved.outcome == "barred":
        said = "It was not saved: the same words were forgotten or rejected before."
    return visit.redirect(url, said, *saved.notices)
