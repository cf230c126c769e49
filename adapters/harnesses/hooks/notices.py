"""Tells a session, once, that its work has gone on elsewhere. The prompt hook reads these, so imports stay few."""

import os
import time

from handoff.gateway.base.files import atomic_file

_KEPT_SECONDS = 30 * 86_400
_OPENING = "HANDOFF_OPENING"


def pending_notice(home: "str | os.PathLike[str]", session_id: str) -> str | None:
    path = _path(home, session_id)
    taken = f"{path}.{os.getpid()}.read"
    try:
        os.replace(path, taken)  # Of several hooks at once, only one can.
        with open(taken, encoding="utf-8", errors="replace") as file:
            text = file.read()
        os.unlink(taken)
    except OSError:
        return None
    return text or None


def leave_notice(home: "str | os.PathLike[str]", session_id: str, text: str) -> None:
    """Leave word for a session. Replaces one that is still unread. The file is not encrypted, so the text must hold no
    content."""
    path = _path(home, session_id)
    folder = os.path.dirname(path)
    os.makedirs(home, mode=0o700, exist_ok=True)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    with atomic_file(path, durable=False) as file:
        file.write(text.encode())
    for entry in list(os.scandir(folder)):  # Most sessions never come back.
        if time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
            os.unlink(entry.path)


def leave_opening(folder: str, prompt: str) -> dict[str, str]:
    """Leave a first prompt in a private folder that will be deleted. Returns the variable that leads a hook to it."""
    leave_notice(folder, _OPENING, f"The user began this session with this request:\n{prompt}")
    return {_OPENING: folder}


def pending_opening() -> str | None:
    return pending_notice(os.environ[_OPENING], _OPENING) if _OPENING in os.environ else None


def _path(home: "str | os.PathLike[str]", session_id: str) -> str:
    return os.path.join(home, "notices", "s" + session_id.encode(errors="replace")[-100:].hex())
