"""Signing the gateway's cards (A2A 8.4), and its word on who calls an agent."""

from typing import Any

import jwt
from a2a.types import AgentCard
from a2a.utils.signing import create_agent_card_signer
from cryptography.hazmat.primitives.asymmetric import ec
from google.protobuf.json_format import MessageToDict
from jwt import PyJWK
from jwt.algorithms import ECAlgorithm

from handoff.agent_card.verifying import thumbprint

KEY_SET_PATH = "/.well-known/jwks.json"
KEY_PURPOSE = "card signing"
CALLER_TYPE = "handoff-caller+jwt"
"""A type of its own, so that it passes for neither a card's signature nor an access token (RFC 8725, 3.11)."""

_ALGORITHM = "ES256"
_P256_ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551


class Signer:
    """The same secret gives the same key, so replicas agree and no key is stored."""

    def __init__(self, secret: bytes) -> None:
        key = ec.derive_private_key(int.from_bytes(secret) % (_P256_ORDER - 1) + 1, ec.SECP256R1())
        self._private = PyJWK(ECAlgorithm.to_jwk(key, as_dict=True), _ALGORITHM)
        self._public = ECAlgorithm.to_jwk(key.public_key(), as_dict=True)
        self.key_id = thumbprint(self._public)

    def key_set(self) -> dict[str, Any]:
        return {"keys": [self._public | {"kid": self.key_id, "alg": _ALGORITHM, "use": "sig"}]}

    def sign(self, card: AgentCard, base_url: str, *, for_both_versions: bool = True) -> dict[str, Any]:
        """Adds a signature to the card and returns it as JSON, by default with the fields that 0.3 clients need."""
        sign = create_agent_card_signer(
            self._private, {"alg": _ALGORITHM, "typ": "JOSE", "kid": self.key_id, "jku": base_url + KEY_SET_PATH}
        )
        return with_legacy_fields(sign(card)) if for_both_versions else MessageToDict(sign(card))

    def sign_caller(self, claims: dict[str, Any]) -> str:
        return jwt.encode(claims, self._private, _ALGORITHM, {"typ": CALLER_TYPE, "kid": self.key_id})


def with_legacy_fields(card: AgentCard) -> dict[str, Any]:
    # This loads the SDK's whole server, and gRPC if that is installed.
    from a2a.server.request_handlers.response_helpers import agent_card_to_dict

    return agent_card_to_dict(card)
