"""What became of a branch. A packet's branch is only looked up in git's own list, and its commit must be hex."""

import re
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from handoff.adapters.local.git import git

TRUNKS = ("main", "master", "trunk", "develop")

_COMMIT = re.compile(r"[0-9a-f]{7,64}")
_OWN_WORK = re.compile(r"^(commit|cherry-pick|revert|am)\b(?! \(merge\))", re.MULTILINE)
_PATCH = ("--no-ext-diff", "--no-textconv", "--no-color", "--no-renames", "--unified=0", "--full-index")
_LOG = ("log", "--no-show-signature", "--no-merges", "--format=commit %H", "--max-count=200", "--patch", *_PATCH)


class Ref(NamedTuple):
    name: str
    commit: str
    points_to: str
    upstream: str


class Branches:
    def __init__(self, root: Path) -> None:
        self._root = root

    @cached_property
    def _refs(self) -> dict[str, Ref]:
        fields = "%(refname) %(objectname) %(symref) %(upstream)"
        listed = git(self._root, "for-each-ref", f"--format={fields}", "refs/heads", "refs/remotes")
        rows = (line.split(" ") for line in listed.split("\n"))
        return {row[0]: Ref(*row) for row in rows if len(row) == len(Ref._fields)}

    @cached_property
    def trunk(self) -> str | None:
        if default := self._refs.get("refs/remotes/origin/HEAD"):
            return default.points_to.removeprefix("refs/remotes/origin/")
        return next((name for name in TRUNKS if self.copies(name)), None)

    def is_trunk(self, branch: str) -> bool:
        return branch in TRUNKS or branch == self.trunk

    def copies(self, branch: str) -> list[Ref]:
        """The local branch first, then each remote's."""
        pattern = re.compile(f"refs/(heads|remotes/[^/]+)/{re.escape(branch)}")
        return [ref for name, ref in self._refs.items() if pattern.fullmatch(name)]

    def lost_upstream(self, tip: Ref) -> bool:
        return tip.upstream.startswith("refs/remotes/") and tip.upstream not in self._refs

    def distance(self, saved: str, now: str) -> tuple[int, int] | None:
        """How many commits were dropped and added. None if this clone lacks the saved one."""
        if not _COMMIT.fullmatch(saved):
            return None
        counts = git(self._root, "rev-list", "--left-right", "--count", f"{saved}...{now}", "--").split()
        return (int(counts[0]), int(counts[1])) if counts else None

    def time_of(self, commit: str) -> int:
        return int(git(self._root, "log", "-1", "--no-show-signature", "--format=%ct", commit, "--") or 0)

    def made_its_head(self) -> bool:
        """Whether the commit that is checked out was made in this clone, and not fetched."""
        listed = git(self._root, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "-n2000", "--")
        visits = [line.partition(" ") for line in listed.split("\n")]
        return any(commit == visits[0][0] and _OWN_WORK.match(what) for commit, _, what in visits)

    def renamed(self, branch: str) -> str | None:
        names = re.findall(rf"^Branch: renamed refs/heads/{re.escape(branch)} to refs/heads/(.+)", self._visits, re.M)
        return next((name for name in names if self.copies(name)), None)

    def was_here(self, branch: str, head: str | None) -> bool:
        """Tells a deleted branch from one that was never pushed or fetched."""
        if re.search(rf"^checkout: moving from {re.escape(branch)} to ", self._visits, re.MULTILINE):
            return True
        if not head or not (trunk := next(iter(self.copies(self.trunk or "")), None)):
            return False
        distance = self.distance(head, trunk.commit)
        return distance is not None and (distance[0] > 0 or not self._is_on_main_line(head, trunk.commit))

    def is_merged(self, tip: Ref) -> bool:
        trunks = dict.fromkeys(ref.commit for ref in self.copies(self.trunk or ""))
        return any(self._is_merged_into(tip, trunk) for trunk in trunks)

    @cached_property
    def _visits(self) -> str:
        return self._reflog("HEAD")

    def _reflog(self, ref: str) -> str:
        return git(self._root, "log", "--walk-reflogs", "--no-show-signature", "--format=%gs", "-n2000", ref, "--")

    def _is_merged_into(self, tip: Ref, trunk: str) -> bool:
        base = tip.commit if tip.commit == trunk else git(self._root, "merge-base", tip.commit, trunk)
        if base == tip.commit:
            return self._has_own_commits(tip, trunk)
        return base not in ("", trunk) and self._was_copied(base, tip.commit, trunk)

    def _has_own_commits(self, tip: Ref, trunk: str) -> bool:
        """A new branch is contained in the trunk just as a merged one is."""
        if tip.name.startswith("refs/heads/"):
            if _OWN_WORK.search(self._reflog(tip.name)):
                return True
            if not tip.upstream.endswith(tip.name.removeprefix("refs/heads")):
                return False
        return not self._is_on_main_line(tip.commit, trunk)

    def _is_on_main_line(self, commit: str, trunk: str) -> bool:
        later = git(self._root, "rev-list", "--first-parent", "--parents", f"{commit}..{trunk}", "--")
        return not later or any(parent.startswith(commit) for parent in later.rpartition("\n")[2].split()[1:2])

    def _was_copied(self, base: str, tip: str, trunk: str) -> bool:
        """Squashed or rebased: the trunk has the branch's whole change as one commit, or each of its commits."""
        paths = git(self._root, "diff", "--name-only", "--no-renames", "-z", base, tip, "--").split("\0")[:-1]
        if not paths or not (landed := git(self._root, *_LOG, f"{base}..{trunk}", "--", *paths)):
            return False
        theirs = self._patch_ids(landed)
        whole = self._patch_ids(f"commit {tip}\n{git(self._root, 'diff', *_PATCH, base, tip, '--')}")
        if whole & theirs:
            return True
        each = self._patch_ids(git(self._root, *_LOG, f"{base}..{tip}", "--", *paths))
        return bool(each) and each <= theirs

    def _patch_ids(self, patches: str) -> set[str]:
        return set(git(self._root, "patch-id", "--stable", feed=f"{patches}\n").split()[::2])
