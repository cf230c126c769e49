"""What a harness writes to its log and tells no hook: typed commands, refusals, replies on the way, and Codex's plans
and errors."""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from pydantic import BaseModel

from handoff.adapters.harnesses.hooks.policy import Policy, digest
from handoff.adapters.harnesses.hooks.steps import TYPED
from handoff.adapters.harnesses.logs import claude_code, codex
from handoff.adapters.harnesses.logs.records import Tally
from handoff.adapters.harnesses.logs.session import LoggedSession, Recorder
from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.sessions.observation import Observation
from handoff.gateway.sessions.rescue.commands import was_declined

_READERS = {"claude-code": claude_code.read, "codex": codex.read}
_MOST_BYTES = 64 * 1024 * 1024  # A session's start may be waiting for this.
_MOST = 100
_TYPED_BEFORE = timedelta(minutes=10)
_LEAD = 512 * 1024  # A call or a plan is logged before its answer, which may come much later.
_TIME = re.compile(rb'"timestamp": ?"(\d{4}-\d\d-\d\dT[\d:.]+Z)"')


class Log(BaseModel):
    harness: str
    path: str
    cwd: str


def unreported(log: Log, root: str, reported: Sequence[Observation], policy: Policy) -> list[Observation]:
    """Only from the time of the `reported` steps, so that what was erased or never captured stays so."""
    first, path, found = min(reported, key=lambda seen: seen.at), Path(log.path), deque[Observation](maxlen=_MOST)
    try:
        if log.harness not in _READERS or not path.is_file():
            return []
        start = _start_before(path, first.at - _TYPED_BEFORE)
        if path.stat().st_size - start > _MOST_BYTES:
            return []
        session = replace(LoggedSession.in_file(first.agent, path, first.session_id, log.cwd), start=start)
        for seen in _READERS[log.harness](Recorder(session, root, Tally(), policy)):
            since = first.at - _TYPED_BEFORE if seen.tool == TYPED or seen.holds == "plan" else first.at
            if seen.at >= since and not seen.by_subagent and _no_hook_hears(log.harness, seen):
                same = digest(first.session_id, seen.kind, seen.at.isoformat(), seen.command, seen.text)
                found.append(seen.model_copy(update={"observation_id": same}))
    except (InvalidInput, OSError, ValueError):
        return []
    return list(found)


def _start_before(path: Path, moment: datetime) -> int:
    """Return a place in the log that is well before this moment. Every turn may ask, so it looks back from the end."""
    size, back = path.stat().st_size, _LEAD
    with path.open("rb") as file:
        while back + _LEAD < size:
            file.seek(size - back)
            times = _TIME.findall(file.read(_LEAD // 8))
            if times and datetime.fromisoformat(max(times).decode()) < moment:
                return size - back - _LEAD
            back *= 2
    return 0


def _no_hook_hears(harness: str, seen: Observation) -> bool:
    if seen.kind == "assistant" or seen.tool == TYPED or was_declined(seen):
        return True
    return harness == "codex" and (seen.holds == "plan" or (seen.kind == "stop" and bool(seen.failed)))
