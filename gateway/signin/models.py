"""Requests and replies of signing in. Ids and URLs count as credentials here, since redacting would change them."""

from typing import ClassVar

from pydantic import Field

from handoff.gateway.access.caller import Scope
from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.model import Label
from handoff.gateway.request import Request

CLI_CLIENT = "handoff-cli"


class Registration(Request):
    credentials: ClassVar[tuple[str, ...]] = ("redirect_uris",)

    name: Label
    redirect_uris: list[str]
    confidential: bool = False


class ClientQuery(Request):
    credentials: ClassVar[tuple[str, ...]] = ("client_id", "secret")

    client_id: str
    secret: str = ""


class Client(Reply):
    client_id: str
    name: str
    redirect_uris: list[str]
    authenticated: bool = Field(default=True, description="It has no secret, or the right one was given.")


class Registered(Client):
    secret: str | None = None


class Secret(Request):
    credentials: ClassVar[tuple[str, ...]] = ("secret",)

    secret: str


class ProviderLogin(Request):
    credentials: ClassVar[tuple[str, ...]] = ("subject", "upstream")

    subject: str
    upstream: str | None = Field(default=None, description="What it takes to ask the provider again.")


class Issued(Reply):
    secret: str
    expires_in: int


class Session(Reply):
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


class Turn(Reply):
    upstream: str | None = None
    busy: bool = False


class Consent(Request):
    credentials: ClassVar[tuple[str, ...]] = ("client_id", "redirect_uri", "challenge")

    client_id: str
    client_name: Label
    scopes: list[Scope]
    redirect_uri: str
    challenge: str


class DeviceRequest(Request):
    scopes: list[Scope]


class NewDevice(Issued):
    user_code: str
    interval: int


class DeviceAnswer(Secret):
    allow: bool | None = Field(default=None, description="Absent, it only looks.")


class Device(Reply):
    scopes: list[Scope]


class Exchange(Request):
    credentials: ClassVar[tuple[str, ...]] = ("secret", "client_id", "redirect_uri", "verifier")

    secret: str
    client_id: str
    redirect_uri: str = ""
    verifier: str = ""
    scopes: list[Scope] = Field(default_factory=list)


class Outcome(Reply):
    """A refusal is a reply, since it may have to commit: a replay revokes what the first use gave."""

    error: str | None = None
    description: str = ""
    login_id: str | None = None
    access_token: str | None = None
    refresh_token: str | None = None
    expires_in: int = 0
    scope: str = ""


class Forgotten(Reply):
    more: bool
