from handoff.gateway.auth.signin.api import SESSION_CODE
from handoff.gateway.base.caller import owner
from tests.adapters.auth.oauth_server.people import Browser


def test_signing_out_ends_a_copied_cookie_but_not_a_client(browser, app):
    tokens, cookies = app.connect(), dict(browser.cookies)
    browser.submit("/signout")
    browser.cookies = cookies
    assert not browser.is_signed_in()
    assert app.refresh(tokens).status_code == 200


def test_behind_a_proxy_the_cookie_is_secure_and_paths_keep_their_prefix(serve):
    served = serve(public_url="https://example.test/handoff", max_failed_sign_ins=2)
    with Browser(served) as browser:
        response = browser.sign_in(served.token("ana"), next="/oauth/device")
        assert response.headers["location"] == "/handoff/oauth/device"
        assert all(part in response.headers["set-cookie"] for part in ("__Host-", "HttpOnly", "Secure", "SameSite=lax"))
        assert browser.get("/.well-known/oauth-authorization-server/handoff").json()["issuer"].endswith("/handoff")
        assert [browser.sign_in("guess").status_code for _ in range(3)] == [401, 401, 429]


def test_a_one_time_code_starts_one_session(served):
    link = f"/signin?code={served.portal.call(served.gateway.call, SESSION_CODE, owner('cli'), {}).secret}"
    with Browser(served) as browser:
        assert browser.get(link, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 401
        assert ">owner</bdi>" in browser.get(link, follow_redirects=True).text
        assert browser.get(link).status_code == 401
