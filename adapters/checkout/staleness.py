"""What has changed in the caller's folder since a handoff was saved."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from handoff.adapters.checkout.branches import Branches, Ref
from handoff.adapters.checkout.files import Files, path_of
from handoff.adapters.git import Position, checkout_at, find_position
from handoff.gateway.handoffs.packet import Workspace
from handoff.gateway.handoffs.quoting import code, one_line
from handoff.gateway.handoffs.replies import Handoff

_MOST_WARNINGS = 40
_LONGEST_QUOTE = 120


@dataclass(frozen=True)
class Staleness:
    warnings: list[str] = field(default_factory=list)
    looks_finished: bool = False
    """The handoff's branch has been merged or deleted."""


def warnings_for(handoff: Handoff, folder: Path | str = Path()) -> Staleness:
    """`handoff` is the whole record, as `get` returns it."""
    folder, saved = Path(folder).resolve(), handoff.workspace or Workspace()
    position = find_position(folder)
    if not position or not position.root:
        # With no repository to go by, only the very same folder can be compared.
        same = saved.cwd == str(folder)
        return Staleness(_capped(list(_of_files(handoff, Files(folder, folder)))) if same else [])
    same_copy = bool(saved.cwd) and Path(saved.cwd or "").is_relative_to(position.root)
    branches, files = Branches(position.root), Files(position.root, folder)
    if saved.repo and not same_copy and not checkout_at(folder, position).is_called(saved.repo):
        if not saved.head:
            return Staleness()
        if not (position.head and branches.distance(saved.head, position.head)):
            return Staleness([f"Saved in another repository, {_quote(saved.repo)}, so nothing was compared."])
    elif not saved.repo and saved.cwd and not same_copy:
        return Staleness()
    ending = _ending(handoff, saved, position, branches, files)
    finished = [f"Probably finished: branch {_quote(saved.branch or '')} {ending}."] if ending else []
    moved = [] if ending else _of_branch(handoff, saved, position, branches)
    return Staleness(_capped([*finished, *moved, *_of_files(handoff, files)]), bool(ending))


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
    if not saved.head or not commit or commit.startswith(saved.head):
        return
    # A draft may know only the commit that its session began with, and the session's own commits are no news.
    if handoff.save_intent == "auto" and branches.time_of(commit) < int(handoff.updated_at.timestamp()):
        return
    subject = f"Branch {_quote(saved.branch)}" if saved.branch else "The checkout"
    if distance := branches.distance(saved.head, commit):
        counts = zip(distance, ("dropped", "added"), strict=True)
        change = " and ".join(f"{count} commit{'s' * (count > 1)} {verb}" for count, verb in counts if count)
        yield f"{subject} has moved from {saved.head[:8]} to {commit[:8]}: {change}."
    else:
        yield f"{subject} is at {commit[:8]}, and this clone lacks the saved commit {_quote(saved.head[:12])}."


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
    text = one_line(text)
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"


def _quote(text: str) -> str:
    return code(_short(text))
