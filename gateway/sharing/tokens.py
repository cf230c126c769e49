"""What a link is made of. Whoever has the link can work out its id, and the id gives nothing away."""

import hashlib
import secrets


def new_token() -> str:
    return f"hos_{secrets.token_urlsafe(32)}"


def new_revoke_key() -> str:
    return f"hor_{secrets.token_urlsafe(32)}"


def hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def link_id(token: str) -> str:
    return hashed(token)[:16]
