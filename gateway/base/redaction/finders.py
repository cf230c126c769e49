"""Finding secrets by their shape, as vendors' tokens, or by their place in a URL, a header or a command."""

import re
from collections.abc import Iterator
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
    r"|[a-z\d]+-(?:managed|provided|generated)|placeholder"
    r"|(?:(?:sha|base|oauth|utf|aes|argon|pbkdf|md|ed|[ehr]s|x)-?\d{1,5}(?:id|url|\.\d)?|\d{1,4}-(?:bit|byte|char))"
    r"(?:-[a-z]+)?"
)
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
    r"|(?:dckr_pat_|hv[sb]\.|ATATT3|AGE-SECRET-KEY-1|sb_secret_)[\w=-]{24,}|\d{8,10}:AA[\w-]{33,}"
    r"|(?:ops_eyJ|glc_eyJ|sntry[su]_|ABSK|bedrock-api-key-|BBDC-|ATBB|CLOJARS_|cf(?:at|ut|k)_|NRAK-|ph[xsra]_|PMA[KT]-"
    r"|rubygems_|sq[uap]_|sq0(?:atp|csp)-|sbp_v0_|tgp_v1_|vc[pkiar]_|jina_|sgp_|dp\.(?:pt|st|sa|ct)\.|pscale_|figd_|nfp_"
    r"|xkeysib-|pcsk_|tskey-)(?=[\w.-]{0,24}?[^\W_]{16})(?=[A-Za-z_.+/-]{0,40}\d)[\w.+/-]{21,}[\w+/]=*",
}
# A token may follow an escaped line break or a percent escape, but not the middle of a word.
_TOKEN_START = r"(?:(?<![^\W_])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_SHAPE = _TOKEN_START + "(?:" + "|".join(f"(?P<{kind}>{shape})" for kind, shape in _SHAPES.items()) + ")"
# A quicker test of a run: it goes word by word, and without groups most shapes are ruled out by one character.
_ANY_SHAPE = r"(?:(?<=\\)[nrt]|(?<=%)..|(?:[^\W_]*+[\W_])*?)(?:" + "|".join(_SHAPES.values()) + ")"
_TOKEN_BYTES = bytes(120 if chr(byte).isalnum() or chr(byte) in "_-.~/+=:" else 32 for byte in range(256))
SHORTEST_TOKEN = b"x" * 20


KEY_EDGE = r"-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_KEY_GAP = r"(?:[\s\"',>#]|\\{1,4}[nr]){0,80}"
KEY_FIELD = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,80}"
_KEY_DATA = r"(?=[a-z0-9+/]{0,40}[A-Z])[A-Za-z0-9+/]{16}(?:[A-Za-z0-9+/=]|\\/)*"
KEY_LAST = r"(?![A-Z]?[a-z]+\b(?!=))[A-Za-z0-9+/=]{2,15}(?=[\r\n\\\"']|$)"
KEY_BODY = rf"(?:{_KEY_GAP}{KEY_FIELD}\b(?=[\r\n\\])){{0,4}}(?:{_KEY_GAP}{_KEY_DATA})+(?:{_KEY_GAP}{KEY_LAST})?"
KEY_REST = rf"[A-Za-z0-9+/=]*(?:{KEY_BODY})?(?:[\sA-Za-z0-9+/=]{{0,20}}(?=-+ ?END){KEY_EDGE})?"
_ARGUMENT = rf"(?:\"([^\"\n]{{1,200}})\"|'([^'\n]{{1,200}})'|({CHAR}+))"
_OPTIONS = r"(?: [^\s|;&]{1,64}){0,10}?"
# The last "@" ends the password, since people do not escape the ones inside it.
_URL_PASSWORD = (
    r"://(?:\[REDACTED:\w+\]|[^\s:/\"'\[]){0,128}:(?!\d{1,5}[/?#,])"
    r"((?:[^\s/\"`]|(?<!:)/(?!/)){1,256}?)@(?![^\s/\"',]{0,64}@|\w{0,32}[#!^*&][^\s\"',]{0,32}@)"
)
_SIGNED_QUERY = (
    r"=(?i:(?<=[?&](?:sig|key|jwt)=)|(?<=[?&]code=)|(?<=[?&]signature=)|(?<=[?&]x-amz-signature=)"
    r"|(?<=[?&]x-goog-signature=))(?=[\w%+/.~-]{0,64}[A-Z]|[a-f0-9]{32})([\w%+/=.~-]{20,})"
)
_AUTHORIZATION = (
    r"(?i:authorization[\\\"'\]]{0,3} ?[:=,] ?[\\\"']{0,3}(?:bearer|basic|token|[a-z]{2,12}(?= (?=\w{12})\w{0,40}\d)))"
    r" +(?!(?:tokens?|auth[a-z]*|header|scheme|credentials|instead)\b(?![\w.+/=~-]{2}))([\w.+/=~-]{6,})"
)
_CURL_USER = (
    r"-(?<=\s-)(?:[a-zA-Z]{0,4}u ?|-(?:proxy-)?user[ =])(?!\d+:\d+\s)"
    rf"(?:\"[^\s:\"]{{0,64}}:([^\"\n]{{1,200}})\"|'[^\s:']{{0,64}}:([^'\n]{{1,200}})'|[\w.@$-]{{1,64}}:({CHAR}+))"
)
# By a character that they need, which is quick to rule out: a lower-case hint, the kind, and a pattern whose last
# group is the secret.
_PLACES = {
    "@": (
        ("://", "password", _URL_PASSWORD),
        ("://", "token", r"://([a-f0-9]{32,64})@"),
        ("@tcp(", "password", r"\b\w{1,64}:([^\s:]{1,128})@tcp\("),
        ("jdbc:oracle:", "password", r"jdbc:oracle:\w{1,8}:\w{1,64}/([^\s@]{1,128})@"),
    ),
    "/": (
        ("hooks.slack.com/", "slack_webhook", r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{24,})"),
        ("/api/webhooks/", "webhook", r"/api/webhooks/\d{10,24}/([\w-]{40,})"),
        ("office.com/webhook", "webhook", r"office\.com/webhook(?:b2)?/([\w@/-]{72,})"),
    ),
    "=": (("=", "token", _SIGNED_QUERY),),
    ":": ((":$", "password", r":\$(?<=\w:\$)(?:apr1|2[aby]|[156y])\$([\w./$=]{20,})"),),
    "-": (
        ("private-lines: ", "private_key", r"Private-Lines: \d{1,3}\r?\n([\w+/=]{16,}(?:\r?\n[\w+/=]++(?!-))*)"),
        ("curl", "password", _CURL_USER),
        ("mysql", "password", rf"mysql(?:dump|admin)?{_OPTIONS} -p{_ARGUMENT}"),
        ("sshpass", "password", rf"sshpass -p ?{_ARGUMENT}"),
        ("redis-cli", "password", rf"redis-cli{_OPTIONS} -a {_ARGUMENT}"),
        ("docker login", "password", rf"docker login{_OPTIONS} -p {_ARGUMENT}"),
    ),
    "'": (
        ("password '", "password", r"(?:PASSWORD|(?:with|encrypted|login) password) '([^'\n]{1,200})'"),
        ("identified by", "password", r"(?:IDENTIFIED BY|' identified by) '([^'\n]{1,200})'"),
    ),
}
_BEARER = r"(?i:bearer) +(?=[A-Za-z._-]{0,64}\d)([\w.+/=~-]{16,})"
_COOKIES = r"(?i:cookie)[\\\"']{0,3}: ?[\\\"']{0,3}((?:[\w.-]{1,64}=[^\s;\"'`\\]*(?:; ?)?)+)"
_COOKIE = r"(?<![\w.-])(?!(?i:path|domain|expires|max-age|samesite)=)[\w.-]{1,64}=([!-:<-~]{8,})"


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


def by_shape(text: str, plain: bytes) -> Iterator[Secret]:
    # Prose has hardly any unbroken run as long as a token, so the big pattern sees little of it.
    runs = plain.translate(_TOKEN_BYTES) + b" "
    end = 0
    while (start := runs.find(SHORTEST_TOKEN, end)) >= 0:
        end = runs.find(b" ", start)
        if not plain[start:end].strip(b"-=_+"):  # A rule under a heading or in a table.
            continue
        if not regex(_ANY_SHAPE).match(text, start, end):
            continue
        for match in regex(_SHAPE).finditer(text, start, end):
            # A would-be JWT matches even when it fails, or each "eyJ" in it would be read to the end again.
            if match["no_jwt"] is None and len(set(match[0][-16:])) > 2:  # "ghp_xxxx…" is an example.
                yield Secret(match.lastgroup or "token", *match.span())


def private_keys(text: str) -> Iterator[Secret]:
    if "PRIVATE KEY" not in text:
        return
    edges = list(regex(KEY_EDGE).finditer(text))
    for edge, following in zip(edges, [*edges[1:], None], strict=False):
        if edge[1] == "END":
            continue
        limit = following.start() if following else len(text)
        # Between two edges anything may decorate the lines: a diff, line numbers, a log prefix.
        if following and following[1] == "END" and regex(_KEY_DATA).search(text, edge.end(), limit):
            yield Secret("private_key", edge.start(), following.end())
        elif body := regex(KEY_BODY).match(text, edge.end(), limit):
            yield Secret("private_key", edge.start(), body.end())


def by_place(text: str, lower: str) -> Iterator[Secret]:
    for needed in _PLACES:
        if needed in text:
            for hint, kind, pattern in _PLACES[needed]:
                if hint in lower:
                    yield from last_groups(kind, regex(pattern).finditer(text))
    if "authorization" in lower:
        yield from last_groups("authorization", _at_each("authorization", _AUTHORIZATION, text, lower))
    if "bearer " in lower:
        yield from last_groups("authorization", _at_each("bearer ", _BEARER, text, lower))
    if "cookie" in lower:
        for header in _at_each("cookie", _COOKIES, text, lower):
            yield from last_groups("cookie", regex(_COOKIE).finditer(text, *header.span(1)))


def last_groups(kind: str, matches: Iterator[re.Match[str]]) -> Iterator[Secret]:
    for match in matches:
        if not is_placeholder(match[group := match.lastindex or 0]):
            yield Secret(kind, *match.span(group))


def _at_each(hint: str, pattern: str, text: str, lower: str) -> Iterator[re.Match[str]]:
    """The matches of a pattern that starts with `hint` in any case. A search that ignores case is far slower."""
    end = 0
    while (at := lower.find(hint, end)) >= 0:
        end = at + 1
        if match := regex(pattern).match(text, at):
            end = match.end()
            yield match
