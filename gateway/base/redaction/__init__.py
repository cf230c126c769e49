"""Finds secrets in text and takes them out of JSON-like values.

This runs on every write and in hooks. So it imports only the standard library, compiles a pattern when it is first
needed, and tries a pattern only after a literal hint. Every repeat is bounded or consumes what it read, which keeps
time linear. A secret is known by its shape or by the name it is given, never by entropy alone: handoffs are full of
hashes and ids that must survive.
"""

from handoff.gateway.base.redaction.finders import MARK, Secret
from handoff.gateway.base.redaction.masking import (
    LOOK_BACK,
    WITHHELD_FILE,
    Redaction,
    cut_pieces,
    find_across,
    find_secrets,
    redact,
    redact_file,
    redact_pieces,
    redact_seams,
    redact_text,
    secrets_in_file,
)

__all__ = [
    "LOOK_BACK",
    "MARK",
    "WITHHELD_FILE",
    "Redaction",
    "Secret",
    "cut_pieces",
    "find_across",
    "find_secrets",
    "redact",
    "redact_file",
    "redact_pieces",
    "redact_seams",
    "redact_text",
    "secrets_in_file",
]
