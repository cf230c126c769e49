"""Redacts a JSON-like value, in which a key is a name and a list may hold the lines of a private key."""

from bisect import bisect_left
from typing import Any, NamedTuple

from handoff.gateway.redaction.names import NAME_LIMIT, is_secret, kind_of_name
from handoff.gateway.redaction.patterns import Secret, regex
from handoff.gateway.redaction.shapes import KEY_BODY, KEY_EDGE, KEY_FIELD, KEY_LAST
from handoff.gateway.redaction.text import find_secrets, masked


class Redaction(NamedTuple):
    path: str
    kind: str
    line: int


def redact(value: Any) -> tuple[Any, list[Redaction]]:
    """A copy of a JSON-like value without its secrets, and where they were."""
    walk = _Walk()
    return walk.visit(value, "", ""), walk.redactions


class _Walk:
    def __init__(self) -> None:
        self.redactions: list[Redaction] = []
        self._scanned: dict[str, list[Secret]] = {}
        self._in_key = False  # An earlier list item began a private key.
        self._key_lines = 0

    def visit(self, value: Any, path: str, name: str) -> Any:
        if isinstance(value, str):
            secrets = self._key_line(value) or self._find(value)
            return self._cut(value, _named(name, value, secrets), path)
        if isinstance(value, dict):
            return self._dict(value, path)
        if isinstance(value, list):
            items = []
            for index, item in enumerate(value):
                seen = self._key_lines
                items.append(self.visit(item, f"{path}[{index}]", name))
                self._in_key &= self._key_lines > seen
            return items
        return value

    def _dict(self, value: dict[Any, Any], path: str) -> dict[Any, Any]:
        clean: dict[Any, Any] = {}
        clashes = 1
        for key, item in value.items():
            name = key if isinstance(key, str) else ""
            if secrets := self._find(name):
                key = redacted = masked(name, secrets)
                while key in clean or key in value:
                    clashes += 1
                    key = f"{redacted} ({clashes})"
            step = str(key)[:NAME_LIMIT]  # Every value below repeats the path, so a long key would cost its square.
            here = f"{path}.{step}" if path else step
            self._cut(name, secrets, here)
            if name == "value" and isinstance(value.get("name"), str):  # How headers and environments are listed.
                name = value["name"]
            clean[key] = self.visit(item, here, name)
        return clean

    def _find(self, text: str) -> list[Secret]:
        if (secrets := self._scanned.get(text)) is None:
            secrets = self._scanned[text] = find_secrets(text)
        return secrets

    def _key_line(self, text: str) -> list[Secret]:
        """Follow a private key whose lines are list items, or fields of list items."""
        secrets = []
        if self._in_key:
            if body := regex(rf"{KEY_BODY}|{KEY_LAST}").match(text):
                secrets = [Secret("private_key", *body.span())]
                secrets += [s._replace(start=max(s.start, body.end())) for s in self._find(text) if s.end > body.end()]
            self._key_lines += bool(body or not text.strip() or regex(KEY_FIELD).match(text))
        if "PRIVATE KEY" in text and (edges := regex(KEY_EDGE).findall(text)):
            self._in_key = edges[-1] == "BEGIN"
            self._key_lines += 1
        return secrets

    def _cut(self, text: str, secrets: list[Secret], path: str) -> str:
        if not secrets:
            return text
        breaks = [match.start() for match in regex("\n").finditer(text)]
        self.redactions += [Redaction(path, kind, bisect_left(breaks, start) + 1) for kind, start, _ in secrets]
        return masked(text, secrets)


def _named(name: str, value: str, found: list[Secret]) -> list[Secret]:
    """The secrets in a string under a dictionary key, given those `found` in the string alone."""
    name = name[-NAME_LIMIT:]
    kind = "cookie" if name.lower() in ("cookie", "set-cookie") else kind_of_name(name)
    if kind is None or (found and found[0][1:] == (0, len(value))):
        return found
    if kind == "cookie" or (kind == "authorization" and " " in value):
        header = f"{kind}: "
        return [Secret(k, start - len(header), end - len(header)) for k, start, end in find_secrets(header + value)]
    return [Secret(kind, 0, len(value))] if is_secret(kind, value.strip(), literal=True) else found
