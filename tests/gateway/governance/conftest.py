import pytest


@pytest.fixture
async def bot(team):
    """The agent `bot`, whose token the owner made. Its policy names it as the only worker."""
    member = await team.join("bots", agent="bot")
    await team.adam.agent_add(name="bot", workers=["agent:bot"])
    return member


async def refused(call):
    """The rule that a refusal names, in its details and in its words."""
    with pytest.raises(Exception) as raised:
        await call
    rule = raised.value.details["rule"]
    assert rule in raised.value.message
    return rule
