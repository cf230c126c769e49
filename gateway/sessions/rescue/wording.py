"""The words that a rescue adds, by which a later one knows them, and how it shortens and compares the session's."""

import re

from handoff.gateway.base.text import clip, size

CUT_OFF = "The session was cut off:"
FINISHED = "This looks finished: the changes are committed, and the agent stopped with no step open."
TURN_ENDED = "The agent had ended its turn, and was waiting for the user."
EXCHANGE = "What was said, newest first. The agent's words are not verified."
USER, AGENT, COMPACTED = "User:", "Agent:", "The harness's summary of what came before:"
STATES = (CUT_OFF, "This looks finished:", TURN_ENDED)
FIRST_QUOTES: tuple[str, ...] = ("The user's last request:", "The user then said:", "The agent last said (not")
"""How 0.1.0 began them, which stored drafts still show."""

CARRY_ON = "Go on where the agent stopped."
BEGIN = "Do what the user last asked:"
FROM_THE_PLAN = "From the plan, unless it is done:"
RERUN = "Files changed after the last test run. Run it again:"
FIX = "Find out why the last test run failed:"
OPEN_ENDED = (CARRY_ON, BEGIN, FROM_THE_PLAN, "Check how far the user's last request got")  # The last is 0.1.0's.
DERIVED_STEPS = (*OPEN_ENDED, RERUN, FIX)

PLAN = "The user approved this plan:"
ANSWERED = "The user answered:"
ASKED = "The agent asked the user:"
LAST_TEST = "Last test run:"
LAST_ERROR = "Last error:"
DERIVED_FACTS = (LAST_TEST, LAST_ERROR)

WHOLE_PLAN, OPENING = "The approved plan in full", "The opening request"
GOAL_BEFORE = "The goal before, which was finished"
DECLINED = "the user declined it"
DECLINED_WITH = "The user declined it, and said:"
STALE = " (before later edits)"


def looks_finished(summary: str | None) -> bool:
    return any(text.startswith(STATES[1]) for text in (summary or "").splitlines())


def sentences(text: str) -> list[str]:
    """Each on one line, without Markdown's marks."""
    parts = re.split(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\d\.)\s+|(?<=[。！？])|\n", text.replace("**", ""))
    return [plain for part in parts if (plain := " ".join(part.split()).lstrip("-*# "))]


def line(text: str, room: int) -> str:
    return clip(" ".join(text.split()), room)


def both_ends(text: str, room: int) -> str:
    """One line with the start and the end, since a request often follows what was pasted."""
    text = " ".join(text.split())
    if size(text) <= room:
        return text
    end = text.encode()[-(room // 4) :].decode(errors="ignore")
    return f"{clip(text, room - size(end) - 1)} {end.partition(' ')[2] or end}"


def gist(text: str) -> str:
    """The same for two texts that differ only in case, spacing and punctuation."""
    return " ".join(re.findall(r"\w+", text.casefold())) or text
