"""Shortening and comparing the texts of a session."""

import re

from handoff.gateway.handoffs.budget import clip


def line(text: str, room: int) -> str:
    return clip(" ".join(text.split()), room)


def gist(text: str) -> str:
    """The same for two texts that differ only in case, spacing and punctuation."""
    return " ".join(re.findall(r"\w+", text.casefold())) or text
