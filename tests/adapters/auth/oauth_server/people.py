"""A person's browser and their client, as plain HTTP."""

import re
from html import unescape
from urllib.parse import parse_qsl, urlsplit

import httpx
from authlib.oauth2.rfc7636 import create_s256_code_challenge

REDIRECT = "https://client.example.test/back"
VERIFIER = "v" * 43
DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"


def sent_back(response):
    return dict(parse_qsl(urlsplit(response.headers["location"]).query))


class Browser(httpx.Client):
    def __init__(self, served):
        super().__init__(base_url=served.url, trust_env=False, verify=False)

    def sign_in(self, token, **fields):
        return self.post("/signin", data={"token": token, **fields})

    def sign_in_at(self, provider, account):
        button = re.search(r'href="([^"]+provider=[^"]+)"', self.get("/signin?next=/oauth/device").text)[1]
        return self.get(provider.log_in(self.get(unescape(button)).headers["location"], account))

    def submit(self, url, **fields):
        page = self.get(url)
        assert page.status_code == 200, page.text
        action = unescape(re.search(r'action="([^"]+)"', page.text)[1])
        return self.post(action, data={"csrf": re.search(r'name="csrf" value="(\w+)"', page.text)[1], **fields})

    def is_signed_in(self):
        return self.get("/oauth/device").status_code == 200


class App:
    """Keyword arguments change a request's parameters, and None leaves one out."""

    def __init__(self, browser, client_id=None, **metadata):
        self.browser, self.redirect = browser, metadata.get("redirect_uris", [REDIRECT])[0]
        if client_id is None:
            asked = {"client_name": "ChatGPT", "redirect_uris": [REDIRECT], **metadata}
            self.registration = browser.post("/oauth/register", json=asked).raise_for_status().json()
        self.id = client_id or self.registration["client_id"]

    def url(self, **changes):
        query = {"client_id": self.id, "response_type": "code", "redirect_uri": self.redirect, "state": "a b&c"}
        query |= {"code_challenge": create_s256_code_challenge(VERIFIER), "code_challenge_method": "S256"}
        return str(httpx.URL("/oauth/authorize", params=_given(query | changes)))

    def code(self, **changes):
        return sent_back(self.browser.submit(self.url(**changes), decision="allow"))["code"]

    def post(self, endpoint, **form):
        return self.browser.post(f"/oauth/{endpoint}", data=_given({"client_id": self.id} | form))

    def redeem(self, code, **changes):
        form = {"grant_type": "authorization_code", "redirect_uri": self.redirect, "code_verifier": VERIFIER}
        return self.post("token", code=code, **form | changes)

    def connect(self, **changes):
        return self.redeem(self.code(**changes)).raise_for_status().json()

    def refresh(self, tokens, **changes):
        return self.post("token", grant_type="refresh_token", refresh_token=tokens["refresh_token"], **changes)

    def poll(self, device):
        return self.post("token", grant_type=DEVICE_GRANT, device_code=device["device_code"])

    def works(self, tokens):
        headers = {"Authorization": f"Bearer {tokens['access_token']}"}
        return {200: True, 401: False}[self.browser.get("/memory/handoffs", headers=headers).status_code]


def _given(parameters):
    return {name: value for name, value in parameters.items() if value is not None}
