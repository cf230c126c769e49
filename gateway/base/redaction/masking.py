"""Taking secrets out of text, JSON-like values and files."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from handoff.gateway.base.redaction.assignments import by_name
from handoff.gateway.base.redaction.finders import (
    CHAR,
    KEY_BODY,
    KEY_EDGE,
    KEY_FIELD,
    KEY_LAST,
    KEY_REST,
    MARK,
    SHORTEST_TOKEN,
    Secret,
    by_place,
    by_shape,
    private_keys,
    read_at,
    regex,
)
from handoff.gateway.base.redaction.logins import by_login
from handoff.gateway.base.redaction.names import NAME_LIMIT, Name, meaning_of
from handoff.gateway.base.redaction.values import is_secret, looks_secret

_ROUNDS = 6
LOOK_BACK = 4096
"""How many characters of a stream are read again with its next piece: enough for a long JWT."""
WITHHELD_FILE = f"{MARK}file]"
"""The text that stands for a file whose secret cannot be masked."""


def find_secrets(text: str) -> list[Secret]:
    """The secret values in `text`, sorted and not overlapping."""
    if len(text) < len(SHORTEST_TOKEN) and text.isascii() and text.isidentifier():  # As most keys and states are.
        return []
    found = _scan(text)
    if not found:
        return found
    # Taking one secret out can uncover another that was glued to it.
    for _ in range(_ROUNDS):
        if not (uncovered := _scan(_replaced(text, found))):
            return found
        found = _merge([*found, *_before_replacing(found, uncovered)])
    return [Secret("secret", 0, len(text))]  # Only text built for the purpose gets here.


def redact_text(text: str) -> str:
    """`text` with each secret replaced by `[REDACTED:<kind>]`."""
    return _replaced(text, find_secrets(text))


def redact_pieces(pieces: Sequence[str], reach: int) -> list[str]:
    """Take out the secrets that span pieces. For pieces of one text that were each redacted alone. It looks `reach`
    characters beyond the outer seams."""
    text, ends = "".join(pieces), list(accumulate(map(len, pieces)))
    start, stop = max(0, ends[0] - reach), len(text) - len(pieces[-1]) + reach
    found = [Secret(kind, start + at, start + end) for kind, at, end in find_secrets(text[start:stop])]
    return cut_pieces(pieces, [*_remainders(text, start, stop, set(ends)), *found])


def redact_seams(pieces: Sequence[str]) -> list[str]:
    return cut_pieces(pieces, find_across(pieces))


def find_across(pieces: Sequence[str]) -> list[Secret]:
    """Return only the secrets that run from one piece into the next, for pieces that need not be one text.

    So only a shape counts, and not a name before it. One that its first piece shows by itself is left, since what
    follows is then likely to be other words.
    """
    if len(pieces) < 2:
        return []
    text, ends, crossing = "".join(pieces), list(accumulate(map(len, pieces))), []
    for secret in _merge([*private_keys(text), *by_shape(text, text.encode("ascii", "replace"))]):
        first = bisect_right(ends, secret.start)
        if secret.end > ends[first]:
            alone = find_secrets(pieces[first]) if secret.kind != "private_key" else []
            if not alone or alone[-1].end < len(pieces[first]):
                crossing.append(secret)
    return crossing


def cut_pieces(pieces: Sequence[str], secrets: list[Secret]) -> list[str]:
    """Take secrets, given by their places in the joined text, out of its pieces."""
    ends = list(accumulate(map(len, pieces)))
    cuts: list[list[Secret]] = [[] for _ in pieces]
    for kind, at, end in _merge(secrets):
        last = bisect_left(ends, end)
        for index in range(bisect_right(ends, at), last + 1):
            begins = ends[index] - len(pieces[index])
            # The mark goes in the last piece, which is the one that a stream has yet to carry.
            cuts[index].append(Secret(kind if index == last else "", max(at - begins, 0), end - begins))
    return [_replaced(piece, own) if own else piece for piece, own in zip(pieces, cuts, strict=True)]


def _remainders(text: str, start: int, stop: int, seams: set[int]) -> Iterator[Secret]:
    """The rest of each secret whose start was already replaced. It has no kind, as it needs no second mark."""
    for mark in regex(r"\[REDACTED:(\w{1,32})\]").finditer(text, start, stop):
        if mark[1] == "private_key":
            rest = read_at(KEY_REST, text, mark.end(), stop)
        elif mark.end() in seams:
            rest = read_at(rf"(?:(?!\[REDACTED:){CHAR})*", text, mark.end(), stop).rstrip(".,;:!?)]}>")
        else:
            continue
        if rest:
            yield Secret("", mark.end(), mark.end() + len(rest))


def _scan(text: str) -> list[Secret]:
    # One byte for each character, so that offsets agree; str.lower() does not promise that.
    plain = text.encode("ascii", "replace")
    lower = plain.lower().decode()
    found = [*private_keys(text), *by_shape(text, plain), *by_place(text, lower), *by_name(text, lower)]
    if ":" in text or "@" in text or "password" in text:
        found += by_login(text)
    # A mark has a colon, but is no user and password.
    return _merge([secret for secret in found if not text.endswith(MARK, 0, secret.start)]) if found else found


def _merge(found: list[Secret]) -> list[Secret]:
    merged: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):  # Stable: the more telling kind comes first.
        if merged and secret.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(secret.end, merged[-1].end))
        else:
            merged.append(secret)
    return merged


def _before_replacing(replaced: list[Secret], found: list[Secret]) -> Iterator[Secret]:
    """Move what was `found` in redacted text to its place in the original."""
    mark_ends, shifts = [], [0]
    for kind, start, end in replaced:
        mark_ends.append(start - shifts[-1] + len(f"{MARK}{kind}]"))
        shifts.append(end - mark_ends[-1])
    for kind, start, end in found:
        yield Secret(kind, start + shifts[bisect_right(mark_ends, start)], end + shifts[bisect_right(mark_ends, end)])


def _replaced(text: str, secrets: list[Secret]) -> str:
    parts, done = [], 0
    for kind, start, end in secrets:
        parts.append(f"{text[done:start]}{MARK}{kind}]" if kind else text[done:start])
        done = end
    return "".join(parts) + text[done:]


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
                key = redacted = _replaced(name, secrets)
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
        return _replaced(text, secrets)


def _named(name: str, value: str, found: list[Secret]) -> list[Secret]:
    """The secrets in a string under a dictionary key, given those `found` in the string alone."""
    name = name[-NAME_LIMIT:]
    meaning = Name("cookie") if name.lower() in ("cookie", "set-cookie") else meaning_of(name)
    if meaning is None or (found and found[0][1:] == (0, len(value))):
        return found
    kind, doubtful = meaning
    if kind == "cookie" or (kind == "authorization" and " " in value):
        header = f"{kind}: "
        return [Secret(k, start - len(header), end - len(header)) for k, start, end in find_secrets(header + value)]
    secret = looks_secret(kind, value.strip()) if doubtful else is_secret(kind, value.strip(), literal=True)
    return [Secret(kind, 0, len(value))] if secret else found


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
