import random
from collections import Counter, defaultdict
from statistics import median

import pytest

from handoff.gateway.base.caller import ROLE_SCOPES, Caller, Role, owner
from handoff.gateway.base.errors import ProjectNotFound
from handoff.gateway.board import statistics
from handoff.gateway.board.api import AGENT_STATISTICS
from handoff.gateway.handoffs.lifecycle import LIVE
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


AGENTS = ("ada", "bob", "cyd", "dov")


class Tally:
    """The figures as the test's own script knows them, with no look at the gateway."""

    def __init__(self):
        self.load, self.outcomes = defaultdict(Counter), defaultdict(Counter)
        self.waits, self.involved, self.flows, self.heard = defaultdict(list), Counter(), Counter(), set()
        self.usage = Counter()


async def one_history(call, clock, chance, tally, number):
    sender, target = chance.choice(AGENTS[:3]), chance.choice([None, *AGENTS])
    made = await call("create", WES, goal=f"Work {number}", agent=sender, target_agent=target)
    about, state, party, waited, takers = {"handoff_id": made.handoff_id}, "open", None, 0, set()
    tally.heard.add(sender)
    for _ in range(chance.randrange(7)):
        clock.advance(seconds=(pause := chance.randrange(1, 4) * 10))
        waited += pause
        steps = {"open": "resume resume readdress decline cancel", "accepted": "release readdress complete fail ask"}
        step = chance.choice(steps.get(state, "decline cancel readdress").split())
        if step == "readdress":
            target = chance.choice([name for name in AGENTS if name != target])
            await call("update", WES, **about, target_agent=target)
            waited = 0
        elif step == "cancel":
            state = (await call("cancel", WES, **about)).state
        elif (actor := party or target or chance.choice(AGENTS[:3])) != "dov":  # It never connects.
            words = {} if step == "resume" else {"text": "So"}
            state = (await call(step, KIM, **about, agent=actor, **words)).state
            tally.heard.add(actor)
            if step == "resume" and actor not in takers:
                takers.add(actor)
                tally.waits[actor].append(waited)
            party, waited = None if step == "release" else actor, 0
        if state not in LIVE:
            break
    last = party or target
    tally.flows[sender, last] += 1
    tally.involved.update((takers | {last}) - {None})
    (tally.load if state in LIVE else tally.outcomes)[last][state] += 1
    tally.usage[last] += state == "completed" and target is not None


@pytest.mark.parametrize("seed", [1, 2])
async def test_every_figure_matches_an_independent_count_of_a_generated_history(database, gateway, clock, seed):
    async def call(name, caller, /, **arguments):
        return await gateway.call(OPERATIONS[name], caller, {"project_id": "team", **arguments})

    for subject in ("wes", "kim"):
        await call("token_create", owner("cli"), subject=subject)
    for name in AGENTS:
        await call("agent_add", WES, name=name)
    chance, tally = random.Random(seed), Tally()
    for number in range(70):
        await one_history(call, clock, chance, tally, number)

    listed = (await call("agent_list", WES)).items
    assert {each.name: +Counter(dict(each.handoffs)) for each in listed} == {name: tally.load[name] for name in AGENTS}
    assert {each.name for each in listed if each.last_contact_at} == tally.heard
    found = await gateway.call(AGENT_STATISTICS, WES, {"project_id": "team"})
    assert {(flow.sender, flow.recipient): flow.handoffs for flow in found.flows} == tally.flows
    assert {name: own.handoffs for name, own in found.recipients.items()} == tally.involved
    for name, own in found.recipients.items():
        assert +Counter(own.outcomes) == tally.outcomes[name], name
        assert own.median_wait == (pytest.approx(median(tally.waits[name]), abs=4) if name != "dov" else None)
    assert {each.agent: each.completed for each in (await call("agent_usage", WES)).items} == {
        name: tally.usage[name] for name in AGENTS
    }


async def test_a_listed_agent_that_only_sends_has_been_heard_from(gateway):
    async def call(name, /, **arguments):
        return await gateway.call(OPERATIONS[name], owner("cli"), arguments)

    await call("agent_add", name="planner")
    for sender in ("planner", "passer-by"):
        await call("create", goal=f"From {sender}", agent=sender)
    assert [(each.name, bool(each.last_contact_at)) for each in (await call("agent_list")).items] == [("planner", True)]
