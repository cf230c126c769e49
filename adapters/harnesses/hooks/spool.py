"""Captured records that wait to be sent: a folder for each gateway, an encrypted file for each event.

A file appears whole, by a rename, so writers take no lock and one that is killed leaves nothing in the way.
"""

import json
import os
import time
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from handoff.gateway.base.files import atomic_file, create_private_file, when_free

MOST_RECORDS = 5000
_RECORD, _PROMPT = ".record", ".prompt"
_NONCE_BYTES = 12


class Spool:
    def __init__(self, home: str, destination: str) -> None:
        self.folder = os.path.join(home, "spool", destination)
        self._key_file = os.path.join(home, "spool", "key")
        self._destination = destination.encode()

    def append(self, record: dict[str, Any], *, is_prompt: bool = False) -> None:
        nonce = os.urandom(_NONCE_BYTES)
        sealed = nonce + self._cipher().encrypt(nonce, json.dumps(record).encode(), self._destination)
        os.makedirs(self.folder, mode=0o700, exist_ok=True)
        path = os.path.join(self.folder, f"{time.time_ns():020}-{nonce.hex()}")
        with atomic_file(path + (_PROMPT if is_prompt else _RECORD), durable=False) as file:
            file.write(sealed)
        if len(names := self.names()) > MOST_RECORDS:
            # Prompts go last, since they hold the goal and the rules.
            self.skip(sorted(names, key=lambda name: name.endswith(_PROMPT))[: len(names) - MOST_RECORDS])

    def names(self) -> list[str]:
        """List the waiting records, oldest first."""
        return sorted(name for name in self._listing() if name.endswith((_RECORD, _PROMPT)))

    def read(self, name: str) -> Any:
        """Return a record. Raises ValueError for a damaged record, and FileNotFoundError for one that another process
        has sent."""
        with open(os.path.join(self.folder, name), "rb") as file:
            sealed = file.read()
        try:
            return json.loads(self._cipher().decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], self._destination))
        except InvalidTag:
            raise ValueError("The record is damaged, or was made with another key.") from None

    def remove(self, names: list[str]) -> int:
        removed = 0
        for name in names:
            try:
                when_free(os.unlink, os.path.join(self.folder, name))
            except FileNotFoundError:
                continue
            removed += 1
        return removed

    def skip(self, names: list[str]) -> None:
        """Drop records, and count them. The count is the length of a file, which many processes can add to at once."""
        if removed := self.remove(names):
            with open(os.path.join(self.folder, "skipped"), "ab", opener=_private) as tally:
                tally.write(b"." * min(removed, max(0, 1_000_000 - tally.tell())))

    def skipped(self) -> int:
        tally = os.path.join(self.folder, "skipped")
        return os.path.getsize(tally) if os.path.exists(tally) else 0

    def expire(self, seconds: float) -> None:
        """Records and marks are named by their time, or else judged by their file's."""
        oldest = time.time() - seconds
        self.skip([name for name in self.names() if name < f"{int(oldest * 1e9):020}"])
        for name in self._listing():
            if name.endswith((".part", ".mark")) and self._changed_at(name) < oldest:
                self.remove([name])

    def mark(self, name: str, again_after: float = float("inf")) -> bool:
        """Return whether it is time to do something. True the first time that it is asked, and then again once so many
        seconds have passed."""
        os.makedirs(os.path.dirname(self.folder), mode=0o700, exist_ok=True)
        os.makedirs(self.folder, mode=0o700, exist_ok=True)
        path = os.path.join(self.folder, f"{name}.mark")
        try:
            os.close(_private(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL))
        except FileExistsError:
            if time.time() - self._changed_at(f"{name}.mark") < again_after:
                return False
            os.utime(path)
        return True

    def check(self) -> None:
        """Names the faults that a hook has to keep quiet about."""
        try:
            self._cipher()
            self.mark("checked", 0)
        except (OSError, ValueError) as fault:
            from handoff.gateway.base.errors import Misconfigured

            raise Misconfigured(
                f"Nothing can be captured in {self.folder}: {fault}. Make it writable, or remove {self._key_file} "
                "if that is damaged."
            ) from None

    def _changed_at(self, name: str) -> float:
        try:
            return os.path.getmtime(os.path.join(self.folder, name))
        except FileNotFoundError:
            return time.time()

    def _listing(self) -> list[str]:
        return os.listdir(self.folder) if os.path.isdir(self.folder) else []

    def _cipher(self) -> AESGCM:
        if not os.path.exists(self._key_file):
            os.makedirs(os.path.dirname(os.path.dirname(self._key_file)), mode=0o700, exist_ok=True)
            create_private_file(self._key_file, os.urandom(32).hex() + "\n")
        with open(self._key_file, "rb") as file:
            return AESGCM(bytes.fromhex(file.read().decode()))


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
