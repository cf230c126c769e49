"""Putting changes in a checkout. Git first builds the result aside, and that result is what is checked and shown."""

import os
import re
import shutil
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from handoff.adapters.local.changes import paths
from handoff.adapters.local.changes.archive import Changes
from handoff.adapters.local.changes.scratch import ABSENT, LINK, SUBMODULE, Entry, GitRefused, Scratch, scratch_for
from handoff.adapters.local.git import as_text, git
from handoff.gateway.base.errors import Conflict, InvalidInput, TooLarge

_APPLY = ("apply", "--cached", "--whitespace=nowarn")
_UNPACK = ("index-pack", "--stdin", "--fix-thin", "--strict")
_MOST_BYTES = 2**30
_MOST_NEW_LISTING = 16 * 2**20  # Some 150,000 files more than the checkout has.
_BINARY_SIZE = re.compile(rb"^(?:literal|delta) (\d{1,20})", re.MULTILINE)
_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase or `git am`",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}


class Plan(NamedTuple):
    files: list[str]
    branch: str | None
    """The branch that gets the commits, and is checked out."""
    overwrites: list[str]
    self_running: list[str]


def apply(folder: Path, changes: Changes, approve: Callable[[Plan], bool]) -> Plan:
    """Apply all of the changes or none. `approve` sees the plan before anything is written, and may stop it."""
    with scratch_for(folder) as scratch:
        application = _Application(scratch, changes)
        if approve(application.plan) and (application.plan.files or application.plan.branch):
            application.carry_out()
        return application.plan


def as_patch(folder: Path, changes: Changes) -> bytes:
    """The commits and then the uncommitted changes, for reading. Commits can be read only in a checkout."""
    if not (changes.pack and changes.contents.base):
        return changes.patch
    with scratch_for(folder) as scratch:
        commit = _unpack(scratch, changes.pack, changes.contents.base)
        plainly = ("--no-ext-diff", "--no-textconv", "--no-color", "--no-show-signature")
        return scratch.run("log", "--reverse", "-p", "-m", *plainly, commit, "--not", "--remotes", "--") + changes.patch


def _unpack(scratch: Scratch, pack: bytes, commit: str) -> str:
    try:
        scratch.run(*_UNPACK, feed=pack)
        scratch.run("rev-list", "--objects", "--quiet", f"{commit}^{{commit}}", "--not", "--all", "--")
    except GitRefused as refused:
        lead = "Git cannot take the commits. If this is the right repository, run `git fetch` and try again."
        raise Conflict(_refusal(lead, refused.said.splitlines())) from None
    # A few small trees that name each other many times can stand for billions of files.
    here = scratch.run("ls-tree", "-r", "-t", scratch.position.head or scratch.empty_tree)
    if scratch.prints_over(len(here) + _MOST_NEW_LISTING, "ls-tree", "-r", "-t", commit):
        raise TooLarge("Nothing was changed. The commits hold too many files. Ask the sender to push them instead.")
    return scratch.text("rev-parse", f"{commit}^{{commit}}")


def _check_size(sizes: Iterable[bytes]) -> None:
    if sum(int(size) for size in sizes if size.isdigit()) > _MOST_BYTES:
        raise TooLarge("Nothing was changed. The changes unpack to over 1 GiB. Ask the sender to push them instead.")


def _refusal(lead: str, lines: Iterable[str]) -> str:
    return "\n".join(
        [f"Nothing was changed. {lead}", *(f"  {ascii(line) if not line.isprintable() else line}" for line in lines)]
    )


def _is_folder(place: Path) -> bool:
    return os.path.isdir(place) and not os.path.islink(place)


class _Application:
    def __init__(self, scratch: Scratch, changes: Changes) -> None:
        self._git, self._changes, self._root = scratch, changes, scratch.root
        self._head = scratch.position.head
        self._from = self._head or scratch.empty_tree
        self._commit = self._new_commit()
        if self._commit:
            self._check_may_switch(self._commit)
        self._target = self._patched(self._commit or self._from)
        self._touched = {entry.path: entry for entry in self._between(self._from, self._target)}
        blobs = "".join(f"{entry.id}\n" for entry in self._touched.values())
        _check_size(scratch.run("cat-file", "--batch-check=%(objectsize)", feed=blobs.encode()).splitlines())
        self._deleted = {path for path, entry in self._touched.items() if entry.mode == ABSENT}
        self._respelled = self._check_case()
        self._check_paths()

        self._now = self._snapshot()
        self._writes = self._between(self._now, self._target)
        edited_here = {entry.path for entry in self._between(self._from, self._now)} | self._hidden_by_filters()
        committed = self._between(self._from, self._commit) if self._commit else []
        self.plan = Plan(
            files=[str(entry) for entry in scratch.differences("diff-tree", "-M", self._now, self._target)],
            branch=self._branch() if self._commit else None,
            overwrites=[as_text(entry.path) for entry in self._writes if entry.path in edited_here],
            self_running=self._self_running([*self._writes, *committed]),
        )

    def _between(self, old: str, new: str) -> list[Entry]:
        return self._git.differences("diff-tree", old, new)

    def _is_ancestor(self, older: str, newer: str) -> bool:
        return self._git.succeeds("merge-base", "--is-ancestor", older, newer)

    def _new_commit(self) -> str | None:
        """The newest commit that came along, unless this checkout is at it or past it."""
        commit = self._changes.contents.base
        if not (self._changes.pack and commit) or (self._head and self._is_ancestor(commit, self._head)):
            return None
        return _unpack(self._git, self._changes.pack, commit)

    def _check_may_switch(self, commit: str) -> None:
        git_dir = self._git.own_path("HEAD").parent
        if doing := next((name for file, name in _UNDER_WAY.items() if (git_dir / file).exists()), None):
            raise Conflict(f"Nothing was changed. A {doing} is under way here. Finish or abort it, and try again.")
        kept = ("--branches", "--tags", "--remotes", commit)
        if self._head and self._git.run("rev-list", "-1", self._head, "--not", *kept, "--"):
            raise Conflict(
                "Nothing was changed. This checkout has commits that are on no branch, and would be left behind. "
                "Keep them with `git switch -c NAME`, and try again."
            )

    def _hidden_by_filters(self) -> set[str]:
        """Files that hold more than git sees, such as a notebook whose output a filter strips."""
        blobs = {entry.path: entry.old_id for entry in self._writes if entry.old_mode not in (ABSENT, LINK, SUBMODULE)}
        return {
            path
            for path in self._git.filters(blobs)
            if self._git.run("cat-file", "--filters", f"--path={path}", blobs[path]) != (self._root / path).read_bytes()
        }

    def _branch(self) -> str:
        """The sender's branch, unless that would lose commits here or move it under another worktree."""
        assert self._commit
        elsewhere = set(self._git.text("worktree", "list", "--porcelain").split("\n"))
        for name in filter(None, (self._changes.contents.branch, f"handoff-{self._commit[:8]}")):
            ref = f"refs/heads/{name}"
            if not name.isprintable() or git(self._root, "check-ref-format", "--branch", name) != name:
                continue
            is_free = name == self._git.position.branch or f"branch {ref}" not in elsewhere
            if is_free and (not self._tip(ref) or self._is_ancestor(ref, self._commit)):
                return name
        raise Conflict(f"Nothing was changed. Switch to the branch {name}, which has the commits, and try again.")

    def _tip(self, ref: str) -> str:
        return git(self._root, "rev-parse", "--quiet", "--verify", ref)

    def _patched(self, start: str) -> str:
        scratch, patch = self._git, self._changes.patch
        scratch.run("read-tree", start)
        if patch:
            _check_size(_BINARY_SIZE.findall(patch))
            named = scratch.text("apply", "--numstat", "-z", feed=patch).split("\0")
            self._refuse_paths({path: paths.fault_of(path) for line in named if (path := line.split("\t", 2)[-1])})
            try:
                scratch.run(*_APPLY, feed=patch)
            except GitRefused as refused:
                if not self._is_committed(patch):
                    base = self._changes.contents.base
                    fix = f"Fetch and check out {base[:12]}, where they were made" if base else "Use an empty checkout"
                    lines = (line.removeprefix("error: ") for line in refused.said.splitlines())
                    raise Conflict(_refusal(f"The changes do not apply here. {fix}.", lines)) from None
        return scratch.text("write-tree")

    def _is_committed(self, patch: bytes) -> bool:
        return self._git.succeeds(*_APPLY, "--reverse", "--check", feed=patch)

    def _refuse_paths(self, faults: dict[str, str | None]) -> None:
        if lines := [as_text(f"{path} {why}") for path, why in faults.items() if why]:
            raise InvalidInput(_refusal("These paths are refused:", lines))

    def _check_case(self) -> set[str]:
        """Where case makes no difference, refuse two names for one file. Return the names that only change case."""
        if git(self._root, "config", "--bool", "core.ignorecase") != "true":
            return set()
        everything = self._git.text("ls-tree", "-r", "-z", "--name-only", self._target).split("\0")
        kept, gone = Counter(map(str.casefold, everything)), set(map(str.casefold, self._deleted))
        self._refuse_paths(
            {path: "differs from another only in case" for path in self._touched if kept[path.casefold()] > 1}
        )
        return {path for path in self._touched if path.casefold() in gone and kept[path.casefold()]}

    def _check_paths(self) -> None:
        self._refuse_paths({path: paths.fault_of(path) or self._obstacle(path) for path in self._touched})

    def _obstacle(self, path: str) -> str | None:
        place, is_written = self._root / path, path not in self._deleted
        for folder in paths.folders_of(path):
            if folder in self._deleted:
                return None
            if paths.is_link(self._root / folder):
                return f"would be written through the link {folder}"
            if is_written and os.path.isfile(self._root / folder):
                return f"needs a folder where the file {folder} is"
        if paths.is_within(place.parent, self._git.position.git_dir):
            return "is inside git's own folder"
        if _is_folder(place) and not self._is_submodule(path):
            inside = (each for each in place.rglob("*") if is_written and not _is_folder(each))
            if paths.is_link(place) or any(
                each.relative_to(self._root).as_posix() not in self._deleted for each in inside
            ):
                return "is a folder here, with other files in it"
        return None

    def _is_submodule(self, path: str) -> bool:
        entry = self._touched[path]
        return {entry.old_mode, entry.mode} <= {SUBMODULE, ABSENT}

    def _is_file(self, path: str) -> bool:
        place = self._root / path
        if any(paths.is_link(self._root / folder) for folder in paths.folders_of(path)):
            return False
        return os.path.islink(place) or os.path.isfile(place)

    def _snapshot(self) -> str:
        """Return the tree of HEAD with the touched files as they are now, and leave it in the index."""
        files = {path for path in self._touched if not self._is_submodule(path)}
        present = set(filter(self._is_file, files - (self._respelled - self._deleted)))
        self._git.run("read-tree", self._from)
        self._git.take_in(sorted(present), sorted(files - present))
        return self._git.text("write-tree")

    def _self_running(self, entries: Iterable[Entry]) -> list[str]:
        """A link counts too, since it can give any file such a name."""
        tracked = self._git.text("ls-tree", "-r", "-z", self._from).split("\0")
        links = (line.partition("\t")[2] for line in tracked if line.startswith(LINK))
        places = paths.run_from(self._root, self._git.own_path("hooks"), links)

        def runs(entry: Entry) -> bool:
            placed = any(paths.is_within(self._root / entry.path, place) for place in places)
            return placed or entry.mode == LINK or paths.runs_by_itself(entry.path)

        return sorted({as_text(entry.path) for entry in entries if runs(entry)})

    def carry_out(self) -> None:
        self._check_paths()  # The person may have taken a while to answer.
        if self._snapshot() != self._now:
            raise Conflict("Nothing was changed. Files were edited here meanwhile, so run this again.")
        try:
            with ExitStack() as undo:
                if self._commit:
                    self._switch(self._commit, undo)
                self._write(undo)
                undo.pop_all()
        except OSError as error:
            raise Conflict(f"Nothing was changed. {error.filename}: {error.strerror}.") from None

    def _switch(self, commit: str, undo: ExitStack) -> None:
        def real(*arguments: str, feed: bytes = b"") -> None:
            self._git.run(*arguments, feed=feed, for_real=True)

        ref, was_on = f"refs/heads/{self.plan.branch}", self._git.position.branch
        tip = self._tip(ref)
        real(*_UNPACK, feed=self._changes.pack)
        real("read-tree", "-m", "-i", self._from, commit)
        undo.callback(real, "read-tree", "-m", "-i", commit, self._from)
        real("update-ref", "-m", "handoff changes apply", ref, commit, tip)
        undo.callback(real, "update-ref", *((ref, tip) if tip else ("-d", ref)))
        real("symbolic-ref", "-m", "handoff changes apply", "HEAD", ref)
        back = (
            ("symbolic-ref", "HEAD", f"refs/heads/{was_on}")
            if was_on
            else ("update-ref", "--no-deref", "HEAD", self._from)
        )
        undo.callback(real, *back)

    def _write(self, undo: ExitStack) -> None:
        """Git checks before it writes, but does not take back what it wrote if the disk then refuses a file."""
        names = [entry.path for entry in self._writes if not self._is_submodule(entry.path)]
        copies = {path: self._git.folder / f"copy-{at}" for at, path in enumerate(filter(self._is_file, names))}
        for path, copy in copies.items():
            shutil.copy2(self._root / path, copy, follow_symlinks=False)
        folders = {folder for path in names for folder in paths.folders_of(path)}
        new_folders = {each for each in folders if each in copies or not os.path.isdir(self._root / each)}
        undo.callback(self._restore, names, copies, new_folders)
        self._git.run("read-tree", "-m", "-u", self._now, self._target)
        gone = {entry.path for entry in self._writes if entry.mode == ABSENT}
        checked = (path for path in names if path not in self._respelled)
        if failed := [as_text(path) for path in checked if self._is_file(path) == (path in gone)]:
            raise Conflict(_refusal("These files could not be written or deleted:", failed))

    def _restore(self, names: Iterable[str], copies: dict[str, Path], new_folders: Collection[str]) -> None:
        for path in filter(self._is_file, names):
            with suppress(OSError):  # Then git could not replace it either.
                (self._root / path).unlink()
        for folder in sorted(new_folders, reverse=True):
            with suppress(OSError):
                (self._root / folder).rmdir()
        for path, copy in copies.items():
            if not os.path.lexists(place := self._root / path):
                place.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(copy, place, follow_symlinks=False)
