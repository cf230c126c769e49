"""Secrets in tables, named by an earlier cell of their row or by the head of their column."""

from collections.abc import Iterator

from handoff.gateway.base.redaction.finders import MARK, Secret, is_all, regex
from handoff.gateway.base.redaction.names import NAME_LIMIT, meaning_of
from handoff.gateway.base.redaction.values import looks_secret

_DRAWN = "|│"
_DECORATION = " \r`*\"'"
_CSV_HEAD = r"\ufeff?(?:[\"']?(?u:\w[\w .-]{0,40}+)[\"']?[,;\t]?)++\r?"
_RULE = r"[\s|:+=─━┼├┤╞╪╡═-]+"


def by_table(text: str, named_cells: list[tuple[int, str]]) -> Iterator[Secret]:
    """Read the tables that go on from `named_cells`: the place of each secret's name, and the delimiter after it."""
    done = 0
    for at, delimiter in sorted(named_cells):
        if at < done:
            continue
        start = text.rfind("\n", 0, at) + 1
        rows = list(_rows(text, start, delimiter))
        done = rows[-1][1]
        yield from _in_table(text, rows, delimiter)


def _rows(text: str, start: int, delimiter: str) -> Iterator[tuple[int, int]]:
    for count, line in enumerate(regex(r"[^\n]*\n?").finditer(text, start)):
        row = line[0].removesuffix("\n")
        if delimiter not in row and not (delimiter in _DRAWN and is_all(_RULE, row)):
            return
        yield line.start(), line.start() + len(row)
        if count == 0 and delimiter not in _DRAWN and not is_all(_CSV_HEAD, row):
            return  # Commas in code or prose.


def _cells(text: str, start: int, end: int, delimiter: str) -> Iterator[tuple[int, str]]:
    for cell in regex(rf'("[^"]{{0,200}}"|(?:\\\||[^{delimiter}])*+)[{delimiter}]?').finditer(text, start, end):
        yield cell.end(1) - len(cell[1].lstrip(_DECORATION)), cell[1].strip(_DECORATION)


def _kind_of(cell: str) -> str | None:
    if len(cell) > NAME_LIMIT or cell.count(" ") > 5 or MARK in cell:
        return None
    name = meaning_of(cell.partition("(")[0].strip(_DECORATION))
    return name.kind if name else None


def _in_table(text: str, rows: list[tuple[int, int]], delimiter: str) -> Iterator[Secret]:
    has_head = len(rows) > 1 and (delimiter not in _DRAWN or is_all(_RULE, text[slice(*rows[1])]))
    heads: dict[int, str | None] = {}
    for row in rows:
        in_row = None
        for column, (start, cell) in enumerate(_cells(text, *row, delimiter)):
            if has_head and row is rows[0]:
                heads[column] = _kind_of(cell)
            kind = heads.get(column) or in_row
            value = cell.partition(" (")[0].rstrip(_DECORATION)
            if kind and looks_secret(kind, value):
                yield Secret(kind, start, start + len(value))
            elif delimiter not in ",;":
                in_row = in_row or _kind_of(cell)
