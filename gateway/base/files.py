"""Writing a file whole or not at all. Hooks use this, so it imports little."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedWriter

FilePath = str | os.PathLike[str]

_PAUSES_SECONDS = (0.01, 0.03, 0.1, 0.3, 0.6) if os.name == "nt" else ()
_create = os.rename if os.name == "nt" else os.link  # Each refuses a name that is taken.


@contextmanager
def atomic_file(
    path: FilePath, *, mode: int = 0o600, keep_mode: bool = False, overwrite: bool = True, durable: bool = True
) -> Iterator[BufferedWriter]:
    """Yield a draft that takes the path's place if the block ends well.

    `keep_mode` gives it the mode and owner of the file that it replaces. Without `overwrite`, the first of several
    writers wins. Without `durable`, a power cut may lose it.
    """
    folder, name = os.path.split(path)
    draft = os.path.join(folder, f".{name[:64]}.{os.urandom(8).hex()}.part")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if keep_mode and os.path.exists(path):
            old = os.stat(path)
            os.chmod(draft, old.st_mode)
            with suppress(PermissionError, AttributeError):
                os.chown(draft, old.st_uid, old.st_gid)
        with suppress(FileExistsError):
            when_free(os.replace if overwrite else _create, draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
    if durable:
        _sync_folder_of(path)


def create_private_file(path: FilePath, content: str, *, overwrite: bool = False) -> None:
    """Write a file that only its owner may read, such as a key, and any folder that it needs."""
    os.makedirs(os.path.dirname(path) or ".", mode=0o700, exist_ok=True)
    with atomic_file(path, overwrite=overwrite) as file:
        file.write(content.encode())


def put_in_place(draft: FilePath, path: FilePath) -> None:
    """Rename a finished file, so that a power cut does not undo it."""
    when_free(os.replace, draft, path)
    _sync_folder_of(path)


def when_free(change: Callable[..., None], *paths: FilePath) -> None:
    """Rename or remove a file, which Windows refuses for as long as a reader or a virus scanner has it open."""
    for pause in _PAUSES_SECONDS:
        with suppress(PermissionError):
            return change(*paths)
        time.sleep(pause)
    change(*paths)


def _sync_folder_of(path: FilePath) -> None:
    if os.name == "posix":
        folder = os.open(os.path.dirname(path) or ".", os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
