"""From a checkout to the changes that may leave it."""

import os
import shutil
import stat
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from handoff.adapters.local.changes.archive import LARGEST_MEMBER, Changes, Contents
from handoff.adapters.local.changes.paths import fault_of
from handoff.adapters.local.changes.scratch import ABSENT, SUBMODULE, Entry, Scratch, listed, scratch_for
from handoff.adapters.local.git import as_text
from handoff.gateway.base.errors import TooLarge
from handoff.gateway.base.redaction import redact_text, secrets_in_file

_MOST_FILES = 5000
_MOST_COMMITS = 100
_MOST_NAMED_COMMITS = 20
_LARGEST_FILE = 16 * 2**20
_TOO_LARGE = "too large"
_SECRET = "a likely secret"
_DELETED = (" D", "MD", "AD", "TD", "DD")  # In a conflict, "UD" still has its file.


class Collected(NamedTuple):
    changes: Changes
    excluded: list[str]
    """Even their names stay on this machine."""


def collect(
    folder: Path, excludes: Callable[[str, str], bool], limit: int, not_secret: Collection[str] = ()
) -> Collected:
    """`excludes` is asked about a path and the root. The archive has at most `limit` bytes. The files in `not_secret`,
    named from `folder`, go though they seem to hold a secret."""
    with scratch_for(folder) as git:
        places = {Path(os.path.abspath(folder.resolve() / name)) for name in not_secret}
        return _Collector(git, excludes, limit, places).collect()


class _Collector:
    def __init__(self, git: Scratch, excludes: Callable[[str, str], bool], limit: int, not_secret: set[Path]) -> None:
        self._git, self._limit, self._not_secret = git, limit, not_secret
        self._is_excluded: Callable[[str], bool] = lambda path: excludes(path, str(git.root))
        self._excluded: set[str] = set()
        self._left: dict[str, str] = {}
        self._sizes: dict[str, int] = {}
        self._blobs: dict[str, str | None] = {}

    def collect(self) -> Collected:
        git = self._git
        contents = Contents(base=git.position.head, branch=redact_text(as_text(git.position.branch or "")) or None)
        pack = self._commits(contents) if contents.base else b""
        base = contents.base or git.empty_tree
        going = self._files(base)
        git.run("read-tree", base)
        removals = [f"0 {'0' * len(base)}\t{entry.old_path}" for entry in going]
        additions = [f"{entry.mode} {entry.id}\t{entry.path}" for entry in going if entry.mode != ABSENT]
        git.run("update-index", "-z", "--index-info", feed=listed(removals + additions))
        patch = git.run("diff-index", "--cached", "-M", "--binary", "--full-index", "--no-ext-diff", base, "--")

        contents.files = [str(entry) for entry in git.differences("diff-index", "--cached", "-M", base)]
        contents.left += [redact_text(as_text(f"{path}: {why}")) for path, why in sorted(self._left.items())]
        if self._excluded:
            contents.left.append(f"{len(self._excluded):,} excluded path(s) (capture_exclude)")
        changes = Changes(contents, patch, pack)
        if len(patch) > LARGEST_MEMBER or len(changes.zipped()) > self._limit:
            largest = sorted(going, key=lambda entry: -self._sizes.get(entry.id, 0) - self._sizes.get(entry.old_id, 0))
            raise TooLarge(
                f"The changes are over {self._limit:,} bytes (max_attachment_bytes), so nothing was saved. The largest "
                f"are {', '.join(as_text(entry.path) for entry in largest[:5])}. Push or ignore some, or list them in "
                "capture_exclude.",
                limit="max_attachment_bytes",
            )
        return Collected(changes, sorted(map(as_text, self._excluded)))

    def _commits(self, contents: Contents) -> bytes:
        """Return the pack of the unpushed commits. If they must stay, the patch starts before them instead."""
        git, unpushed = self._git, ("HEAD", "--not", "--remotes", "--")
        if not (ids := git.text("rev-list", *unpushed).split()):
            return b""
        log = ("log", f"-{_MOST_COMMITS}", "--no-show-signature", "--encoding=UTF-8", "--format=%h %s", *unpushed)
        titles = [redact_text(title) for title in as_text(git.text(*log)).split("\n")]
        edges = [line[1:] for line in git.text("rev-list", "--boundary", *unpushed).split() if line[0] == "-"]
        pushed = git.text("merge-base", "--independent", *edges).split()[0] if edges else None

        why = "the clone is shallow" if git.position.shallow and not pushed else None
        why = why or (f"there are over {_MOST_COMMITS}" if len(ids) > _MOST_COMMITS else None)
        why = why or next(filter(None, map(self._fault_of_commit, ids)), None)
        if not why:
            remotes = git.text("rev-parse", "--remotes").split()
            wanted = "".join(f"{line}\n" for line in (ids[0], *(f"^{each}" for each in remotes))).encode()
            pack = git.run("pack-objects", "--revs", "--thin", "--stdout", "--threads=1", "-q", feed=wanted)
            if len(pack) <= self._limit // 2:
                contents.commits = titles
                return pack
            why = f"they are {_TOO_LARGE}"
        instead = "Their edits are among the files" if pushed else "The other checkout needs them first"
        contents.left.append(redact_text(as_text(f"{len(ids):,} unpushed commit(s): {why}. {instead}.")))
        contents.left += [f"commit {title}" for title in titles[:_MOST_NAMED_COMMITS]]
        contents.base = pushed or contents.base
        return b""

    def _fault_of_commit(self, commit: str) -> str | None:
        if found := secrets_in_file(self._git.run("cat-file", "commit", commit)):
            return f"the message of {commit[:7]} has a likely secret ({found[0].kind})"
        entries = self._git.differences("diff-tree", "--root", "-m", "--no-commit-id", commit)
        # What a merge takes whole from one parent is pushed already, or is checked with that parent.
        parents = len(self._git.text("rev-parse", f"{commit}^@").split())
        differs = Counter(entry.path for entry in entries)
        entries = [entry for entry in entries if differs[entry.path] >= parents]
        if any(self._is_excluded(entry.path) for entry in entries):
            return f"{commit[:7]} changes an excluded path"
        faults = self._faults(entries)
        return next((f"{entry.path} in {commit[:7]}: {why}" for entry, why in faults.items()), None)

    def _files(self, base: str) -> list[Entry]:
        git = self._git
        with suppress(FileNotFoundError):  # Its time tells git which entries to distrust, so that is copied too.
            shutil.copy2(git.own_path("index"), git.index)
        status = git.text("status", "--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=none")
        states = {line[3:]: line[:2] for line in status.split("\0") if line and line[1] != " "}
        if len(states) > _MOST_FILES:
            raise TooLarge(f"Over {_MOST_FILES:,} files have changed. Have git ignore those that are generated.")
        filtered = self._filtered(list(states))
        present: list[str] = []
        absent: list[str] = []
        for path, state in states.items():
            if self._is_excluded(path):
                self._excluded.add(path)
            elif why := filtered.get(path) or (state not in _DELETED and self._fault_on_disk(path)):
                self._left[path] = why
            else:
                (absent if state in _DELETED else present).append(path)
        git.take_in(present, absent)

        entries = []
        for entry in git.differences("diff-index", "--cached", "-M", base):
            paths = {entry.old_path, entry.path}
            self._excluded.update(filter(self._is_excluded, paths))
            if paths & self._excluded or paths & self._left.keys():
                self._left |= dict.fromkeys(paths - self._excluded - self._left.keys(), "part of a rename that stays")
            elif SUBMODULE in (entry.old_mode, entry.mode):
                self._left[entry.path] = "a repository of its own"
            else:
                entries.append(entry)
        faults = self._faults(entries)
        self._left |= {entry.path: why for entry, why in faults.items()}
        return [entry for entry in entries if entry not in faults]

    def _fault_on_disk(self, path: str) -> str | None:
        place = self._git.root / path
        try:
            status = os.lstat(place)
        except OSError:
            return None
        if stat.S_ISDIR(status.st_mode):
            return "a repository of its own"
        if not stat.S_ISLNK(status.st_mode) and not (stat.S_ISREG(status.st_mode) and os.access(place, os.R_OK)):
            return "cannot be read"
        return _TOO_LARGE if status.st_size > _LARGEST_FILE else fault_of(path)

    def _filtered(self, paths: Sequence[str]) -> dict[str, str]:
        return {path: f"kept by the git filter {name}" for path, name in self._git.filters(paths).items()}

    def _faults(self, entries: Sequence[Entry]) -> dict[Entry, str]:
        """Both sides of a change are read, since a patch also shows the lines that it removes."""
        sides = {
            entry: [
                (blob, where)
                for mode, blob, where in (
                    (entry.mode, entry.id, ""),
                    (entry.old_mode, entry.old_id, "before the change, "),
                )
                if mode not in (ABSENT, SUBMODULE)
            ]
            for entry in entries
        }
        self._read({blob for blobs in sides.values() for blob, _ in blobs} - self._blobs.keys())
        filtered = self._filtered([entry.path for entry in entries])
        faults = {}
        for entry, blobs in sides.items():
            named = secrets_in_file(os.fsencode(f"{entry.old_path}\n{entry.path}")) and "a likely secret in its name"
            inside = (f"{where}{self._blobs[blob]}" for blob, where in blobs if self._blobs[blob])
            if self._git.root / entry.path in self._not_secret:
                inside = (why for why in inside if _SECRET not in why)
            if why := named or fault_of(entry.path) or filtered.get(entry.path) or next(inside, None):
                faults[entry] = why
            elif entry.status == "A" and self._sizes.get(entry.id, 0) > self._limit:
                faults[entry] = _TOO_LARGE
        return faults

    def _read(self, blobs: set[str]) -> None:
        """Note each blob's fault, if any, and its compressed size."""
        sizes = self._git.text("cat-file", "--batch-check", feed="".join(f"{blob}\n" for blob in blobs).encode())
        batch: list[str] = []
        room = _LARGEST_FILE
        for blob, *_, size in map(str.split, sizes.splitlines()):
            if not size.isdigit() or int(size) > _LARGEST_FILE:
                self._blobs[blob] = _TOO_LARGE if size.isdigit() else "not in this partial clone"
                continue
            batch.append(blob)
            if (room := room - int(size)) < 0:
                self._scan(batch)
                batch, room = [], _LARGEST_FILE
        self._scan(batch)

    def _scan(self, blobs: Sequence[str]) -> None:
        output, start = self._git.run("cat-file", "--batch", feed="".join(f"{blob}\n" for blob in blobs).encode()), 0
        for blob in blobs:
            body = output.index(b"\n", start) + 1
            end = body + int(output[start:body].split()[2])
            found = secrets_in_file(output[body:end])
            self._blobs[blob] = f"{_SECRET} ({found[0].kind})" if found else None
            self._sizes[blob], start = len(zlib.compress(output[body:end], 1)), end + 1
