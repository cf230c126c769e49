"""A log's records one at a time, in bounded memory, counting those that cannot be used."""

import io
import json
import os
import re
import sqlite3
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal

from handoff.gateway.base.errors import InvalidInput

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Record = dict[str, Any]

LONGEST_RECORD = 2 * 1024 * 1024
"""Characters. Parsed, a record can take thirty times its length."""
_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_PIECE = 256 * 1024
_BASE64 = re.compile(r"(?<![A-Za-z0-9+/])([A-Za-z0-9+/]{8})[A-Za-z0-9+/]{4000,}")
_LONE_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]|\\u0000")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class Tally:
    """How one reading went. `on_progress` hears the share that has been read."""

    def __init__(self, on_progress: Callable[[float], None] = lambda share: None) -> None:
        self.on_progress = on_progress
        self.skipped: Counter[str] = Counter()

    def skip(self, reason: Literal["truncated", "unknown", "huge"]) -> None:
        self.skipped[reason] += 1


@contextmanager
def opened(path: Path) -> Iterator[io.TextIOWrapper]:
    try:
        with path.open("rb") as file:
            content = zstd.ZstdFile(file) if file.peek(4).startswith(_ZSTANDARD) else file
            yield io.TextIOWrapper(content, json.detect_encoding(content.peek(4)), errors="replace")
    except (zstd.ZstdError, EOFError):
        raise InvalidInput(f"{path} is compressed, and damaged or cut short. Give another with `log`.") from None
    except OSError as error:
        raise InvalidInput(f"{path} cannot be read: {error.strerror}. Give another with `log`.") from None


@contextmanager
def database(log: Path, owner: str) -> Iterator[sqlite3.Connection]:
    # With no journal beside it nobody has it open, and a plain read-only opening would leave files there.
    real = log.resolve()
    in_use = any(os.path.exists(f"{real}-{journal}") for journal in ("wal", "journal"))
    try:
        with closing(sqlite3.connect(f"{real.as_uri()}?mode=ro&immutable={int(not in_use)}", uri=True)) as connection:
            connection.text_factory = lambda text: text.decode(errors="replace")
            connection.execute("BEGIN")  # One snapshot, while the harness goes on writing.
            yield connection
    except sqlite3.Error as error:
        raise InvalidInput(f"{log} cannot be read as {owner}'s database: {error}. Give another with `log`.") from None


def read_records(path: Path, tally: Tally, start: int = 0) -> Iterator[Record]:
    with opened(path) as file:
        if start:
            file.seek(start)
        size = path.stat().st_size
        for line in _lines(file):
            yield from _whole(line or "", LONGEST_RECORD + 1 if line is None else len(line), tally)
            tally.on_progress(min(1, os.lseek(file.fileno(), 0, os.SEEK_CUR) / max(1, size)))


def read_document(path: Path, tally: Tally) -> Iterator[Record]:
    """An indented JSON object that ends in a list of `messages`: its other fields, then each message."""
    with opened(path) as file:
        size, closing, lines, length = path.stat().st_size, "", list[str](), 0
        for line in _lines(file):
            length += LONGEST_RECORD + 1 if line is None else len(line)
            if line and length <= LONGEST_RECORD:
                lines.append(line)
            if not closing and (opening := re.fullmatch(r'(\s+)"messages": \[\s*', line or "")):
                closing, ending = opening[1] * 2 + "}", "]}"
            elif closing and line and line.startswith(closing):
                ending = ""
            else:
                continue
            yield from _whole("".join(lines).rstrip().removesuffix(",") + ending, length, tally)
            lines, length = [], 0
            tally.on_progress(min(1, os.lseek(file.fileno(), 0, os.SEEK_CUR) / max(1, size)))
        if not (closing and (rest := "".join(lines).lstrip()).startswith("]") and rest.rstrip().endswith("}")):
            yield from _whole("".join(lines), length, tally)


def _whole(source: str, length: int, tally: Tally) -> Iterator[Record]:
    if length > LONGEST_RECORD:
        tally.skip("huge")
    elif (source := source.strip("\0\ufeff \t\r\n\x1a")) and (record := parse(source, tally)) is not None:
        yield record


def _lines(file: io.TextIOWrapper) -> Iterator[str | None]:
    while line := file.readline(_PIECE):
        yield line if len(line) < _PIECE else _long_line(line, file)


def _long_line(piece: str, file: io.TextIOWrapper) -> str | None:
    """Without its pictures, so that a prompt survives the screenshot that came with it. None if still too long."""
    kept, length = [], 0
    while piece:
        if length <= LONGEST_RECORD:
            kept.append(_BASE64.sub(r"\1", piece))
            length += len(kept[-1])
        piece = "" if piece.endswith("\n") else file.readline(_PIECE)
    return "".join(kept) if length <= LONGEST_RECORD else None


def parse(source: str, tally: Tally) -> Record | None:
    try:
        record = json.loads(source, strict=False)
        if _LONE_SURROGATE.search(source):  # A harness that cuts output short may cut an emoji in two.
            record = _storable(record)
    except (ValueError, RecursionError):
        tally.skip("truncated")
        return None
    if isinstance(record, dict):
        return record
    tally.skip("unknown")
    return None


def _storable(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _storable(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_storable(item) for item in value]
    return _UNSTORABLE.sub("\ufffd", value) if isinstance(value, str) else value


def mapping(value: Any) -> Record:
    """Logs change shape between releases, so a value of the wrong type reads as an empty one."""
    return value if isinstance(value, dict) else {}


def mappings(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def texts(content: Any) -> list[str]:
    """Return a message's texts. A message's content is a string, or blocks of which some hold text."""
    if isinstance(content, str):
        return [content]
    return [block["text"] for block in mappings(content) if string(block.get("text")) and not block.get("thought")]
