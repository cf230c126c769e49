"""What git shows of unfinished work: uncommitted files and the latest commits."""

from pathlib import Path
from typing import NamedTuple

from handoff.adapters.capture.policy import Policy
from handoff.adapters.capture.steps import clip
from handoff.adapters.git import as_text, git
from handoff.gateway.handoffs.packet import ChangedFile, Note, Packet

_MOST_FILES, _MOST_COMMITS = 200, 5
_CHANGES = {"?": "new", "A": "new", "D": "deleted", "U": "has merge conflicts"}


class Tree(NamedTuple):
    uncommitted: dict[str, str | None]
    """Each path, with what became of it unless it was simply edited."""
    commits: list[str]


def read_tree(root: Path, policy: Policy) -> Tree:
    status = git(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    entries = sorted(filter(None, status.split("\0")), key=lambda entry: entry.startswith("??"))
    log = git(root, "log", f"-{_MOST_COMMITS}", "--no-show-signature", "--format=%h %s", "HEAD", "--")
    return Tree(
        {as_text(entry[3:]): _change(entry[:2]) for entry in entries if not policy.excludes_path(entry[3:], str(root))},
        [clip(as_text(commit), 200) for commit in log.splitlines()],
    )


def _change(letters: str) -> str | None:
    return _CHANGES.get("U" if "U" in letters or letters in ("AA", "DD") else letters.strip()[-1:])


def with_tree(packet: Packet, tree: Tree, root: Path) -> Packet:
    """The session's own files stay first, since a brief that must be short keeps the start of a list."""
    known = {file.path for file in packet.changed_files}
    tracked = set(as_text(git(root, "ls-files", "-z")).split("\0")) if known else set()
    files = [
        file.model_copy(update={"committed": file.path not in tree.uncommitted})
        if file.path in tracked or file.path in tree.uncommitted
        else file
        for file in packet.changed_files
    ]
    others = [
        ChangedFile(path=path, intent=change, committed=False)
        for path, change in tree.uncommitted.items()
        if path not in known
    ]
    notes = [Note(title="Latest commits", text="\n".join(tree.commits))] if tree.commits else []
    if (unlisted := len(others) - _MOST_FILES) > 0:
        notes.append(Note(title="More uncommitted files", text=f"{unlisted:,} more are not listed; see `git status`."))
    return packet.model_copy(update={"changed_files": files + others[:_MOST_FILES], "notes": packet.notes + notes})
