"""Replies in words, for people."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from handoff.adapters.cli.terminal import is_terminal, one_line

if TYPE_CHECKING:
    from datetime import datetime

    from handoff.gateway.handoffs.api import Handoff, Header, Hit, Subtask
    from handoff.gateway.handoffs.messages import Part

_NARROWEST_LAST_COLUMN = 30


def when(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"


def quoted(word: str) -> str:
    """Quote a word for a shell for a command that the reader may paste."""
    from handoff.adapters.common.shells import quote

    return quote(one_line(word))


def more(cursor: str | None) -> str:
    return f"There is more: add --cursor {quoted(cursor)}" if cursor else ""


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """One line a row. On a terminal the last column is cut to fit."""
    import shutil

    cells = [list(headings), *([one_line(str(cell or "-")) for cell in row] for row in rows)]
    widths = [max(map(_width, column)) + 2 for column in list(zip(*cells, strict=True))[:-1]]
    room = max(_NARROWEST_LAST_COLUMN, shutil.get_terminal_size().columns - sum(widths))
    lines = []
    for *padded, last in cells:
        start = "".join(cell + " " * (width - _width(cell)) for cell, width in zip(padded, widths, strict=True))
        lines.append(start + (_cut(last, room) if is_terminal(sys.stdout) else last))
    return "\n".join(lines)


def labelled(values: Mapping[str, object]) -> str:
    shown = {label: one_line(str(value)) for label, value in values.items() if value}
    width = max(map(len, shown)) + 2
    return "\n".join(f"{label + ':':<{width}}{value}" for label, value in shown.items())


def headers(items: Sequence[Header]) -> str:
    return table(
        ("CODE", "STATE", "PROJECT", "FOR", "UPDATED (UTC)", "GOAL"),
        (
            (item.code, item.state, item.project_id, _recipient(item), f"{item.updated_at:%Y-%m-%d %H:%M}", title(item))
            for item in items
        ),
    )


def hits(items: Sequence[Hit]) -> str:
    """Under a row, what matched, unless the row shows it."""
    heading, *rows = headers(items).split("\n")
    lines = [heading]
    for row, item in zip(rows, items, strict=True):
        lines.append(row)
        if item.matched and item.matched.text not in title(item):
            lines.append(f"  {one_line(str(item.matched))}")
    return "\n".join(lines)


def title(header: Header) -> str:
    return one_line(f"{header.name}: {header.goal}" if header.name and header.name != header.goal else header.goal)


def receipt(header: Header) -> str:
    return f"{header.code} is {standing(header)} (version {header.version}): {_cut(title(header), 80)}"


def standing(header: Header) -> str:
    if header.awaits_approval:
        return f"{header.state}, and waits for approval"
    if header.state == "accepted":
        until = f" until {when(header.lease_expires_at)}" if header.lease_expires_at else ""
        return one_line(f"accepted by {header.holder}{until}")
    if header.state == "waiting":
        return "waiting for its sender's answer"
    if header.state == "open" and (recipient := _recipient(header)):
        return one_line(f"open for {recipient}")
    return "a draft" if header.state == "draft" else header.state


def whole(handoff: Handoff) -> str:
    from handoff.adapters.markdown.packets.export import body, prose

    origin, latest = handoff.created_by, handoff.latest
    record = {
        "Code": handoff.code,
        "Name": handoff.name,
        "State": standing(handoff),
        "Passed on": latest and f"as {latest.code}, which is {standing(latest)}",
        "Part of": handoff.parent_handoff_id,
        "Priority": handoff.priority and str(handoff.priority),
        "Project": handoff.project_id,
        "From": " for ".join(filter(None, (handoff.source_agent, origin.subject))),
        "Created": when(handoff.created_at),
        "Version": f"{handoff.version}, last changed {when(handoff.updated_at)}",
        "Expires": handoff.expires_at and when(handoff.expires_at),
        "Id": handoff.handoff_id,
    }
    messages = [
        prose(one_line(f"{message.kind.title()} from {message.agent or message.subject}"), _parts(message.parts))
        for message in handoff.messages
        if message.text not in (handoff.question, handoff.reason) or len(message.parts) > 1
    ]
    artifacts = [
        prose(one_line(f"Artifact {artifact.name or artifact.artifact_id}"), _parts(artifact.parts))
        for artifact in handoff.artifacts
    ]
    return "\n\n".join(
        [
            labelled(record),
            *body(handoff),
            *_inherited(handoff),
            *messages,
            *artifacts,
            *filter(None, [parts(handoff.parts or ())]),
        ]
    )


def parts(items: Sequence[Subtask]) -> str:
    from handoff.adapters.markdown.packets.export import prose
    from handoff.gateway.base.json_input import dump_json

    def outcome(part: Subtask) -> str:
        result = part.result if isinstance(part.result, str | None) else dump_json(part.result)
        return "\n".join(
            filter(
                None, (part.question or part.reason or result, f"(more: handoff get {part.code})" if part.cut else None)
            )
        )

    titles = (
        one_line(f"Part {each.code}, {each.state}{f' ({each.agent})' * bool(each.agent)}: {each.goal}")
        for each in items
    )
    return "\n\n".join(prose(title, outcome(each)).rstrip() for title, each in zip(titles, items, strict=True))


def _inherited(handoff: Handoff) -> Iterator[str]:
    from handoff.adapters.markdown.packets.export import prose
    from handoff.gateway.handoffs.brief import credited

    if earlier := handoff.inherited:
        for name in ("constraints", "decisions", "rejected", "open_questions"):
            lines = [f"- {credited(item)}" for item in getattr(earlier, name)]
            lines += [f"- and {more} more, in earlier handoffs"] if (more := earlier.left_out.get(name)) else []
            if lines:
                yield prose(f"Inherited: {name.replace('_', ' ')}", "\n".join(lines))


def _parts(parts: Sequence[Part]) -> str:
    return "\n".join(
        part.content.decode() if part.raw is None else f"{part.filename or 'A file'}, {len(part.content):,} bytes"
        for part in parts
    )


def _recipient(header: Header) -> str:
    return " for ".join(filter(None, (header.target_agent, header.assignee)))


def _width(text: str) -> int:
    from unicodedata import combining, east_asian_width

    return sum(0 if combining(char) else 2 if east_asian_width(char) in "WF" else 1 for char in text)


def _cut(text: str, room: int) -> str:
    if _width(text) <= room:
        return text
    text = text[:room]
    while _width(text) > room - 3:
        text = text[:-1]
    return text + "..."
