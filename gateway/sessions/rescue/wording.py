"""The words that a rescue adds, by which a later one knows them, and how it shortens and compares the session's."""

import re

from handoff.gateway.base.text import clip, size

LAST_REQUEST = "The user's last request:"
THEN_SAID = "The user then said:"
CUT_OFF = "The session was cut off:"
LAST_WORDS = "The agent last said (not verified):"
FINISHED = "This looks finished: the session committed and pushed its changes, and stopped with no plan open."
DERIVED_LINES = (LAST_REQUEST, THEN_SAID, CUT_OFF, LAST_WORDS, FINISHED)

FINISH = "Check how far the user's last request got, and finish what is left of it."
RERUN = "Files changed after the last test run. Run it again:"
FIX = "Find out why the last test run failed:"
DERIVED_STEPS = (FINISH, RERUN, FIX)

LAST_TEST = "Last test run:"
LAST_ERROR = "Last error:"
DERIVED_FACTS = (LAST_TEST, LAST_ERROR)

ALSO_ASKED = "Asked earlier"
DECLINED = "the user declined it"
STALE = " (before later edits)"


def looks_finished(summary: str | None) -> bool:
    return FINISHED in (summary or "").splitlines()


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
