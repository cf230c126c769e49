"""The folder of pages. Links are never followed, so nothing outside it is read or written."""

import os
import secrets
from pathlib import Path

from handoff.adapters.files.reading import decode
from handoff.gateway.errors import InvalidInput

_NOT_PAGES = ("readme.md", "claude.md", "agents.md")
_LARGEST_FILE = 1024 * 1024


def read_text(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(_LARGEST_FILE + 1)
    if len(data) > _LARGEST_FILE:
        raise InvalidInput("The file is larger than 1 MiB. Split it.")
    return decode(data)


class Folder:
    def __init__(self, root: Path, *, dry_run: bool) -> None:
        self.root = root
        self.dry_run = dry_run

    def names(self) -> list[str]:
        found = []
        for parent, folders, files in os.walk(self.root):
            folders[:] = [name for name in folders if not name.startswith(".")]
            found += [
                Path(parent, name).relative_to(self.root).as_posix()
                for name in files
                if name.lower().endswith(".md") and name.lower() not in _NOT_PAGES and not name.startswith(".")
            ]
        return sorted(found)

    def read(self, name: str) -> str:
        path = self.root / name
        if path.is_symlink() or not path.is_file():
            raise InvalidInput("This is a link or a device, which is not followed. Put the page itself here.")
        return read_text(path)

    def has(self, name: str) -> bool:
        return os.path.lexists(self.root / name)

    def write(self, name: str, text: str) -> None:
        if self.dry_run:
            return
        path = self.root / name
        self.root.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
        try:
            with draft.open("xb") as file:
                file.write(text.encode())
            os.replace(draft, path)
        finally:
            draft.unlink(missing_ok=True)

    def remove(self, name: str) -> None:
        if not self.dry_run:
            (self.root / name).unlink()
