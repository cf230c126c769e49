"""Secrets known by the name that they are assigned to."""

import re
from collections.abc import Iterator
from functools import lru_cache

from handoff.gateway.base.redaction.finders import CHAR, MARK, WINDOW, Secret, is_all, is_placeholder, read_at, regex

_NAME_HINTS = ("pass", "pw", "secret", "token", "key", "auth", "credential")
_CJK_PASSWORDS = ("密码", "密碼", "口令", "密钥", "パスワード", "비밀번호")
_CJK_ASSIGNMENT = rf"(?:{'|'.join(_CJK_PASSWORDS)}) ?[:：=是为為は는]{{1,2}} ?[\"'`]?({CHAR}+)"
NAME_LIMIT = 64
_NAME_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
_NAME_ENDS = {
    "password": r"pass(?:word|wd|phrase)|(?:^|_)pwd"
    r"|(?:db|pg|sql|smtp|mail|redis|admin|root|user|auth|ssh|store)_?(?:pass|pw)",
    "aws_secret": r"aws_secret(?:_key)?|secret_?access_?key",
    "secret": r"secret|secret_?key(?:_base)?",
    "credential": r"credentials?|(?:^|_)auth|_pass",
    "authorization": r"authorization",
    "token": r"token",
    "api_key": r"api_?key",
    "key": r"(?:access|private|signing|encryption|master|account|licen[cs]e|subscription|client|app|auth|role|hmac|jwt"
    r"|shared)_?key(?:_data)?",
}
# Under these names even a plain word is a secret. A token or a key is as often a lexer's or a dictionary's.
_SURE_KINDS = ("password", "secret", "aws_secret", "api_key")
_NAME_SUFFIX = r"(?:_?\d+|_(?:prod|production|staging|dev|test|live|old|new|value|b64|base64))$"
_PUBLIC_NAME = (
    r"(?:^|_)(?:page|next|continuation|cursor|pagination|sync|resume|idempotency|public|publishable|cache|primary|"
    r"partition|sort|object|s3|gpg|eos|bos|pad|unk|sep|cls|mask|start|end|stop)_?(?:token|key)$"
    r"|^(?:is|has|use|no|require|show|hide|ask|reset|forgot|change|invalid)_"
)
# What may stand between a name and its value, in code, configuration, Markdown, XML, a command or a sentence.
_ASSIGNMENT = (
    r"[\w-]{0,20}+(?P<sign>"
    r"(?:\\{0,3}[\"']\]?|[`*]{1,3})?[ \t]{0,40}(?:: ?str ?=|=>|[:?]=|[:：]\*\*|[:：](?!:)|=(?!=))[ \t]{0,40}"
    r"|\"?\r?\n[ \t]{0,40}value: |>(?=[^<\n]{1,200}</)| (?:is|was) | )"
    r"(?:[bfur]?(?P<quote>\\{0,3}[\"'`]))?(?=[!-~]|(?<=[\"'])[^\s])"
)
_PATH = (
    r"(?:~|\.{1,2})/.*|/(?:[a-z_.-]+\d?|Users|Volumes)(?:/[\w.@+ -]*)*|[A-Za-z]:(?:[\\/].*)?"
    r"|[\w./-]+\.(?:pem|key|json|txt|env)|[a-z_.-]+/[\w./-]+\.[a-z]{1,4}(?::\d+)?|https?://.*"
)
_CODE = (
    r"(?![\w.]{0,64}[A-Za-z]\d+[A-Za-z]{1,3}\d)"  # No identifier mixes letters and digits so finely.
    r"(?:[*&!@-]{0,2}[A-Za-z_]\w*(?:(?:\??\.|->|::)[A-Za-z_]\w*)*(?:[(\[<].*|(?:\.|->|::)[A-Za-z_]\w*!?)"
    r"|\w{0,30}(?:Token|_token|Key|_key|Auth|Credential|_credential)[A-Za-z_]{0,16})"
    r"|\*?[(\[{].*|[A-Z]+(?:_[A-Z0-9]+)+|:\w+:?"
)
_WORD = r"(?:[A-Z]?[a-z]{1,20}(?:[A-Z][a-z]{2,20}){0,6}|[A-Z]{1,20})"
_WORDS = rf"[_*]{{0,2}}{_WORD}(?:[_./:\\-]{{1,2}}(?:{_WORD}|v?\d{{1,2}})){{0,12}}[_:]{{0,2}}|#[0-9a-fA-F]{{6}}"
_PROSE_AFTER_FLAG = (
    r"-.*|[A-Z_]+|(?:flag|option|argument|parameter)s?|switch|and|was|for|with|when|the|but|instead|can|does|from|via"
)
_BRACED = r"\{(?![A-Za-z_]*\})[^}\n]*\}"  # How ODBC quotes a value.


@lru_cache(maxsize=1024)
def kind_of_name(name: str) -> str | None:
    words = regex(r"(?<=[a-z0-9])(?=[A-Z])|[\W_]+").sub("_", name).lower().strip("_")
    if not any(hint in words for hint in _NAME_HINTS):
        return None
    words = regex(_NAME_SUFFIX).sub("", words)
    if regex(_PUBLIC_NAME).search(words):
        return None
    for kind, ending in _NAME_ENDS.items():
        if regex(f"(?:{ending})$").search(words):
            return kind
    # STRIPE_KEY is likely a secret, and sort_key is not.
    return "key" if name.isupper() and words.endswith("_key") else None


def is_secret(kind: str, value: str, *, literal: bool) -> bool:
    """Judge a value under a secret's name. It is `literal` where it cannot be a variable or a sentence's next word."""
    if len(value) < (3 if kind == "password" and literal else 6) or is_placeholder(value):
        return False
    value = value[:WINDOW]
    if is_all(_PATH, value):
        return False
    if " " in value:  # A passphrase, unless it is a label or a message.
        return literal and kind == "password" and "password" not in value.lower()
    if kind == "credential" and not literal and (len(value) < 16 or is_all("[0-9a-f]{40}", value)):
        return False  # "Fixed auth: 3f78685"
    if literal and kind in _SURE_KINDS:
        return True
    return max(value) <= "\u052f" and not is_all(_WORDS, value) and (literal or not is_all(_CODE, value))


def by_name(text: str, lower: str) -> Iterator[Secret]:
    for hint in _NAME_HINTS:
        at = lower.find(hint)
        while at >= 0:
            after = at + len(hint)
            match = regex(_ASSIGNMENT).match(text, after)
            if match and (secret := _assigned_value(text, match)):
                yield secret
                after = secret.end
            at = lower.find(hint, after)
    if not text.isascii() and any(word in text for word in _CJK_PASSWORDS):
        for match in regex(_CJK_ASSIGNMENT).finditer(text):
            if is_secret("password", match[1], literal=False):
                yield Secret("password", *match.span(1))


def _assigned_value(text: str, match: re.Match[str]) -> Secret | None:
    sign, quote, name_end, start = match["sign"], match["quote"], match.start("sign"), match.end()
    before = text[max(0, name_end - NAME_LIMIT) : name_end]
    lead = before.rstrip(_NAME_CHARACTERS)
    name = before[len(lead) :]
    # A space alone assigns only after a flag or a variable's name. Most hints in prose end here.
    if sign == " " and not (name.startswith("--") or ("_" in name and (name.isupper() or name.startswith("aws_")))):
        return None
    kind = kind_of_name(f"api_{name}" if lead.lower().endswith("api ") else name)
    if kind is None or lead.endswith(MARK) or (lead.endswith("${") and sign.startswith(":")):
        return None

    if sign == "=" and lead.endswith(";") and not quote and (braced := read_at(_BRACED, text, start, start + 64)):
        return None if MARK in braced else Secret(kind, start, start + len(braced))

    extent = _extent(lead, sign, quote)
    value = whole = read_at(extent, text, start, start + WINDOW)
    in_sentence = sign in (" is ", " was ") or (sign == " " and not name.startswith("--"))
    if quote:
        literal = len(whole) == WINDOW or text.startswith(quote, start + len(whole))
        if not literal:
            value = whole.partition(" ")[0]
        if is_all(r"[),;\]}+.%]\D*", value):  # The quote ended a string, as in input("Password: ").
            return None
        literal = literal and not in_sentence and quote != "`"
    else:
        if not whole.startswith(("{", "<")):
            value = whole.rstrip(".,;:)]}>")
        end = start + len(value)
        literal = not in_sentence and _is_literal(lead, name, sign, value, text[end : end + 1])
    if in_sentence and not regex(r"[A-Za-z]\d|\d[A-Za-z!@#]").search(value):
        return None
    judged_as = "secret" if kind == "token" and sign == "=" and name.isupper() else kind
    if not is_secret(judged_as, value, literal=literal):
        return None
    if len(whole) == WINDOW:
        value = read_at(extent, text, start, len(text))
    return Secret(kind, start, start + len(value))


def _extent(lead: str, sign: str, quote: str | None) -> str:
    """The pattern for a value, by the syntax around its name."""
    if quote:
        return rf"(?:(?!{re.escape(quote)})(?:\\.|[^\n]))*"
    if sign == ">":
        return r"[^<\n]*"
    if sign == "=" and lead.endswith(";"):  # ODBC and JDBC
        return rf"(?:(?!;){CHAR})*"
    if sign == "=" and lead.endswith(("?", "&")):  # A query
        return rf"(?:(?![&#)]){CHAR})*"
    # A comma or the like may be part of a password, unless another assignment follows it.
    return rf"(?:(?![,;&]\w{{1,30}}=|\)\.){CHAR})*"


def _is_literal(lead: str, name: str, sign: str, value: str, following: str) -> bool:
    """Whether an unquoted value is data, as opposed to code or prose."""
    if sign == "=" and name.isupper():  # An environment
        return not is_all(r"(?:os|process|settings|config|self)\..*|[a-z_]+\(.*|[A-Z]+(?:_[A-Z]+)+", value)
    if is_all(_CODE, value):
        return False
    if sign == "=":  # A connection string, unless it is a keyword argument.
        return following not in (",", ")") and not is_all(r"[a-z]*(?:_[a-z]+)+", value)
    if sign == ": ":  # YAML, if the pair has a line to itself and the value is no type.
        return not lead.rpartition("\n")[2].strip(" -") and following in "\r\n" and (value.islower() or name.isupper())
    return sign == ">" or "value" in sign or (name.startswith("--") and not is_all(_PROSE_AFTER_FLAG, value))
