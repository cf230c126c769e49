"""What git says about the folder that the caller works in."""

import hashlib
import os
import platform
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_TIMEOUT_SECONDS = 10
_LONGEST_LABEL = 255
_REMOTE = re.compile(r"^(.+?)\t(.+) \(fetch\)", re.MULTILINE)
_URL = re.compile(r"(?!file:)[a-z][a-z0-9+.-]*://(?:.*@)?(?P<host>\[.*?\]|[^/:]+)(?::\d*)?/(?P<path>[^?#]*)", re.I)
_SCP_STYLE = re.compile(r"(?:[^/]*@)?(?P<host>[^/:\\]{2,}):(?!//)(?P<path>.*)")
_SSH_HOSTS = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}

_roots: dict[str, str] = {}  # Finding one walks the history, so a process does it once for each commit.


@dataclass(frozen=True)
class Checkout:
    name: str
    keys: tuple[str, ...]
    """What identifies the repository, best first: its remote, its root commit, this copy of it."""
    remote: str | None
    cwd: str
    branch: str | None
    head: str | None


def find_checkout(folder: Path = Path()) -> Checkout | None:
    """None outside a repository, and where git is missing or refuses."""
    found = _git(folder, "rev-parse", "--is-shallow-repository", "--git-common-dir", "--verify", "--quiet", "HEAD")
    if not (match := re.fullmatch(r"(true|false)\n(.+?)(?:\n([0-9a-f]{40,64}))?", found, re.DOTALL)):
        return None
    shallow, git_dir, head = match[1] == "true", (folder / match[2]).resolve(), match[3]
    remotes = dict(_REMOTE.findall(_git(folder, "remote", "--verbose")))
    remote = normalize_remote(remotes.get("origin") or next(iter(remotes.values()), ""))
    # A shallow clone's oldest commit is only where the download stopped.
    root = _root_commit(folder, head) if head and not shallow else None
    branch = _git(folder, "symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")
    main_folder = git_dir.parent if git_dir.name.startswith(".") else git_dir
    name = remote.rpartition("/")[2] if remote else main_folder.name.removesuffix(".git")
    return Checkout(
        name=_label(name).strip() or "repository",
        keys=tuple(_label(key) for key in (remote, root, _copy_key(git_dir)) if key),
        remote=_label(remote) if remote else None,
        cwd=_text(str(folder.resolve())),
        branch=_label(branch) or None,
        head=head,
    )


def normalize_remote(url: str) -> str | None:
    """`host/owner/name`, however the URL is spelled and without its credentials. None for a local path."""
    match = _URL.match(url.strip()) or _SCP_STYLE.fullmatch(url.strip())
    if not match or not (path := match["path"].lower().strip("/").removesuffix(".git").strip("/")):
        return None
    host = match["host"].lower().removeprefix("www.")
    return f"{_SSH_HOSTS.get(host, host)}/{path}"


def _root_commit(folder: Path, head: str) -> str | None:
    # First parents only: merging in an unrelated history adds a root, and must not change the key.
    if head not in _roots:
        _roots[head] = _git(folder, "rev-list", "--first-parent", "--max-parents=0", head, "--")
    return _roots[head] or None


def _copy_key(git_dir: Path) -> str:
    """For a repository with no commit or remote yet. Another one, made later at the same path, gets another key."""
    made_at = 0
    with suppress(OSError):
        made_at = (git_dir / "description").stat().st_mtime_ns
    return f"copy-{hashlib.sha256(os.fsencode(f'{platform.node()} {git_dir} {made_at}')).hexdigest()[:16]}"


def _git(folder: Path, *arguments: str) -> str:
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return os.fsdecode(done.stdout).removesuffix("\n")


def _text(name: str) -> str:
    """File names are bytes, and need not be text in any encoding."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def _label(name: str) -> str:
    return _text(name)[-_LONGEST_LABEL:]
