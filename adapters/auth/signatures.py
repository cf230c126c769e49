"""Checking the signatures of JWTs that others made: providers' access tokens and clients' assertions."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from joserfc import jwk, jws
from joserfc.errors import JoseError
from joserfc.util import urlsafe_b64decode

# Only public-key algorithms: with a shared-key one, the published key would be enough to sign.
ALGORITHMS = [*(family + bits for family in ("RS", "PS", "ES") for bits in ("256", "384", "512")), "EdDSA", "Ed25519"]
_REGISTRY = jws.JWSRegistry(algorithms=ALGORITHMS, strict_check_header=False)
_REGISTRY.max_header_length = 8192  # Some providers put a certificate there.


def unverified(token: str) -> tuple[dict[str, Any], dict[str, Any]] | None:
    """The header and claims, if it is a signed JWT. Until it is verified, they serve only to choose the key."""
    with suppress(ValueError, RecursionError, JoseError):
        header, claims = (json.loads(urlsafe_b64decode(part.encode())) for part in token.split(".")[:-1])
        if isinstance(header, dict) and isinstance(claims, dict):
            return header, claims
    return None


def signing_keys(key_set: Any) -> list[jwk.Key]:
    listed, keys = key_set.get("keys") if isinstance(key_set, dict) else None, []
    for entry in listed if isinstance(listed, list) else ():
        with suppress(JoseError, ValueError, TypeError, KeyError):  # One odd key must not hide the others.
            if entry["kty"] != "oct" and entry.get("use", "sig") == "sig":
                keys.append(jwk.import_key(entry))
    return keys


def is_signed(token: str, keys: Iterable[jwk.Key]) -> bool:
    for key in keys:
        with suppress(JoseError, ValueError, TypeError):
            jws.deserialize_compact(token, key, registry=_REGISTRY)
            return True
    return False
