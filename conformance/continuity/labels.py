"""What the next agent needs at each cut. labelling.md says what each key holds."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

LABELS = Path(__file__).with_name("labels.jsonl")


class Label(BaseModel, extra="forbid"):
    session: str
    line: int
    state: Literal["unfinished", "waiting", "finished", "nothing"]
    goal: list[list[str]] = []
    stale: list[int] = []
    step: list[str] = []
    done: list[str] = []
    why: list[list[str]] = []
    rules: list[str] = []
    errors: list[int] = []
    tests: Literal["passing", "failing", "unknown"] = "unknown"


def read_labels(path: Path = LABELS) -> list[Label]:
    return [Label.model_validate_json(line) for line in path.read_bytes().splitlines()]
