"""Audit events as JSON Lines or CSV, a page at a time, so that an export of any length takes little memory."""

import csv
import io
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from typing import NamedTuple

from handoff.gateway.audit.api import AuditEvent, AuditPage

_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # Some spreadsheets take the full-width signs too.


class Format(NamedTuple):
    media_type: str
    heading: str
    lines: Callable[[Iterable[AuditEvent]], str]


def _json_lines(events: Iterable[AuditEvent]) -> str:
    """In ASCII, so that no reader finds a line break inside a name."""
    return "".join(json.dumps(event.model_dump(mode="json", exclude_none=True)) + "\n" for event in events)


def _csv_lines(events: Iterable[AuditEvent]) -> str:
    text = io.StringIO()
    # Quoting every cell keeps it whole where the spreadsheet's separator is a semicolon.
    rows = (map(_cell, event.model_dump(mode="json").values()) for event in events)
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and (value.startswith(("\t", "\r", "\n")) or value.lstrip().startswith(_FORMULA_STARTS)):
        return f"'{value}"
    return value


FORMATS = {
    "jsonl": Format("application/jsonl", "", _json_lines),
    "csv": Format("text/csv", ",".join(AuditEvent.model_fields) + "\r\n", _csv_lines),
}


async def export(form: Format, page_at: Callable[[str | None], Awaitable[AuditPage]]) -> AsyncIterator[str]:
    """Yield the whole trail in a format. `page_at` calls `audit` with a cursor. A refusal of the first page comes
    before any text."""
    page = await page_at(None)
    yield form.heading + form.lines(page.items)
    while page.next_cursor:
        page = await page_at(page.next_cursor)
        yield form.lines(page.items)
