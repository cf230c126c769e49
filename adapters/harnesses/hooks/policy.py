"""What may be captured, and for which gateway.

Loading the settings takes longer than all the rest of a hook, so the answer is kept until one of its sources changes.
"""

from __future__ import annotations

import json
import os
import re
import sys
from fnmatch import fnmatchcase
from hashlib import sha256
from typing import TYPE_CHECKING, Any, NamedTuple

from handoff.gateway.base.files import atomic_file

if TYPE_CHECKING:
    from collections.abc import Sequence

    from handoff.gateway.base.settings import Settings


class Policy(NamedTuple):
    home: str
    destination: str
    enabled: bool
    assistant: bool
    excluded_paths: Sequence[str]
    excluded_projects: Sequence[str]
    agent: str | None
    project: str | None

    def excludes_path(self, path: str, root: str) -> bool:
        """Return whether a path is kept out of capture. As in .gitignore, a pattern names a file or a folder, at any
        depth."""
        if not self.excluded_paths:
            return False
        full = _fold_case(os.path.normpath(os.path.join(root, os.path.expanduser(path))).replace(os.sep, "/"))
        top = _fold_case(root.replace(os.sep, "/").rstrip("/"))
        inside = full.removeprefix(top) if full.startswith(f"{top}/") else full
        for pattern in (_fold_case(_spelled_plainly(each)) for each in self.excluded_paths):
            anywhere = pattern if pattern.startswith("/") else f"*/{pattern}"
            if _covers(anywhere, inside) or (os.path.isabs(pattern) and _covers(pattern, full)):
                return True
        return False

    def permitted(self, step: dict[str, Any], cwd: str, root: str) -> dict[str, Any] | None:
        """A step without the excluded paths and the lines that name one. None if it is about one. A prompt stays."""
        if not self.excluded_paths or step["kind"] == "prompt":
            return step

        def names_one(text: str) -> bool:
            words = re.findall(r"""[^\s"'`;|&<>()=:,]+""", text) + re.findall(r"""["']([^"'\n]+)["']""", text)
            words += [bare for word in words if (bare := word.lstrip("*[").rstrip(".!?*]")) not in ("", word)]  # Prose
            return any(self.excludes_path(os.path.join(cwd, os.path.expanduser(word)), root) for word in words)

        paths = [path for path in step.get("paths", ()) if not self.excludes_path(path, root)]
        if (step.get("paths") and not paths) or names_one(step.get("command", "")):
            return None
        lines = (line for line in step.get("text", "").splitlines() if not names_one(line))
        return step | {"paths": paths, "text": "\n".join(lines)}

    def excludes_project(self, *names: str | None) -> bool:
        """A project goes by its folder, its name and its remote."""
        known = [name.replace(os.sep, "/").casefold() for name in (*names, self.project) if name]
        patterns = [_spelled_plainly(pattern).casefold() for pattern in self.excluded_projects]
        return any(_covers(form, name) for name in known for each in patterns for form in (each, f"*/{each}"))


def policy_of(settings: Settings) -> Policy:
    gateway = settings.url or settings.database_url
    return Policy(
        home=str(settings.home),
        destination=digest(gateway) if gateway else "local",
        enabled=settings.capture == "on" or (settings.capture == "auto" and not settings.url),
        assistant=settings.capture_assistant,
        excluded_paths=settings.capture_exclude,
        excluded_projects=settings.capture_exclude_projects,
        agent=settings.agent,
        project=settings.project,
    )


def current_settings() -> Settings:
    from handoff.adapters.auth.cli_login.saved import with_login
    from handoff.gateway.base.settings import load_settings

    return with_login(load_settings())


def current_policy() -> Policy:
    home = os.path.abspath(os.path.expanduser(os.environ.get("HANDOFF_HOME") or "~/.handoff"))
    variables = sorted((name, value) for name, value in os.environ.items() if name.startswith("HANDOFF_"))
    sources = digest(home, variables, *(_content(os.path.join(home, name)) for name in ("config.toml", "login.json")))
    kept = os.path.join(home, "spool", "policy.json")
    try:
        return Policy(**json.loads(_content(kept))[sources])
    except (ValueError, KeyError, TypeError):
        policy = policy_of(current_settings())
    for folder in (home, os.path.dirname(kept)):
        os.makedirs(folder, mode=0o700, exist_ok=True)
    with atomic_file(kept, durable=False) as file:
        file.write(json.dumps({sources: policy._asdict()}).encode())
    return policy


def digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:32]


def _content(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return b""


def _spelled_plainly(pattern: str) -> str:
    pattern = os.path.expanduser(pattern).replace(os.sep, "/")
    return pattern.removeprefix("./").removeprefix("**/").removesuffix("/**").rstrip("/")


def _fold_case(path: str) -> str:
    """Where `Secrets` and `secrets` are usually one folder."""
    return path.casefold() if sys.platform in ("win32", "darwin") else path


def _covers(pattern: str, path: str) -> bool:
    return fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*")
