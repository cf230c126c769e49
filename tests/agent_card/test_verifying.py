import json

import pytest
from a2a.utils.signing import create_agent_card_signer
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from google.protobuf.json_format import MessageToDict
from joserfc.jwk import ECKey
from jwt import api_jws, get_algorithm_by_name

from handoff.agent_card.building import public_card
from handoff.agent_card.reading import parse
from handoff.agent_card.signing import Signer
from handoff.agent_card.verifying import Unverified, keys_in, verify
from handoff.gateway.base.errors import InvalidInput

URL = "https://h.example"
SIGNER = Signer(b"a" * 32)
KEYS = keys_in(SIGNER.key_set())
OLD_CARD = {"name": "Café", "description": "", "url": URL, "version": "1", "capabilities": {}, "skills": []}


@pytest.fixture
def card(settings):
    return SIGNER.sign(public_card(URL, settings), URL)


def test_a_card_verifies_under_the_key_of_its_secret_and_no_other(card):
    assert verify(card, keys_in(Signer(b"a" * 32).key_set())).thumbprint == ECKey.import_key(KEYS[0]).thumbprint()
    assert "d" not in KEYS[0]
    with pytest.raises(Unverified, match="does not match"):
        verify(card, keys_in(Signer(b"b" * 32).key_set()))


@pytest.mark.parametrize(
    "change",
    [
        {"name": "Another"},
        {"securityRequirements": []},
        {"supportedInterfaces": [{"url": "https://other.example", "protocolBinding": "JSONRPC"}]},
    ],
)
def test_a_changed_card_is_refused(card, change):
    with pytest.raises(Unverified, match="does not match"):
        verify(card | change, KEYS)


@pytest.mark.parametrize("signs_as_served", [False, True])
@pytest.mark.parametrize(
    ("algorithm", "generate"),
    [
        ("ES384", lambda: ec.generate_private_key(ec.SECP384R1())),
        ("EdDSA", ed25519.Ed25519PrivateKey.generate),
        ("RS256", lambda: rsa.generate_private_key(65537, 2048)),
    ],
)
def test_others_cards_verify_whichever_bytes_they_signed(algorithm, generate, signs_as_served):
    key = generate()
    if signs_as_served:
        payload = json.dumps(OLD_CARD, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()
        protected, _, signature = api_jws.encode(payload, key, algorithm).split(".")
        card = OLD_CARD | {"signatures": [{"protected": protected, "signature": signature}]}
    else:
        card = MessageToDict(create_agent_card_signer(key, {"alg": algorithm, "kid": "1"})(parse(OLD_CARD)))
    card["signatures"].insert(0, {"protected": "é", "signature": ""})
    theirs = get_algorithm_by_name(algorithm).to_jwk(key.public_key(), as_dict=True)
    assert verify(card, keys_in({"keys": [*KEYS, theirs]})).algorithm == algorithm


def test_no_signature_and_a_shared_secret_prove_nothing():
    with pytest.raises(Unverified, match="not signed"):
        verify(OLD_CARD, KEYS)
    card = MessageToDict(create_agent_card_signer("s" * 32, {"alg": "HS256", "kid": "1"})(parse(OLD_CARD)))
    with pytest.raises(Unverified, match="accepted algorithm"):
        verify(card, KEYS)


@pytest.mark.parametrize("bad", [None, [], {}, {"name": 3}, OLD_CARD | {"skills": 1}, OLD_CARD | {"name": "\ud800"}])
def test_what_is_no_card_is_named_so(bad):
    with pytest.raises(InvalidInput, match="not an Agent Card"):
        verify(bad, KEYS)


@pytest.mark.parametrize("bad", [[], {}, {"keys": 1}, {"keys": [1, {"kty": []}]}, {"kty": "oct", "k": "c2VjcmV0"}])
def test_what_holds_no_public_key_is_named_so(bad):
    with pytest.raises(InvalidInput, match="JWK"):
        keys_in(bad)


def test_a_broken_key_is_passed_over(card):
    assert verify(card, keys_in({"keys": [KEYS[0] | {"x": "AA"}, *KEYS]})).key_id == SIGNER.key_id


def test_a_card_signed_as_the_specification_says_verifies():
    """Required fields are signed though they are empty, and an empty `extensions` is not."""
    interface = {"url": URL, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
    able = {"streaming": False, "pushNotifications": False}
    bare = {"name": "Café", "description": "", "version": "1", "supportedInterfaces": [interface], "skills": []}
    bare |= {"defaultInputModes": [], "defaultOutputModes": ["text/plain"], "capabilities": able}
    extension = {"uri": "urn:x", "params": {"n": 3, "ratio": 0.5, "empty": [], "none": None}}
    skill = {"id": "a", "name": "A", "description": "", "tags": []}
    secured = {"securitySchemes": {"b": {"httpAuthSecurityScheme": {"scheme": "bearer"}}}}
    secured |= {"securityRequirements": [{"schemes": {"b": {}}}]}
    key = ec.generate_private_key(ec.SECP256R1())
    keys = keys_in(get_algorithm_by_name("ES256").to_jwk(key.public_key(), as_dict=True))

    for signed, served in [
        (bare, {"capabilities": able | {"extensions": []}}),
        (
            bare | secured | {"capabilities": {"extensions": [extension]}, "skills": [skill]},
            {"capabilities": {"extensions": [extension | {"required": False}]}, "skills": [skill | {"examples": []}]},
        ),
    ]:
        payload = json.dumps(signed, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()
        protected, _, signature = api_jws.encode(payload, key, "ES256").split(".")
        card = signed | served | {"signatures": [{"protected": protected, "signature": signature}]}
        assert verify(card, keys).algorithm == "ES256"
        with pytest.raises(Unverified, match="does not match"):
            verify(card | {"description": "Changed"}, keys)
