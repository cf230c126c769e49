"""What `create` shows a person before anything is saved."""

import re
import sys
from collections import Counter

from handoff.adapters.cli.terminal import as_json, one_line
from handoff.adapters.local.backend import Prepared
from handoff.gateway.base.json_input import dump_json
from handoff.gateway.base.redaction import find_secrets, redact_text

_CONTEXT = 50
_LONG_FILE = re.compile(r'("raw": "[\w+/]{60})[\w+/=]{200,}"')


def preview(prepared: Prepared, source: str | None) -> str:
    shown = _LONG_FILE.sub(r'\1..."', as_json(prepared.arguments, sys.stderr))
    lines = [shown, "", f"{len(dump_json(prepared.arguments).encode()):,} bytes."]
    if not prepared.redactions:
        return "\n".join([*lines, "No likely secret was found."])
    return "\n".join([*lines, "Likely secrets, which are masked above:", *_places(prepared, source or "")])


def _places(prepared: Prepared, source: str) -> list[str]:
    """By the line of the file where it has one. Those from options, or that only parsing uncovers, by their field."""
    unplaced = Counter(redaction.kind for redaction in prepared.redactions)
    places = []
    masked, position = redact_text(source), 0
    for secret in find_secrets(source):
        mark = re.compile(rf"\[REDACTED:{re.escape(secret.kind)}\]").search(masked, position)
        if mark and unplaced[secret.kind] > 0:
            unplaced[secret.kind] -= 1
            position = mark.end()
            before = masked[max(0, mark.start() - _CONTEXT) : mark.start()].rpartition("\n")[2]
            line = source.count("\n", 0, secret.start) + 1
            places.append(f"  line {line}: {one_line(before + mark[0])}")
    return places + [
        f"  {one_line(found.path)}, line {found.line}: [REDACTED:{found.kind}]"
        for found in prepared.redactions
        if unplaced[found.kind] > 0
    ]
