"""The command line: one real `handoff ... --json` process for each call, in a scratch folder with a scratch home."""

import asyncio
import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from uuid import uuid4

import tomlkit

from conformance.doors.door import TIMEOUT, Door, Json, Nonconforming
from handoff import HandoffError

_WORDS = {
    "peek": ("resume", "--peek"),
    "apply_export": ("apply", "--export"),
    "audit": ("audit", "list"),
    "agent_get": ("agent", "show"),
    "approval_get": ("approval", "show"),
    "offboard": ("admin", "offboard"),
    "continuity_bootstrap": ("memory", "bootstrap"),
    "memory_resolve_conflict": ("memory", "resolve"),
}
"""Any other operation's command is its name, with a space for each underscore."""
_TAKE_A_FILE = ["create", "update", "complete", "fail", "release", "decline", "cancel", "ask", "answer", "comment"]
_TAKE_A_FILE += ["attach", "keep", "approve", "renew", "retry", "observation_add", "bulk_complete"]
_POSITIONAL = ("handoff_id", "query")
_ABOUT = {
    "offboard": ("subject",),
    "project_list": (),
    "agent_call": ("agent", "message"),
    "approval_grant": ("handoff_id", "digest"),
    "approval_refuse": ("handoff_id", "reason"),
    "token_create": (),
    "memory_remember": ("content",),
    "memory_review": ("memory_id", "decision"),
    "memory_resolve_conflict": ("conflict_id", "resolution"),
    "memory_trace": ("trace_id",),
    "memory_feedback": ("trace_id",),
}
"""The arguments of the commands that do not follow the rule in `call`."""
_OPTIONS = {
    "project_id": "project",
    "source_agent": "from",
    "target_agent": "to",
    "thread_id": "thread",
    "session_id": "session",
    "lease_seconds": "for",
    "scopes": "scope",
    "skills": "skill",
    "expires_at": "expires",
    "tags": "tag",
    "tools": "tool",
    "lessons": "lesson",
    "task_id": "task",
    "memory_id": "memory",
    "supersedes_memory_id": "supersedes",
}


class Finished(NamedTuple):
    status: int
    stdout: str
    stderr: str


class CliDoor(Door):
    name = "cli"

    async def _connect(self) -> None:
        self.folder = Path(self._resources.enter_context(TemporaryDirectory(prefix="handoff-cli-")))
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("HANDOFF_")}
        self.environment |= {
            "HANDOFF_URL": self.url,
            "HANDOFF_TOKEN": self.token,
            "HANDOFF_HOME": str(self.folder / "home"),
            "GIT_CEILING_DIRECTORIES": str(self.folder.parent),
        }

    async def call(self, operation: str, /, **arguments: Any) -> Json:
        words = [*_WORDS.get(operation, operation.split("_")), "--json"]
        # Where a command is about one thing, as in `agent remove NAME`, that thing is its argument.
        thing = operation.partition("_")[0]
        about = (*_POSITIONAL, "name", "url", "card_url", f"{thing}_id") if "_" in operation else _POSITIONAL
        positional = [arguments.pop(name) for name in dict.fromkeys(_ABOUT.get(operation, about)) if name in arguments]
        folder = self._checkout(arguments.pop("repository")["name"]) if "repository" in arguments else self.folder
        if operation == "apply":
            positional.append(self.file(tomlkit.dumps({"projects": arguments.pop("projects")}).encode()))
        if operation not in _TAKE_A_FILE:
            words += [option for name, value in arguments.items() for option in _as_options(name, value)]
        elif arguments or operation == "create":
            file = self.file(json.dumps(arguments).encode())
            if operation in ("create", "update", "observation_add", "bulk_complete"):
                positional.append(file)
            else:
                words += ["--input", file]
        return reply_of(await self.run(*words, "--", *map(str, positional), folder=folder))

    def file(self, content: bytes) -> str:
        path = self.folder / uuid4().hex
        path.write_bytes(content)
        return str(path)

    async def run(self, *words: str, folder: Path | None = None) -> Finished:
        program = shutil.which("handoff", path=sysconfig.get_path("scripts")) or shutil.which("handoff")
        if program is None:
            raise FileNotFoundError("The `handoff` command is not installed. Install it, or leave cli out of --doors.")
        finished = await asyncio.to_thread(
            subprocess.run,
            [program, *words],
            cwd=folder or self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT,
        )
        return Finished(finished.returncode, finished.stdout, finished.stderr)

    def _checkout(self, name: str) -> Path:
        """The command learns its repository from git, so it is run inside one."""
        folder = self.folder / uuid4().hex
        subprocess.run(["git", "init", "--quiet", str(folder)], check=True, capture_output=True)
        subprocess.run(["git", "remote", "add", "origin", f"https://example.com/{name}"], check=True, cwd=folder)
        return folder


def reply_of(finished: Finished) -> Json:
    """What a command printed under `--json`, or its refusal, raised."""
    try:
        reply = dict(json.loads(finished.stdout))
    except (ValueError, TypeError):
        raise Nonconforming(f"The command printed no JSON object: {finished}") from None
    if finished.stderr or finished.status not in (0, 1, 2):
        raise Nonconforming(f"The command did not end cleanly: {finished}")
    if finished.status:
        raise HandoffError.from_code(reply.pop("code"), reply.pop("detail"), **reply)
    return reply


def _as_options(name: str, value: Any) -> list[str]:
    option = "--" + _OPTIONS.get(name, name.replace("_", "-"))
    if name == "helpful" and value is False:
        return ["--unhelpful"]
    if value is None or isinstance(value, bool):
        return [option] if value else []
    return [f"{option}={each}" for each in (value if isinstance(value, list) else [value])]
