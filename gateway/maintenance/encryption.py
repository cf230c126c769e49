"""A backup's envelope: a preamble, then chunks of whole lines, each compressed and sealed with AES-256-GCM.

Every file has a key of its own. A chunk's nonce is its number, so none can be moved or dropped, and the snapshot's
trailer shows that the last one is there.
"""

import secrets
import zlib
from collections.abc import Iterable, Iterator
from itertools import count
from typing import IO

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from handoff.gateway.maintenance.snapshot import CUT_SHORT, WRONG_KEY, BadSnapshot, key_id
from handoff.gateway.store.keys import Key

MAGIC = b"handoff-backup 1\n"

_SALT_BYTES = 32
_LENGTH_BYTES = 4
_CHUNK_BYTES = 256 * 1024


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
