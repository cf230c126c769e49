"""What a sync or an import did, and the calls that both make."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal

from pydantic import Field

from handoff.gateway.errors import Conflict, Forbidden, InvalidInput, NotFound, ProjectNotFound
from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.memory.keeping.operations import MEMORY_LIST
from handoff.gateway.memory.records import Memory
from handoff.gateway.model import Model
from handoff.gateway.operation import Operation

Send = Callable[[Operation[Any, Any], Mapping[str, Any]], Awaitable[Any]]
Action = Literal["written", "removed", "added", "updated", "waiting", "skipped", "conflict", "broken"]


class Change(Model):
    action: Action
    path: str
    memory_id: str | None = None
    detail: str = ""


class Report(Reply):
    dry_run: bool
    changes: list[Change] = Field(default_factory=list)
    unchanged: int = 0

    @property
    def needs_attention(self) -> bool:
        return any(change.action in ("conflict", "broken") for change in self.changes)

    def note(self, action: Action, path: str, memory_id: str | None = None, detail: str = "") -> None:
        self.changes.append(Change(action=action, path=path, memory_id=memory_id, detail=detail))

    @contextmanager
    def naming_faults(self, path: str, about: str = "") -> Iterator[None]:
        """One file's fault is noted, and the rest go on. A fault of the connection or the project ends the run."""
        try:
            yield
        except ProjectNotFound:
            raise
        except (InvalidInput, Conflict, Forbidden, NotFound) as fault:
            barred = fault.code == "conflict" and "memory_id" in fault.details  # Forgotten or rejected.
            action: Action = "skipped" if barred else "conflict" if fault.code == "conflict" else "broken"
            self.note(action, path, detail=about + fault.message)
        except OSError as fault:
            self.note("broken", path, detail=f"{fault.strerror}.")


async def listed(send: Send, statuses: Sequence[str]) -> list[Memory]:
    found: list[Memory] = []
    arguments: dict[str, Any] = {"status": list(statuses)}
    while True:
        page = await send(MEMORY_LIST, arguments)
        found += page.items
        if not page.next_cursor:
            return found
        arguments["cursor"] = page.next_cursor
