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
from google.api.field_behavior_pb2 import FieldBehavior, field_behavior
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message
from google.protobuf.struct_pb2 import Struct
from jwt import PyJWK, PyJWTError, api_jws
from jwt.utils import base64url_decode, base64url_encode

from handoff.agent_card.reading import parse
from handoff.gateway.base.errors import InvalidInput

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
    """Return a key's id, as in RFC 7638."""
    return base64url_encode(hashlib.sha256(_sorted_json(_public(key))).digest()).decode()


def verify(card: Json, keys: Sequence[Json]) -> Verified:
    """Raises `Unverified` unless one of `keys`, as `keys_in` gives them, signed this card."""
    parsed = parse(card)
    if not parsed.signatures:
        raise Unverified("The card is not signed, so only the connection that brought it vouches for it.")
    signatures = [(signature, header) for signature, header in _signatures(parsed) if header.get("alg") in ALGORITHMS]
    if not signatures:
        raise Unverified(f"The card has no readable signature by an accepted algorithm: {', '.join(ALGORITHMS)}.")
    forms = _signed_forms(card, parsed)
    for signature, header in signatures:
        for key in keys:
            if key.get("alg", header["alg"]) == header["alg"] and _made(key, header["alg"], signature, parsed, forms):
                return Verified(header.get("kid"), header["alg"], thumbprint(key))
    raise Unverified("The signature does not match: the card was changed after signing, or another key signed it.")


def _signatures(card: AgentCard) -> Iterator[tuple[AgentCardSignature, Json]]:
    for signature in card.signatures[:MOST_SIGNATURES]:
        with suppress(ValueError, RecursionError):
            if isinstance(header := json.loads(base64url_decode(signature.protected)), dict):
                yield signature, header


def _signed_forms(served: Json, parsed: AgentCard) -> list[bytes]:
    """Signers disagree on the bytes: the specification's form of the card, or the card as it is served."""
    forms = []
    for card in (parsed, served):
        with suppress(ValueError, RecursionError):
            fields = _with_required_fields(card) if card is parsed else served
            forms.append(_sorted_json({name: fields[name] for name in fields if name != "signatures"}))
    return forms


def _with_required_fields(value: Any) -> Any:
    """A2A 8.4.1: a required field is signed even if it is empty, and other defaults are left out."""
    if isinstance(value, Struct):
        return _with_required_fields(MessageToDict(value))
    if isinstance(value, Message):
        present = {field.name for field, _ in value.ListFields()}
        return {
            field.json_name: _with_required_fields(getattr(value, field.name))
            for field in value.DESCRIPTOR.fields
            if field.name in present or _is_required(field)
        }
    if isinstance(value, Mapping):
        return {name: _with_required_fields(item) for name, item in value.items()}
    if isinstance(value, float):
        return int(value) if value.is_integer() else value  # Protobuf holds 3 as 3.0, and RFC 8785 writes 3.
    return value if isinstance(value, str | int | None) else [_with_required_fields(item) for item in value]


def _is_required(field: Any) -> bool:
    return FieldBehavior.REQUIRED in field.GetOptions().Extensions[field_behavior]


def _made(key: Json, algorithm: str, signature: AgentCardSignature, parsed: AgentCard, forms: list[bytes]) -> bool:
    """The official SDKs sign a form of their own, without any empty value."""
    with suppress(PyJWTError, ValueError, TypeError, RecursionError):
        public = PyJWK(_public(key), algorithm)
        for form in forms:
            with suppress(PyJWTError):
                token = f"{signature.protected}.{base64url_encode(form).decode()}.{signature.signature}"
                api_jws.decode(token, public, [algorithm])
                return True
        alone = deepcopy(parsed)
        del alone.signatures[:]
        alone.signatures.append(signature)
        with suppress(SignatureVerificationError):
            create_signature_verifier(lambda kid, jku: public, [algorithm])(alone)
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
