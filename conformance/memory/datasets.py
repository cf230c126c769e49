"""Readers for LoCoMo and LongMemEval files. Neither data set is shipped."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from conformance.memory.cases import Unreadable, read_text

_ADVERSARIAL = 5  # LoCoMo's category of questions that have no answer.
_LONGEST_RECORD = 8000


class Record(NamedTuple):
    label: str
    """What the data set's evidence calls it: a turn in LoCoMo, a session in LongMemEval."""
    text: str


class Question(NamedTuple):
    text: str
    evidence: frozenset[str]


class Dialogue(NamedTuple):
    records: list[Record]
    questions: list[Question]


def _locomo(sample: Any) -> Dialogue:
    sessions = sorted(
        (int(match[1]), turns)
        for name, turns in sample["conversation"].items()
        if (match := re.fullmatch(r"session_(\d+)", name))
    )
    records = [Record(turn["dia_id"], _spoken(turn)) for _, turns in sessions for turn in turns]
    labels = {record.label for record in records}
    questions = []
    for asked in sample["qa"]:
        # A few entries hold several ids in one string, or misspell one.
        ids = re.findall(r"D:?(\d+):(\d+)", " ".join(asked.get("evidence", [])))
        evidence = frozenset(f"D{int(session)}:{int(turn)}" for session, turn in ids) & labels
        if evidence and asked.get("category") != _ADVERSARIAL:
            questions.append(Question(asked["question"], evidence))
    return Dialogue(records, questions)


def _spoken(turn: Any) -> str:
    photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
    return f"{turn['speaker']}: {turn['text'].strip()}{photo}"


def _longmemeval(sample: Any) -> Dialogue:
    """As in its authors' retrieval runs: only the user's turns, and no question that should be declined."""
    records = [
        Record(label, piece)
        for label, turns in zip(sample["haystack_session_ids"], sample["haystack_sessions"], strict=True)
        for turn in turns
        if turn["role"] == "user"
        for start in range(0, len(turn["content"]), _LONGEST_RECORD)
        if (piece := turn["content"][start : start + _LONGEST_RECORD].strip())
    ]
    evidence = frozenset(sample["answer_session_ids"])
    answerable = evidence and not str(sample["question_id"]).endswith("_abs")
    return Dialogue(records, [Question(sample["question"], evidence)] if answerable else [])


READERS: dict[str, Callable[[Any], Dialogue]] = {"locomo": _locomo, "longmemeval": _longmemeval}
HALVES = {"held-out": slice(1, None, 2), "tuning": slice(0, None, 2), "both": slice(None)}


def read_dialogues(kind: str, path: Path, half: str) -> list[Dialogue]:
    try:
        dialogues = [READERS[kind](sample) for sample in json.loads(read_text(path))[HALVES[half]]]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Unreadable(f"{path} is not a {kind} file ({type(error).__name__}: {error}).") from None
    if not (answerable := [dialogue for dialogue in dialogues if dialogue.questions]):
        raise Unreadable(f"{path} has no question with evidence for --half {half}. Try --half both.")
    return answerable
