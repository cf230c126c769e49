import pytest

from handoff.gateway.base.caller import Caller, Scope
from tests.gateway.team import Member


@pytest.fixture
def sign_in(team, clock):
    """As a door does once it has checked a provider's token. The address is `name@corp.com` unless given."""

    async def vouch(name, *groups, **claims):
        said = {"issuer": "https://id.example.com", "provider_subject": name, "email": f"{name}@corp.com"}
        vouched = await team.owner.vouch(**said | {"groups": list(groups), "confirmed_at": clock()} | claims)
        return Member(team.gateway, Caller(vouched.subject, frozenset(Scope), "http", expires_at=2**62))

    return vouch
