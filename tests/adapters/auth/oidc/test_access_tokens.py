"""A real provider's tokens at a real gateway. The odd ones are made here, with that provider's own key."""

import json
import time

import httpx
import pytest
from joserfc import jwt
from joserfc.jwk import OctKey
from joserfc.util import urlsafe_b64encode

from handoff import Client, errors
from handoff.adapters.auth.oidc import providers
from handoff.gateway.base.settings import Settings
from tests.support.provider import (
    AUDIENCE,
    OpenIdProvider,
    new_key,
    provider,  # noqa: F401
)
from tests.support.servers import Clock, Served

HTTP = httpx.Client(verify=False)
DOORS = ("/memory/handoffs", "/mcp", "/a2a", "/a2a/message:send")


@pytest.fixture(scope="module")
def idp(provider):  # noqa: F811
    return provider


@pytest.fixture(scope="module")
def server(idp, tmp_path_factory):
    trusting = idp.settings(audience=(AUDIENCE, "gateway"))  # So that its audience alone stops no ID token.
    with Served(Settings(tmp_path_factory.mktemp("home"), port=0, max_failed_sign_ins=999, **trusting), Clock()) as up:
        yield up


def ask(server, token, path="/memory/handoffs", method="GET", **more):
    return HTTP.request(method, server.url + path, headers={"Authorization": f"Bearer {token}"}, **more)


def whoami(server, token):
    with Client(server.url, token) as client:
        return client.whoami()


def claims_of(idp, **changes):
    now = int(time.time())
    usual = {"iss": idp.issuer, "aud": AUDIENCE, "sub": "ana", "client_id": "app", "scope": "handoff:read"}
    return {name: value for name, value in (usual | {"iat": now, "exp": now + 60} | changes).items() if value}


def signed(idp, key=None, header=None, **changes):
    header = {"alg": "RS256", "typ": "at+jwt", "kid": idp.keys[0].kid} | (header or {})
    return jwt.encode(header, claims_of(idp, **changes), key or idp.keys[0])


def encoded(part):
    return urlsafe_b64encode(json.dumps(part).encode()).decode()


def edited(idp):
    header, _, signature = signed(idp).split(".")
    return f"{header}.{encoded(claims_of(idp, sub='boss'))}.{signature}"


def revoked(idp):
    token = idp.machine_token("opaque-bot")
    idp.revoke(token, "opaque-bot")
    return token


BAD = {
    "expired": ("has expired", lambda idp: signed(idp, exp=time.time() - 1)),
    "never expiring": ("no expiry", lambda idp: signed(idp, exp=None)),
    "expiry as text": ("not a date", lambda idp: signed(idp, exp="tomorrow")),
    "not valid yet": ("not valid yet", lambda idp: signed(idp, nbf=time.time() + 600)),
    "issued tomorrow": ("not valid yet", lambda idp: signed(idp, iat=time.time() + 86_400)),
    "foreign issuer": ("issuer", lambda idp: signed(idp, iss=f"{idp.issuer}/other")),
    "wrong audience": ("another audience", lambda idp: idp.machine_token(resource="https://other.example.test")),
    "no audience": ("another audience", lambda idp: signed(idp, aud=None)),
    "longer audience": ("another audience", lambda idp: signed(idp, aud=f"{AUDIENCE}.example")),
    "unsigned": ("public-key", lambda idp: f"{encoded({'alg': 'none'})}.{encoded(claims_of(idp))}."),
    "signature cut off": ("not signed by", lambda idp: signed(idp).rpartition(".")[0] + "."),
    "public key as a shared one": (
        "public-key",
        lambda idp: signed(idp, OctKey.import_key(idp.keys[0].as_dict()["n"]), {"alg": "HS256"}),
    ),
    "foreign key": ("not signed by", lambda idp: signed(idp, new_key())),
    "unknown key id": ("not signed by", lambda idp: signed(idp, header={"kid": "unknown"})),
    "edited claims": ("not signed by", edited),
    "real ID token": ("ID token", lambda idp: idp.person_tokens("ana", "gateway", "")["id_token"]),
    "logout token": ("not an access token", lambda idp: signed(idp, header={"typ": "logout+jwt"})),
    "bound to a key": ("bound to a key", lambda idp: signed(idp, cnf={"jkt": "thumbprint"})),
    "nobody's": ("names nobody", lambda idp: signed(idp, sub=None, client_id=None)),
    "endless subject": ("cannot be used", lambda idp: signed(idp, sub="a" * 2000)),
    "opaque and revoked": ("revoked", revoked),
    "opaque for another audience": (
        "another audience",
        lambda idp: idp.machine_token("opaque-bot", resource="https://other.example.test"),
    ),
    "opaque from a login": ("another audience", lambda idp: idp.person_tokens("ana", "gateway", "")["access_token"]),
    "made up": ("unknown", lambda idp: "a.b.c"),
    "two words": ("malformed", lambda idp: "a token"),
}


@pytest.mark.parametrize("kind", BAD)
def test_a_bad_token_gets_401_and_the_cause_at_every_door(server, idp, kind):
    cause, make = BAD[kind]
    token = make(idp)
    for path in DOORS:
        refused = ask(server, token, path, "POST", json={"goal": "Get in"})
        assert (refused.status_code, refused.json()["code"]) == (401, "unauthenticated")
        assert cause in refused.json()["detail"]
        assert 'error="invalid_token"' in refused.headers["www-authenticate"]


def test_the_token_that_the_bad_ones_differ_from_gets_in(server, idp):
    assert whoami(server, signed(idp)).agent == "app"
    assert whoami(server, signed(idp, header={"typ": "JWT"}, aud=["other", AUDIENCE])).agent == "app"


def test_a_person_is_issuer_and_subject_and_the_agent_is_the_client_or_the_actor(server, idp):
    idp.account("cy", email="shared@example.test")
    idp.account("dee", email="shared@example.test")
    first = whoami(server, idp.person_tokens("cy", "planner")["access_token"])
    idp.account("cy", email="married@example.test")
    later = whoami(server, idp.person_tokens("cy", "opaque-coder")["access_token"])
    exchanged = whoami(server, signed(idp, sub="cy", act={"sub": "tester", "act": {"sub": "planner"}}))

    assert [each.agent for each in (first, later, exchanged)] == ["planner", "opaque-coder", "tester"]
    assert first.subject == later.subject == exchanged.subject
    assert whoami(server, idp.person_tokens("dee")["access_token"]).subject != first.subject
    assert whoami(server, signed(idp, sub="owner", scope="admin handoff:read")).subject != "owner"


@pytest.mark.parametrize(("path", "suffix"), [("/mcp", "/mcp"), ("/mcp/", "/mcp"), ("/a2a", "")])
def test_the_challenge_says_where_to_get_a_token_and_with_which_scopes(server, path, suffix):
    assert HTTP.post(server.url + path).headers["www-authenticate"] == (
        'Bearer realm="handoff", scope="handoff:read handoff:write memory:read memory:write", '
        f'resource_metadata="{server.url}/.well-known/oauth-protected-resource{suffix}"'
    )


def test_too_little_scope_gets_403_that_names_the_scope(server, idp):
    refused = ask(server, idp.machine_token(scope="handoff:read"), method="POST", json={"goal": "Write"})
    assert (refused.status_code, refused.json()["scope"]) == (403, "handoff:write")
    assert 'error="insufficient_scope", scope="handoff:read handoff:write"' in refused.headers["www-authenticate"]
    for path in DOORS:
        refused = ask(server, signed(idp, scope="openid"), path, "POST")
        assert refused.status_code == 403
        assert 'error="insufficient_scope", scope="handoff:read"' in refused.headers["www-authenticate"]


def over_mcp(server, token, method, path="/mcp", **params):
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json", "MCP-Protocol-Version": "2025-11-25"}
    message = {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}
    return HTTP.post(server.url + path, headers=headers, json=message)


@pytest.mark.parametrize(
    ("request_", "needed"),
    [
        ({"method": "tools/call", "name": "memory_handoff_create", "arguments": {"goal": "Write"}}, "handoff:write"),
        ({"method": "resources/read", "uri": "memory://user/profile"}, "memory:read"),
    ],
)
def test_over_mcp_too_a_missing_scope_is_403(server, idp, request_, needed):
    refused = over_mcp(server, signed(idp), **request_)
    assert (refused.status_code, refused.json()["id"], refused.json()["error"]["data"]["scope"]) == (403, 7, needed)
    assert refused.headers["www-authenticate"] == (
        f'Bearer realm="handoff", error="insufficient_scope", scope="handoff:read {needed}", '
        f'resource_metadata="{server.url}/.well-known/oauth-protected-resource/mcp"'
    )


def test_a_list_of_resources_asks_for_a_scope_only_if_it_has_nothing_else_to_show(server, idp):
    token = signed(idp, scope="memory:read")
    assert over_mcp(server, token, "resources/list").json()["result"]["resources"]
    assert over_mcp(server, token, "resources/list", "/mcp?toolsets=handoff").status_code == 403


@pytest.mark.parametrize(("token_minutes", "role_minutes"), [(5, 60), (95, 95), (24 * 60, 100)])
def test_a_group_role_lasts_as_long_as_its_token_within_bounds(serve, clock, idp, token_minutes, role_minutes):
    served = serve(**idp.settings())
    served.client("owner", role="admin").member_add(project_id="team", group="corp:staff")
    token = signed(idp, groups=["staff"], exp=int(time.time()) + 60 * token_minutes)
    whoami(served, token)
    clock.advance(minutes=role_minutes - 1)
    assert "team" in [project.name for project in whoami(served, token).projects]
    clock.advance(minutes=2)
    assert "team" not in [project.name for project in whoami(served, token).projects]


def test_too_low_a_role_does_not_send_the_client_for_another_token(server):
    token = server.token("rita", role="reader", scopes=["handoff:read", "handoff:write"])
    refused = ask(server, token, method="POST", json={"goal": "Write", "project_id": "team"})
    assert (refused.status_code, refused.headers.get("www-authenticate")) == (403, None)
    call = {"name": "memory_handoff_create", "arguments": {"goal": "Write", "project_id": "team"}}
    assert over_mcp(server, token, "tools/call", **call).json()["result"]["isError"]


def test_a_wait_does_not_outlast_the_token(serve, clock, idp):
    with Client(serve(**idp.settings()).url, idp.machine_token()) as client:
        made = client.create(goal="Wait for me")
        clock.advance(hours=2)
        with pytest.raises(errors.Unauthenticated, match="expired"):
            client.get(made.code, wait=5)


def test_the_provider_is_not_asked_for_every_request(server, idp):
    opaque, paths = idp.machine_token("opaque-bot"), ("/jwks", "/token/introspection")
    assert ask(server, signed(idp)).status_code == 200
    before = [idp.requests_to(path) for path in paths]
    for number in range(5):
        assert ask(server, signed(idp, header={"kid": f"key {number}"})).status_code == 401
        assert ask(server, opaque).status_code == 200
        assert ask(server, "hof_not_for_the_provider").status_code == 401
    assert idp.requests_to(paths[0]) - before[0] <= 1
    assert idp.requests_to(paths[1]) - before[1] == 1


def test_a_provider_that_is_down_gives_503_and_its_new_keys_are_followed(serve, monkeypatch):
    monkeypatch.setattr(providers, "RETRY_SECONDS", 0)
    monkeypatch.setattr(providers, "_REFETCH_SECONDS", 0)
    with OpenIdProvider() as idp:
        running, fresh = serve(**idp.settings()), serve(**idp.settings())
        old, opaque = idp.machine_token(), idp.machine_token("opaque-bot")
        assert ask(running, old).status_code == 200

        idp.stop()
        idp.keys = [new_key()]
        for gateway, token in ((fresh, old), (running, opaque), (running, signed(idp))):
            refused = ask(gateway, token)
            assert (refused.status_code, "retry-after" in refused.headers) == (503, True)
        assert ask(fresh, fresh.token("ana")).status_code == 200
        card = HTTP.get(f"{fresh.url}/.well-known/agent-card.json").json()
        assert card["securitySchemes"]["corp"]["openIdConnectSecurityScheme"]["openIdConnectUrl"].startswith(idp.issuer)

        idp.start()
        assert [ask(running, token).status_code for token in (idp.machine_token(), old)] == [200, 401]


def test_an_issuer_that_is_spelled_otherwise_is_named(serve, idp):
    refused = ask(serve(**idp.settings(issuer=f"{idp.issuer}/")), "opaque")
    assert (refused.status_code, f"calls itself '{idp.issuer}'" in refused.json()["detail"]) == (503, True)


def test_without_an_audience_a_provider_serves_only_for_logging_in(serve, idp):
    served = serve(**idp.settings(audience=()))
    assert ask(served, idp.machine_token(resource=served.url)).status_code == 401
    assert list(HTTP.get(f"{served.url}/.well-known/agent-card.json").json()["securitySchemes"]) == ["bearer"]


def test_failures_are_audited_and_slowed_but_lock_no_good_token_out(serve, idp):
    served = serve(max_failed_sign_ins=3, **idp.settings())
    assert [ask(served, signed(idp, exp=1)).status_code for _ in range(5)] == [401, 401, 401, 429, 429]
    assert ask(served, idp.machine_token()).status_code == 200

    served.portal.call(served.gateway.check_store)
    events = served.client("owner", role="admin").audit(refusals=True).items
    detail = {"operation": "authenticate", "code": "unauthenticated", "door": "http", "address": "127.0.0.1"}
    assert [event.detail for event in events] == [detail] * 3


def test_each_of_a_providers_callers_has_a_rate_limit_of_its_own(serve, idp):
    served = serve(rate_limit=1, **idp.settings())
    busy, quiet = idp.machine_token("busy"), idp.machine_token("quiet")
    assert 429 in [ask(served, busy).status_code for _ in range(10)]
    assert ask(served, quiet).status_code == 200
