"""`handoff draft` on generated Claude Code logs of 100 MB: peak memory and time, saving included."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from conformance.benchmark.processes import HANDOFF, clean_environment
from conformance.benchmark.report import Effort, show

_LOG_BYTES = 100_000_000
_MOST_MEGABYTES = 150
_GOAL = "Make the invoice totals round to cents"
_SOURCE = "".join(f"{line:>5}\tdef total_{line}(rows): return sum(row.price for row in rows)\n" for line in range(120))


def run(effort: Effort) -> None:
    logs: dict[str, Callable[[str], Iterator[str]]] = {"ordinary records": _session, "one line of 50 MB": _with_dump}
    memory, seconds = {}, {}
    turns = range(min(effort.rounds, 2))  # Peak memory hardly varies, and each run is long.
    for name, pieces in logs.items():
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "session.jsonl")
            _write(log, pieces(folder))
            memory[name], seconds[name] = zip(*(_draft(log, turn) for turn in turns), strict=True)
    show(f"Draft from a 100 MB log: peak memory in MB (the target is under {_MOST_MEGABYTES})", memory)
    show("Draft from a 100 MB log: seconds", seconds)
    if (peak := max(map(max, memory.values()))) >= _MOST_MEGABYTES:
        raise SystemExit(f"handoff draft took {peak:.0f} MB.")


def _draft(log: Path, turn: int) -> tuple[float, float]:
    environment = clean_environment(HANDOFF_HOME=str(log.with_name(f"home-{turn}")))
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        command = [HANDOFF, "draft", "--log", str(log)]
        process = subprocess.Popen(command, cwd=log.parent, env=environment, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        elapsed = time.perf_counter() - started
        output.seek(0)
        said = output.read()
    if process.returncode or _GOAL not in said or "100%" not in said:
        raise RuntimeError(f"handoff draft saved no draft, or showed no progress:\n{said}")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, elapsed


def _write(log: Path, pieces: Iterator[str]) -> None:
    with log.open("wb") as file:
        while file.tell() < _LOG_BYTES:
            file.write(next(pieces).encode())
        # A draft's goal is the last request, so finding it shows that the log was read to its end.
        file.write(_row(str(log.parent), "user", _GOAL).encode())


def _row(folder: str, kind: str, content: Any) -> str:
    return json.dumps({"type": kind, "sessionId": "bench", "cwd": folder, "message": {"content": content}}) + "\n"


def _session(folder: str) -> Iterator[str]:
    row = partial(_row, folder)
    yield row("user", "Convert each module to cents. Never touch the billing tables.")
    for turn in count():
        path = f"{folder}/src/module_{turn}.py"
        for name, arguments, result in (
            ("Read", {"file_path": path}, _SOURCE),
            ("Edit", {"file_path": path, "old_string": "sum(", "new_string": "cents("}, "The file was updated."),
            ("Bash", {"command": f"pytest tests/test_{turn}.py"}, "test_total PASSED\n" * 60 + "60 passed in 2.1s"),
            ("TodoWrite", {"todos": [{"content": f"Convert module {turn + 1}", "status": "pending"}]}, "Saved."),
        ):
            call = f"{name}-{turn}"
            yield row("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}])
            yield row("user", [{"type": "tool_result", "tool_use_id": call, "content": result}])
        if turn % 20 == 0:
            yield row("user", f"Good. Now convert module {turn + 1} in the same way.")


def _with_dump(folder: str) -> Iterator[str]:
    rows = _session(folder)
    yield next(rows)
    # In pieces: on Linux a child's peak starts from this process's.
    yield '{"type": "user", "message": {"content": "'
    yield from ("a dumped table row, " * 50_000 for _ in range(50))
    yield '"}}\n'
    yield from rows
