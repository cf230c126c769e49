"""Paging for the lists that are put together in memory."""

from typing import TypeVar

from handoff.gateway.access.models import Paged
from handoff.gateway.call import Call
from handoff.gateway.paging import page_size, read_cursor, write_cursor

Item = TypeVar("Item")


def one_page(call: Call, request: Paged, kind: str, items: list[Item]) -> tuple[list[Item], str | None]:
    (start,) = read_cursor(request.cursor, kind, 0)
    end = start + page_size(request.limit, 100, call.settings)
    return items[start:end], write_cursor(kind, end) if len(items) > end else None
