import httpx
from a2a.types import GetExtendedAgentCardRequest

from handoff.gateway.registry import SKILLS

CARD = "/.well-known/agent-card.json"


def test_the_card_needs_no_token_and_can_be_cached(served, ben):
    first = httpx.get(served.url + CARD)
    assert "max-age" in first.headers["Cache-Control"]
    assert first.json()["securitySchemes"]["bearer"]["httpAuthSecurityScheme"]["scheme"] == "bearer"
    ben.create(goal="Nothing stored shows in the card")
    again = httpx.get(served.url + CARD, headers={"If-None-Match": f'"other", W/{first.headers["ETag"]}'})
    assert (again.status_code, again.content) == (304, b"")


def test_behind_a_proxy_the_card_names_the_public_url_once(serve):
    card = httpx.get(serve(public_url="https://h.example/x").url + CARD).json()
    assert {card["url"], *(entry["url"] for entry in card["supportedInterfaces"])} == {"https://h.example/x/a2a"}


async def test_the_extended_card_has_a_skill_for_each_operation(ana):
    card = await ana.sdk.get_extended_agent_card(GetExtendedAgentCardRequest())
    assert sorted(skill.id for skill in card.skills) == sorted(["delegate", *SKILLS])


async def test_without_authentication_the_card_asks_for_none_and_anyone_delegates(serve, connect):
    anyone = await connect(serve(no_auth=True))
    assert "securitySchemes" not in (await anyone.http.get(CARD)).json()
    assert (await anyone.submit("Hello"))["status"]["state"] == "TASK_STATE_SUBMITTED"
