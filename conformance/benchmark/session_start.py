"""The session-start hook on a full embedded store, against a process that only imports sqlmodel."""

import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from conformance.benchmark import processes
from conformance.benchmark.report import Effort, compare
from handoff import Client

STORED = 10_000
_STARTS_IN_A_ROUND = 3


def run(effort: Effort) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home, folder = Path(scratch, "home"), Path(scratch, "shop")
        environment = processes.clean_environment(HANDOFF_HOME=str(home))

        def timed(*command: str, given: str = "") -> tuple[float, str]:
            began = time.perf_counter()
            printed = subprocess.check_output(command, input=given, text=True, cwd=folder, env=environment)
            return 1000 * (time.perf_counter() - began), printed

        folder.mkdir()
        timed("git", "init", "--quiet")
        (folder / "cart.py").write_text("total = 0\n")
        timed("git", "add", ".")
        timed("git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "--quiet", "-m", "Begin")
        packet = json.dumps({"goal": "Fix the cart", "next_steps": ["Round last"], "changed_files": ["cart.py"]})
        first = json.loads(timed(processes.HANDOFF, "create", "-", "--json", given=packet)[1])
        _fill(home, first["project_id"], STORED - 2)
        code = json.loads(timed(processes.HANDOFF, "create", "-", "--json", given=packet)[1])["code"]

        hook, floor = [], []
        for number in range(effort.rounds * _STARTS_IN_A_ROUND):
            event = {"hook_event_name": "SessionStart", "source": "startup", "session_id": f"s{number}"}
            payload = json.dumps(event | {"cwd": str(folder), "transcript_path": None})
            took, printed = timed(processes.HANDOFF, "hook", "claude-code", given=payload)
            if code not in printed or "Round last" not in printed:
                raise RuntimeError(f"The hook did not show {code}: {printed}")
            hook.append(took)
            floor.append(timed(sys.executable, "-c", "import sqlmodel")[0])
    compare(f"Session start with {STORED:,} open handoffs, ms", {"hook": hook, "import sqlmodel": floor})


def _fill(home: Path, project_id: str, count: int) -> None:
    """The worst case: all are open, the person's own, and in this project."""
    with (
        processes.handoff(HANDOFF_HOME=str(home)) as running,
        Client(running.url, (home / "owner-token").read_text()) as owner,
        ThreadPoolExecutor(16) as pool,
    ):
        list(pool.map(lambda number: owner.create(goal=f"Task {number}", project_id=project_id), range(count)))
