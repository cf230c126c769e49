"""What the finders share."""

import re
from functools import cache
from typing import NamedTuple

MARK = "[REDACTED:"
# A character of an unquoted value. CJK text, a closing quote and an escape all end one.
CHAR = r"(?:[!#-&(-\[\]-_a-~\xa1-\u052f]|[\"'](?=\w)|\\(?![nrt\"'\\]))"
WINDOW = 256  # A value is judged by its start, so that rejecting many overlapping ones stays linear.
_PLACEHOLDER = (
    r"(?is)\$(?:[a-z_]+|(?-i:[A-Z_][A-Z0-9_]*)|\d)[^\w\s]{0,2}|\$(?:[{(]|env:).*|%\(.*|%\w+%|%[sr]|#\{.*"
    r"|[<{].*[>}].?|\{\{.*|<[a-z_-]+|\[[a-z _-]*\]?|(?:op|vault|arn):.*"
    r"|[ -/:-@\[-`{-~•●…]*|x{3,}|.{0,16}(?:\*{3}|\.{3}|…|x{6}).{0,8}|(?:your|insert|replace|enter)[ _-].*|.*[_-]here"
    r"|(?:my|new|old|the)?[_-]?(?:pass(?:word|wd|phrase)?|pwd?|secret|token|(?:api)?[_-]?key)"
    r"|none|null|nil|true|false|yes|no|on|off|undefined|unset|empty|required|optional|redacted|hidden|masked|todo|tbd"
    r"|n/a|str|string|bytes|bool|boolean|int|text|any|missing|unknown|unchanged|expired|rotated|invalid|wrong|same"
    r"|(?:(?:sha|base|oauth|utf|aes|argon|pbkdf|md|ed|[ehr]s|x)-?\d{1,5}(?:id|url|\.\d)?|\d{1,4}-(?:bit|byte|char))"
    r"(?:-[a-z]+)?"
)


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


@cache
def regex(pattern: str) -> re.Pattern[str]:
    # In ASCII mode, CJK text that is glued to a secret is not part of its word.
    return re.compile(pattern, re.ASCII)


def is_all(pattern: str, text: str) -> bool:
    return regex(pattern).fullmatch(text) is not None


def read_at(pattern: str, text: str, start: int, end: int) -> str:
    match = regex(pattern).match(text, start, end)
    return match[0] if match else ""


def is_placeholder(value: str) -> bool:
    return MARK in value or is_all(_PLACEHOLDER, value[:WINDOW])
