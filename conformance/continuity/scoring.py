"""How much of the truth a text carries, by the same rules for a brief, a transcript's tail and a summary."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from statistics import mean

from conformance.continuity.record import Truth, runner

ASPECTS = ("goal", "standing rules", "files changed", "last test result", "failed attempts", "next step")

_ENOUGH, _LEADING_WORDS, _PASSAGE = 0.7, 20, 120
_VERDICTS = {True: r"\b(?:pass(?:ed|es|ing)?|ok)\b", False: r"\bfail(?:ed|s|ing|ures?)?\b"}


def kept(truth: Truth, text: str) -> dict[str, float]:
    """The share kept of each aspect that the run has."""
    words, names = _words(text), {name.rstrip(".") for name in re.findall(r"[\w.-]+", text)}
    upcoming = truth.items("in_progress", "pending")[:1] or truth.requests[-1:]
    found = (
        [_says(words, goal) for goal in truth.requests[:1]],
        [_says(words, rule) for rule in truth.rules],
        [PurePath(path).name in names for path in truth.files],
        [_gives_verdict(text, command, passed) for command, passed in list(truth.verdicts.items())[-1:]],
        [_says(words, _core(command)) for command in list(truth.failures)[-5:]],
        [_says(words, step) for step in upcoming],
    )
    return {aspect: mean(map(float, hits)) for aspect, hits in zip(ASPECTS, found, strict=True) if hits}


def statements(truth: Truth, brief: str) -> Iterator[tuple[str, bool]]:
    """Each statement of a brief that the record can settle: its kind, and whether it is true."""
    still_open, finished = truth.items("in_progress", "pending"), truth.items("completed", "deleted")
    for step in _listed(brief, "Next steps"):
        if step in still_open or step in finished:
            yield "step is pending", step in still_open
    for step in _listed(brief, "Already done"):
        if step in still_open or step in finished:
            yield "step is done", step in finished
    for item in _listed(brief, "Changed files"):
        if path := re.match(r"`(.+?)`", item):
            yield "file was changed", any(file.endswith(path[1]) for file in truth.files)
    typed = _words(" ".join(truth.prompts + truth.asides))
    for rule in _listed(brief, "Constraints"):
        yield "the user said so", _says(typed, rule)
    verdicts = {_core(command): passed for command, passed in truth.verdicts.items()}
    for item in _listed(brief, "Checks"):
        command, _, result = item.rpartition(" → ")
        if command in verdicts and result.startswith(("passed", "failed")):
            yield "test result", verdicts[command] == result.startswith("passed")


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]{3,}", text.casefold())


def _says(words: list[str], statement: str) -> bool:
    """Whether most of the statement's leading words stand in one passage, in any order."""
    wanted = set(list(dict.fromkeys(_words(statement)))[:_LEADING_WORDS])
    starts = range(0, len(words) + 1, _PASSAGE // 4)
    return bool(wanted) and any(
        len(wanted.intersection(words[at : at + _PASSAGE])) >= _ENOUGH * len(wanted) for at in starts
    )


def _core(command: str) -> str:
    return " ".join(re.sub(r"2>&1|\| *(tail|head)[-n \d]*$", "", command).split())


def _gives_verdict(text: str, command: str, passed: bool) -> bool:
    """The right verdict soon after the test command, or in prose such as 'all tests pass'."""
    verdict = _VERDICTS[passed]
    return bool(
        re.search(rf"(?is){re.escape(runner(command) or '')}.{{0,400}}?{verdict}|\btests? [\w ]{{0,20}}{verdict}", text)
    )


def _listed(brief: str, title: str) -> list[str]:
    section = brief.partition(f"\n## {title}\n")[2].partition("\n## ")[0]
    return re.findall(r"(?m)^(?:-|\d+\.) (.+)", section)
