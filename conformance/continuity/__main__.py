"""Compares the rescued brief with a transcript's tail and with compaction summaries, on Claude Code logs."""

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from conformance.continuity.record import Cut, cuts, half, session_id
from conformance.continuity.report import BUDGET, Report


def longest_logs(path: Path, wanted_half: str) -> list[Path]:
    """One for each session, since a collection may hold a session at several lengths."""
    logs = sorted([path] if path.is_file() else path.rglob("*.jsonl"), key=lambda log: (log.stat().st_size, log))
    sessions = {session: log for log in logs if (session := session_id(log))}
    return [log for session, log in sorted(sessions.items()) if wanted_half in ("both", half(session))]


def rescued_brief(lines: list[bytes]) -> str:
    """What `handoff draft` makes of a log, away from the caller's settings and repository."""
    with TemporaryDirectory() as folder:
        Path(folder, "cut.jsonl").write_bytes(b"".join(lines))
        command = [str(Path(sys.executable).with_name("handoff")), "draft", "--log", "cut.jsonl", "--dry-run", "--json"]
        ended = subprocess.run(
            [*command, "--budget", str(BUDGET)],
            cwd=folder,
            env={"PATH": os.environ.get("PATH", ""), "HOME": folder},
            capture_output=True,
            check=False,
        )
    if ended.returncode:
        print(f"No brief, so nothing kept: {(ended.stderr or ended.stdout).decode(errors='replace')}", file=sys.stderr)
        return ""
    return str(json.loads(ended.stdout)["brief"])


def briefs_at_cuts(log: Path) -> list[tuple[Cut, str]]:
    lines = log.read_bytes().splitlines(keepends=True)
    return [(cut, rescued_brief(lines[: cut.lines])) for cut in cuts(lines)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m conformance.continuity", description=__doc__)
    parser.add_argument("path", type=Path, metavar="PATH", help="a log, or a folder with .jsonl logs at any depth")
    parser.add_argument("--half", choices=("held-out", "tuning", "both"), default="held-out")
    options = parser.parse_args()
    if not (logs := longest_logs(options.path, options.half)):
        parser.error(f"{options.path} holds no Claude Code log for --half {options.half}; check the path, or try both")
    report, briefs = Report(), []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for number, found in enumerate(pool.map(briefs_at_cuts, logs), 1):
            print(f"Session {number} of {len(logs)}", file=sys.stderr)
            for cut, brief in found:
                report.add(cut, brief)
                briefs.append(brief)
    print(f"Sessions: {len(logs)}. Cuts: {len(briefs)}. Cuts with no brief: {briefs.count('')}.\n{report}")


if __name__ == "__main__":
    main()
