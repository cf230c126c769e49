"""Ids that callers chose, as spans may show them."""

import re

from handoff.gateway.redaction import redact_text

_NUMBER_OR_UUID = re.compile(r"\d{1,12}|[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")
_ONE_WORD = re.compile(r"[\w.:/@-]{1,128}", re.ASCII)


def plain_id(given: object) -> str | None:
    """A client may put anything in an id, so one that could be a sentence or a secret is left out."""
    text = str(given) if isinstance(given, str | int) else ""
    if _NUMBER_OR_UUID.fullmatch(text) or (_ONE_WORD.fullmatch(text) and redact_text(text) == text):
        return text
    return None
