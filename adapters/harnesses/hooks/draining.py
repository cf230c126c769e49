"""Sends what the hooks have spooled. A record is removed only once the gateway has it, and may be sent twice."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from handoff.adapters.harnesses.hooks.policy import Policy, policy_of
from handoff.adapters.harnesses.hooks.spool import Spool
from handoff.adapters.harnesses.logs.unreported import Log, unreported
from handoff.adapters.local.git import find_checkout
from handoff.gateway.base.errors import Forbidden, InvalidInput, NotFound
from handoff.gateway.base.redaction import redact
from handoff.gateway.base.settings import Settings
from handoff.gateway.sessions.observation import Observation

_Add = Callable[[dict[str, Any], str], Awaitable[Any]]
_BATCH, _MOST_LOGS = 100, 5


class _Record(BaseModel):
    root: str
    branch: str | None
    project: str | None
    observations: list[Observation] = Field(min_length=1)
    log: Log | None = None


_Batch = list[tuple[str, _Record]]


async def drain(settings: Settings, add: _Add) -> None:
    policy = policy_of(settings)
    spool = Spool(policy.home, policy.destination)
    for batches in await asyncio.to_thread(_waiting, spool, settings.observation_lifetime):
        place = await asyncio.to_thread(_place, batches[0][0][1], policy)
        if place:
            await asyncio.to_thread(_complete_from_logs, batches, policy)
        try:
            for batch in batches:
                if place is None:
                    spool.remove([name for name, _ in batch])
                else:
                    await _send(spool, batch, place, add)
        except (Forbidden, NotFound, InvalidInput):
            continue  # One project's refusal holds up no other, and its records wait for it to be put right.


def _waiting(spool: Spool, lifetime: float) -> list[list[_Batch]]:
    """The batches of each place, the most recently used place last."""
    spool.expire(lifetime)
    places: dict[tuple[str | None, ...], _Batch] = {}
    for name, record in _readable(spool):
        key = (record.root, record.branch, record.project, record.observations[0].agent)
        places[key] = places.pop(key, [])
        places[key].append((name, record))
    return [[records[at : at + _BATCH] for at in range(0, len(records), _BATCH)] for records in places.values()]


def _complete_from_logs(batches: list[_Batch], policy: Policy) -> None:
    sessions: dict[str, list[_Record]] = {}
    for _, record in chain(*batches):
        sessions.setdefault(record.observations[0].session_id, []).append(record)
    for records in list(sessions.values())[-_MOST_LOGS:]:
        if log := next((record.log for record in reversed(records) if record.log), None):
            reported = [seen for record in records for seen in record.observations]
            records[-1].observations += unreported(log, records[-1].root, reported, policy)


def _readable(spool: Spool) -> Iterator[tuple[str, _Record]]:
    for name in spool.names():
        try:
            yield name, _Record.model_validate(spool.read(name))
        except FileNotFoundError:
            continue
        except ValueError:
            spool.skip([name])


def _place(record: _Record, policy: Policy) -> dict[str, Any] | None:
    """None for an excluded project, since only git knows all its names."""
    checkout = find_checkout(Path(record.root))
    if policy.excludes_project(record.root, record.project, *((checkout.name, checkout.remote) if checkout else ())):
        return None
    place: dict[str, Any] = {"project_id": record.project} if record.project else {}
    workspace: dict[str, str | None] = {"cwd": os.fsencode(record.root).decode(errors="replace")}
    if checkout:
        branch = record.branch or checkout.branch
        place["repository"] = {"name": checkout.name, "keys": list(checkout.keys), "branch": branch}
        head = checkout.head if branch == checkout.branch else None
        workspace |= {"repo": checkout.remote or checkout.name, "cwd": checkout.cwd, "branch": branch, "head": head}
    place["workspace"] = {name: value for name, value in workspace.items() if value}
    return dict(redact(place)[0])


async def _send(spool: Spool, batch: _Batch, place: dict[str, Any], add: _Add) -> None:
    observations = [each.model_dump(mode="json", exclude_defaults=True) for _, r in batch for each in r.observations]
    try:
        await add(place | {"observations": observations}, observations[0]["agent"])
    except InvalidInput as refusal:
        if refusal.details.get("limit") == "max_project_bytes":
            raise
        if len(batch) == 1:
            spool.skip([batch[0][0]])
            return
        for half in (batch[: len(batch) // 2], batch[len(batch) // 2 :]):
            await _send(spool, half, place, add)
    else:
        spool.remove([name for name, _ in batch])
