"""Which sessions there are, in a folder or in one log."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from handoff.adapters.harnesses.catalog import shell_sessions
from handoff.adapters.harnesses.logs import claude_code, codex, copilot, cursor, gemini, opencode
from handoff.adapters.harnesses.logs.session import LoggedSession, LogReader
from handoff.gateway.base.errors import Ambiguous, InvalidInput, NotFound

READERS: Mapping[str, LogReader] = {
    "opencode": opencode,
    "claude-code": claude_code,
    "codex": codex,
    "gemini": gemini,
    "copilot": copilot,
    "cursor": cursor,
}


def root_of(folder: Path) -> Path:
    """The top of the working tree, or the folder itself outside one."""
    return next((above for above in (folder, *folder.parents) if os.path.exists(above / ".git")), folder)


def belongs(session: LoggedSession, root: Path) -> bool:
    return os.path.isabs(session.cwd) and "\0" not in session.cwd and root_of(Path(session.cwd).resolve()) == root


def sessions_of(root: Path, agent: str | None, warn: Callable[[str], None]) -> list[LoggedSession]:
    found: list[LoggedSession] = []
    for reader in [READERS[agent]] if agent else READERS.values():
        for log in reader.logs(root):
            try:
                found += (session for session in reader.sessions(log) if belongs(session, root))
            except InvalidInput as unreadable:
                warn(unreadable.message.removesuffix(" Give another with `log`."))
    return _newest_first(found)


def sessions_in(log: Path, root: Path, agent: str | None) -> list[LoggedSession]:
    """Return the sessions in one log. Of a log that holds many folders' sessions, this folder's come first."""
    if log.exists() and not log.is_file():
        raise InvalidInput(f"{log} is not a file. Give one session's log with `log`.")
    for reader in [READERS[agent]] if agent else READERS.values():
        if found := _newest_first(reader.sessions(log.absolute())):
            return sorted(found, key=lambda session: not belongs(session, root))
    raise InvalidInput(
        f"{log} holds no session of {agent or 'Claude Code, Codex, Gemini CLI, Copilot, Cursor or opencode'}. "
        "`handoff draft --list` names the logs of this folder."
    )


def named(sessions: list[LoggedSession], wanted: str) -> LoggedSession:
    """Return one session by its id, or the start or end of it."""
    fitting = {
        session.session_id: session
        for session in reversed(sessions)
        if (known := session.session_id.lower()).startswith(wanted.lower()) or known.endswith(wanted.lower())
    }
    if not fitting:
        raise NotFound(f"There is no session {wanted} here. `handoff draft --list` names those that there are.")
    if len(fitting) > 1 and wanted not in fitting:
        raise Ambiguous(
            f"{len(fitting)} sessions fit {wanted}, such as {', '.join([*fitting][:3])}. Give more of the id."
        )
    return fitting.get(wanted) or fitting.popitem()[1]


def _newest_first(sessions: Iterable[LoggedSession]) -> list[LoggedSession]:
    """An agent that runs this command wants the work of the one before it, so its own session comes last."""
    own = shell_sessions()
    return sorted(sessions, key=lambda session: (session.session_id not in own, session.updated_at), reverse=True)
