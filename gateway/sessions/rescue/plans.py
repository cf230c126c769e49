"""A plan that the user approved, as Markdown: its title, its steps, and a short form of the whole."""

import re

from handoff.gateway.base.text import size
from handoff.gateway.sessions.rescue.wording import line

_HEADING = re.compile(r"#{1,6} +(.+)")
_NUMBERED = re.compile(
    r"(?i)(#{1,6} +)?\**(?:(?:step|phase|task|part|fix|change) \w{1,2}\b[:.]?|\d+[.):])\**[ —–-]+(.+)"
)
_NOT_WORK = re.compile(r"(?i)verif|context|background|summary|problem|cause|risk|note|decision|out of scope")
_MOST_STEPS = 8


def title(plan: str) -> str:
    """With the plan's opening words, since a title seldom stands alone."""
    first, *rest = _lines(plan)
    opening = " ".join(text for text in rest[:4] if not _HEADING.match(text))
    return f"{re.sub(r'(?i)^#+ +(plan: *)?', '', first)}. {opening}" if _HEADING.match(first) else f"{first} {opening}"


def steps(plan: str) -> list[str]:
    """Its numbered headings, each with the line below it, or else its first numbered list that is work to do."""
    lines, part = _lines(plan), ""
    headed, listed = [], []
    for text, below in zip(lines, [*lines[1:], ""], strict=True):
        numbered = _NUMBERED.match(text)
        if numbered and not _NOT_WORK.search(part):
            if numbered[1]:
                headed.append(line(f"{numbered[2]}{'' if _HEADING.match(below) else f': {below}'}", 160))
            else:
                listed.append(line(numbered[2], 160))
        elif text.startswith("## "):
            part = text
    return (headed or listed)[:_MOST_STEPS]


def digest(plan: str, room: int) -> str:
    """Every heading, and the start of what stands below each. The first parts give the reasons, and get more room."""
    marked = (f"{text.rstrip(':')}:" if _HEADING.match(text) else text for text in _lines(plan))
    parts = [
        " ".join(part.split()).rstrip(":") for part in re.split(r"(?m)^#{1,6} +", "\n".join(marked)) if part.strip()
    ]
    for cap in (room, 400, 300, 220, 160, 120, 90, 60):
        kept = "\n".join(line(part, cap * (4 if place < 3 else 1)) for place, part in enumerate(parts))
        if size(kept) <= room:
            return kept
    return line(kept, room)


def _lines(plan: str) -> list[str]:
    lines = (text.replace("**", "").rstrip() for text in plan.splitlines())
    return [text for text in lines if text.strip(" -|:")] or [""]
