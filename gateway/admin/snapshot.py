"""The formats of an export and of a backup, which is an export in an encrypted envelope.

An export is JSON Lines: a header, a `table` and `row` for each row, and last the `counts` and a `digest` made with the
key. Times are microseconds since 1970, and bytes are `{"$base64": ...}`. The digest covers values, not their layout.
"""

import base64
import hashlib
import json
import secrets
import zlib
from collections.abc import Iterable, Iterator
from itertools import count
from typing import IO, Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from handoff.gateway.store.keys import Key
from handoff.gateway.store.schema import REVISIONS

FORMAT = "handoff-store"
VERSION = 1

CUT_SHORT = "is cut short or damaged: its end is missing. Copy it again, or use another copy"
WRONG_KEY = "was made with another key. Give the key that the store had at the time, with --key-file"
_FOREIGN = "is not a Handoff backup or export. Give a file from `handoff admin backup` or `handoff admin export`"

Record = dict[str, Any]
MAGIC = b"handoff-backup 1\n"

_SALT_BYTES = 32
_LENGTH_BYTES = 4
_CHUNK_BYTES = 256 * 1024


class BadSnapshot(Exception):
    """A file that is no sound snapshot. Its message is a sentence that lacks only the file's name at the start."""


def key_id(key: Key) -> str:
    return key.digest("key id", "")[:16]


def write_lines(
    header: Record, rows: Iterable[tuple[str, Record]], counts: dict[str, int], key: Key
) -> Iterator[bytes]:
    """Yield a snapshot's lines. `counts` comes with a zero for each table, and is filled in on the way."""
    first = _line({"format": FORMAT, "version": VERSION, "key_id": key_id(key), "tables": list(counts), **header})
    digest = hashlib.sha256(first)
    yield first
    for table, row in rows:
        counts[table] += 1
        line = _line({"table": table, "row": row})
        digest.update(line)
        yield line
    yield _line(_trailer(counts, digest.hexdigest(), key))


class SnapshotReader:
    """Reads a snapshot. Nothing that it gives is known to be genuine until `rows` has run to its end."""

    def __init__(self, lines: Iterable[str], key: Key) -> None:
        self._key = key
        self._records = _records(lines)
        self.header = header = next(self._records, {})
        if header.get("format") != FORMAT:
            raise BadSnapshot(_FOREIGN)
        if header.get("version") != VERSION or header.get("revision") not in REVISIONS:
            raise BadSnapshot(
                f"was written by a newer release of Handoff (this one reads formats up to {REVISIONS[-1]}). "
                "Upgrade Handoff"
            )
        if header.get("key_id") != key_id(key):
            raise BadSnapshot(WRONG_KEY)
        if not isinstance(header.get("tables"), list):
            raise BadSnapshot("was edited or damaged, in its header. Use another copy")
        self.counts = dict.fromkeys(map(str, header["tables"]), 0)

    def rows(self) -> Iterator[tuple[str, Record]]:
        digest = hashlib.sha256(_line(self.header))
        for record in self._records:
            table, row = str(record.get("table")), record.get("row")
            if table not in self.counts or not isinstance(row, dict):
                if record != _trailer(self.counts, digest.hexdigest(), self._key):
                    raise BadSnapshot("was edited or damaged: its rows do not match its digest. Use another copy")
                if next(self._records, None) is not None:
                    raise BadSnapshot("has more lines after its end. Give one snapshot in each file")
                return
            digest.update(_line(record))
            self.counts[table] += 1
            yield table, row
        raise BadSnapshot(CUT_SHORT)


def _trailer(counts: dict[str, int], digest: str, key: Key) -> Record:
    return {"counts": counts, "digest": key.digest("snapshot", digest)}


def _records(lines: Iterable[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line, object_hook=_from_base64)
        except (ValueError, TypeError, RecursionError):
            record = None
        if not isinstance(record, dict):
            damaged = f"is cut short or damaged: line {number} is not a JSON object. Use another copy"
            raise BadSnapshot(_FOREIGN if number == 1 else damaged)
        yield record


def _line(record: Record) -> bytes:
    """One spelling for each value, so that the digest outlives other line ends, spacing and key order."""
    text = json.dumps(record, ensure_ascii=False, sort_keys=True, separators=(",", ":"), default=_to_base64)
    return text.encode(errors="surrogatepass") + b"\n"


def _to_base64(value: bytes) -> Record:
    return {"$base64": base64.b64encode(value).decode()}


def _from_base64(value: Record) -> Record | bytes:
    return base64.b64decode(value["$base64"]) if value.keys() == {"$base64"} else value


# A backup's envelope: a preamble, then chunks of whole lines, each compressed and sealed with AES-256-GCM. Every file
# has a key of its own. A chunk's nonce is its number, so none can be moved or dropped, and the snapshot's trailer shows
# that the last one is there.


def encrypt(lines: Iterable[bytes], key: Key) -> Iterator[bytes]:
    salt = secrets.token_bytes(_SALT_BYTES)
    yield MAGIC + key_id(key).encode() + salt
    cipher = _cipher(key, salt)
    for number, chunk in enumerate(_chunks(lines)):
        sealed = cipher.encrypt(number.to_bytes(12), zlib.compress(chunk, 1), None)
        yield len(sealed).to_bytes(_LENGTH_BYTES) + sealed


def decrypt(file: IO[bytes], key: Key) -> Iterator[str]:
    expected = MAGIC + key_id(key).encode()
    if _read(file, len(expected)) != expected:
        raise BadSnapshot(WRONG_KEY)
    cipher = _cipher(key, _read(file, _SALT_BYTES))
    for number in count():
        if not (first := file.read(1)):
            return
        sealed = _read(file, int.from_bytes(first + _read(file, _LENGTH_BYTES - 1)))
        try:
            chunk = cipher.decrypt(number.to_bytes(12), sealed, None)
        except InvalidTag:
            raise BadSnapshot(f"was edited or damaged, in chunk {number + 1}. Use another copy") from None
        yield from map(bytes.decode, zlib.decompress(chunk).splitlines())


def _cipher(key: Key, salt: bytes) -> AESGCM:
    return AESGCM(bytes.fromhex(key.digest("backup", salt.hex())))


def _chunks(lines: Iterable[bytes]) -> Iterator[bytearray]:
    chunk = bytearray()
    for line in lines:
        if len(chunk) >= _CHUNK_BYTES:
            yield chunk
            chunk = bytearray()
        chunk += line
    yield chunk


def _read(file: IO[bytes], size: int) -> bytes:
    data = file.read(size)
    if len(data) < size:
        raise BadSnapshot(CUT_SHORT)
    return data
