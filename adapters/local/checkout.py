"""Checked resume: what a local save records of the checkout, and what has changed in it since."""

import asyncio
import os
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

from handoff.adapters.local.branches import Branches, Ref
from handoff.adapters.local.files import Files, path_of
from handoff.adapters.local.git import Position, checkout_at, find_position
from handoff.gateway.base.errors import HandoffError
from handoff.gateway.base.operation import Operation
from handoff.gateway.base.text import shorten
from handoff.gateway.handoffs.api import GET, PEEK, RESUME, Handoff
from handoff.gateway.handoffs.packet import Workspace
from handoff.gateway.handoffs.quoting import code, one_line

__all__ = ["Staleness", "checked", "is_imported", "warnings_for", "with_hashes"]
_NAMING_FILES = ("changed_files", "facts", "citations")

Item = dict[str, Any]
_MOST_WARNINGS = 40
_LONGEST_QUOTE = 120
_HASH = re.compile(r"[0-9a-fA-F]{64}")
_TAKEN_AWAY = re.compile(r"(?i)\W*(?:deleted?|removed?|renamed?|moved?)\b(?:\W*$|[:,;]| to\b)")

Send = Callable[[Operation[Any, Any], Mapping[str, Any]], Awaitable[Any]]


async def checked(
    send: Send, operation: Operation[Any, Any], arguments: Mapping[str, Any], folder: Path | str = Path()
) -> Any:
    """Sends any operation. A resume or a peek comes back with the warnings in its brief.

    The work is taken first and once, so what is checked is what was taken, whoever else is resuming.
    """
    reply = await send(operation, arguments)
    if operation not in (RESUME, PEEK) or arguments.get("warnings") or not reply.handoff_id:
        return reply
    about = {"handoff_id": reply.handoff_id} | {name: arguments[name] for name in ("agent",) if name in arguments}
    try:
        staleness = await asyncio.to_thread(warnings_for, await send(GET, about), folder)
        if staleness.warnings:
            budget = {name: arguments[name] for name in ("budget",) if name in arguments}
            again = await send(PEEK, about | budget | {"warnings": staleness.warnings})
            if again.handoff_id == reply.handoff_id:
                reply.brief = again.brief
    except HandoffError as error:
        # The lease is in this reply, so it must reach the caller.
        reply.notices.append(f"The handoff could not be compared with this folder: {error.message}")
    return reply


def is_imported(arguments: Mapping[str, Any], folder: Path | str = Path()) -> bool:
    """Whether a new packet was saved before, so that what it records of its files stands. One that passes work on
    describes the files as they are now, whatever it has copied."""
    cwd = (arguments.get("workspace") or {}).get("cwd")
    if not cwd or arguments.get("supersedes_handoff_id"):
        return False
    named = [*arguments.get("changed_files", ()), *arguments.get("citations", ())]
    if arguments.get("from_export") or any(_HASH.fullmatch(item.get("sha256") or "") for item in named):
        return True
    if not arguments["workspace"].get("repo"):  # A folder alone may be a model's guess.
        return False
    position = find_position(folder)
    top = (position and position.root) or Path(folder).resolve()
    is_in_full = cwd.startswith("/") or PureWindowsPath(cwd).is_absolute()
    return is_in_full and not (os.path.isabs(cwd) and Path(os.path.realpath(cwd.replace("\0", ""))).is_relative_to(top))


def with_hashes(arguments: Mapping[str, Any], folder: Path | str = Path()) -> dict[str, Any]:
    """Add what a later resume checks. `arguments` are a request's, as `validate_and_redact` returns them. Only files
    that they name are read."""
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


@dataclass(frozen=True)
class Staleness:
    warnings: list[str] = field(default_factory=list)
    looks_finished: bool = False
    """The handoff's branch has been merged or deleted."""


def warnings_for(handoff: Handoff, folder: Path | str = Path()) -> Staleness:
    """Say what has gone stale. `handoff` is the whole record, as `get` returns it."""
    folder, saved = Path(folder).resolve(), handoff.workspace or Workspace()
    position = find_position(folder)
    if not position or not position.root:
        # With no repository to go by, only a folder of the same name can be compared.
        if not saved.cwd or PureWindowsPath(saved.cwd).name != folder.name:
            return Staleness()
        files, may_lack = Files(folder, folder), saved.cwd != str(folder) or handoff.save_intent == "auto"
        return Staleness(_capped([*_of_files(handoff, files), *(_absent(handoff, files) if may_lack else ())]))
    same_copy = bool(saved.cwd) and Path(saved.cwd or "").is_relative_to(position.root)
    branches, files = Branches(position.root), Files(position.root, folder)
    if saved.repo and not same_copy and not checkout_at(folder, position).is_called(saved.repo):
        if not saved.head:
            return Staleness()
        if not (position.head and branches.distance(saved.head, position.head)):
            other = f"Saved in another repository, {_quote(saved.repo)}, so nothing was compared."
            return Staleness([f"{other} If this is a clone of it, it lacks {_the_commit(saved.head)}."])
    elif not saved.repo and saved.cwd and not same_copy:
        return Staleness()
    ending = _ending(handoff, saved, position, branches, files)
    finished = [f"Probably finished: branch {_quote(saved.branch or '')} {ending}."] if ending else []
    moved = [] if ending else _of_branch(handoff, saved, position, branches)
    absent, lost = list(_absent(handoff, files)), [] if ending else list(_left_behind(handoff, files))
    # Two machines may use one path. A clone that made its own last commit is taken for the one that did the work.
    if (absent or lost) and (not saved.cwd or (same_copy and (not position.head or branches.made_its_head()))):
        # There, a saved file has no hash because it was gone already. But a rescue never looked at the files.
        absent, lost = absent if handoff.save_intent == "auto" else [], []
    return Staleness(_capped([*finished, *moved, *_of_files(handoff, files), *absent, *lost]), bool(ending))


def _ending(handoff: Handoff, saved: Workspace, now: Position, branches: Branches, files: Files) -> str | None:
    if not saved.branch or not now.head or branches.is_trunk(saved.branch):
        return None
    if not (tip := next(iter(branches.copies(saved.branch)), None)):
        deleted = not branches.renamed(saved.branch) and branches.was_here(saved.branch, saved.head)
        return "has been deleted" if deleted else None
    if saved.merged_into and tip.commit == saved.head:
        return None
    if not (ending := ending_of(tip, branches)):
        return None
    named = [path for file in handoff.changed_files if (path := files.relative(file.path))]
    still_at_work = now.branch == saved.branch and not all(files.committed(named).values())
    return None if still_at_work else ending


def ending_of(tip: Ref, branches: Branches) -> str | None:
    if branches.is_merged(tip):
        return f"has been merged into {_quote(branches.trunk or '')}"
    return "has been deleted on its remote" if branches.lost_upstream(tip) else None


def _of_branch(handoff: Handoff, saved: Workspace, now: Position, branches: Branches) -> Iterator[str]:
    commit = now.head
    if saved.branch and saved.branch != now.branch:
        here = f"on {_quote(now.branch)}" if now.branch else "on a detached head"
        tip = next(iter(branches.copies(saved.branch)), None)
        absent = "" if tip else ", which is not in this clone"
        yield f"Saved on branch {_quote(saved.branch)}{absent}; this folder is {here}."
        commit = tip.commit if tip else None
    if not saved.head or (commit and commit.startswith(saved.head)):
        return
    if not commit:
        if not branches.distance(saved.head, saved.head):
            yield f"This clone lacks {_the_commit(saved.head)}."
        return
    distance = branches.distance(saved.head, commit)
    # A draft may know only the commit that its session began with, and the session's own commits are no news.
    may_be_its_own = handoff.save_intent == "auto" and distance and not distance[0]
    if may_be_its_own and branches.time_of(commit) < int(handoff.updated_at.timestamp()):
        return
    subject = f"Branch {_quote(saved.branch)}" if saved.branch else "The checkout"
    if distance:
        counts = zip(distance, ("dropped", "added"), strict=True)
        change = " and ".join(f"{count} commit{'s' * (count > 1)} {verb}" for count, verb in counts if count)
        yield f"{subject} has moved from {saved.head[:8]} to {commit[:8]}: {change}."
    else:
        yield f"{subject} is at {commit[:8]}, and this clone lacks {_the_commit(saved.head)}."


def _the_commit(head: str) -> str:
    return f"the saved commit {_quote(head[:12])}"


def _left_behind(handoff: Handoff, files: Files) -> Iterator[str]:
    """Changes that have no hash: a deletion, or the edits of a rescued draft."""
    last = {file.path: file for file in handoff.changed_files}
    unhashed = [path for path, file in last.items() if not (file.sha256 or file.committed)]
    for path, is_committed in files.committed(unhashed).items():
        if is_committed:
            yield f"{_quote(path)} has no uncommitted change here. Its change is missing, unless a commit brought it."


def _absent(handoff: Handoff, files: Files) -> Iterator[str]:
    """Files of which the save recorded nothing."""
    for path, file in {file.path: file for file in handoff.changed_files}.items():
        is_unseen = not file.sha256 and file.committed is None and not _TAKEN_AWAY.match(file.intent or "")
        if is_unseen and files.is_missing(path):
            yield f"{_quote(path)} is missing."


def _of_files(handoff: Handoff, files: Files) -> Iterator[str]:
    def fate(path: str, sha256: str | None) -> str | None:
        if not sha256:
            return None
        if files.is_missing(path):
            return "is missing"
        return "has changed since the save" if files.digest(path) not in (None, sha256.lower()) else None

    # An update that appends names a file again, so its last entry counts.
    cited = {path_of(item.ref): item.sha256 for item in handoff.citations if item.kind == "file"}
    for path, sha256 in (cited | {file.path: file.sha256 for file in handoff.changed_files}).items():
        if what := fate(path, sha256):
            yield f"{_quote(path)} {what}."
    for fact in {fact.text: fact for fact in handoff.facts}.values():
        if stale := [f"{_quote(f.path)} {what}" for f in fact.evidence_files if (what := fate(f.path, f.sha256))]:
            yield f'Check again: "{_short(fact.text)}". Its evidence is stale: {"; ".join(stale[:2])}.'


def _capped(warnings: list[str]) -> list[str]:
    more = len(warnings) - _MOST_WARNINGS
    return [*warnings[:_MOST_WARNINGS], f"{more} more files or facts are stale."] if more > 1 else warnings


def _short(text: str) -> str:
    return shorten(one_line(text), _LONGEST_QUOTE)


def _quote(text: str) -> str:
    return code(_short(text))
