"""The steps of signing in. All are internal: their door is OAuth.

Ids and URLs count as credentials here, since redacting would change them.
"""

from typing import ClassVar

from pydantic import Field

from handoff.gateway.base.caller import Scope
from handoff.gateway.base.models import Label, Reply, Request
from handoff.gateway.base.operation import Asked, InternalOperation, Operation, Replied, Runs

CLI_CLIENT = "handoff-cli"
ASSERTION_SECONDS = 3600
"""The longest that a client's assertion may last."""


class Registration(Request):
    credentials: ClassVar[tuple[str, ...]] = ("redirect_uris",)

    name: Label
    redirect_uris: list[str]
    confidential: bool = False


class ClientQuery(Request):
    credentials: ClassVar[tuple[str, ...]] = ("client_id", "secret")

    client_id: str
    secret: str = ""


class OAuthClient(Reply):
    client_id: str
    name: str
    redirect_uris: list[str]
    authenticated: bool = Field(default=True, description="It has no secret, or the right one was given.")
    must_sign: bool = Field(default=False, description="It gets tokens only with an assertion that it has signed.")


class Holding(Reply):
    known: bool = Field(description="The code or token was given to this client, even if it has ended since.")
    must_sign: bool = False


class Registered(OAuthClient):
    secret: str | None = None


class SecretRequest(Request):
    credentials: ClassVar[tuple[str, ...]] = ("secret",)

    secret: str


class ProviderLogin(Request):
    credentials: ClassVar[tuple[str, ...]] = ("subject", "upstream")

    subject: str
    upstream: str | None = Field(default=None, description="What it takes to ask the provider again.")


class Issued(Reply):
    secret: str
    expires_in: int


class BrowserSession(Reply):
    subject: str
    scopes: list[Scope]
    agent: str | None = None
    token_id: str
    login_id: str
    unconfirmed_for: float = Field(description="Seconds since the provider was asked; 0 if there is none to ask.")


class Confirmation(Request):
    credentials: ClassVar[tuple[str, ...]] = ("login_id", "upstream")

    login_id: str
    upstream: str | None = None
    confirmed: bool = False
    disowned: bool = False


class ConfirmationLease(Reply):
    upstream: str | None = None
    busy: bool = False


class Consent(Request):
    credentials: ClassVar[tuple[str, ...]] = ("client_id", "redirect_uri", "challenge")

    client_id: str
    client_name: Label
    scopes: list[Scope]
    redirect_uri: str
    challenge: str
    must_sign: bool = False


class DeviceRequest(Request):
    scopes: list[Scope]


class NewDevice(Issued):
    user_code: str
    interval: int


class DeviceAnswer(SecretRequest):
    allow: bool | None = Field(default=None, description="Absent, it only looks.")


class Device(Reply):
    scopes: list[Scope]


class GrantRequest(Request):
    credentials: ClassVar[tuple[str, ...]] = ("secret", "client_id", "redirect_uri", "verifier")

    secret: str
    client_id: str
    redirect_uri: str = ""
    verifier: str = ""
    scopes: list[Scope] = Field(default_factory=list)


class Outcome(Reply):
    """The tokens that a grant gave, or why it gave none. A refusal is a reply, since it may have to commit: a replay
    revokes what the first use gave."""

    error: str | None = None
    description: str = ""
    login_id: str | None = None
    access_token: str | None = None
    refresh_token: str | None = None
    expires_in: int = 0
    scope: str = ""


def _step(
    name: str, summary: str, request: type[Asked], reply: type[Replied], runs: Runs = Runs.WRITE
) -> Operation[Asked, Replied]:
    return InternalOperation(name, summary, request, reply, Scope.ADMIN, runs)


REGISTER = _step("register_client", "Register a client.", Registration, Registered)
FIND_CLIENT = _step("find_client", "Find a registered client.", ClientQuery, OAuthClient, Runs.READ)
FIND_HOLDING = _step("find_holding", "Say if a client was given a code or token.", ClientQuery, Holding, Runs.READ)
SPEND_ASSERTION = _step("spend_assertion", "Use up the id of a client's assertion.", ClientQuery, Reply)

SIGN_IN_WITH_TOKEN = _step("sign_in_with_token", "Start a session.", SecretRequest, Issued)
SIGN_IN_WITH_CODE = _step("sign_in_with_code", "Start a session.", SecretRequest, Issued)
SIGN_IN_VOUCHED = _step("sign_in_vouched", "Start a session.", ProviderLogin, Issued)
FIND_SESSION = _step("find_session", "Say whose session this is.", SecretRequest, BrowserSession, Runs.READ)
SIGN_OUT = _step("sign_out", "End a session.", SecretRequest, Reply, Runs.READ_FIRST)
SESSION_CODE = InternalOperation(
    "session_code",
    "Make a one-time code that starts a browser's session with your rights.",
    Request,
    Issued,
    Scope.HANDOFF_READ,
)

BEGIN_CONFIRMING = _step(
    "begin_confirming", "Take the turn to ask the provider.", Confirmation, ConfirmationLease, Runs.READ_FIRST
)
END_CONFIRMING = _step("end_confirming", "Keep the provider's answer.", Confirmation, Reply)

CONSENT = _step("consent", "Let a client in.", Consent, Issued)
START_DEVICE = _step("start_device", "Start a device's sign-in.", DeviceRequest, NewDevice)
ANSWER_DEVICE = _step("answer_device", "See, allow or deny a device.", DeviceAnswer, Device, Runs.READ_FIRST)

REDEEM_CODE = _step("redeem_code", "Trade a code for tokens.", GrantRequest, Outcome)
REDEEM_DEVICE = _step("redeem_device", "Trade a device code for tokens.", GrantRequest, Outcome)
CHECK_REFRESH = _step("check_refresh", "Check a refresh token.", GrantRequest, Outcome, Runs.READ_FIRST)
REFRESH = _step("refresh", "Trade a refresh token for new tokens.", GrantRequest, Outcome)
REVOKE = _step("give_up", "End a client's access.", GrantRequest, Outcome, Runs.READ_FIRST)
