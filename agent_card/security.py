"""What a card says about getting in: the gateway's own tokens, or those of any provider that it takes them from."""

from a2a.types import AgentCard, SecurityRequirement, StringList

from handoff.gateway.base.caller import Scope
from handoff.gateway.base.settings import Settings

TokenUrls = tuple[tuple[str, str], ...]
"""The name and token endpoint of each provider that is known to offer client credentials."""

_TO_DELEGATE = (Scope.HANDOFF_READ, Scope.HANDOFF_WRITE)
_MEANINGS: dict[str, str] = {
    Scope.HANDOFF_READ: "Read handoffs and follow tasks.",
    Scope.HANDOFF_WRITE: "Delegate, take and finish work.",
    Scope.MEMORY_READ: "Read memory.",
    Scope.MEMORY_WRITE: "Write memory.",
    Scope.ADMIN: "Manage a project in which you are an admin.",
}


def declare_security(card: AgentCard, settings: Settings, token_urls: TokenUrls) -> None:
    """Say on a card how callers authenticate. Any one requirement is enough."""
    own = card.security_schemes["bearer"].http_auth_security_scheme
    own.scheme, own.description = "bearer", "From `handoff token create`."
    _require(card, "bearer", *_TO_DELEGATE)
    for provider in settings.providers:
        if not (audiences := provider.audiences(settings.public_url)):
            continue
        scheme, description = card.security_schemes[provider.name], f"Ask for the audience (resource) {audiences[0]}"
        needed: tuple[str, ...] = _TO_DELEGATE
        if token_url := dict(token_urls).get(provider.name):
            meanings = _MEANINGS
            if provider.kind == "entra":  # It lets a machine ask only for all that it has been granted.
                meanings = {f"{audiences[0]}/.default": "The application roles that the client has been granted."}
                needed = tuple(meanings)
            oauth = scheme.oauth2_security_scheme
            oauth.description, oauth.oauth2_metadata_url = description, provider.discovery_url
            oauth.flows.client_credentials.token_url = token_url
            oauth.flows.client_credentials.scopes.update(meanings)
        else:
            openid = scheme.open_id_connect_security_scheme
            openid.description, openid.open_id_connect_url = description, provider.discovery_url
        _require(card, provider.name, *needed)


def _require(card: AgentCard, scheme: str, *scopes: str) -> None:
    # The SDKs leave empty values out of the signed bytes, so a requirement that named no scope could be stripped.
    card.security_requirements.append(SecurityRequirement(schemes={scheme: StringList(list=scopes)}))
