"""A session in a harness's log, and what the readers share to turn its records into observations."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Protocol

from handoff.adapters.harnesses.hooks.policy import Policy
from handoff.adapters.harnesses.hooks.steps import Place, approved_plan, clip, tool_step, typed_step
from handoff.adapters.harnesses.hooks.words import prompt_steps, reply_step, summary_step
from handoff.adapters.harnesses.logs.records import Tally, string
from handoff.gateway.sessions.observation import Observation

_LONGEST_LABEL = 200
_LONGEST_ARGUMENT = 100_000
_MOST_OPEN_CALLS = 32


@dataclass(frozen=True)
class LoggedSession:
    agent: str
    session_id: str
    log: Path
    updated_at: datetime
    cwd: str = ""
    branch: str | None = None
    """The one on which it began, if the log says."""
    start: int = 0
    """The byte at which reading begins, where only the end of the log is wanted."""

    @classmethod
    def in_file(cls, agent: str, log: Path, session_id: str, cwd: str, branch: object = None) -> "LoggedSession":
        changed = datetime.fromtimestamp(log.stat().st_mtime, UTC)
        return cls(agent, (session_id.strip() or log.stem)[:_LONGEST_LABEL], log, changed, cwd, string(branch) or None)


class LogReader(Protocol):
    """What reads one harness's logs. Each harness's module."""

    def logs(self, root: Path) -> Iterator[Path]:
        """The files that may hold sessions from this folder."""

    def sessions(self, log: Path) -> Iterator[LoggedSession]:
        """List a log's sessions. None, if the file is not this harness's. Reads only its start."""

    def read(self, recorder: "Recorder") -> Iterator[Observation]: ...


class Recorder:
    """Makes a session's observations. Their ids count up, so reading a log again, or once it grew, repeats them."""

    def __init__(self, session: LoggedSession, root: str, tally: Tally, policy: Policy) -> None:
        self.session, self.tally = session, tally
        self._place, self._policy = Place(session.cwd, root), policy
        self.by_subagent = False
        self._at = datetime.fromtimestamp(0, UTC)
        self._count = 0
        self._prefix = hashlib.sha256(ascii((session.agent, session.session_id)).encode()).hexdigest()[:12]
        self._calls: dict[str, tuple[str, Any]] = {}

    def set_time(self, stamp: Any) -> None:
        """An ISO time or milliseconds. A log's order is the truth, so time never runs backwards here."""
        with suppress(TypeError, ValueError, OverflowError, OSError):
            at = datetime.fromisoformat(stamp) if isinstance(stamp, str) else datetime.fromtimestamp(stamp / 1000, UTC)
            if at.year < 9000:
                self._at = max(self._at, at if at.tzinfo else at.replace(tzinfo=UTC))

    def prompt(self, raw: str) -> Iterator[Observation]:
        for step in prompt_steps(raw):
            yield from self._permitted(step)

    def typed(self, command: str, output: str) -> Iterator[Observation]:
        """A command that the user ran."""
        yield from self._permitted(typed_step(command, output, self._place))

    def plan(self, text: str) -> Iterator[Observation]:
        """One that the user approved."""
        yield from self._permitted(approved_plan(text))

    def summary(self, text: str) -> Iterator[Observation]:
        if self._policy.assistant and (step := summary_step(text))["text"]:
            yield from self._permitted(step)

    def reply(self, text: str) -> Iterator[Observation]:
        if self._policy.assistant and text.strip():
            yield from self._permitted(reply_step(text))

    def error(self, text: str) -> Iterator[Observation]:
        """What stopped the session, such as a usage limit."""
        if text.strip():
            yield self._observe(kind="stop", text=clip(text.strip()), failed=True)

    def turn_ended(self) -> Iterator[Observation]:
        yield self._observe(kind="stop")

    def tool(self, name: str, arguments: Any, result: Any, failed: bool | None) -> Iterator[Observation]:
        yield from self._permitted(tool_step(name, arguments, result, failed, self._place))

    def _permitted(self, step: dict[str, Any] | None) -> Iterator[Observation]:
        if step := step and self._policy.permitted(step, *self._place):
            yield self._observe(**step)

    def unanswered(self) -> Iterator[Observation]:
        """The commands that were still running when the log ended."""
        for name, arguments in self._calls.values():
            yield from (seen for seen in self.tool(name, arguments, "", None) if seen.kind == "command")

    def begin(self, call_id: str, name: str, arguments: Any) -> None:
        if isinstance(arguments, dict):
            arguments = {key: value for key, value in arguments.items() if len(string(value)) < _LONGEST_ARGUMENT}
        self._calls[call_id] = name, arguments
        if len(self._calls) > _MOST_OPEN_CALLS:
            del self._calls[next(iter(self._calls))]

    def end(self, call_id: str) -> tuple[str, Any] | None:
        """The name and arguments of the call that this result answers."""
        return self._calls.pop(call_id, None)

    def _observe(self, **fields: Any) -> Observation:
        self._count += 1
        return Observation(
            observation_id=f"{self._prefix}-{self._count:08}",
            session_id=self.session.session_id,
            agent=self.session.agent,
            at=self._at,
            by_subagent=self.by_subagent,
            **fields,
        )


def home(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).expanduser()
