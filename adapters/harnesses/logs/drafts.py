"""From a session and the working tree to the arguments of `create`."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from handoff.adapters.harnesses.hooks.policy import Policy
from handoff.adapters.harnesses.hooks.steps import clip
from handoff.adapters.harnesses.logs.finding import READERS, belongs, root_of
from handoff.adapters.harnesses.logs.records import Tally
from handoff.adapters.harnesses.logs.session import LoggedSession, Recorder
from handoff.adapters.local.git import as_text, find_checkout, git
from handoff.gateway.base.errors import NotFound
from handoff.gateway.handoffs.api import Handoff, Origin
from handoff.gateway.handoffs.brief import write_brief
from handoff.gateway.handoffs.packet import ChangedFile, Citation, Note, Packet, Workspace
from handoff.gateway.sessions.observation import Observation
from handoff.gateway.sessions.rescue.packet import rescued

_MOST_FILES, _MOST_COMMITS = 200, 5
_CHANGES = {"?": "new", "A": "new", "D": "deleted", "U": "has merge conflicts"}


def observations(session: LoggedSession, tally: Tally, policy: Policy) -> Iterator[Observation]:
    here = Path(session.cwd)
    root = root_of(here) if here.is_absolute() else session.cwd or root_of(Path.cwd())
    recorder = Recorder(session, str(root), tally, policy)
    return chain(READERS[session.agent].read(recorder), recorder.unanswered())


def packet_of(session: LoggedSession, seen: Iterable[Observation]) -> Packet | None:
    """Return the packet that a logged session comes to. None if nothing was asked or done. Unlike a hook, someone who
    asks for a draft wants one of research too."""
    packet = rescued(seen, any_request=True)
    if packet is None:
        return None
    cited = [citation for citation in packet.citations if citation.kind != "observation"]
    return packet.model_copy(update={"citations": [*cited, Citation(kind="file", ref=as_text(str(session.log)))]})


def from_session(session: LoggedSession, packet: Packet, root: Path, policy: Policy) -> dict[str, Any]:
    if belongs(session, root):
        packet = with_tree(packet, read_tree(root, policy), root)
    elif session.cwd:  # This folder's git says nothing about another's work.
        repo = session.cwd.replace("\\", "/").rstrip("/").rpartition("/")[2]
        packet = packet.model_copy(update={"workspace": Workspace(repo=repo, cwd=session.cwd)})
    # The end of an id, since Codex's start with the time.
    name = f"{session.agent} session {session.session_id[-8:]}"
    return _arguments(packet, name) | {"session_id": session.session_id, "source_agent": session.agent}


def from_git(root: Path, goal: str | None, policy: Policy) -> dict[str, Any]:
    checkout, tree = find_checkout(root), read_tree(root, policy)
    if not (goal or tree.uncommitted or tree.commits):
        lack = "git shows no work" if checkout else "it is not a git repository"
        raise NotFound(
            f"Nothing to draft from: no session log was found for {as_text(str(root))}, and {lack}. "
            "Run this where the agent worked, give its log with `log`, or say what is wanted with `goal`."
        )
    place = (checkout.branch or f"commit {(checkout.head or '')[:8]}") if checkout else as_text(root.name)
    packet = Packet(
        goal=f"Continue the work on {place}",
        summary="No session log was read, so the agent's plan and the user's rules are unknown.",
        next_steps=["Read the uncommitted changes (`git status`, `git diff`)"] if tree.uncommitted else [],
        open_questions=[] if goal else ["What is this work meant to achieve? Ask the user."],
    )
    return _arguments(with_tree(packet, tree, root), f"Work on {place[-200:]}")


def _arguments(packet: Packet, name: str) -> dict[str, Any]:
    """A draft saved under the name of an earlier one replaces it."""
    return packet.model_dump(mode="json", exclude_defaults=True) | {"name": name, "save_intent": "auto"}


def unsaved_brief(arguments: Mapping[str, Any], budget: int) -> str:
    unsaved = Handoff.model_construct(
        **vars(Packet.model_validate(arguments)),
        code="(unsaved)",
        state="draft",
        save_intent="auto",
        source_agent=arguments.get("source_agent"),
        created_by=Origin(subject="you", door="cli"),
        created_at=datetime.now(UTC),
    )
    return write_brief(unsaved, budget).replace(f"`handoff get {unsaved.code}`, memory_handoff_get or ", "--json or ")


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
