"""Claims in the shapes that the vendors document. No vendor's own service is run."""

import pytest

from handoff.adapters.auth.oidc import claims as mapping
from handoff.gateway.base.errors import Forbidden
from handoff.gateway.base.providers import Provider

READ = "handoff:read"
KEYCLOAK = {"typ": "Bearer", "sub": "u1", "azp": "app", "scope": f"email {READ}"}
SERVICE_ACCOUNT = KEYCLOAK | {"preferred_username": "service-account-app"}


def of(kind, **changes):
    return Provider.of_kind(kind, name="corp", issuer="https://idp.example.test", **changes)


@pytest.mark.parametrize(
    ("kind", "claims", "subject", "groups"),
    [
        ("entra", {"sub": "pairwise", "oid": "u1", "azp": "app", "scp": READ, "groups": ["g"]}, "u1", ["g"]),
        ("entra", {"oid": "u1", "appid": "app", "scp": READ, "roles": ["admin"]}, "u1", None),
        ("entra", {"sub": "m1", "oid": "m1", "azp": "app", "roles": [READ]}, "m1", ["client:app"]),
        ("entra", {"sub": "m1", "oid": "m1", "azp": "app", "roles": [f"{READ}.app"]}, "m1", ["client:app"]),
        ("okta", {"sub": "ana@example.test", "uid": "u1", "cid": "app", "scp": [READ], "groups": "g"}, "u1", ["g"]),
        ("okta", {"sub": "app", "cid": "app", "scp": [READ]}, "app", ["client:app"]),
        ("auth0", {"sub": "auth0|1", "azp": "app", "scope": f"openid {READ}"}, "auth0|1", None),
        ("auth0", {"sub": "app@clients", "azp": "app", "scope": READ}, "app@clients", ["client:app"]),
        ("keycloak", KEYCLOAK | {"realm_access": {"roles": ["g"]}}, "u1", ["g"]),
        ("keycloak", SERVICE_ACCOUNT | {"client_id": "app"}, "u1", ["client:app"]),
        ("keycloak", SERVICE_ACCOUNT, "u1", None),
        ("generic", {"sub": 7, "client_id": "app", "scope": READ, "groups": ["client:app", "g"]}, "7", ["g"]),
    ],
)
def test_each_vendors_access_token_is_understood(kind, claims, subject, groups):
    provider = of(kind)
    person = mapping.person(provider, claims, mapping.machine_client(provider, claims))
    assert mapping.is_access_token(provider, {"typ": "JWT"}, claims)
    assert (person.provider_subject, person.groups) == (subject, groups and [f"corp:{name}" for name in groups])
    assert (mapping.agent(provider, claims), mapping.scopes(provider, claims)) == ("app", {READ})


@pytest.mark.parametrize(
    ("kind", "claims"),
    [
        ("entra", {"aud": "app", "oid": "u1", "roles": [READ]}),
        ("okta", {"aud": "app", "sub": "u1", "at_hash": "x"}),
        ("auth0", {"aud": ["app", "api"], "sub": "u1", "azp": "app"}),
        ("keycloak", KEYCLOAK | {"typ": "ID"}),
        ("generic", {"aud": "api", "sub": "u1", "azp": "app", "scope": READ, "nonce": "n"}),
    ],
)
def test_an_id_token_is_not_an_access_token(kind, claims):
    assert not mapping.is_access_token(of(kind), {"typ": "JWT"}, claims)


def test_google_id_tokens_get_in_from_the_companys_domain_only():
    google = of("google", domains=("Example.test",))
    claims = {"sub": "1", "azp": "app", "nonce": "n", "email": "ana@example.test", "email_verified": True}
    assert mapping.is_access_token(google, {}, claims)
    assert mapping.scopes(google, claims) == {READ, "handoff:write", "memory:read", "memory:write"}
    assert mapping.person(google, claims | {"hd": "example.test"}).email == "ana@example.test"
    with pytest.raises(Forbidden, match="work account"):
        mapping.person(google, claims)


@pytest.mark.parametrize("overage", [{"_claim_names": {"groups": "src1"}}, {"hasgroups": True}])
def test_too_many_groups_is_an_error_and_not_no_groups(overage):
    with pytest.raises(Forbidden, match="groups overage"):
        mapping.person(of("entra"), {"oid": "u1", **overage})


def test_an_address_counts_only_if_it_is_verified_or_the_operator_trusts_it():
    claims = {"sub": "u1", "email": "ana@example.test", "email_verified": "false"}
    assert mapping.person(of("okta"), claims).email is None
    assert mapping.person(of("okta", trust_email=True), claims).email == "ana@example.test"


def test_a_claim_may_be_named_by_a_url():
    name = "https://example.test/groups"
    assert mapping.person(of("auth0", groups_claim=(name,)), {"sub": "u1", name: ["g"]}).groups == ["corp:g"]


@pytest.mark.parametrize(
    ("user_info", "email"),
    [
        ({"email": None}, "ana@example.test"),
        ({"email": "ana@example.test"}, "ana@example.test"),
        ({"email": "boss@example.test"}, None),
        ({"email": "new@example.test", "email_verified": True}, "new@example.test"),
        ({"email_verified": False}, None),
    ],
)
def test_userinfo_changes_neither_who_it_is_nor_which_address_was_verified(user_info, email):
    okta, id_token = of("okta"), {"sub": "u1", "email": "ana@example.test", "email_verified": True, "groups": ["g"]}
    person = mapping.person(okta, mapping.with_user_info(okta, id_token, {"sub": "u1", "uid": "ana", **user_info}))
    assert (person.provider_subject, person.email, person.groups) == ("u1", email, ["corp:g"])
