"""The words that name a password in languages other than English."""

from handoff.gateway.base.redaction.finders import regex

# Parts of those words, as they read in lower-case ASCII with "?" for any other letter. "pass" is an English hint too.
_ASCII_HINTS = (
    "kennwort",
    "wachtwoord",
    "senha",
    "contrasen",
    "clave",
    "parol",
    "eslo",
    "haslo",
    "salasana",
    "lozink",
    "gangskod",
)
_ACCENTED_HINTS = ("trase?a", "has?o", "?senord", "jelsz?", "?ifre")
# Parts of words in other scripts, as they are written.
_SCRIPT_HINTS = ("арол", "АРОЛ", "ωδικ", "оке", "люч")
CJK_PASSWORDS = ("密码", "密碼", "口令", "密钥", "パスワード", "비밀번호", "패스워드", "비번", "암호")
PASSWORD = (
    r"(?iu:passwort|kennwort|mot[ _-]de[ _-]passe|contrase(?:ña|na|nya)|senha|palavra-passe|wachtwoord|has[łl]o"
    r"|[hg]eslo|lösenord|passord|adgangskode|salasana|jelszó|lozinka|şifre(?:si)?|парол[ьа]|κωδικός πρόσβασης)"
)
# These also mean a key, a word or a code.
_MAYBE_PASSWORD = r"(?iu:(?<![a-z])(?:clave|parol[aăe])|κωδικός)"
_ENGLISH = ((PASSWORD, "password"), (_MAYBE_PASSWORD, "pw"), ("(?iu:токен)", "token"), ("(?iu:ключ)", "key"))
IS = "is|was|is now|ist|lautet|est|es|è|é|to|je|är|er|on|este"
FOR = "for|of|to|on|in|für|von|vom|zum|de[sl]?|d[aiou]|pour|para|per|voor|van|dla|pro|för|till?|для|от|к"
LOGIN = (
    r"(?iu:credentials?|creds|log-?ins?|account|/ ?(?:pass(?:word|wort)?|pwd?)|zugang(?:sdaten)?|anmeldedaten"
    r"|identifiants?|credencia(?:les|is)|credenziali|inloggegevens|логин|доступы?|данные|/ ?пароль)"
)
# UTF-8 bytes that start no letter of those languages: ASCII, later bytes, and the first of punctuation and emoji.
_NO_LETTER = bytes(range(0xC3)) + b"\xe2\xef\xf0"


def hints_in(text: str, lower: str) -> list[tuple[str, str]]:
    """The hints that occur, each with the form of the text that it occurs in."""
    hints = []
    for hint in _ASCII_HINTS:
        if hint in lower:
            hints.append((hint, lower))
    if not text.isascii() and text.encode("utf-8", "replace").translate(None, _NO_LETTER):
        hints += [(hint, lower) for hint in _ACCENTED_HINTS if hint in lower]
        hints += [(hint, text) for hint in _SCRIPT_HINTS + CJK_PASSWORDS if hint in text]
    return hints


def in_english(name: str) -> str:
    lower = name.lower()
    if name.isascii() and "pass" not in lower and not hints_in(name, lower):
        return name  # Spares a hook the time to compile the patterns.
    for pattern, word in _ENGLISH:
        name = regex(pattern).sub(lambda found: word.upper() if found[0].isupper() else word, name)  # noqa: B023
    return name
