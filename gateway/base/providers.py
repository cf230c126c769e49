"""The identity providers that the operator trusts, and where each kind puts its claims."""

import re
from dataclasses import dataclass, field
from typing import Any

from handoff.gateway.base.caller import ROLE_SCOPES, Role

Names = tuple[str, ...]


@dataclass(frozen=True)
class Provider:
    """An identity provider: a `[providers.NAME]` table in config.toml.

    Each setting is also a variable, such as HANDOFF_SSO_ISSUER. The variables complete the file's only provider, or the
    one that HANDOFF_SSO_NAME names, or else make one.
    """

    name: str
    """The prefix of its groups: the table's name, or `sso`."""
    issuer: str
    """Exactly as its discovery document has it. It must be https, except on loopback."""
    kind: str = "generic"
    """`entra`, `okta`, `auth0`, `google` or `keycloak` changes the defaults to suit that vendor."""
    audience: Names = ()
    """A token must name one of these. By default `public_url`; for Entra ID and Google, from `client_id`."""
    client_id: str | None = None
    """The gateway's own client, for signing people in and for introspection."""
    client_secret: str | None = field(default=None, repr=False)
    """That client's secret."""
    login_scopes: Names = ("openid", "email", "profile")
    """Asked for at sign-in."""
    offline_access: bool = True
    """Also ask for that scope, if the provider lists it, so that a sign-in outlasts the provider's own session."""
    userinfo: bool = True
    """Read the address and groups from UserInfo as well as the ID token, at sign-in and at each refresh."""
    default_scopes: Names = ()
    """For a token that has none of Handoff's scopes."""
    domains: Names = ()
    """Required for Google: your Workspace domains and those of your service accounts, or `*`."""
    introspect: bool = True
    """Opaque tokens are shown to the first provider with this and a secret. Its answer is kept for 30 seconds."""
    trust_email: bool = False
    """Take addresses as verified without `email_verified`. Only if people cannot change their own."""

    subject_claim: Names = ("sub",)
    """Who it is. Of several names for a claim, the first that a token has counts. Dots reach into objects."""
    agent_claim: Names = ("client_id", "azp")
    """The calling agent, unless the token was exchanged and names an actor."""
    scopes_claim: Names = ("scope", "scp")
    """The token's scopes."""
    groups_claim: Names = ("groups",)
    """Groups count for an hour from the token's issue, or until it expires if later, up to 100 minutes."""
    email_claim: Names = ("email",)
    """The address that an invitation must match."""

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
    # `sub` differs from one application to the next, and only a machine's token lacks `scp`. Past 200 groups a token
    # lists none, and its person is refused, so send only the groups that are assigned to the application.
    "entra": {
        "subject_claim": ("oid",),
        "agent_claim": ("azp", "appid"),
        "scopes_claim": ("scp", "roles"),
        "introspect": False,
        "userinfo": False,  # It has less than the ID token, and takes only tokens for Microsoft Graph.
    },
    # An access token's `sub` is the login name, and its `uid` is the ID token's `sub`. It takes a custom
    # authorization server, since others cannot check the org server's tokens.
    "okta": {"subject_claim": ("uid", "sub"), "agent_claim": ("cid", "client_id")},
    "auth0": {"introspect": False},
    "google": {"default_scopes": tuple(sorted(ROLE_SCOPES[Role.WRITER])), "introspect": False},
    # Without offline access a sign-in ends with Keycloak's session: raise SSO Session Idle above access_token_lifetime.
    "keycloak": {"agent_claim": ("azp", "client_id"), "groups_claim": ("groups", "realm_access.roles")},
}
