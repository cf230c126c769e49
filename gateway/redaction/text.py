"""Runs every finder over one text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from handoff.gateway.redaction.names import by_name
from handoff.gateway.redaction.patterns import CHAR, MARK, Secret, read_at, regex
from handoff.gateway.redaction.places import by_place
from handoff.gateway.redaction.shapes import KEY_REST, SHORTEST_TOKEN, by_shape, private_keys

_ROUNDS = 6
LOOK_BACK = 4096
"""How many characters of a stream are read again with its next piece: enough for a long JWT."""


def find_secrets(text: str) -> list[Secret]:
    """The secret values in `text`, sorted and not overlapping."""
    if len(text) < len(SHORTEST_TOKEN) and text.isascii() and text.isidentifier():  # As most keys and states are.
        return []
    found = _scan(text)
    if not found:
        return found
    # Taking one secret out can uncover another that was glued to it.
    for _ in range(_ROUNDS):
        if not (uncovered := _scan(masked(text, found))):
            return found
        found = _merge([*found, *_before_replacing(found, uncovered)])
    return [Secret("secret", 0, len(text))]  # Only text built for the purpose gets here.


def redact_text(text: str) -> str:
    """`text` with each secret replaced by `[REDACTED:<kind>]`."""
    return masked(text, find_secrets(text))


def redact_pieces(pieces: Sequence[str], reach: int) -> list[str]:
    """For pieces of one text that were each redacted alone. It looks `reach` characters beyond the outer seams."""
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
    return [masked(piece, own) if own else piece for piece, own in zip(pieces, cuts, strict=True)]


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


def masked(text: str, secrets: list[Secret]) -> str:
    parts, done = [], 0
    for kind, start, end in secrets:
        parts.append(f"{text[done:start]}{MARK}{kind}]" if kind else text[done:start])
        done = end
    return "".join(parts) + text[done:]
