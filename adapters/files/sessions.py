"""In a file that gains a block for each session, tell the newest block from the older ones."""

import re
from collections import defaultdict

from handoff.adapters.files.headings import named_topic, subject_of
from handoff.adapters.files.outline import Section

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?P<m>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
# 01/02/2026 is left out: which of its numbers is the month could only be guessed.
_DATES = [
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        r"(?P<y>20\d\d)[-/.年년] ?(?P<m>\d\d?)[-/.月월] ?(?P<d>\d\d?)",
        r"\b(?P<d>\d\d?)\.(?P<m>\d\d)\.(?P<y>20\d\d)",
        rf"\b{_MONTH} (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>20\d\d)",
        rf"\b(?P<d>\d\d?) {_MONTH},? (?P<y>20\d\d)",
    )
]
_TIME = re.compile(r"(?<![\d:])(\d\d?):(\d\d)")
_NUMBER = re.compile(r"(?:session|handoff|сессия|sesi[oó]n|세션|セッション|会话) ?[#№]?(\d{1,4})(?![\d./-])", re.I)
_NEWEST = re.compile(r"\b(?:latest|newest|current session|this session)\b|最新|최신", re.IGNORECASE)

_Age = tuple[tuple[int, ...], int, tuple[int, ...]]


def is_session(section: Section) -> bool:
    """Whether the heading marks a session's block, rather than naming a topic."""
    title = section.title
    marked = _date(title) or _NUMBER.search(title) or (title and not subject_of(title))
    return bool(marked) and named_topic(title) in (None, "summary")


def older(siblings: list[Section]) -> set[int]:
    """The positions of the sections that a newer one of their kind has replaced."""
    kinds: dict[str | None, list[int]] = defaultdict(list)
    for position, section in enumerate(siblings):
        if is_session(section) or _date(section.title):
            kinds[named_topic(section.title)].append(position)
    return {position for log in kinds.values() for position in set(log) - {_newest(log, siblings)}}


def _newest(log: list[int], siblings: list[Section]) -> int:
    marked = [position for position in log if _NEWEST.search(siblings[position].title)]
    if len(marked) == 1:
        return marked[0]
    ages = {position: _age(siblings[position]) for position in log}
    if not all(date for date, _, _ in ages.values()) and all(number for _, number, _ in ages.values()):
        ages = {position: ((), number, ()) for position, (_, number, _) in ages.items()}
    # Blocks of one day follow the direction of the whole log, which grows downwards unless it shows otherwise.
    newest_first = ages[log[0]] > ages[log[-1]]
    return max(log if newest_first else reversed(log), key=ages.__getitem__)


def _age(section: Section) -> _Age:
    opening = section.blocks[0].source[:80] if section.blocks else ""
    dated = section.title if _date(section.title) else opening
    number, time = _NUMBER.search(section.title), _TIME.search(dated)
    return _date(dated), int(number[1]) if number else 0, tuple(map(int, time.groups())) if time else ()


def _date(text: str) -> tuple[int, ...]:
    for pattern in _DATES:
        if found := pattern.search(text):
            month = found["m"].casefold()
            return int(found["y"]), _MONTHS.index(month) + 1 if month in _MONTHS else int(month), int(found["d"])
    return ()
