"""Git with an index and an object store of its own, so that working something out leaves the repository as it was."""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from handoff.adapters.common.programs import find_program
from handoff.adapters.local.git import ENVIRONMENT, Position, as_text, find_position, git
from handoff.gateway.base.errors import Conflict, InvalidInput

LINK, SUBMODULE, ABSENT = "120000", "160000", "000000"
_ALWAYS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.protectNTFS=true",
    "core.protectHFS=true",
    "core.quotePath=false",
    "core.safecrlf=false",
    "submodule.recurse=false",
    "apply.ignoreWhitespace=no",
)
_IN_SCRATCH = ("core.splitIndex=false", "core.sparseCheckout=false", "core.ignoreStat=false")


class GitRefused(Conflict):
    def __init__(self, said: str) -> None:
        super().__init__(f"Nothing was changed, since git refused:\n{said}")
        self.said = said


class Entry(NamedTuple):
    """How one file differs between two trees."""

    old_mode: str
    mode: str
    old_id: str
    id: str
    status: str
    old_path: str
    path: str

    def __str__(self) -> str:
        verb = {"A": "new", "D": "deleted", "R": "renamed"}.get(self.status[0], "edited")
        return as_text(f"{verb:<8} {self.path if self.old_path == self.path else f'{self.old_path} -> {self.path}'}")


class Scratch:
    def __init__(self, root: Path, position: Position, folder: Path) -> None:
        self.root, self.position, self.folder = root, position, folder
        self.index = folder / "index"
        (folder / "objects/info").mkdir(parents=True)
        (folder / "objects/info/alternates").write_bytes(os.fsencode(self.own_path("objects").as_posix()) + b"\n")
        self.empty_tree = self.text("mktree")

    def own_path(self, name: str) -> Path:
        """Where the repository keeps something, such as its index or its hooks."""
        return self.root / git(self.root, "rev-parse", "--git-path", name)

    def _start(self, arguments: Sequence[str], for_real: bool = False) -> "subprocess.Popen[bytes]":
        settings = _ALWAYS if for_real else _ALWAYS + _IN_SCRATCH
        scratch = {"GIT_INDEX_FILE": str(self.index), "GIT_OBJECT_DIRECTORY": str(self.folder / "objects")}
        return subprocess.Popen(
            [str(find_program("git")), *(word for setting in settings for word in ("-c", setting)), *arguments],
            cwd=self.root,
            env={**os.environ, **ENVIRONMENT, **({} if for_real else scratch)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def run(self, *arguments: str, feed: bytes = b"", for_real: bool = False) -> bytes:
        with self._start(arguments, for_real) as process:
            printed, said = process.communicate(feed)
        if process.returncode:
            raise GitRefused(said.decode(errors="replace").strip())
        return printed

    def prints_over(self, most: int, *arguments: str) -> bool:
        """Git is stopped once it has printed that many bytes."""
        with self._start(arguments) as process:
            assert process.stdout
            printed = process.stdout.read(most + 1)
            process.kill()
        return len(printed) > most

    def text(self, *arguments: str, feed: bytes = b"") -> str:
        return os.fsdecode(self.run(*arguments, feed=feed)).removesuffix("\n")

    def succeeds(self, *arguments: str, feed: bytes = b"") -> bool:
        try:
            self.run(*arguments, feed=feed)
        except GitRefused:
            return False
        return True

    def differences(self, command: str, *arguments: str) -> list[Entry]:
        words = iter(self.text(command, "-r", "--raw", "-z", "--no-abbrev", *arguments, "--").split("\0")[:-1])
        entries = []
        for word in words:
            old_mode, mode, old_id, new_id, status = word.removeprefix(":").split()
            old_path = next(words)
            path = next(words) if status[0] == "R" else old_path
            entries.append(Entry(old_mode, mode, old_id, new_id, status, old_path, path))
        return entries

    def filters(self, paths: Iterable[str]) -> dict[str, str]:
        """The filter, such as LFS, of each path that has one. What git holds of those is not the file itself."""
        words = self.text("check-attr", "-z", "--stdin", "filter", feed=listed(paths)).split("\0")
        pairs = zip(words[:-1:3], words[2::3], strict=True)
        return {path: name for path, name in pairs if name not in ("unspecified", "unset")}

    def take_in(self, present: Iterable[str], absent: Iterable[str]) -> None:
        """Make the index hold these files as the working tree has them."""
        self.run("update-index", "--force-remove", "-z", "--stdin", feed=listed(absent))
        self.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", feed=listed(present))


def listed(words: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(word) + b"\0" for word in words)


@contextmanager
def scratch_for(folder: Path) -> Iterator[Scratch]:
    position = find_position(folder)
    if not position or not position.root:
        raise InvalidInput("Changes travel between git checkouts, and git finds none here. Run this inside one.")
    with tempfile.TemporaryDirectory(prefix="handoff-changes-") as temporary:
        yield Scratch(position.root.resolve(), position, Path(temporary))
