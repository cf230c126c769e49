"""Finds secrets in text and takes them out of JSON-like values.

This runs on every write and in hooks. So it imports only the standard library, compiles a pattern when it is first
needed, and tries a pattern only after a literal hint. Every repeat is bounded or consumes what it read, which keeps
time linear. A secret is known by its shape or by the name it is given, never by entropy alone: handoffs are full of
hashes and ids that must survive.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

__all__ = ["Redaction", "Secret", "find_secrets", "redact", "redact_pieces", "redact_text"]


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


class Redaction(NamedTuple):
    path: str
    kind: str
    line: int


def find_secrets(text: str) -> list[Secret]:
    """The secret values in `text`, sorted and not overlapping."""
    found = _scan(text)
    if not found:
        return found
    # Taking one secret out can uncover another that was glued to it.
    for _ in range(_ROUNDS):
        if not (uncovered := _scan(_replace(text, found))):
            return found
        found = _merge([*found, *_before_replacing(found, uncovered)])
    return [Secret("secret", 0, len(text))]  # Only text built for the purpose gets here.


def redact_text(text: str) -> str:
    """`text` with each secret replaced by `[REDACTED:<kind>]`."""
    return _replace(text, find_secrets(text))


def redact(value: Any) -> tuple[Any, list[Redaction]]:
    """A copy of a JSON-like value without its secrets, and where they were."""
    walk = _Walk()
    return walk.visit(value, "", ""), walk.redactions


def redact_pieces(pieces: Sequence[str], reach: int) -> list[str]:
    """For pieces of one text that were each redacted alone. It looks `reach` characters beyond the outer seams."""
    text, ends = "".join(pieces), list(accumulate(map(len, pieces)))
    start, stop = max(0, ends[0] - reach), len(text) - len(pieces[-1]) + reach
    found = [Secret(kind, start + at, start + end) for kind, at, end in find_secrets(text[start:stop])]
    cuts: list[list[Secret]] = [[] for _ in pieces]
    for kind, at, end in _merge([*_remainders(text, start, stop, set(ends)), *found]):
        last = bisect_left(ends, end)
        for index in range(bisect_right(ends, at), last + 1):
            begins = ends[index] - len(pieces[index])
            # The mark goes in the last piece, which is the one that a stream has yet to carry.
            cuts[index].append(Secret(kind if index == last else "", max(at - begins, 0), end - begins))
    return [_replace(piece, secrets) for piece, secrets in zip(pieces, cuts, strict=True)]


_MARK = "[REDACTED:"
_ROUNDS = 6


def _remainders(text: str, start: int, stop: int, seams: set[int]) -> Iterator[Secret]:
    """The rest of each secret whose start was already replaced. It has no kind, as it needs no second mark."""
    for mark in _re(r"\[REDACTED:(\w{1,32})\]").finditer(text, start, stop):
        if mark[1] == "private_key":
            rest = _read(_KEY_REST, text, mark.end(), stop)
        elif mark.end() in seams:
            rest = _read(rf"(?:(?!\[REDACTED:){_CHAR})*", text, mark.end(), stop).rstrip(".,;:!?)]}>")
        else:
            continue
        if rest:
            yield Secret("", mark.end(), mark.end() + len(rest))


def _scan(text: str) -> list[Secret]:
    # One byte for each character, so that offsets agree; str.lower() does not promise that.
    plain = text.encode("ascii", "replace")
    lower = plain.lower().decode()
    found = [*_private_keys(text), *_shaped(text, plain), *_placed(text, lower), *_assigned(text, lower)]
    # A mark has a colon, but is no user and password.
    return _merge([secret for secret in found if not text.endswith(_MARK, 0, secret.start)]) if found else found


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
        mark_ends.append(start - shifts[-1] + len(f"{_MARK}{kind}]"))
        shifts.append(end - mark_ends[-1])
    for kind, start, end in found:
        yield Secret(kind, start + shifts[bisect_right(mark_ends, start)], end + shifts[bisect_right(mark_ends, end)])


def _replace(text: str, secrets: list[Secret]) -> str:
    parts, done = [], 0
    for kind, start, end in secrets:
        parts.append(f"{text[done:start]}{_MARK}{kind}]" if kind else text[done:start])
        done = end
    return "".join(parts) + text[done:]


@cache
def _re(pattern: str) -> re.Pattern[str]:
    # In ASCII mode, CJK text that is glued to a secret is not part of its word.
    return re.compile(pattern, re.ASCII)


def _is(pattern: str, text: str) -> bool:
    return _re(pattern).fullmatch(text) is not None


def _read(pattern: str, text: str, start: int, end: int) -> str:
    match = _re(pattern).match(text, start, end)
    return match[0] if match else ""


# Secrets with a shape of their own

_SHAPES = {
    "handoff_token": r"hof_[\w-]{43,}",
    "share_link": r"ho[sr]_[\w-]{43,}",
    "aws_key": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![^\W_])",
    "google_key": r"AIza[\w-]{35,}|GOCSPX-[\w-]{24,}|ya29\.[\w-][\w.-]{30,}|1//0[\w-]{40,}",
    "azure_secret": r"[\w~.-]{3}\dQ~[\w~.-]{31,}|[^\W_]{52}JQQJ9[^\W_]{19,}",
    "anthropic_key": r"sk-ant-[a-z]{2,8}\d\d-[\w-]{16,}|sk-ant-(?=[a-z-]{0,20}[A-Z\d])[\w-]{20,}",
    "openai_key": r"sk-(?:proj|svcacct|admin)-(?=[a-z-]{0,20}[A-Z\d])[\w-]{20,}|sk-[^\W_]{20}[\w-]*",
    "huggingface_token": r"hf_[^\W_]{30,}",
    "model_key": r"(?:xai-|gsk_|pplx-|r8_|csk-|sk-or-v1-|tvly-(?:dev-)?)[^\W_]{30,}"
    r"|(?:nvapi-|lsv2_[ps][tk]_)[\w-]{40,}",
    "github_token": r"gh[pousr]_[^\W_]{20,}|github_pat_[^\W_]{20}\w*",
    "gitlab_token": r"gl(?:pat|dt|rt|cbt|ptt|ft|oas|soat|imt|agent)-[\w-]{20,}(?:\.\w\w\.\w{9,})?",
    "slack_token": r"(?:xox[abceoprs]|xapp)-\d[\w-]{15,}",
    "stripe_key": r"[sr]k_(?:live|test)_[^\W_]{16,}|whsec_[A-Za-z0-9+/]{24,}=*",
    "npm_token": r"npm_[^\W_]{36,}",
    "pypi_token": r"pypi-Ag[\w-]{40,}",
    "sendgrid_key": r"SG\.[\w-]{16,32}\.[\w-]{32,}",
    "jwt": r"eyJ[\w-]{8,}(?:\.[\w-]*\.[\w-]+\.[\w-]+\.[\w-]{16,}|\.[\w-]{3,}\.[\w-]*|(?P<no_jwt>))",
    "token": r"(?:do[opr]_v1_|shp(?:at|ss|ca)_|lin_api_|ntn_|sbp_|dapi|glsa_)[^\W_]{32}[\w-]*"
    r"|(?:dckr_pat_|hv[sb]\.|ATATT3|AGE-SECRET-KEY-1|sb_secret_)[\w=-]{24,}|\d{8,10}:AA[\w-]{33,}",
}
# A token may follow an escaped line break or a percent escape, but not the middle of a word.
_TOKEN_START = r"(?:(?<![^\W_])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_SHAPE = _TOKEN_START + "(?:" + "|".join(f"(?P<{kind}>{shape})" for kind, shape in _SHAPES.items()) + ")"
_TOKEN_BYTES = bytes(120 if chr(byte).isalnum() or chr(byte) in "_-.~/+=:" else 32 for byte in range(256))
_SHORTEST_TOKEN = b"x" * 20


def _shaped(text: str, plain: bytes) -> Iterator[Secret]:
    # Prose has hardly any unbroken run as long as a token, so the big pattern sees little of it.
    runs = plain.translate(_TOKEN_BYTES) + b" "
    end = 0
    while (start := runs.find(_SHORTEST_TOKEN, end)) >= 0:
        end = runs.find(b" ", start)
        for match in _re(_SHAPE).finditer(text, start, end):
            # A would-be JWT matches even when it fails, or each "eyJ" in it would be read to the end again.
            if match["no_jwt"] is None and len(set(match[0][-16:])) > 2:  # "ghp_xxxx…" is an example.
                yield Secret(match.lastgroup or "token", *match.span())


_KEY_EDGE = r"-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_KEY_GAP = r"(?:[\s\"',>#]|\\{1,4}[nr]){0,80}"
_KEY_FIELD = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,80}"
_KEY_DATA = r"(?=[a-z0-9+/]{0,40}[A-Z])[A-Za-z0-9+/]{16}(?:[A-Za-z0-9+/=]|\\/)*"
_KEY_LAST = r"(?![A-Z]?[a-z]+\b(?!=))[A-Za-z0-9+/=]{2,15}(?=[\r\n\\\"']|$)"
_KEY_BODY = rf"(?:{_KEY_GAP}{_KEY_FIELD}\b(?=[\r\n\\])){{0,4}}(?:{_KEY_GAP}{_KEY_DATA})+(?:{_KEY_GAP}{_KEY_LAST})?"
_KEY_REST = rf"[A-Za-z0-9+/=]*(?:{_KEY_BODY})?(?:[\sA-Za-z0-9+/=]{{0,20}}(?=-+ ?END){_KEY_EDGE})?"


def _private_keys(text: str) -> Iterator[Secret]:
    if "PRIVATE KEY" not in text:
        return
    edges = list(_re(_KEY_EDGE).finditer(text))
    for edge, following in zip(edges, [*edges[1:], None], strict=False):
        if edge[1] == "END":
            continue
        limit = following.start() if following else len(text)
        # Between two edges anything may decorate the lines: a diff, line numbers, a log prefix.
        if following and following[1] == "END" and _re(_KEY_DATA).search(text, edge.end(), limit):
            yield Secret("private_key", edge.start(), following.end())
        elif body := _re(_KEY_BODY).match(text, edge.end(), limit):
            yield Secret("private_key", edge.start(), body.end())


# Secrets known by their place

# A character of an unquoted value. CJK text, a closing quote and an escape all end one.
_CHAR = r"(?:[!#-&(-\[\]-_a-~\xa1-\u052f]|[\"'](?=\w)|\\(?![nrt\"'\\]))"
_ARGUMENT = rf"(?:\"([^\"\n]{{1,200}})\"|'([^'\n]{{1,200}})'|({_CHAR}+))"
_OPTIONS = r"(?: [^\s|;&]{1,64}){0,10}?"
# The last "@" ends the password, since people do not escape the ones inside it.
_URL_PASSWORD = (
    r"://(?:\[REDACTED:\w+\]|[^\s:/\"'\[]){0,128}:(?!\d{1,5}[/?#,])"
    r"((?:[^\s/\"`]|(?<!:)/(?!/)){1,256}?)@(?![^\s/\"',]{0,64}@|\w{0,32}[#!^*&][^\s\"',]{0,32}@)"
)
_SIGNED_QUERY = (
    r"[?&](?i:sig|(?:x-amz-|x-goog-)?signature|key|code|jwt)=(?=[\w%+/.~-]{0,64}[A-Z]|[a-f0-9]{32})([\w%+/=.~-]{20,})"
)
_AUTHORIZATION = (
    r"(?i:authorization[\\\"'\]]{0,3} ?[:=,] ?[\\\"']{0,3}(?:bearer|basic|token|[a-z]{2,12}(?= (?=\w{12})\w{0,40}\d)))"
    r" +(?!(?:tokens?|auth[a-z]*|header|scheme|credentials|instead)\b(?![\w.+/=~-]{2}))([\w.+/=~-]{6,})"
)
_CURL_USER = (
    r"\s(?:-[a-zA-Z]{0,4}u ?|--(?:proxy-)?user[ =])(?!\d+:\d+\s)"
    rf"(?:\"[^\s:\"]{{0,64}}:([^\"\n]{{1,200}})\"|'[^\s:']{{0,64}}:([^'\n]{{1,200}})'|[\w.@$-]{{1,64}}:({_CHAR}+))"
)
# A lower-case hint, the kind, and a pattern whose last group is the secret.
_PLACES = (
    ("://", "password", _URL_PASSWORD),
    ("://", "token", r"://([a-f0-9]{32,64})@"),
    ("@tcp(", "password", r"\b\w{1,64}:([^\s:]{1,128})@tcp\("),
    ("jdbc:oracle:", "password", r"jdbc:oracle:\w{1,8}:\w{1,64}/([^\s@]{1,128})@"),
    ("hooks.slack.com/", "slack_webhook", r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{24,})"),
    ("/api/webhooks/", "webhook", r"/api/webhooks/\d{10,24}/([\w-]{40,})"),
    ("=", "token", _SIGNED_QUERY),
    ("authorization", "authorization", _AUTHORIZATION),
    ("bearer ", "authorization", r"(?i:bearer) +(?=[A-Za-z._-]{0,64}\d)([\w.+/=~-]{16,})"),
    ("curl", "password", _CURL_USER),
    ("mysql", "password", rf"mysql(?:dump|admin)?{_OPTIONS} -p{_ARGUMENT}"),
    ("sshpass", "password", rf"sshpass -p ?{_ARGUMENT}"),
    ("redis-cli", "password", rf"redis-cli{_OPTIONS} -a {_ARGUMENT}"),
    ("docker login", "password", rf"docker login{_OPTIONS} -p {_ARGUMENT}"),
    ("password '", "password", r"(?:PASSWORD|(?:with|encrypted|login) password) '([^'\n]{1,200})'"),
    ("identified by", "password", r"(?:IDENTIFIED BY|' identified by) '([^'\n]{1,200})'"),
)
_COOKIES = r"(?i:cookie)[\\\"']{0,3}: ?[\\\"']{0,3}((?:[\w.-]{1,64}=[^\s;\"'`\\]*(?:; ?)?)+)"
_COOKIE = r"(?<![\w.-])(?!(?i:path|domain|expires|max-age|samesite)=)[\w.-]{1,64}=([!-:<-~]{8,})"


def _placed(text: str, lower: str) -> Iterator[Secret]:
    for hint, kind, pattern in _PLACES:
        if hint in lower:
            for match in _re(pattern).finditer(text):
                if not _is_placeholder(match[group := match.lastindex or 0]):
                    yield Secret(kind, *match.span(group))
    if "cookie" in lower:
        for header in _re(_COOKIES).finditer(text):
            for match in _re(_COOKIE).finditer(text, *header.span(1)):
                if not _is_placeholder(match[1]):
                    yield Secret("cookie", *match.span(1))


# Secrets known by their name

_NAME_HINTS = ("pass", "pw", "secret", "token", "key", "auth", "credential")
_CJK_PASSWORDS = ("密码", "密碼", "口令", "密钥", "パスワード", "비밀번호")
_NAME_LIMIT = 64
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
_WINDOW = 256  # A value is judged by its start, so that rejecting many overlapping ones stays linear.


@lru_cache(maxsize=1024)
def _kind_of_name(name: str) -> str | None:
    words = _re(r"(?<=[a-z0-9])(?=[A-Z])|[\W_]+").sub("_", name).lower().strip("_")
    if not any(hint in words for hint in _NAME_HINTS):
        return None
    words = _re(_NAME_SUFFIX).sub("", words)
    if _re(_PUBLIC_NAME).search(words):
        return None
    for kind, ending in _NAME_ENDS.items():
        if _re(f"(?:{ending})$").search(words):
            return kind
    # STRIPE_KEY is likely a secret, and sort_key is not.
    return "key" if name.isupper() and words.endswith("_key") else None


def _is_placeholder(value: str) -> bool:
    return _MARK in value or _is(_PLACEHOLDER, value[:_WINDOW])


def _is_secret(kind: str, value: str, *, literal: bool) -> bool:
    """Judge a value under a secret's name. It is `literal` where it cannot be a variable or a sentence's next word."""
    if len(value) < (3 if kind == "password" and literal else 6) or _is_placeholder(value):
        return False
    value = value[:_WINDOW]
    if _is(_PATH, value):
        return False
    if " " in value:  # A passphrase, unless it is a label or a message.
        return literal and kind == "password" and "password" not in value.lower()
    if kind == "credential" and not literal and (len(value) < 16 or _is("[0-9a-f]{40}", value)):
        return False  # "Fixed auth: 3f78685"
    if literal and kind in _SURE_KINDS:
        return True
    return max(value) <= "\u052f" and not _is(_WORDS, value) and (literal or not _is(_CODE, value))


def _assigned(text: str, lower: str) -> Iterator[Secret]:
    for hint in _NAME_HINTS:
        at = lower.find(hint)
        while at >= 0:
            after = at + len(hint)
            match = _re(_ASSIGNMENT).match(text, after)
            if match and (secret := _assigned_value(text, match)):
                yield secret
                after = secret.end
            at = lower.find(hint, after)
    if not text.isascii() and any(word in text for word in _CJK_PASSWORDS):
        for match in _re(rf"(?:{'|'.join(_CJK_PASSWORDS)}) ?[:：=是为為は는]{{1,2}} ?[\"'`]?({_CHAR}+)").finditer(text):
            if _is_secret("password", match[1], literal=False):
                yield Secret("password", *match.span(1))


def _assigned_value(text: str, match: re.Match[str]) -> Secret | None:
    sign, quote, name_end, start = match["sign"], match["quote"], match.start("sign"), match.end()
    before = text[max(0, name_end - _NAME_LIMIT) : name_end]
    lead = before.rstrip(_NAME_CHARACTERS)
    name = before[len(lead) :]
    # A space alone assigns only after a flag or a variable's name. Most hints in prose end here.
    if sign == " " and not (name.startswith("--") or ("_" in name and (name.isupper() or name.startswith("aws_")))):
        return None
    kind = _kind_of_name(f"api_{name}" if lead.lower().endswith("api ") else name)
    if kind is None or lead.endswith(_MARK) or (lead.endswith("${") and sign.startswith(":")):
        return None

    if sign == "=" and lead.endswith(";") and not quote and (braced := _read(_BRACED, text, start, start + 64)):
        return None if _MARK in braced else Secret(kind, start, start + len(braced))

    extent = _extent(lead, sign, quote)
    value = whole = _read(extent, text, start, start + _WINDOW)
    in_sentence = sign in (" is ", " was ") or (sign == " " and not name.startswith("--"))
    if quote:
        literal = len(whole) == _WINDOW or text.startswith(quote, start + len(whole))
        if not literal:
            value = whole.partition(" ")[0]
        if _is(r"[),;\]}+.%]\D*", value):  # The quote ended a string, as in input("Password: ").
            return None
        literal = literal and not in_sentence and quote != "`"
    else:
        if not whole.startswith(("{", "<")):
            value = whole.rstrip(".,;:)]}>")
        end = start + len(value)
        literal = not in_sentence and _is_literal(lead, name, sign, value, text[end : end + 1])
    if in_sentence and not _re(r"[A-Za-z]\d|\d[A-Za-z!@#]").search(value):
        return None
    judged_as = "secret" if kind == "token" and sign == "=" and name.isupper() else kind
    if not _is_secret(judged_as, value, literal=literal):
        return None
    if len(whole) == _WINDOW:
        value = _read(extent, text, start, len(text))
    return Secret(kind, start, start + len(value))


def _extent(lead: str, sign: str, quote: str | None) -> str:
    """The pattern for a value, by the syntax around its name."""
    if quote:
        return rf"(?:(?!{re.escape(quote)})(?:\\.|[^\n]))*"
    if sign == ">":
        return r"[^<\n]*"
    if sign == "=" and lead.endswith(";"):  # ODBC and JDBC
        return rf"(?:(?!;){_CHAR})*"
    if sign == "=" and lead.endswith(("?", "&")):  # A query
        return rf"(?:(?![&#)]){_CHAR})*"
    # A comma or the like may be part of a password, unless another assignment follows it.
    return rf"(?:(?![,;&]\w{{1,30}}=|\)\.){_CHAR})*"


def _is_literal(lead: str, name: str, sign: str, value: str, following: str) -> bool:
    """Whether an unquoted value is data, as opposed to code or prose."""
    if sign == "=" and name.isupper():  # An environment
        return not _is(r"(?:os|process|settings|config|self)\..*|[a-z_]+\(.*|[A-Z]+(?:_[A-Z]+)+", value)
    if _is(_CODE, value):
        return False
    if sign == "=":  # A connection string, unless it is a keyword argument.
        return following not in (",", ")") and not _is(r"[a-z]*(?:_[a-z]+)+", value)
    if sign == ": ":  # YAML, if the pair has a line to itself and the value is no type.
        return not lead.rpartition("\n")[2].strip(" -") and following in "\r\n" and (value.islower() or name.isupper())
    return sign == ">" or "value" in sign or (name.startswith("--") and not _is(_PROSE_AFTER_FLAG, value))


# JSON-like values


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
                key = redacted = _replace(name, secrets)
                while key in clean or key in value:
                    clashes += 1
                    key = f"{redacted} ({clashes})"
            step = str(key)[:_NAME_LIMIT]  # Every value below repeats the path, so a long key would cost its square.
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
            if body := _re(rf"{_KEY_BODY}|{_KEY_LAST}").match(text):
                secrets = [Secret("private_key", *body.span())]
                secrets += [s._replace(start=max(s.start, body.end())) for s in self._find(text) if s.end > body.end()]
            self._key_lines += bool(body or not text.strip() or _re(_KEY_FIELD).match(text))
        if "PRIVATE KEY" in text and (edges := _re(_KEY_EDGE).findall(text)):
            self._in_key = edges[-1] == "BEGIN"
            self._key_lines += 1
        return secrets

    def _cut(self, text: str, secrets: list[Secret], path: str) -> str:
        if not secrets:
            return text
        breaks = [match.start() for match in _re("\n").finditer(text)]
        self.redactions += [Redaction(path, kind, bisect_left(breaks, start) + 1) for kind, start, _ in secrets]
        return _replace(text, secrets)


def _named(name: str, value: str, found: list[Secret]) -> list[Secret]:
    """The secrets in a string under a dictionary key, given those `found` in the string alone."""
    name = name[-_NAME_LIMIT:]
    kind = "cookie" if name.lower() in ("cookie", "set-cookie") else _kind_of_name(name)
    if kind is None or (found and found[0][1:] == (0, len(value))):
        return found
    if kind == "cookie" or (kind == "authorization" and " " in value):
        header = f"{kind}: "
        return [Secret(k, start - len(header), end - len(header)) for k, start, end in find_secrets(header + value)]
    return [Secret(kind, 0, len(value))] if _is_secret(kind, value.strip(), literal=True) else found
