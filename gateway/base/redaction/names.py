"""Which names say that their value is a secret."""

from functools import lru_cache
from typing import NamedTuple

from handoff.gateway.base.redaction.finders import regex
from handoff.gateway.base.redaction.languages import in_english

NAME_HINTS = ("pass", "pw", "secret", "token", "key", "auth", "credential", "psk")
NAME_LIMIT = 64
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
_NAME_SUFFIX = r"(?:_?\d+|_(?:prod|production|staging|dev|test|live|old|new|value|b64|base64|confirm(?:ation)?))$"
_PUBLIC_NAME = (
    r"(?:^|_)(?:page|next|continuation|cursor|pagination|sync|resume|idempotency|public|publishable|cache|primary|"
    r"partition|sort|object|s3|gpg|eos|bos|pad|unk|sep|cls|mask|start|end|stop)_?(?:token|key)$"
    r"|^(?:is|has|use|no|require|show|hide|ask|invalid)_|(?:^|_)existing_(?:\w+_)?secret(?:_key)?$"
)
_MAYBE_PASSWORD = r"^pass$|(?:^|_)(?:pw|psk|passwords|passcode|requirepass|masterauth)$"
# An action, or a field that holds the name of a Kubernetes secret.
_DOUBTFUL_NAME = (
    r"^(?:reset|forgot|change)_"
    r"|(?:^|_)(?:pull|tls|ca|cert|certificate|external|sealed|k8s|kubernetes|password|credentials?)_secret$"
)


class Name(NamedTuple):
    kind: str
    doubtful: bool = False


@lru_cache(maxsize=1024)
def meaning_of(name: str) -> Name | None:
    words = regex(r"(?<=[a-z0-9])(?=[A-Z])|[\W_]+").sub("_", in_english(name)).lower().strip("_")
    if not any(hint in words for hint in NAME_HINTS):
        return None
    words = regex(_NAME_SUFFIX).sub("", words)
    if regex(_PUBLIC_NAME).search(words):
        return None
    for kind, ending in _NAME_ENDS.items():
        if regex(f"(?:{ending})$").search(words):
            return Name(kind, regex(_DOUBTFUL_NAME).search(words) is not None)
    if regex(_MAYBE_PASSWORD).search(words):
        return Name("password", doubtful=True)
    # STRIPE_KEY is likely a secret, and sort_key is not.
    return Name("key") if name.isupper() and words.endswith("_key") else None
