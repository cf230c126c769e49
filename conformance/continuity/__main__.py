"""Scores rescued briefs against labels, beside a transcript's tail, compaction summaries and planted bad briefs."""

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from conformance.continuity.cuts import HALVES, Cut, cut_at, half, longest_logs
from conformance.continuity.labels import LABELS, Label, read_labels
from conformance.continuity.report import BUDGET, PLAIN, WITH_REPLIES, Report

_HANDOFF = Path(sys.executable).with_name("handoff")


def rescued_brief(lines: list[bytes], *options: str, program: Path = _HANDOFF) -> str:
    """What `handoff draft` makes of a log, away from the caller's settings and repository."""
    with TemporaryDirectory() as folder:
        Path(folder, "cut.jsonl").write_bytes(b"".join(lines))
        ended = subprocess.run(
            [program, "draft", "--log", "cut.jsonl", "--dry-run", "--json", "--budget", str(BUDGET), *options],
            cwd=folder,
            env={"PATH": os.environ.get("PATH", ""), "HOME": folder},
            capture_output=True,
            check=False,
        )
    if ended.returncode:
        print(f"No brief, so nothing kept: {(ended.stderr or ended.stdout).decode(errors='replace')}", file=sys.stderr)
        return ""
    return str(json.loads(ended.stdout)["brief"])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m conformance.continuity", description=__doc__)
    parser.add_argument("path", type=Path, metavar="PATH", help="a log, or a folder with .jsonl logs at any depth")
    parser.add_argument("--half", choices=(*HALVES, "both"), default="held-out")
    parser.add_argument("--labels", type=Path, default=LABELS, help="labels of your own logs")
    parser.add_argument("--program", type=Path, default=_HANDOFF, help="another release's `handoff`")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="write each brief here")
    options = parser.parse_args()
    logs = longest_logs(options.path)
    wanted = [label for label in read_labels(options.labels) if options.half in ("both", half(label.session))]
    if not (labels := [label for label in wanted if label.session in logs and label.state != "nothing"]):
        parser.error(
            f"{options.path} holds no labelled log for --half {options.half}; see docs/evidence/evaluations.md"
        )

    def briefs_at(label: Label) -> tuple[Cut, dict[str, str]]:
        cut = cut_at(label.session, logs[label.session], label.line)
        ways = {WITH_REPLIES: ["--replies"], PLAIN: []}
        return cut, {name: rescued_brief(cut.lines, *way, program=options.program) for name, way in ways.items()}

    report = Report()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for label, (cut, briefs) in zip(labels, pool.map(briefs_at, labels), strict=True):
            report.add(cut, label, briefs)
            if options.keep:
                options.keep.mkdir(parents=True, exist_ok=True)
                (options.keep / f"{label.session}.json").write_text(json.dumps(briefs, indent=2))
    print(
        f"Cuts: {len(labels)}. Labelled logs not found: {sum(each.session not in logs for each in wanted)}.\n{report}"
    )


if __name__ == "__main__":
    main()
