"""Passwords that follow a user's name, in notes and in the files where tools keep them."""

from collections.abc import Iterator

from handoff.gateway.base.redaction.finders import CHAR, Secret, last_groups, regex
from handoff.gateway.base.redaction.languages import LOGIN
from handoff.gateway.base.redaction.values import looks_secret

_SECOND = rf"[`\"']?(?=[^\s\d]{{0,40}}\d)({CHAR}{{6,128}})"
_AFTER_ADDRESS = rf"@[\w.-]{{1,64}}+[`*\"']{{0,2}} / {_SECOND}"
_AFTER_USER = rf":[* ]{{1,4}}+[`\"']?(?:[\w.@+-]{{1,64}}+|\[REDACTED:\w+\])[`\"']?(?: / |[/:]){_SECOND}"
_LOGIN_LABEL = rf"{LOGIN}(?: \([^()\n]{{1,40}}\))?[* ]{{0,2}}$"
_GAP = r"(?:\s|\\n){1,40}+"
_NETRC_FIELD = rf"{_GAP}(?:login|account|port){_GAP}[^\s\\]{{1,128}}+"
# Its words are also English, so it takes a host with a dot, or the start of a line and a login.
_NETRC = (
    rf"(?:machine{_GAP}(?:localhost|[\w-]{{1,64}}+[.:][\w.:-]{{1,128}}+)(?:{_NETRC_FIELD}){{0,3}}"
    rf"|(?m:^)[ \t]{{0,8}}(?:machine{_GAP}[\w-]{{1,64}}+|default)(?!\s+login (?:and|or) )(?:{_NETRC_FIELD}){{1,3}})"
    rf"{_GAP}password{_GAP}(?:\"([^\"\n]{{1,200}})\"|({CHAR}+))"
)
_PGPASS_HINT = r":(?:\d{4,5}|\*):[A-Za-z_*]"
_PGPASS = (
    r"(?<![^\s\"'`])(?:[\w./-]{1,128}+|\*):(?:\d{4,5}|\*):(?![a-f\d]{4}:)(?:[A-Za-z_][\w-]{0,63}+|\*)"
    rf":(?:[A-Za-z_][\w.@-]{{0,63}}+|\*):((?:\\:|(?!:){CHAR})++)(?!:)"
)


def by_login(text: str) -> Iterator[Secret]:
    if "@" in text:
        for match in regex(_AFTER_ADDRESS).finditer(text):
            yield from _password(match[1], match.start(1))
    colons = text.count(":") if ":" in text else 0
    if colons > 1 or (colons and "/" in text):
        for match in regex(_AFTER_USER).finditer(text):
            if regex(_LOGIN_LABEL).search(text, max(0, match.start() - 64), match.start()):
                yield from _password(match[1], match.start(1))
        if colons > 3 and regex(_PGPASS_HINT).search(text):
            yield from last_groups("password", regex(_PGPASS).finditer(text))
    if "password" in text and ("machine" in text or regex(r"default\s+login").search(text)):
        yield from last_groups("password", regex(_NETRC).finditer(text))


def _password(value: str, start: int) -> Iterator[Secret]:
    value = value.rstrip(".,;:)]}>*")
    if looks_secret("password", value):
        yield Secret("password", start, start + len(value))
