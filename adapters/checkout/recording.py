"""What a local save adds to a packet, so that a resume can tell what has changed."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from handoff.adapters.checkout.branches import Branches
from handoff.adapters.checkout.files import Files, path_of
from handoff.adapters.checkout.staleness import ending_of
from handoff.adapters.git import Position, checkout_at, find_position

_NAMING_FILES = ("changed_files", "facts", "citations")

Item = dict[str, Any]


def with_hashes(arguments: Mapping[str, Any], folder: Path | str = Path()) -> dict[str, Any]:
    """`arguments` are a request's, as `admit` returns them. Only files that they name are read."""
    result, workspace = dict(arguments), arguments.get("workspace") or {}
    if not workspace.get("branch") and not any(map(arguments.get, _NAMING_FILES)):
        return result
    folder = Path(folder).resolve()
    position = find_position(folder)
    if not _is_about_here(workspace, folder, position):
        return result
    root = position.root if position else None
    files = Files(root or folder, folder)
    if changed := arguments.get("changed_files"):
        result["changed_files"] = _changed_files(changed, files, in_git=root is not None)
    if facts := arguments.get("facts"):
        result["facts"] = [_fact(fact, files) for fact in facts]
    if citations := arguments.get("citations"):
        result["citations"] = [_citation(citation, files) for citation in citations]
    if root and (trunk := _merged_into(workspace.get("branch"), Branches(root))):
        result["workspace"] = workspace | {"merged_into": trunk}
    elif not root and "handoff_id" not in arguments and result != arguments:
        result["workspace"] = workspace | {"cwd": str(folder)}
    return result


def _is_about_here(workspace: Item, folder: Path, position: Position | None) -> bool:
    """Not so for a packet about another repository, branch or commit, such as an imported one."""
    repo, branch, head = (workspace.get(name) for name in ("repo", "branch", "head"))
    if position is None:
        # Desktop apps start their servers in the home or the top folder, and neither is a project.
        is_project = not Path.home().resolve().is_relative_to(folder)
        return is_project and not (repo or branch or head) and workspace.get("cwd") in (None, "", str(folder))
    return (
        position.root is not None
        and (not branch or branch == position.branch)
        and (position.head or "").startswith(head or "")
        and (not repo or checkout_at(folder, position).is_called(repo))
    )


def _merged_into(branch: str | None, branches: Branches) -> str | None:
    if not branch or branches.is_trunk(branch) or not (copies := branches.copies(branch)):
        return None
    return branches.trunk if ending_of(copies[0], branches) else None


def _changed_files(changed: list[Item], files: Files, *, in_git: bool) -> list[Item]:
    paths = [files.relative(file["path"]) for file in changed]
    committed = files.committed([path for path in paths if path]) if in_git else {}

    def recorded(file: Item, path: str) -> Item:
        # A hash that came with the packet is a model's guess, or a copy of an older one.
        found = {"path": path, "sha256": files.digest(path), "committed": committed.get(path, file.get("committed"))}
        return {name: value for name, value in (file | found).items() if value is not None}

    return [recorded(file, path) if path else file for file, path in zip(changed, paths, strict=True)]


def _fact(fact: Item, files: Files) -> Item:
    """A fact that is copied from an earlier packet keeps its hashes: copying does not verify it again."""
    given = fact.get("evidence_files") or []
    if given and all(file.get("sha256") for file in given):
        return fact
    texts = [fact.get("evidence") or "", *(file["path"] for file in given)]
    paths = dict.fromkeys(path for text in texts for path in files.named_in(text))
    return (
        fact | {"evidence_files": [{"path": path, "sha256": files.digest(path)} for path in paths]} if paths else fact
    )


def _citation(citation: Item, files: Files) -> Item:
    written = path_of(citation["ref"])
    if citation.get("kind", "file") != "file" or not (path := files.relative(written)) or not files.digest(path):
        return citation
    return citation | {"ref": path + citation["ref"].removeprefix(written), "sha256": files.digest(path)}
