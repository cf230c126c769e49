"""What the parts of one project share while it is applied."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from handoff.gateway.admin.apply.api import Applied, EntryDifference, FieldDifference
from handoff.gateway.admin.apply.entries import Place
from handoff.gateway.engine.call import Call, Write


@dataclass
class Run:
    call: Call
    project_id: str
    prune: bool
    reply: Applied

    @contextmanager
    def changing(self, place: Place, *, for_fields: bool = True) -> Iterator[Write]:
        """For calling a single operation's handler, whose refusal and notices then name the entry."""
        notices = self.call.effects.notices
        earlier = len(notices)
        with place.blamed(for_fields=for_fields):
            yield self.call.writing()
        notices[earlier:] = [f"{place}: {notice}" for notice in notices[earlier:]]

    def did(self, action: str, kind: str, name: str, **more: Any) -> None:
        self.reply.changes.append(self._difference(action, kind, name, more))

    def withholds(self, action: str, kind: str, name: str, **more: Any) -> None:
        self.reply.withheld.append(self._difference(action, kind, name, more))

    @property
    def removes(self) -> Callable[..., None]:
        """`did` or `withholds`, for what only `prune` does."""
        return self.did if self.prune else self.withholds

    def _difference(self, action: str, kind: str, name: str, more: dict[str, Any]) -> EntryDifference:
        named = {"action": action, "kind": kind, "project_id": self.project_id, "name": name}
        return EntryDifference.model_validate(named | more)


def compare(
    before: Mapping[str, Any], after: Mapping[str, Any], secrets: tuple[str, ...] = ()
) -> list[FieldDifference]:
    """Neither side holds the fields that have their defaults."""
    return [
        FieldDifference(name=name, before=name in before, after=name in after, is_secret=True)
        if name in secrets
        else FieldDifference(name=name, before=before.get(name), after=after.get(name))
        for name in {**after, **before}
        if before.get(name) != after.get(name)
    ]
