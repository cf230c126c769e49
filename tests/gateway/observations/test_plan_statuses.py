from tests.gateway.observations.observed import Observed


async def test_every_status_of_a_plan_arrives_as_it_was_sent(team, clock):
    statuses = ["pending", "in_progress", "completed", "dropped"]
    await Observed(team.ana, "codex", clock).report("plan", plan=[{"text": each, "status": each} for each in statuses])
    [stored] = (await team.ana.observation_list()).items
    assert [item.status for item in stored.plan] == statuses
