"""What a command was for, and what its result showed."""

import re

from handoff.gateway.observations.models import Observation

_CHECK = re.compile(r"\b(pytest|jest|vitest|ruff|mypy|tsc|eslint|(go|cargo|npm|make|run) (test|lint|check|build))\b")


def is_check(command: str) -> bool:
    return bool(_CHECK.search(command))


def outcome(run: Observation) -> str:
    return {True: "failed", False: "passed", None: "result not seen"}[run.failed]
