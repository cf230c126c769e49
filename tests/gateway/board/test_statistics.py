import pytest

from handoff.gateway.base.caller import ROLE_SCOPES, Caller, Role, owner
from handoff.gateway.base.errors import ProjectNotFound
from handoff.gateway.board import statistics
from handoff.gateway.board.api import AGENT_STATISTICS
from handoff.gateway.registry import OPERATIONS

WES, KIM, SAM = (Caller(name, ROLE_SCOPES[Role.WRITER], "http") for name in ("wes", "kim", "sam"))


async def test_statistics_count_the_recent_handoffs_that_the_caller_may_read(database, gateway, clock, monkeypatch):
    async def call(name, caller, **arguments):
        return await gateway.call(OPERATIONS[name], caller, {"project_id": "team", **arguments})

    async def counted(caller=KIM, **arguments):
        return await gateway.call(AGENT_STATISTICS, caller, {"project_id": "team", **arguments})

    for subject in ("wes", "kim"):
        await call("token_create", owner("cli"), subject=subject)
    for minutes, agent, ending in [(2, "codex", "complete"), (4, "Codex", "complete"), (90, "codex", "fail")]:
        made = await call("create", WES, goal=f"Wait {minutes}", agent="planner", target_agent=agent)
        clock.advance(minutes=minutes)
        await call("resume", KIM, handoff_id=made.handoff_id, agent=agent)
        await call(ending, KIM, handoff_id=made.handoff_id, agent=agent, text="Ended")
    await call("create", WES, goal="Mine", agent="diary", visibility="private")

    found = await counted()
    assert [(flow.sender, flow.recipient, flow.handoffs) for flow in found.flows] == [("planner", "codex", 3)]
    assert [band.handoffs for band in found.waits] == [0, 0, 2, 0, 1, 0]
    assert (found.total.median_wait // 60, found.total.share_completed, found.truncated) == (4, 2 / 3, False)
    assert found.recipients == {"codex": found.total}
    assert (await counted(WES)).total.handoffs == 4
    with pytest.raises(ProjectNotFound):
        await counted(SAM)

    monkeypatch.setattr(statistics, "MOST_COUNTED", 2)
    found = await counted()
    assert (found.total.handoffs, found.truncated) == (2, True)
    clock.advance(days=2)
    assert (await counted(days=1)).total.handoffs == 0
