"""Verifying others' cards (A2A 8.4). Nothing here fetches: the caller chooses which keys to trust."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from a2a.types import AgentCard, AgentCardSignature
from a2a.utils.signing import SignatureVerificationError, create_signature_verifier
from jwt import PyJWK, PyJWTError, api_jws
from jwt.utils import base64url_decode, base64url_encode

from handoff.agent_card.reading import parse
from handoff.gateway.errors import InvalidInput

Json = Mapping[str, Any]

# No HMAC: a published key would then be enough to sign.
ALGORITHMS = ("ES256", "ES384", "ES512", "EdDSA", "RS256", "RS384", "RS512", "PS256", "PS384", "PS512")
MOST_SIGNATURES = 8
MOST_KEYS = 32

_PUBLIC_MEMBERS = {"EC": ("crv", "kty", "x", "y"), "OKP": ("crv", "kty", "x"), "RSA": ("e", "kty", "n")}


class Unverified(InvalidInput):
    code = "card_unverified"


@dataclass(frozen=True)
class Verified:
    key_id: str | None
    algorithm: str
    thumbprint: str
    """Names the key itself, whereas the signer chooses `key_id` freely."""


def key_set_urls(card: Json) -> list[str]:
    """Where the card says that its keys are. Whoever wrote the card chose these."""
    urls = (header.get("jku") for _, header in _signatures(parse(card)))
    return list(dict.fromkeys(url for url in urls if isinstance(url, str)))


def keys_in(document: Any) -> list[Json]:
    """The public keys of a JWK Set or a single JWK. Other kinds of key are passed over (RFC 7517, 5)."""
    given = document.get("keys", [document]) if isinstance(document, dict) else None
    keys: list[Json] = [key for key in given if _is_for_verifying(key)] if isinstance(given, list) else []
    if not 0 < len(keys) <= MOST_KEYS:
        raise InvalidInput(f"Keys must be a JWK or a JWK Set, with 1 to {MOST_KEYS} EC, OKP or RSA signing keys.")
    return keys


def thumbprint(key: Json) -> str:
    """RFC 7638."""
    return base64url_encode(hashlib.sha256(_sorted_json(_public(key))).digest()).decode()


def verify(card: Json, keys: Sequence[Json]) -> Verified:
    """Raises `Unverified` unless one of `keys`, as `keys_in` gives them, signed this card."""
    parsed = parse(card)
    if not parsed.signatures:
        raise Unverified("The card is not signed, so only the connection that brought it vouches for it.")
    signatures = [(signature, header) for signature, header in _signatures(parsed) if header.get("alg") in ALGORITHMS]
    if not signatures:
        raise Unverified(f"The card has no readable signature by an accepted algorithm: {', '.join(ALGORITHMS)}.")
    for signature, header in signatures:
        for key in keys:
            if key.get("alg", header["alg"]) == header["alg"] and _made(key, header["alg"], signature, card, parsed):
                return Verified(header.get("kid"), header["alg"], thumbprint(key))
    raise Unverified("The signature does not match: the card was changed after signing, or another key signed it.")


def _signatures(card: AgentCard) -> Iterator[tuple[AgentCardSignature, Json]]:
    for signature in card.signatures[:MOST_SIGNATURES]:
        with suppress(ValueError, RecursionError):
            if isinstance(header := json.loads(base64url_decode(signature.protected)), dict):
                yield signature, header


def _made(key: Json, algorithm: str, signature: AgentCardSignature, served: Json, parsed: AgentCard) -> bool:
    """Signers disagree on the bytes: the official SDKs leave out empty values, and others sign what they serve."""
    with suppress(PyJWTError, ValueError, TypeError, RecursionError):
        public = PyJWK(_public(key), algorithm)
        alone = deepcopy(parsed)
        del alone.signatures[:]
        alone.signatures.append(signature)
        try:
            create_signature_verifier(lambda kid, jku: public, [algorithm])(alone)
        except SignatureVerificationError:
            payload = base64url_encode(_sorted_json({name: served[name] for name in served if name != "signatures"}))
            api_jws.decode(f"{signature.protected}.{payload.decode()}.{signature.signature}", public, [algorithm])
        return True
    return False


def _is_for_verifying(key: Any) -> bool:
    members = isinstance(key, dict) and _PUBLIC_MEMBERS.get(str(key.get("kty")))
    return bool(members and key.get("use", "sig") == "sig" and all(_is_ascii(key.get(name)) for name in members))


def _is_ascii(value: Any) -> bool:
    return isinstance(value, str) and value.isascii()


def _public(key: Json) -> dict[str, Any]:
    return {name: key[name] for name in _PUBLIC_MEMBERS[key["kty"]]}


def _sorted_json(value: Json) -> bytes:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()
