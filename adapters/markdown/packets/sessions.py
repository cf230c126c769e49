"""Logs of many sessions: which blocks are sessions, and which of them is the newest."""

import re
from collections import defaultdict

from handoff.adapters.markdown import languages
from handoff.adapters.markdown.headings import STEPS, named_topic, subject_of
from handoff.adapters.markdown.outline import TextSection

_MONTH = rf"(?P<m>{'|'.join(languages.MONTHS)})[a-zéû]{{0,6}}\.?"
# 01/02/2026 is left out: which of its numbers is the month could only be guessed.
_DATES = [
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        r"(?P<y>20\d\d)[-/.年년] ?(?P<m>\d\d?)[-/.月월] ?(?P<d>\d\d?)",
        r"\b(?P<d>\d\d?)\.(?P<m>\d\d)\.(?P<y>20\d\d)",
        rf"\b{_MONTH} (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>20\d\d)",
        rf"\b(?P<d>\d\d?)\.? (?:de )?{_MONTH},? (?:de )?(?P<y>20\d\d)",
    )
]
_TIME = re.compile(r"(?<![\d:])(\d\d?):(\d\d)")
_NUMBER = re.compile(rf"(?:{languages.SESSION}|handoff|сессия|세션|セッション|会话) ?[#№]?(\d{{1,4}})(?![\d./-])", re.I)
_NEWEST = re.compile(r"\b(?:latest|newest|current session|this session)\b|最新|최신", re.IGNORECASE)

_Age = tuple[tuple[int, ...], int, tuple[int, ...]]


def gather_sessions(parent: TextSection) -> None:
    """In a flat log, where each session's heading is followed by its own "Next steps", put those below it."""
    blocks: list[list[TextSection]] = [[]]
    for child in parent.children:
        if is_session(child) and not named_topic(child.title):
            blocks.append([])
        blocks[-1].append(child)
    before, *sessions = blocks
    if sum(any(named_topic(part.title) in STEPS for part in session) for session in sessions) < 2:
        return
    for first, *rest in sessions:
        first.children += [part for part in rest if named_topic(part.title) != "constraints"]
        before += [first, *(part for part in rest if named_topic(part.title) == "constraints")]
    parent.children = before


def is_dated(title: str) -> bool:
    """Whether a heading opens with a date."""
    return bool(_date(title[:14]))


def is_counted(title: str) -> bool:
    """Whether a heading opens with a session's number."""
    return bool(_NUMBER.match(title))


def is_session(section: TextSection) -> bool:
    """Whether the heading marks a session's block, rather than naming a topic."""
    title = section.title
    marked = _date(title) or _NUMBER.search(title) or (title and not subject_of(title))
    return bool(marked) and named_topic(title) in (None, "summary")


def older(siblings: list[TextSection]) -> set[int]:
    """The positions of the sections that a newer one of their kind has replaced."""
    kinds: dict[str | None, list[int]] = defaultdict(list)
    for position, section in enumerate(siblings):
        numbered_steps = _NUMBER.search(section.title) and named_topic(section.title) in STEPS
        if is_session(section) or _date(section.title) or numbered_steps:
            kinds[named_topic(section.title)].append(position)
    return {position for log in kinds.values() for position in set(log) - {_newest(log, siblings)}}


def _newest(log: list[int], siblings: list[TextSection]) -> int:
    marked = [position for position in log if _NEWEST.search(siblings[position].title)]
    ages = {position: _age(siblings[position]) for position in log}
    # "Latest" is often left on an entry when a later one is added.
    if len(marked) == 1 and ages[marked[0]][0] in ((), max(date for date, _, _ in ages.values())):
        return marked[0]
    if not all(date for date, _, _ in ages.values()) and all(number for _, number, _ in ages.values()):
        ages = {position: ((), number, ()) for position, (_, number, _) in ages.items()}
    # Blocks of one day follow the direction of the whole log, which grows downwards unless it shows otherwise.
    newest_first = ages[log[0]] > ages[log[-1]]
    return max(log if newest_first else reversed(log), key=ages.__getitem__)


def _age(section: TextSection) -> _Age:
    opening = section.blocks[0].source[:80] if section.blocks else ""
    dated = section.title if _date(section.title) else opening
    number, time = _NUMBER.search(section.title), _TIME.search(dated)
    return _date(dated), int(number[1]) if number else 0, tuple(map(int, time.groups())) if time else ()


def _date(text: str) -> tuple[int, ...]:
    for pattern in _DATES:
        if found := pattern.search(text):
            month = found["m"].casefold()
            named = (number for number, names in enumerate(languages.MONTHS, 1) if month in names.split("|"))
            return int(found["y"]), next(named, None) or int(month), int(found["d"])
    return ()
