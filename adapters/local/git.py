"""What git says about the folder that the caller works in."""

import hashlib
import os
import platform
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from handoff.adapters.common.programs import find_program

ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_LITERAL_PATHSPECS": "1"}
_TIMEOUT_SECONDS = 10
_LONGEST_LABEL = 255
_REMOTE = re.compile(r"^(.+?)\t(.+) \(fetch\)", re.MULTILINE)
_URL = re.compile(r"(?!file:)[a-z][a-z0-9+.-]*://(?:.*@)?(?P<host>\[.*?\]|[^/:]+)(?::\d*)?/(?P<path>[^?#]*)", re.I)
_SCP_STYLE = re.compile(r"(?:[^/]*@)?(?P<host>[^/:\\]{2,}):(?!//)(?P<path>.*)")
_POSITION = re.compile(
    r"(?P<shallow>true|false)\n(?:true\n(?P<up>[./]*)\n|false\n)(?P<git_dir>.+?)"
    r"(?:\n(?P<head>[0-9a-f]{40,64})(?:\n(?P<ref>[^\n]+))?\n--)?",
    re.DOTALL,
)
_SSH_HOSTS = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}

_roots: dict[str, str] = {}  # Finding one walks the history, so a process does it once for each commit.
_remotes: dict[Path, tuple[bytes | None, str | None]] = {}  # Good until the repository's config file changes.
_positions: dict[Path, tuple[bytes, "Position"]] = {}  # Good until HEAD moves.


@dataclass(frozen=True)
class Checkout:
    name: str
    keys: tuple[str, ...]
    """What identifies the repository, best first: its remote, its root commit, this copy of it."""
    remote: str | None
    cwd: str
    branch: str | None
    head: str | None

    def is_called(self, repo: str) -> bool:
        """Whether a packet's `workspace.repo`, be it a name, a URL or a path, can mean this repository."""
        last_part = (normalize_remote(repo) or repo).replace("\\", "/").rstrip("/").rpartition("/")[2]
        return last_part.casefold() == self.name.casefold()


@dataclass(frozen=True)
class Position:
    """Where a folder stands in its repository."""

    root: Path | None
    """The top of the working tree. A bare repository has none."""
    git_dir: Path
    shallow: bool
    branch: str | None
    head: str | None


def find_position(folder: Path | str = Path()) -> Position | None:
    """Return a folder's place in git. None outside a repository, and where git is missing or refuses."""
    folder = Path(folder).resolve()
    head = _head_files(folder / ".git")
    if folder in _positions and _positions[folder][0] == head:
        return _positions[folder][1]
    position = _ask_position(folder)
    if head and position and position.git_dir == folder / ".git":
        _positions[folder] = head, position
    return position


def _head_files(git_dir: Path) -> bytes | None:
    """HEAD and the branch that it names, where they are plain files. Git is asked each time in any other layout."""
    try:
        head = (git_dir / "HEAD").read_bytes()
        tip = (git_dir / os.fsdecode(head[5:].strip())).read_bytes() if head.startswith(b"ref: ") else b""
    except (OSError, ValueError):
        return None
    return None if tip.startswith(b"ref: ") or (git_dir / "shallow").exists() else head + tip


def _ask_position(folder: Path) -> Position | None:
    """One git process, once there is a commit."""
    asked = ("--is-shallow-repository", "--is-inside-work-tree", "--show-cdup", "--git-common-dir")
    if not (
        match := _POSITION.fullmatch(git(folder, "rev-parse", *asked, "HEAD", "--symbolic-full-name", "HEAD", "--"))
    ):
        return None
    ref = match["ref"] or git(folder, "symbolic-ref", "--quiet", "HEAD")
    return Position(
        root=None if match["up"] is None else (folder / match["up"]).resolve(),
        git_dir=(folder / match["git_dir"]).resolve(),
        shallow=match["shallow"] == "true",
        branch=None if ref == "HEAD" else _label(ref.removeprefix("refs/heads/")) or None,
        head=match["head"],
    )


def find_checkout(folder: Path | str = Path()) -> Checkout | None:
    """Return the checkout that a folder is in. None outside a repository, and where git is missing or refuses."""
    position = find_position(folder)
    return checkout_at(Path(folder), position) if position else None


def checkout_at(folder: Path, position: Position) -> Checkout:
    git_dir, head = position.git_dir, position.head
    remote = _remote(folder, git_dir)
    # A shallow clone's oldest commit is only where the download stopped.
    root = _root_commit(folder, head) if head and not position.shallow else None
    main_folder = git_dir.parent if git_dir.name.startswith(".") else git_dir
    name = remote.rpartition("/")[2] if remote else main_folder.name.removesuffix(".git")
    return Checkout(
        name=_label(name).strip() or "repository",
        keys=tuple(_label(key) for key in (remote, root, _copy_key(git_dir)) if key),
        remote=_label(remote) if remote else None,
        cwd=as_text(str(folder.resolve())),
        branch=position.branch,
        head=head,
    )


def normalize_remote(url: str) -> str | None:
    """`host/owner/name`, however the URL is spelled and without its credentials. None for a local path."""
    match = _URL.match(url.strip()) or _SCP_STYLE.fullmatch(url.strip())
    if not match or not (path := match["path"].lower().strip("/").removesuffix(".git").strip("/")):
        return None
    host = match["host"].lower().removeprefix("www.")
    return f"{_SSH_HOSTS.get(host, host)}/{path}"


def _remote(folder: Path, git_dir: Path) -> str | None:
    try:
        config = (git_dir / "config").read_bytes()
    except OSError:
        config = None
    if git_dir not in _remotes or _remotes[git_dir][0] != config:
        urls = dict(_REMOTE.findall(git(folder, "remote", "--verbose")))
        _remotes[git_dir] = config, normalize_remote(urls.get("origin") or next(iter(urls.values()), ""))
    return _remotes[git_dir][1]


def _root_commit(folder: Path, head: str) -> str | None:
    # First parents only: merging in an unrelated history adds a root, and must not change the key.
    if head not in _roots:
        _roots[head] = git(folder, "rev-list", "--first-parent", "--max-parents=0", head, "--")
    return _roots[head] or None


def _copy_key(git_dir: Path) -> str:
    """For a repository with no commit or remote yet. Another one, made later at the same path, gets another key."""
    made_at = 0
    with suppress(OSError):
        made_at = (git_dir / "description").stat().st_mtime_ns
    return f"copy-{hashlib.sha256(os.fsencode(f'{platform.node()} {git_dir} {made_at}')).hexdigest()[:16]}"


def git(folder: Path, *arguments: str, feed: str = "") -> str:
    """What git printed, even if it then failed."""
    return run_git(folder, *arguments, feed=feed)[1]


def run_git(folder: Path, *arguments: str, feed: str = "") -> tuple[bool, str]:
    """Whether git succeeded, and what it printed. It takes no lock, fetches nothing and reads no path as a pattern."""
    if not (program := find_program("git")):
        return False, ""
    try:
        done = subprocess.run(
            [program, *arguments],
            cwd=folder,
            env=os.environ | ENVIRONMENT,
            input=os.fsencode(feed),
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return False, ""
    return done.returncode == 0, os.fsdecode(done.stdout).removesuffix("\n")


def as_text(name: str) -> str:
    """Return git's output as text. File names are bytes, and need not be text in any encoding."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def _label(name: str) -> str:
    return as_text(name)[-_LONGEST_LABEL:]
