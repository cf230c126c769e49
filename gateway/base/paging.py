"""Page sizes and cursors, for every list."""

import re

from handoff.gateway.base.errors import InvalidInput, TooLarge
from handoff.gateway.base.settings import Settings

LAST = 2**63 - 1


def page_size(limit: int | None, default: int, settings: Settings) -> int:
    if limit is not None and limit > settings.max_page:
        raise TooLarge(
            f"limit: a page holds at most {settings.max_page} items (max_page). Ask for fewer, and follow next_cursor.",
            field="limit",
            limit="max_page",
        )
    return limit or min(default, settings.max_page)


def write_cursor(kind: str, *numbers: int) -> str:
    """Return an opaque cursor. `kind` is a letter that keeps one list's cursor from being used on another."""
    return kind + "-".join(map(str, numbers))


def read_cursor(cursor: str | None, kind: str, *start: int) -> tuple[int, ...]:
    if not cursor:
        return start
    if not re.fullmatch(kind + "-".join(["[0-9]{1,18}"] * len(start)), cursor):
        raise InvalidInput("cursor: give the next_cursor of the same request's last page, or none.", field="cursor")
    return tuple(map(int, cursor[1:].split("-")))
