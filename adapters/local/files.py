"""The files that a packet names. Its paths are untrusted: nothing outside the root is opened or even looked at."""

import hashlib
import os
import re
import stat
from collections.abc import Collection
from pathlib import Path

from handoff.adapters.local.git import run_git

_LARGEST_FILE = 32 * 2**20
_MOST_BYTES = 256 * 2**20
_LONGEST_PATH = 1024
_MOST_WORDS = 50
_QUOTED = re.compile(r"`([^`\n]+)`|\"([^\"\n]+)\"|'([^'\n]+)'")
_WORD = re.compile(r"[^\s`\"'<>,;]+")
_PLACE_IN_FILE = re.compile(r"(?::\d|::|#L?\d).*", re.DOTALL)


class Files:
    def __init__(self, root: Path, folder: Path) -> None:
        self.root = root
        self._folder = folder
        self._digests: dict[str, str | None] = {}
        self._room = _MOST_BYTES

    def relative(self, given: str) -> str | None:
        """The path from the root, for one written from the root, from the working folder or in full."""
        if not _is_path(given):
            return None
        spellings = dict.fromkeys((given, given.replace("\\", "/")))
        places = [Path(os.path.normpath(base / text)) for text in spellings for base in (self.root, self._folder)]
        paths = [path for place in places if (path := self._from_root(place))]
        return next((path for path in paths if self._status(path)), next(iter(paths), None))

    def named_in(self, text: str) -> list[str]:
        """The files in a text such as "see src/cart.py:42 and `my notes.md`"."""
        quoted = ["".join(groups) for groups in _QUOTED.findall(text)]
        words = [word.lstrip("([").rstrip(".:)]!?") for word in _WORD.findall(text)]
        # A bare word such as "test" or "build" is seldom meant as the file of that name.
        likely = [word for word in words if "." in word or "/" in word or word.endswith("file")]
        names = (path_of(name) for name in [text.strip(), *quoted, *likely][:_MOST_WORDS])
        return list(dict.fromkeys(path for name in names if (path := self.relative(name)) and self.digest(path)))

    def is_missing(self, path: str) -> bool:
        return self._parts(path) is not None and self._status(path) is None

    def digest(self, path: str) -> str | None:
        """Return a file's SHA-256. None for whatever is not an ordinary file of a sensible size, inside the root."""
        if path not in self._digests:
            self._digests[path] = self._read(path)
        return self._digests[path]

    def committed(self, paths: Collection[str]) -> dict[str, bool]:
        """Return which of these files are committed. Empty if git cannot say."""
        if not (paths := [path for path in paths if self._parts(path)]):
            return {}
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching")
        answered, listed = run_git(self.root, "status", *options, "--", *paths)
        dirty = {entry[3:].rstrip("/") for entry in listed.split("\0") if entry}
        folders = {parent.as_posix() for path in dirty for parent in Path(path).parents}
        unsaved = {path for path in paths if path in folders or dirty & {path, *map(Path.as_posix, Path(path).parents)}}
        known = (path for path in paths if path in unsaved or self._status(path))
        return {path: path not in unsaved for path in known} if answered else {}

    def _from_root(self, place: Path) -> str | None:
        # The root may be spelled through a link, as /tmp is on macOS.
        for top in (self.root, *reversed(place.parents)):
            if place.is_relative_to(top) and Path(os.path.realpath(top)) == self.root:
                path = place.relative_to(top).as_posix()
                return path if self._parts(path) else None
        return None

    def _parts(self, path: str) -> tuple[str, ...] | None:
        """None unless the path stays below the root, outside `.git`, and passes through no link."""
        parts = Path(path).parts if _is_path(path) else ()
        if not parts or Path(path).anchor or {"..", ".git"} & {part.lower() for part in parts}:
            return None
        through = (self.root.joinpath(*parts[:depth]) for depth in range(1, len(parts)))
        return None if any(map(os.path.islink, through)) else parts

    def _status(self, path: str) -> os.stat_result | None:
        try:
            return os.lstat(self.root / path) if self._parts(path) else None
        except OSError:
            return None

    def _read(self, path: str) -> str | None:
        status = self._status(path)
        if status and stat.S_ISLNK(status.st_mode):
            target = Path(os.path.realpath(self.root / path))
            path = target.relative_to(self.root).as_posix() if target.is_relative_to(self.root) else ""
            status = self._status(path)
        if not status or not stat.S_ISREG(status.st_mode) or status.st_size > min(_LARGEST_FILE, self._room):
            return None
        self._room -= status.st_size
        # The flags hold if a link or a pipe takes the file's place meanwhile.
        flags = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
        try:
            with open(self.root / path, "rb", opener=lambda name, usual: os.open(name, usual | flags)) as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:
            return None


def path_of(reference: str) -> str:
    """Return the path that a reference names, without a place in the file, such as `:42`, `#L42` or `::test_total`."""
    return _PLACE_IN_FILE.sub("", reference)


def _is_path(text: str) -> bool:
    return 0 < len(text) <= _LONGEST_PATH and not re.search(r"[\x00-\x1f\ud800-\udfff]|://|^~", text)
