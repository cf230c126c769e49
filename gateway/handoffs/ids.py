"""The three ways to refer to a handoff (id, code and name), and the subjects that one can name."""

import os
import re
import secrets
import unicodedata

# Crockford's alphabet has no letter that is read as a digit.
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_MISREAD = str.maketrans("OIL", "011")
_CODE = re.compile(f"([{_ALPHABET}]{{4}})[- ]?([{_ALPHABET}]{{4}})")
_PROVIDERS_SUFFIX = re.compile(r"~[0-9a-f]{12}$")
_UUID = re.compile("-?".join(f"([0-9a-f]{{{digits}}})" for digits in (8, 4, 4, 4, 12)))


def new_id(now: int) -> str:
    """A version 7 UUID. It starts with the time, so new rows land together in every index."""
    tail = os.urandom(10).hex()
    time = f"{now // 1000:012x}"
    return f"{time[:8]}-{time[8:]}-7{tail[:3]}-{'89ab'[int(tail[3], 16) % 4]}{tail[4:7]}-{tail[8:]}"


def new_code() -> str:
    letters = "".join(_ALPHABET[byte % 32] for byte in secrets.token_bytes(8))
    return f"{letters[:4]}-{letters[4:]}"


def new_remote_subject() -> str:
    """Return a subject for a new remote agent. A remote agent acts for nobody here, so its subject is only a key."""
    return f"remote-{secrets.token_hex(6)}"


def is_remote_subject(subject: str) -> bool:
    return re.fullmatch("remote-[0-9a-f]{12}", subject) is not None


def as_id(reference: str) -> str | None:
    match = _UUID.fullmatch(reference.lower())
    return "-".join(match.groups()) if match else None


def as_code(reference: str) -> str | None:
    match = _CODE.fullmatch(reference.upper().translate(_MISREAD))
    return "-".join(match.groups()) if match else None


def name_key(name: str | None) -> str | None:
    # Normalising can make text many times longer, and an index entry has a size limit.
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())[:500] if name else None


def person_keys(subject: str) -> list[str | None]:
    """The two assignees that mean this subject: itself, and its readable part, as in `ana@example.com`."""
    return [name_key(subject), name_key(_PROVIDERS_SUFFIX.sub("", subject))]
