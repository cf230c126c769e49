"""The test runs that a packet reports, and whether their free-text results mean a pass."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.observations.rescue.commands import plain, purpose

Outcome = Literal["passed", "failed", "unclear"]

_FAULT = r"(?:fail(?:s|ed|ing|ures?)?|error(?:s|ed)?)"
_EXIT = r"(?:exit(?:ed)?(?: with)?(?: code| status)?|rc|status)[ :=]{0,2}"
_NO_FAULTS = re.compile(rf"\b(?:0|no|none|zero|without) (?:\w+ )?{_FAULT}\b(?: or {_FAULT}\b)?|\b{_FAULT} ?[:=] ?0\b")
_FAILED = re.compile(
    rf"\b(?:{_FAULT}|red|broken?|crash(?:es|ed)?|timed out|timeout|false|\w+(?:error|exception))\b|[✗✘❌]"
    rf"|\b{_EXIT}-?[1-9]|^-?[1-9]\d?\d?$|(?:\bnot|n't|\bno longer|\bnever) (?:\w+ )?(?:pass|ok\b|green|succe)"
)
_PASSED = re.compile(
    rf"\b(?:pass(?:es|ed|ing)?|ok|green|succe(?:ss|ssful|eded|eds)|clean|true)\b|[✓✔✅]|\b{_EXIT}0\b|^0$"
)
_DOUBTED = re.compile(r"\b(?:should|would|will|might|may|probably|expected to|flaky|0 passed|not (?:re-?)?run)\b")
_CHANGED = re.compile(r"\b(?:at first|before|earlier|initially|now|then|was|were|used to)\b")
_SHARE = re.compile(r"\b(\d{1,9}) ?(?:/|of|out of) ?(\d{1,9})\b")
_ENDS_IN_RESULT = re.compile(
    r"(?P<name>.+?)(?:: | -> | - | )(?P<result>(?:\d+ )?(?:pass|fail)(?:e?s|ed|ing)?(?:, \d+ \w+)*)\.?", re.IGNORECASE
)
_LONGEST_READ = 500


class Run(NamedTuple):
    name: str
    result: str | None
    field: str
    place: int

    @property
    def outcome(self) -> Outcome:
        return outcome_of(self.result)


def outcome_of(result: str | None) -> Outcome:
    """Any sign of failure outweighs a sign of success, as in "41 passed, 1 failed"."""
    said = " ".join((result or "").casefold().split())
    text, clean = _NO_FAULTS.subn("", said if len(said) <= _LONGEST_READ else f"{said[:250]} {said[-250:]}")
    if _FAILED.search(text):
        return "unclear" if _PASSED.search(text) and _CHANGED.search(text) else "failed"
    if _DOUBTED.search(text) or not (clean or _PASSED.search(text)):
        return "unclear"
    return "unclear" if any(int(some) < int(whole) for some, whole in _SHARE.findall(text)) else "passed"


def runs_in(packet: Packet) -> Iterator[Run]:
    """Commands that test or lint, then checks. Where both name one test, the check has the last word."""
    checked = {plain(check.check) for check in packet.validation}
    for index, ran in enumerate(packet.commands_run):
        command = plain(ran.command)
        if command in checked or purpose(ran.command[:_LONGEST_READ]) in ("test", "check"):
            yield Run(command, ran.result or ran.summary, "commands_run", index)
    for index, check in enumerate(packet.validation):
        name, result = plain(check.check), check.result
        if not result and len(name) <= _LONGEST_READ and (said := _ENDS_IN_RESULT.fullmatch(name)):
            wished = re.search(r"(?i)(?:\b(?:should|must|will|to|not|never|no|none)\b|n't)", said["name"])
            name, result = (name, None) if wished else (said["name"], said["result"])
        yield Run(name, result, "validation", index)


def spaced(text: str) -> str:
    return " ".join(text.split())
