"""Whether the value beside a secret's name is the secret, or code, prose or the name of where it is kept."""

from handoff.gateway.base.redaction.finders import WINDOW, is_all, is_placeholder, regex
from handoff.gateway.base.redaction.languages import PASSWORD

# Under these names even a plain word is a secret. A token or a key is as often a lexer's or a dictionary's.
_SURE_KINDS = ("password", "secret", "aws_secret", "api_key")
_PATH = (
    r"(?:~|\.{1,2})/.*|/(?:[a-z_.-]+\d?|Users|Volumes)(?:/[\w.@+ -]*)*|[A-Za-z]:(?:[\\/].*)?"
    r"|[\w./-]+\.(?:pem|key|json|txt|env)|[a-z_.-]+/[\w./-]+\.[a-z]{1,4}(?::\d+)?|https?://.*"
)
_CODE = (
    r"(?![\w.]{0,64}[A-Za-z]\d+[A-Za-z]{1,3}\d)"  # No identifier mixes letters and digits so finely.
    r"(?:[*&!@-]{0,2}[A-Za-z_]\w*(?:(?:\??\.|->|::)[A-Za-z_]\w*)*(?:!?[(\[<].*|(?:\??\.|->|::)[A-Za-z_]\w*!?)"
    r"|\w{0,30}(?:Token|_token|Key|_key|Auth|Credential|_credential|[a-z]Secret)[A-Za-z_]{0,16})"
    r"|\*?[(\[{].*|[A-Z]+(?:_[A-Z0-9]+)+|:\w+:?|@[a-z_]+|&?\w+\.[A-Z][A-Za-z]+\{.*|[A-Z]+-[A-Za-z]+\(.*"
)
_WORD = r"(?:[A-Z]?[a-z]{1,20}(?:[A-Z][a-z]{2,20}){0,6}|[A-Z]{1,20})"
_WORDS = rf"[_*]{{0,2}}{_WORD}(?:[_./:\\-]{{1,2}}(?:{_WORD}|v?\d{{1,2}})){{0,12}}[_:]{{0,2}}|#[0-9a-fA-F]{{6}}"
# Words of the trade that have digits in them.
_TERM = (
    r"(?i:k[38]s|i18n|l10n|a11y|e2e|1password|auth0|oauth-?2|web3|(?<![a-z\d])(?:[sr][23]|ec2|2fa)(?![a-z\d])"
    r"|base-?(?:32|58|64)|(?:sha|aes|rsa|[ehr]s)-?(?:128|256|384|512|2048|4096)|sha-?1|md5|argon2|pbkdf2|utf-?8"
    r"|(?:ed|x|curve)25519|secp256[kr]1|x\.?509|pkcs#?\d\d?|(?:u?int|float|bytes)(?:8|16|32|64))"
)
# What else mixes letters and digits: a commit, a ticket, a measure, a version, a date, a test, a file, an address, a
# resource's name, a type with its size, and a link.
_NO_PASSWORD = (
    r"[a-f\d]{7,10}|[a-f\d]{40}|[A-Z]+(?:-[A-Z]+)*-\d+(?:[,/-].*)?|[~<>≥+-]?\d[\d.,/x+-]*-?[A-Za-z]{1,10}(?:/[a-z]+)?"
    r"|[A-Za-z-]{0,12}[@^~]?\d+(?:\.[\dx]+)+.*|\d{4}-\d\d-.*|[Tt]est[A-Z_].*|.*\.[a-z]{1,6}(?:[:#].*)?"
    r"|[a-z]+\d{0,3}[a-z]?(?:[_/:=-]+(?:[a-z]+\d{0,3}[a-z]?|\d{1,3}))+|\w+ ?\(\d.*|.*\]\(.*|[A-Za-z]+=.*[^=]"
)


def _without_terms(value: str) -> str:
    return regex(_TERM).sub("term", value)


def is_code(value: str) -> bool:
    return is_all(_CODE, value) or is_all(_CODE, _without_terms(value))


def _is_words(value: str) -> bool:
    if not value.isascii():
        return max(value) > "\u052f" or is_all(r"[^\d@#$&]+", value)
    return is_all(_WORDS, _without_terms(value))


def _is_label(value: str) -> bool:
    """Whether it is a variable's name, or the word "password" as a form shows it in another language."""
    if is_all(r"(?:[A-Z]+_){1,6}(?:PASSWORD|SECRET|TOKEN|KEY)|(?:secret|api|access|private)_key(?:_base)?", value):
        return True
    return is_all(rf"(?:\D* )?{PASSWORD}(?:[ :]\D*)?", value)


def is_secret(kind: str, value: str, *, literal: bool) -> bool:
    """Judge a value under a secret's name. It is `literal` where it cannot be a variable or a sentence's next word."""
    if len(value) < (3 if kind == "password" and literal else 6) or is_placeholder(value):
        return False
    value = value[:WINDOW]
    if is_all(_PATH, value):
        return False
    if " " in value:  # A passphrase, unless it is a label or a message.
        return literal and kind == "password" and "password" not in value.lower() and not _is_label(value)
    if kind == "credential" and is_all(r"[a-z][a-z\d.+_-]*@[a-z.-]+", value):
        return False  # Whose they are.
    if kind == "credential" and not literal and (len(value) < 16 or is_all("[0-9a-f]{40}", value)):
        return False  # "Fixed auth: 3f78685"
    if literal and kind in _SURE_KINDS:
        return not _is_label(value)
    return not _is_words(value) and (literal or not is_code(value))


def looks_secret(kind: str, value: str) -> bool:
    """Judge a value whose name or place leaves doubt, so that it must look like a secret by itself."""
    value = value[:WINDOW]
    return (
        len(value) >= (6 if kind == "password" else 16)
        and regex(r"[A-Za-zА-я][!@#$%&*_-]?\d|\d[A-Za-z!@#]|[a-z][!#$%&][A-Z!#$%&]").search(value) is not None
        and is_secret(kind, value, literal=False)
        and not is_all(_NO_PASSWORD, value)
    )
