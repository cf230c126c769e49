"""Fits sections of text into a number of bytes, so that what matters survives and no section starves the others."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from handoff.gateway.base.text import clip, size

BYTES_PER_TOKEN = 3

_FRAGMENT = 60  # A cut item shorter than this says too little to be worth its room.
_FEW_SENTENCES = 240
_CORE_TO_REST = 8


class Tier(Enum):
    ESSENTIAL = auto()
    """One item that is always shown, cut if it must be."""
    RULES = auto()
    """Takes all the room that it needs, and prefers whole items: half a rule may say the opposite."""
    CORE = auto()
    REST = auto()


class BriefSection(NamedTuple):
    tier: Tier
    heading: str
    noun: str
    """What to call the items when some are left out."""
    items: Sequence[str]
    unlisted: int = 0
    """How many more there are, which no budget would show."""


class Fitted(NamedTuple):
    text: str = ""
    whole: int = 0
    """How many items are there uncut."""


def in_full(section: BriefSection) -> str:
    return section.heading + "".join(f"{item}\n" for item in section.items)


def fit(sections: Sequence[BriefSection], room: int) -> list[Fitted]:
    """What to show of each section, in `room` bytes altogether. Within a tier, earlier sections are served first."""
    shown = [Fitted()] * len(sections)
    free = room

    def grow(tier: Tier, cap: int) -> None:
        nonlocal free
        for index, section in enumerate(sections):
            if section.tier is tier and shown[index].whole < len(section.items):
                before = size(shown[index].text)
                larger = _take(section, min(cap, before + free))
                if (gain := size(larger.text) - before) > 0:
                    shown[index] = larger
                    free -= gain

    essentials = [size(in_full(section)) for section in sections if section.tier is Tier.ESSENTIAL]
    grow(Tier.ESSENTIAL, min(_fair_share(essentials, room), max(room // 4, _FEW_SENTENCES)))
    grow(Tier.RULES, room)
    # The caps double, so small sections are whole before a large one has much, and the work stays linear.
    cap = _FEW_SENTENCES
    while free and cap < 2 * _CORE_TO_REST * room:
        grow(Tier.ESSENTIAL, 2 * cap)
        grow(Tier.CORE, cap)
        if cap > 2 * _FEW_SENTENCES:
            grow(Tier.REST, max(cap // _CORE_TO_REST, _FEW_SENTENCES))
        cap *= 2
    return shown


def _fair_share(sizes: Sequence[int], room: int) -> int:
    """The largest cap under which all of the sizes fit in the room."""
    left = room
    for served, need in enumerate(sorted(sizes)):
        if need > (share := left // (len(sizes) - served)):
            return share
        left -= need
    return room


def _take(section: BriefSection, room: int) -> Fitted:
    room -= size(section.heading)
    if section.tier is Tier.ESSENTIAL:
        line = clip(section.items[0], room - 1)
        lines, whole = [line], int(line == section.items[0])
    elif section.tier is Tier.RULES:
        lines, whole = _whole_items_first(section.items, room)
    else:
        lines, whole = _leading_items(section.items, room)
    return Fitted(in_full(section._replace(items=lines)), whole) if lines else Fitted()


def _whole_items_first(items: Sequence[str], room: int) -> tuple[list[str], int]:
    lines, too_long = [], []
    for item in items:
        if (need := size(item) + 1) <= room:
            lines.append(item)
            room -= need
        else:
            too_long.append(item)
    cut = [clip(too_long[0], room - 1)] if too_long and room > _FRAGMENT else []
    return lines + cut, len(lines)


def _leading_items(items: Sequence[str], room: int) -> tuple[list[str], int]:
    items = items[: max(room, 0)]
    # One long item must not hide those after it.
    cap = max(_fair_share([size(item[:room]) + 1 for item in items], room), _FEW_SENTENCES)
    lines, whole = [], 0
    for item in items:
        if room <= _FRAGMENT and size(item[:_FRAGMENT]) >= room:
            break
        lines.append(line := clip(item, min(cap, room) - 1))
        whole += line == item
        room -= size(line) + 1
    return lines, whole
