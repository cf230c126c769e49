"""Secrets known by their place: in a URL, a header or a command."""

from collections.abc import Iterator

from handoff.gateway.redaction.patterns import CHAR, Secret, is_placeholder, regex

_ARGUMENT = rf"(?:\"([^\"\n]{{1,200}})\"|'([^'\n]{{1,200}})'|({CHAR}+))"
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
    rf"(?:\"[^\s:\"]{{0,64}}:([^\"\n]{{1,200}})\"|'[^\s:']{{0,64}}:([^'\n]{{1,200}})'|[\w.@$-]{{1,64}}:({CHAR}+))"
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


def by_place(text: str, lower: str) -> Iterator[Secret]:
    for hint, kind, pattern in _PLACES:
        if hint in lower:
            for match in regex(pattern).finditer(text):
                if not is_placeholder(match[group := match.lastindex or 0]):
                    yield Secret(kind, *match.span(group))
    if "cookie" in lower:
        for header in regex(_COOKIES).finditer(text):
            for match in regex(_COOKIE).finditer(text, *header.span(1)):
                if not is_placeholder(match[1]):
                    yield Secret("cookie", *match.span(1))
