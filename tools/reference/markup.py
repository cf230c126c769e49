"""The pieces of Markdown that the pages are made of."""

import inspect
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

Row = tuple[str, ...]
"""The cells of a table's row. The first names the thing, and the last says what it means."""

_OFTEN = 5


def prose(text: str | None) -> str:
    """Return the text on one line. Outside its code spans, nothing in it is taken for markup."""
    pieces = re.split(r"(`[^`]+`)", " ".join((text or "").split()))
    pieces[::2] = [re.sub(r"[*<\\]|(?<!\w)_", r"\\\g<0>", piece) for piece in pieces[::2]]
    return "".join(pieces)


def paragraphs(text: str | None) -> Iterator[str]:
    """As in a command's help, a paragraph that starts with a backspace keeps its lines."""
    for paragraph in inspect.cleandoc(text or "").split("\n\n"):
        if paragraph.startswith("\b\n"):
            yield f"```text\n{textwrap.dedent(paragraph[2:])}\n```"
        else:
            yield prose(paragraph)


def codes(words: Iterable[object]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def link(heading: str, page: str = "") -> str:
    return f"[{heading}]({page}#{heading.lower().replace(' ', '-')})"


def table(headings: Row, rows: Sequence[Row]) -> str:
    lines = [headings, ("---",) * len(headings), *rows] if rows else []
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def shared_rows(tables: Iterable[Sequence[Row]]) -> list[Row]:
    """Return the rows that many of the tables have. A name that has several meanings is shared in its commonest."""
    by_name: dict[str, Row] = {}
    for row, count in Counter(row for rows in tables for row in rows).most_common():
        if count >= _OFTEN:
            by_name.setdefault(row[0], row)
    return sorted(by_name.values())


def table_without(shared: Sequence[Row], heading: str, headings: Row, rows: Sequence[Row]) -> Iterator[str]:
    """Yield a table of the rows that are not shared, and a line that names the others."""
    yield table(headings, [row for row in rows if row not in shared])
    if names := [row[0] for row in rows if row in shared]:
        yield f"{link(heading)}: {', '.join(names)}."
