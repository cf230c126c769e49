"""The people in a list as it comes: typed, saved from a spreadsheet, or pasted from a mail program."""

import csv
import re
from dataclasses import dataclass, field

from handoff.gateway.base.errors import InvalidInput

_ADDRESS = re.compile(r"""(?<![^\s<>,;:"(\[])[^\s<>,;:"()\[\]@]++@[^\s<>,;:"()\[\]]++""")
_BRACKETED = re.compile(r"<([^<>@]++@[^<>]++)>")
_DISPLAY_NAME = re.compile(r'"[^"<>]*+" *+(?=<[^<>"]*+>)')
_COMMENT = re.compile(r"\s#[^@#]*+$|^\s*+#(?![,;\t]).*|^\W?sep=.\W*$")
_MAIL_HEADER = re.compile(r"^(?:to|cc|bcc|from|an|à|para):\s", re.IGNORECASE)
_ADDRESS_COLUMN = re.compile(
    r"(?:(?:work|primary|user|member|adresse) ?)?(?:e ?mails?|mail|courriel|correo(?: electr[oó]nico)?)"
    r"(?: ?(?:address(?:es)?|adresse|1 value))?"
)
_SUBJECT_COLUMN = re.compile(r"subject|user ?name|login")
_DELIMITERS = ",;\t|"


@dataclass
class People:
    names: list[str] = field(default_factory=list)
    """Addresses and subjects."""
    left_out: list[str] = field(default_factory=list)
    """Words that were taken for a display name or a title, but could have been a subject."""


def people_in(text: str) -> People:
    lines = {number: _COMMENT.sub("", line).strip(" ") for number, line in enumerate(text.split("\n"), 1)}
    lines = {number: line for number, line in lines.items() if line.strip(f" {_DELIMITERS}")}
    for number, line in lines.items():
        if "@" in line:
            break
        for heading in (_ADDRESS_COLUMN, _SUBJECT_COLUMN):
            if column := _column(line, heading):
                return _from_table({at: row for at, row in lines.items() if at > number}, *column, heading)
    people, has_addresses = People(), any("@" in line for line in lines.values())
    for line in lines.values():
        line = _DISPLAY_NAME.sub("", _MAIL_HEADER.sub("", line.strip()))
        cells = [cell for cell in _cells(re.sub(r"[;\t]", ",", line), ",") if cell]
        others = [cell for cell in cells if "@" not in cell]
        # "ana, ben@example.com" is two people, and "Ana Silva, ana@example.com, admin" is one.
        beside_address = len(others) < len(cells) and any(cell[0].isupper() for cell in others)
        is_row = has_addresses and (beside_address or any(" " in cell for cell in others))
        people.names += [name for cell in cells if "@" in cell or not is_row for name in _addresses(cell) or [cell]]
        people.left_out += others if is_row else []
    return people


def _column(line: str, heading: re.Pattern[str]) -> tuple[str, int] | None:
    """The delimiter and the column's position, if the line is a header with such a column."""
    delimiter = max(_DELIMITERS, key=line.count)
    names = [" ".join(re.findall(r"[^\W_]+", cell.lower())) for cell in _cells(line, delimiter)]
    return next(((delimiter, at) for at, name in enumerate(names) if heading.fullmatch(name)), None)


def _from_table(lines: dict[int, str], delimiter: str, column: int, heading: re.Pattern[str]) -> People:
    people = People()
    # One reader for all the lines, since a quoted cell may span several.
    reader = csv.reader((f"{line}\n" for line in lines.values()), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, row) for row in reader]
    except csv.Error as error:
        raise InvalidInput(f"The list is not CSV: {error}.") from None
    for position, row in rows:
        cell = "".join(row[column : column + 1]).strip()
        if heading.fullmatch(cell.lower()) or not re.search(r"\w", "".join(row)):
            continue
        found = _addresses(cell) if heading is _ADDRESS_COLUMN else cell.split()
        if not found:
            number = list(lines)[position - 1]
            raise InvalidInput(f"Line {number} names nobody in column {column + 1}. Fill it in, or remove the line.")
        people.names += found
    return people


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
    except csv.Error as error:
        raise InvalidInput(f"The list is not CSV: {error}.") from None


def _addresses(cell: str) -> list[str]:
    """A display name may itself look like an address, so what is in angle brackets wins."""
    found = _BRACKETED.findall(cell) or _ADDRESS.findall(cell)
    return list(dict.fromkeys(address.strip(" '‘’“”").removeprefix("mailto:") for address in found))
