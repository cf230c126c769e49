"""The identity providers that the operator trusts, and where each kind puts its claims. docs/sso.md explains each."""

import re
from dataclasses import dataclass, field
from typing import Any

from handoff.gateway.base.caller import ROLE_SCOPES, Role

Names = tuple[str, ...]


@dataclass(frozen=True)
class Provider:
    """An identity provider. Of several names for one claim, the first that a token has counts. `of_kind` applies a
    preset."""

    name: str
    issuer: str
    kind: str = "generic"
    audience: Names = ()
    client_id: str | None = None
    client_secret: str | None = field(default=None, repr=False)
    login_scopes: Names = ("openid", "email", "profile")
    offline_access: bool = True
    userinfo: bool = True
    default_scopes: Names = ()
    domains: Names = ()
    introspect: bool = True
    trust_email: bool = False

    subject_claim: Names = ("sub",)
    agent_claim: Names = ("client_id", "azp")
    scopes_claim: Names = ("scope", "scp")
    groups_claim: Names = ("groups",)
    email_claim: Names = ("email",)

    @classmethod
    def of_kind(cls, kind: str = "generic", **given: Any) -> "Provider":
        return cls(kind=kind, **PRESETS[kind] | given)

    @property
    def discovery_url(self) -> str:
        return f"{self.issuer.rstrip('/')}/.well-known/openid-configuration"

    @property
    def issuers(self) -> Names:
        """Every way that its tokens spell the issuer."""
        if self.kind == "google":
            return self.issuer, self.issuer.removeprefix("https://")
        tenant = re.fullmatch(r"https://login\.microsoftonline\.com/([^/]+)/v2\.0", self.issuer)
        return (self.issuer, f"https://sts.windows.net/{tenant[1]}/") if tenant else (self.issuer,)

    def audiences(self, public_url: str | None) -> Names:
        """Return the audiences that its tokens may name. Never from a request's Host header, which the caller chooses.
        With none, it serves only for logging in."""
        if self.audience:
            return self.audience
        if self.kind in ("entra", "google") and self.client_id:
            return (f"api://{self.client_id}", self.client_id) if self.kind == "entra" else (self.client_id,)
        return tuple(public_url + path for path in ("", "/", "/mcp", "/a2a")) if public_url else ()


PRESETS: dict[str, dict[str, Any]] = {
    "generic": {},
    # `sub` differs from one application to the next, and only a machine's token lacks `scp`.
    "entra": {
        "subject_claim": ("oid",),
        "agent_claim": ("azp", "appid"),
        "scopes_claim": ("scp", "roles"),
        "introspect": False,
        "userinfo": False,  # It has less than the ID token, and takes only tokens for Microsoft Graph.
    },
    # An access token's `sub` is the login name, and its `uid` is the ID token's `sub`.
    "okta": {"subject_claim": ("uid", "sub"), "agent_claim": ("cid", "client_id")},
    "auth0": {"introspect": False},
    "google": {"default_scopes": tuple(sorted(ROLE_SCOPES[Role.WRITER])), "introspect": False},
    "keycloak": {"agent_claim": ("azp", "client_id"), "groups_claim": ("groups", "realm_access.roles")},
}
