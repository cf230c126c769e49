"""The servers that are one remote agent, and how each of them fares. Most agents have one."""

import secrets
from typing import Any

from pydantic import TypeAdapter

from handoff.gateway.auth.agents.api import FIRST_INSTANCE, Named
from handoff.gateway.auth.tables import AgentRow
from handoff.gateway.base.models import Model
from handoff.gateway.engine.call import Write


class Instance(Model):
    id: str
    card_url: str
    contact_at: int | None = None
    error: str | None = None
    named: Named | None = None
    """What its card may go on naming without an admin's word. None until the card has been read."""
    endpoint: str | None = None
    """Its card's interfaces and capabilities, sealed. Without them, a delivery reads the card itself."""


_LIST = TypeAdapter(list[Instance], config={"defer_build": True})


def of(row: AgentRow) -> list[Instance]:
    """Return the agent's instances. The first is the one at its `card_url`."""
    if row.instances:
        return _LIST.validate_json(row.instances)
    if not row.card_url:
        return []
    return [Instance(id=FIRST_INSTANCE, card_url=row.card_url, contact_at=row.contact_at, error=row.error)]


def find(listed: list[Instance], instance_id: str | None) -> Instance | None:
    """What was stored before agents had instances names none."""
    return next((each for each in listed if each.id == (instance_id or FIRST_INSTANCE)), None)


def save(write: Write, row: AgentRow, listed: list[Instance], **changes: Any) -> None:
    """The agent as a whole is failing only if every instance is."""
    write.tx.update(
        AgentRow,
        row,
        instances=_LIST.dump_json(listed, exclude_none=True).decode(),
        card_url=listed[0].card_url,
        error=listed[0].error if all(each.error for each in listed) else None,
        contact_at=max(each.contact_at or 0 for each in listed) or None,
        **changes,
    )


def rearranged(before: list[Instance], card_url: str | None, others: list[str] | None) -> list[Instance]:
    """Return the instances at these URLs. What is None stays as it is."""
    known = {each.card_url: each for each in before}
    first = card_url or before[0].card_url
    urls = list(dict.fromkeys([first, *([each.card_url for each in before[1:]] if others is None else others)]))
    if not before:
        known[first] = Instance(id=FIRST_INSTANCE, card_url=first)
    elif first not in known and before[0].card_url not in urls:  # It has moved, and its tasks with it.
        known[first] = Instance(id=before[0].id, card_url=first)
    return [known.get(url) or Instance(id=secrets.token_hex(3), card_url=url) for url in urls]
