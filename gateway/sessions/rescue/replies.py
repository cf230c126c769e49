"""What the agent's own words tell: what it meant to do next, what it asked, and what it found."""

import re

from handoff.gateway.sessions.rescue.wording import sentences

_INTENT = re.compile(
    r"(?i)\b(?:let me(?! know)|let[’']s|i[’']ll|i will|i[’']m (?:going to|now|\w+ing)|i (?:still |also )?need to"
    r"|still to do|left to do)\b|^(?:now|next)\b"
)
_CONDITION = re.compile(r"(?i)\b(?:if|once|when|unless|want|would you)\b")
_FINDING = re.compile(
    r"(?i)\b(?:root cause|because|caused by|the (?:\w+ )?(?:issue|problem|bug|cause|reason|fix|culprit) (?:is|was)"
    r"|found|turns out|decided|instead of|rather than|did(?: not|n[’']t) (?:help|work)|that[’']s why|so the)\b"
)
_SHORT_REPLY = 400


def announces_more(reply: str) -> bool:
    """Whether a reply ends by saying what its writer does next."""
    said = sentences(reply)
    ending = said[-2:] if len(reply) < _SHORT_REPLY else said[-1:]
    return bool(said) and (said[-1].endswith(":") or any(map(_is_intent, ending)))


def intent(reply: str) -> str:
    """The end of a reply, from where it turns to what comes next."""
    said = sentences(reply)
    ending = range(max(len(said) - 3, 0), len(said))
    start = next((at for at in ending if _is_intent(said[at])), ending.start)
    return " ".join(said if len(reply) < _SHORT_REPLY // 2 else said[start:])


def question(reply: str) -> str:
    return " ".join(text for text in sentences(reply)[-3:] if text.endswith(("?", "？")))


def is_finding(reply: str) -> bool:
    return len(reply) > _SHORT_REPLY // 2 or bool(_FINDING.search(reply))


def _is_intent(sentence: str) -> bool:
    return bool(_INTENT.search(sentence)) and not _CONDITION.search(sentence)
