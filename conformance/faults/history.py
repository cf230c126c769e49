"""What a run leaves for the checker."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from conformance.doors import Json


@dataclass
class Call:
    """One request, with all its attempts. Times are from one monotonic clock."""

    door: str
    operation: str
    arguments: Json
    began: float = 0
    ended: float = 0
    failures: list[str] = field(default_factory=list)
    """Why each attempt before the last got no answer. Any of them may have been committed."""
    reply: Json | None = None
    refusal: str | None = None


class Post(NamedTuple):
    """A notification that the receiver acknowledged."""

    handoff_id: str
    news: str
    post_id: str


@dataclass
class History:
    calls: list[Call] = field(default_factory=list)
    posts: list[Post] = field(default_factory=list)
    faults: Counter[str] = field(default_factory=Counter)
    stored: dict[str, Json] = field(default_factory=dict)
    """Every handoff, as `get` gave it after the last fault."""
    found: set[str] = field(default_factory=set)
    """Those that a search for their goal then found."""
    audits: list[Json] = field(default_factory=list)
    """The final verdicts on the audit chain: as a whole, and against each head that was seen on the way."""
