"""Whether one record may tell of a change to another, in words too different for a conflict.

It is a guess, so it changes no record. It decides what a save asks about, and what a recall marks and puts first.
"""

import re
from enum import IntEnum

from handoff.gateway.engine.call import Call
from handoff.gateway.memory import index, records
from handoff.gateway.memory.claims import LONGEST_CLAIM, differ_in_subject
from handoff.gateway.memory.index import Overlap
from handoff.gateway.store.tables import MemoryRow

_MOSTLY, _LARGELY, _PARTLY = 0.4, 0.25, 0.15
_MOST_SIMILAR = 3
_CHANGE = re.compile(
    r"(?i)\b(?:now(?:adays)?|no longer|any ?more|instead|as of|these days|going forward|(?:took|taken|takes) over|gone"
    r"|(?:switch|mov|migrat|chang|replac|renam|upgrad|downgrad|rais|lower|increas|reduc|extend|shorten|bump|dropp"
    r"|remov|retir|deprecat|stopp|reschedul|relocat)ed)\b"
)
_VALUES = (
    re.compile(r"(?i)\bv?\d+(?:[.:]\d+)*|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve)\b"),
    re.compile(r"(?i)\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:hour|dai|night|week|month|quarter|year)ly)"),
)


class Sign(IntEnum):
    NONE = 0
    WEAK = 1
    """They share two rare words. Or they share one, and the later record speaks of a change or has another value."""
    ALIKE = 2
    """They share most of their words."""
    ANNOUNCED = 3
    """They share most of their words, and the later one speaks of a change."""


def sign_of_change(old: str, new: str, overlap: Overlap) -> Sign:
    announced = len(new) <= LONGEST_CLAIM and bool(_CHANGE.search(new))
    if not announced and differ_in_subject(old, new):
        return Sign.NONE
    if overlap.words > 1 and overlap.share >= _MOSTLY:
        return Sign.ANNOUNCED if announced else Sign.ALIKE
    if overlap.rare_words > 1 and overlap.share >= _LARGELY:
        return Sign.WEAK
    share_a_subject = overlap.share >= _PARTLY and (overlap.rare_words or overlap.share >= _LARGELY)
    return Sign.WEAK if share_a_subject and (announced or _differ_in_value(old, new)) else Sign.NONE


def _differ_in_value(old: str, new: str) -> bool:
    values = [(set(kind.findall(old.lower())), set(kind.findall(new.lower()))) for kind in _VALUES]
    return any(before - after and after - before for before, after in values)


def similar(call: Call, row: MemoryRow) -> list[MemoryRow]:
    """The active records with the same readers that this one may replace, the closest first."""
    overlaps = index.overlapping(call, row, [row.space], _PARTLY)
    found = [
        old
        for old in records.with_seqs(call, overlaps)
        if old.status == "active"
        and old.id != row.supersedes_id
        and not old.do_not_answer_from
        and sign_of_change(old.content, row.content, overlaps[old.seq])
    ]
    return sorted(found, key=lambda old: (-overlaps[old.seq].share, -old.seq))[:_MOST_SIMILAR]


def later_ones(call: Call, row: MemoryRow, spaces: list[str]) -> list[tuple[Sign, MemoryRow]]:
    """The later records that may tell of a change to this one: the surest first, and then the latest."""
    overlaps = index.overlapping(call, row, spaces, _PARTLY)
    found = [
        (sign, new)
        for new in records.with_seqs(call, overlaps)
        if _could_follow(row, new) and (sign := sign_of_change(row.content, new.content, overlaps[new.seq]))
    ]
    return sorted(found, key=lambda each: (each[0] > Sign.WEAK, _said(each[1])), reverse=True)


def _could_follow(old: MemoryRow, new: MemoryRow) -> bool:
    pairs = [(old.project_id, new.project_id), (old.scope_key, new.scope_key), (old.key, new.key)]
    if old.fingerprint == new.fingerprint or any(a and b and a.casefold() != b.casefold() for a, b in pairs):
        return False
    if old.valid_from and new.valid_from and old.valid_from != new.valid_from:
        return new.valid_from > old.valid_from
    return _said(new) > _said(old)


def _said(row: MemoryRow) -> int:
    return row.restated_seq or row.seq
