"""Secrets in the bytes of a file."""

from handoff.gateway.redaction.patterns import MARK, Secret
from handoff.gateway.redaction.text import find_secrets, redact_text

WITHHELD_FILE = f"{MARK}file]"
"""The text that stands for a file whose secret cannot be masked."""


def secrets_in_file(content: bytes) -> list[Secret]:
    """Find the secrets in a file's bytes. Dropping NULs lets UTF-16 text be read too."""
    return find_secrets(content.replace(b"\x00", b"").decode("utf-8", "replace"))


def redact_file(content: bytes) -> bytes | None:
    """Return the file without its secrets, or None if it has one and is not UTF-8 text, which masking would corrupt."""
    if not secrets_in_file(content):
        return content
    try:
        return None if b"\x00" in content else redact_text(content.decode()).encode()
    except UnicodeDecodeError:
        return None
