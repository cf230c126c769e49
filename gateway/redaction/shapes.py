"""Secrets with a shape of their own: vendors' tokens, and private keys."""

from collections.abc import Iterator

from handoff.gateway.redaction.patterns import Secret, regex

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
SHORTEST_TOKEN = b"x" * 20


def by_shape(text: str, plain: bytes) -> Iterator[Secret]:
    # Prose has hardly any unbroken run as long as a token, so the big pattern sees little of it.
    runs = plain.translate(_TOKEN_BYTES) + b" "
    end = 0
    while (start := runs.find(SHORTEST_TOKEN, end)) >= 0:
        end = runs.find(b" ", start)
        if not plain[start:end].strip(b"-=_+"):  # A rule under a heading or in a table.
            continue
        for match in regex(_SHAPE).finditer(text, start, end):
            # A would-be JWT matches even when it fails, or each "eyJ" in it would be read to the end again.
            if match["no_jwt"] is None and len(set(match[0][-16:])) > 2:  # "ghp_xxxx…" is an example.
                yield Secret(match.lastgroup or "token", *match.span())


KEY_EDGE = r"-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_KEY_GAP = r"(?:[\s\"',>#]|\\{1,4}[nr]){0,80}"
KEY_FIELD = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,80}"
_KEY_DATA = r"(?=[a-z0-9+/]{0,40}[A-Z])[A-Za-z0-9+/]{16}(?:[A-Za-z0-9+/=]|\\/)*"
KEY_LAST = r"(?![A-Z]?[a-z]+\b(?!=))[A-Za-z0-9+/=]{2,15}(?=[\r\n\\\"']|$)"
KEY_BODY = rf"(?:{_KEY_GAP}{KEY_FIELD}\b(?=[\r\n\\])){{0,4}}(?:{_KEY_GAP}{_KEY_DATA})+(?:{_KEY_GAP}{KEY_LAST})?"
KEY_REST = rf"[A-Za-z0-9+/=]*(?:{KEY_BODY})?(?:[\sA-Za-z0-9+/=]{{0,20}}(?=-+ ?END){KEY_EDGE})?"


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
