"""What a sync or an import did, and the calls that both make."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal

from pydantic import Field

from handoff.adapters.local.git import find_checkout
from handoff.gateway.base.caller import OWNER
from handoff.gateway.base.errors import Conflict, Forbidden, InvalidInput, NotFound, ProjectNotFound
from handoff.gateway.base.models import Model, Reply
from handoff.gateway.base.operation import Operation
from handoff.gateway.memory.api import MEMORY_LIST, Memory
from handoff.gateway.registry import OPERATIONS

Action = Literal["written", "removed", "added", "updated", "waiting", "skipped", "conflict", "broken"]

Send = Callable[[Operation[Any, Any], Mapping[str, Any]], Awaitable[Any]]


class PageChange(Model):
    action: Action
    path: str
    memory_id: str | None = None
    detail: str = ""


class Report(Reply):
    dry_run: bool
    changes: list[PageChange] = Field(default_factory=list)
    unchanged: int = 0

    @property
    def needs_attention(self) -> bool:
        return any(change.action in ("conflict", "broken") for change in self.changes)

    def note(self, action: Action, path: str, memory_id: str | None = None, detail: str = "") -> None:
        self.changes.append(PageChange(action=action, path=path, memory_id=memory_id, detail=detail))

    @contextmanager
    def naming_faults(self, path: str, about: str = "") -> Iterator[None]:
        """Work on one file. One file's fault is noted, and the rest go on. A fault of the connection or the project
        ends the run."""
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


# The one project that a command is about. Without one, a listing would mix all of the caller's projects.


async def project_here(send: Send, of_pages: frozenset[str] = frozenset()) -> str | None:
    """Return the project that a command is about. That of the folder's pages, else the one that a new record would go
    to. None while that does not exist."""
    current: str | None = (await send(OPERATIONS["project_list"], {"limit": 1})).current
    if of_pages and current not in of_pages:
        if current or len(of_pages) > 1:
            raise InvalidInput(
                f"The pages here belong to {', '.join(sorted(of_pages))}. Say so with --project, or use another folder."
            )
        return min(of_pages)
    if current:
        return current
    identity, in_repository = await send(OPERATIONS["whoami"], {}), find_checkout() is not None
    if in_repository and identity.subject == OWNER:
        return None
    teams = [str(each.project_id) for each in identity.projects if each.kind == "team"]
    if len(teams) > 1:
        raise InvalidInput(f"You are in several projects, so name one with --project: {', '.join(teams[:20])}.")
    own = [str(each.project_id) for each in identity.projects if each.kind == "personal" and not in_repository]
    return next(iter(teams + own), None)
