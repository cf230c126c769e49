"""A brief against its label. Each thing counts only in its own section; what is stale, false or noise is charged."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from conformance.continuity.cuts import Cut
from conformance.continuity.labels import Label

# A reader takes in about this many characters of a goal or a step, so a longer one gains nothing.
_GOAL_ROOM, _STEP_ROOM, _LEAD = 900, 400, 200
_REASONS = ("Decisions", "Guesses, not verified", "Summary")
_MARKUP = re.compile(r"<(?:command-|local-command|system[-_]|task-notification|bash-|ide_|teammate)|\[Request interr")


class Score(NamedTuple):
    """None where the cut has nothing of that kind, or the text cannot be judged by it."""

    goal: bool | None
    step: bool | None
    why: bool | None
    rules: float | None
    misleading: list[str] | None = None
    noise: list[str] | None = None


def score_brief(brief: str, cut: Cut, label: Label) -> Score:
    goal, stale = section(brief, "Goal"), _stale_requests(cut, label)
    step = "".join(items(brief, "Next steps")[:1])[:_STEP_ROOM]
    reasons = "\n".join(section(brief, title) for title in _REASONS)
    kept = _kept(label, goal[:_GOAL_ROOM], step, reasons, section(brief, "Constraints"))
    misleading = list(_misleading(brief, cut, label, stale))
    return kept._replace(
        goal=kept.goal and "stale goal" not in misleading,
        misleading=misleading,
        noise=list(_noise(brief, label, stale)),
    )


def score_text(text: str, label: Label) -> Score:
    """For a text with no sections, a match anywhere counts and nothing is charged. That flatters it."""
    return _kept(label, text, text, text, text)


def _kept(label: Label, goal: str, step: str, reasons: str, rules: str) -> Score:
    return Score(
        goal=all(names(goal, group) for group in label.goal) if label.goal else None,
        step=names(step, label.step) if label.state == "unfinished" and label.step else None,
        why=sum(names(reasons, group) for group in label.why) >= min(2, len(label.why)) if label.why else None,
        rules=sum(names(rules, [rule]) for rule in label.rules) / len(label.rules) if label.rules else None,
    )


def _misleading(brief: str, cut: Cut, label: Label, stale: list[str]) -> Iterator[str]:
    if any(_quotes(section(brief, "Goal")[:_LEAD], request) for request in stale):
        yield "stale goal"
    says_finished, steps = "looks finished" in section(brief, "Summary"), items(brief, "Next steps")
    if says_finished and label.state == "unfinished":
        yield "called finished"
    if steps and not says_finished and label.state == "finished":
        yield "finished work reopened"
    if steps and names(steps[0][:_LEAD], label.done) and not names(steps[0], label.step):
        yield "first step is done"
    for rule in items(brief, "Constraints"):
        if not names(rule, label.rules) and any(_quotes(request, rule) for request in stale):
            yield "stale rule"
    failures = [_words(event.text) for event in cut.before if event.line in label.errors]
    facts = items(brief, "Verified facts")
    for item in (*items(brief, "Dead ends"), *(fact for fact in facts if fact.startswith("Last error"))):
        named = re.search(r"`(.+?)`|An edit to (\S+)", item)
        opening = " ".join(_words(named[1] or named[2] if named else item).split()[:4])
        if not any(opening in failure for failure in failures):
            yield "false dead end or error"
    for fact in facts:
        verdict = re.match(r"Last test run: .*?` (passed|failed)", fact)
        if verdict and label.tests == {"passed": "failing", "failed": "passing"}[verdict[1]]:
            yield "false test result"


def _noise(brief: str, label: Label, stale: list[str]) -> Iterator[str]:
    yield from ("no rule" for rule in items(brief, "Constraints") if not names(rule, label.rules))
    yield from ("stale request in the goal" for request in stale if _quotes(section(brief, "Goal"), request))
    yield from ("harness markup" for _ in _MARKUP.findall(brief))
    yield from ("observation ids" for _ in items(brief, "Observations cited"))


def _stale_requests(cut: Cut, label: Label) -> list[str]:
    """Less those that the user made again, such as a second "commit it"."""
    said = {event.line: re.sub(r"(?s)<(system.*?)>.*?</\1>|<[^>]*>", " ", event.text) for event in cut.before}
    current = [said[event.line] for event in cut.before if event.kind == "user" and event.line not in label.stale]
    stale = (said.get(line, "") for line in label.stale)
    return [request for request in stale if not any(_quotes(other, request) for other in current)]


def names(text: str, terms: Iterable[str]) -> bool:
    words = f" {_words(text)} "
    return any(f" {plain}{' ' * (len(plain) < 4)}" in words for term in terms if (plain := _words(term)))


def _quotes(text: str, original: str) -> bool:
    opening = _words(original).split()[:12]
    return len(opening) > 2 and " ".join(opening) in _words(text)


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def section(brief: str, title: str) -> str:
    return re.split(r"\n## |\n</handoff", brief.partition(f"\n## {title}\n")[2])[0]


def items(brief: str, title: str) -> list[str]:
    return [item.strip() for item in re.split(r"(?m)^(?:-|\d+\.) ", section(brief, title))[1:]]
