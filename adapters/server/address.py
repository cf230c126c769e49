"""How `handoff ui` finds a server that runs on the same store."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from handoff.gateway.base.files import create_private_file
from handoff.gateway.base.settings import Settings


@contextmanager
def published(settings: Settings, url: str) -> Iterator[None]:
    """Note this server's address for `handoff ui`. The lock ends with the process, so a crashed server's port is never
    sent a sign-in code."""
    note = _note(settings)
    with ExitStack() as held:
        with suppress(OSError):  # Another server was first, or the home folder is read-only.
            held.enter_context(_lock(note))
            note.unlink(missing_ok=True)
            create_private_file(note, settings.public_url or url)
            held.callback(note.unlink, missing_ok=True)
        yield


def find(settings: Settings) -> str | None:
    note = _note(settings)
    with suppress(OSError):
        url = note.read_text(encoding="utf-8")
        try:
            with _lock(note):
                return None
        except Timeout:
            return url
    return None


def _note(settings: Settings) -> Path:
    store = hashlib.sha256((settings.database_url or "").encode()).hexdigest()[:4]
    return settings.home / f"server-{store}.url"


def _lock(note: Path) -> FileLock:
    return FileLock(note.with_suffix(".lock"), timeout=0, mode=0o600)
