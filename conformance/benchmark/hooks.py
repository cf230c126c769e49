"""What the hooks add to an agent's steps, as whole processes, with 10,000 handoffs stored."""

import asyncio
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from conformance.benchmark import processes
from conformance.benchmark.load import post_all
from conformance.benchmark.report import Effort, compare, in_rounds

_HANDOFFS = 10_000
_GOAL = "Fix the flaky login test"
_EVENTS: dict[str, dict[str, Any]] = {
    "prompt hook": {
        "hook_event_name": "UserPromptSubmit",
        "prompt": "Fix the login test, and never log the token. It fails in tests/integration/test_login.py. " * 5,
    },
    "tool hook": {
        "hook_event_name": "PostToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": "API_KEY=3f9a8c7d6e5b4a39281706f5 pytest tests/integration/test_login.py"},
        "tool_response": {"stdout": "tests/test_login.py ....\n" * 400 + "== 1 failed, 1599 passed in 9.1s =="},
    },
}


def run(effort: Effort) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home, folder = Path(scratch, "home"), processes.repository(Path(scratch, "project"))
        environment = processes.clean_environment(HANDOFF_HOME=str(home))

        def start(*command: str, given: str = "") -> tuple[float, str]:
            began = time.perf_counter()
            done = subprocess.run(
                command, input=given, cwd=folder, env=environment, capture_output=True, text=True, check=True
            )
            return 1000 * (time.perf_counter() - began), done.stdout

        def hook(**payload: Any) -> tuple[float, str]:
            given = json.dumps({"session_id": "measured", "cwd": str(folder)} | payload)
            return start(processes.HANDOFF, "hook", "claude-code", given=given)

        def each_once() -> dict[str, float]:
            times = {name: hook(**payload)[0] for name, payload in _EVENTS.items()}
            times["bare Python"] = start(sys.executable, "-c", "pass")[0]
            if len(list(home.glob("spool/local/0*"))) != len(_EVENTS):
                raise RuntimeError("The hooks did not capture their events.")
            times["session-start hook"], greeting = hook(hook_event_name="SessionStart", session_id=time.time_ns())
            if _GOAL not in greeting:
                raise RuntimeError(f"The session was not shown its handoff: {greeting}")
            return times | {"import sqlmodel": start(sys.executable, "-c", "import sqlmodel")[0]}

        save = (processes.HANDOFF, "create", "--json", "--goal")
        _fill(home, json.loads(start(*save, "Start the project")[1])["project_id"])
        start(*save, _GOAL)
        figures = in_rounds(effort, each_once)
    for ours, other in (*((name, "bare Python") for name in _EVENTS), ("session-start hook", "import sqlmodel")):
        compare(f"The {ours} with {_HANDOFFS:,} handoffs stored, ms", {ours: figures[ours], other: figures[other]})


def _fill(home: Path, project_id: str) -> None:
    """All are open, the person's own and in the project, so that each is a candidate at session start."""
    packet = {"next_steps": ["Copy the rows"], "project_id": project_id}
    saves = (json.dumps(packet | {"goal": f"Move table {number}"}).encode() for number in range(_HANDOFFS - 2))
    with processes.handoff(HANDOFF_HOME=str(home)) as running:
        owners = running._replace(token=(home / "owner-token").read_text().strip())
        asyncio.run(post_all(f"{running.url}/memory/handoffs", owners.headers, saves, b'"thread_id"'))
