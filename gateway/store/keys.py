"""The operator's key, and the store's own key that it protects."""

import base64
import hashlib
import hmac
import re
import secrets
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from handoff.gateway.base.errors import Misconfigured
from handoff.gateway.base.files import create_private_file
from handoff.gateway.base.settings import Settings

KEY_FILE = "key"
NEXT_KEY_FILE = "key.next"
"""Exists only while a rotation is under way."""

_SHORTEST_PASSPHRASE = 16


def operator_key(settings: Settings, *, store_exists: bool) -> bytes:
    """Return the operator's key from the settings, else from the home folder, where it is made along with a new
    store."""
    path = settings.home / KEY_FILE
    if settings.encryption_key is None and (settings.home / NEXT_KEY_FILE).exists():
        raise Misconfigured("A key rotation is unfinished. Run `handoff admin rotate-key` again. Nothing is lost.")
    if settings.encryption_key is None and not path.exists():
        if store_exists:
            raise Misconfigured(
                f"The store exists, but its key is missing. Restore {path}, or set HANDOFF_ENCRYPTION_KEY to it."
            )
        create_private_file(path, secrets.token_hex(32) + "\n")
    return parse_key(settings.encryption_key, "HANDOFF_ENCRYPTION_KEY") if settings.encryption_key else read_key(path)


def read_key(path: Path) -> bytes:
    return parse_key(path.read_text(encoding="utf-8-sig", errors="replace").strip(), str(path))


def parse_key(text: str, source: str) -> bytes:
    if re.fullmatch("[0-9a-fA-F]{64}", text):
        return bytes.fromhex(text)
    if len(text) < _SHORTEST_PASSPHRASE:
        raise Misconfigured(
            f"The key in {source} is too short. Give 64 hex "
            f"digits (`openssl rand -hex 32`), or a passphrase of at least {_SHORTEST_PASSPHRASE} characters."
        )
    return hashlib.scrypt(text.encode(errors="replace"), salt=b"handoff", n=2**14, r=8, p=1, dklen=32)


def wrong_key() -> Misconfigured:
    return Misconfigured(
        "The key does not open this store, or the store is damaged. Set HANDOFF_ENCRYPTION_KEY, or the file `key` in "
        "the home folder, to the key that the store was made with or last rotated to. If a rotation was "
        "interrupted, run `handoff admin rotate-key` again with the same old and new keys. Nothing was changed."
    )


class Key:
    """Seals, unseals and digests. Each purpose gets a key of its own, so a value made for one is useless for
    another."""

    def __init__(self, secret: bytes) -> None:
        self._secret = secret
        self._keyed: dict[str, hmac.HMAC] = {}

    def digest(self, purpose: str, text: str) -> str:
        if purpose not in self._keyed:
            self._keyed[purpose] = hmac.new(self._for(purpose), digestmod="sha256")
        digest = self._keyed[purpose].copy()  # Several times quicker than keying it again.
        digest.update(text.encode())
        return digest.hexdigest()

    def seal(self, purpose: str, plain: bytes) -> str:
        nonce = secrets.token_bytes(12)
        return base64.b64encode(nonce + AESGCM(self._for(purpose)).encrypt(nonce, plain, None)).decode()

    def unseal(self, purpose: str, sealed: str) -> bytes:
        data = base64.b64decode(sealed)
        try:
            return AESGCM(self._for(purpose)).decrypt(data[:12], data[12:], None)
        except InvalidTag:
            raise wrong_key() from None

    def _for(self, purpose: str) -> bytes:
        return hmac.digest(self._secret, purpose.encode(), "sha256")
