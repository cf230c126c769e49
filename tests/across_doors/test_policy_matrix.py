"""Each rule of an agent's policy, against every operation through every door. Ben is a writer whom no rule names."""

import json
from contextlib import AsyncExitStack
from uuid import uuid4

import pytest
from a2a.helpers import new_text_part
from a2a.types import ListTasksRequest
from anyio.from_thread import start_blocking_portal

from handoff import Client, errors
from handoff.gateway.base.caller import Scope
from handoff.gateway.registry import OPERATIONS
from tests.across_doors.samples import SAMPLES, offered
from tests.across_doors.staging import Work
from tests.across_doors.support import DOORS, outcome
from tests.across_doors.test_access_matrix import TASK_METHODS
from tests.support.receivers import receiving

RULES = {
    "guarded": {"callers": ["ana", "agent:planner"], "workers": ["agent:guarded"]},
    "secret": {"tasks": "caller", "workers": ["agent:secret"]},
    "gated": {"approval": True, "workers": ["agent:gated"]},
    "scarce": {"max_daily": 1},
}
EVERY_PAIR = [(door, name) for door in DOORS for name in offered(door)]


@pytest.fixture(scope="module")
def people(server):
    people = {name: server.client(name) for name in ("ana", "ben")} | {"adam": server.client("adam", role="admin")}
    for name, rules in RULES.items():
        people[name] = server.client("bots", agent=name)
        people["adam"].agent_add(name, **rules)
    people["ana"].create(goal="The one of the day", target_agent="scarce")
    return people


@pytest.fixture(scope="module")
async def doors(server, people):
    """Ben's tokens include some that he made himself, in the names of the agents that the rules trust."""
    plain = server.token("ben", scopes=list(Scope))
    with Client(server.url, plain) as ben:
        tokens = {name: ben.token_create(agent=name).token for name in ("planner", "guarded", "secret")}
    tokens |= {"ben": plain, "gated": server.token("bots", agent="gated"), "sender": server.token("cy", send_only=True)}
    server.token("ben", project="side")
    tokens["elsewhere"] = server.token("ben", project="side", only_project=True)
    async with AsyncExitStack() as opened:
        yield {
            name: {who: await opened.enter_async_context(door(server.url, token)) for who, token in tokens.items()}
            for name, door in DOORS.items()
        }


def stage(people, agent, state):
    ana, name = people["ana"], f"Hangar {uuid4().hex}"
    made = ana.create(goal=f"Price the {agent} zeppelin", name=name, target_agent=agent, changed_files=["zeppelin.py"])
    lease = people[agent].resume(made.code).lease if state in ("accepted", "waiting") and agent != "gated" else None
    if state == "waiting" and lease:
        people[agent].ask(made.code, "Which zeppelin?")
    if state == "cancelled":
        ana.cancel(made.code)
    return Work(made.handoff_id, made.handoff_id, made.code, name, "team", lease)


def record(people, work):
    return people["ana"].get(work.code).model_dump(exclude={"notices", "lease_expires_at"})


@pytest.mark.parametrize(("door", "operation"), EVERY_PAIR)
async def test_no_operation_shows_or_changes_a_task_that_is_not_the_callers(people, doors, door, operation):
    for sample in SAMPLES[operation]:
        for agent, callers in {"secret": ("ben", "secret"), "guarded": ("sender", "elsewhere")}.items():
            work = stage(people, agent, sample.state)
            before, arguments = record(people, work), sample.arguments(work)
            for who in callers:
                seen = json.dumps(await outcome(doors[door][who].call(operation, **arguments)))
                given = json.dumps(arguments)
                assert [
                    word
                    for word in (work.handoff_id, work.code, f"the {agent} zep")
                    if word in seen and word not in given
                ] == []
            assert record(people, work) == before


@pytest.mark.parametrize(("door", "operation"), [pair for pair in EVERY_PAIR if OPERATIONS[pair[1]].writes])
async def test_no_operation_takes_work_against_workers_or_approval(people, doors, door, operation):
    force = {"force": True} if "force" in OPERATIONS[operation].request.model_fields else {}
    for sample in SAMPLES[operation]:
        for agent, who in [("guarded", "guarded"), ("guarded", "ben"), ("gated", "gated")]:
            work = stage(people, agent, sample.state)
            before = record(people, work)
            await outcome(doors[door][who].call(operation, **sample.arguments(work) | force))
            assert record(people, work) == before, who


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.parametrize(("agent", "rule"), [("guarded", "`callers`"), ("scarce", "`max_daily`"), ("gated", None)])
async def test_every_way_to_send_meets_the_rule(people, doors, door, agent, rule):
    for who in ("ben", "planner"):
        call = doors[door][who].call
        live, other, ended = [await call("create", goal="Mine", project_id="team") for _ in range(3)]
        draft = await call("create", goal="Mine", project_id="team", save_intent="auto", target_agent=agent)
        await call("cancel", handoff_id=ended["code"])
        for operation, arguments in [
            ("create", {"goal": "Go", "project_id": "team", "target_agent": agent}),
            ("create", {"goal": "Go", "supersedes_handoff_id": other["code"], "target_agent": agent, "force": True}),
            ("update", {"handoff_id": live["code"], "target_agent": agent}),
            ("retry", {"handoff_id": ended["code"], "target_agent": agent}),
            ("approve", {"handoff_id": draft["code"]}),
            ("agent_call", {"agent": agent, "message": f"Go, {uuid4().hex}", "wait": 0}),
        ]:
            seen = await outcome(call(operation, **arguments))
            assert rule in seen["message"] if rule else seen["awaits_approval"], (operation, seen)
    if rule and door == "a2a":
        with pytest.raises(errors.HandoffError, match=rule):
            await doors[door]["planner"].send(
                new_text_part("Go"), metadata={"project_id": "team", "target_agent": agent}
            )


async def test_a_private_task_is_in_no_list_count_stream_or_resource_of_another_member(server, people, doors):
    work, a2a = stage(people, "secret", "waiting"), doors["a2a"]["ben"]
    thread = people["ana"].get(work.code).thread_id
    listed = await a2a.client.list_tasks(ListTasksRequest(context_id=thread))
    assert (list(listed.tasks), listed.total_size) == ([], 0)
    for _, call in TASK_METHODS.values():
        with pytest.raises(errors.NotFound):
            await call(a2a, work.handoff_id)
    assert work.code not in str(await doors["mcp"]["ben"].client.list_resources())

    for who, is_shown in (("ben", False), ("ana", True)):
        client = people[who]
        answers = [
            client.search("zeppelin", target_agent="secret"),
            client.list(file="zeppelin.py", target_agent="secret"),
        ]
        assert [work.code in each.model_dump_json() for each in answers] == [is_shown] * 2
        assert bool(client.agent_get("secret", project_id="team").handoffs.waiting) == is_shown
        assert bool(client.agent_usage("secret").items) == is_shown
    own = people["ben"].create(goal="Mend it", changed_files=["zeppelin.py"], project_id="team")
    others = [
        people["ben"].peek(own.code),
        people["ben"].explain(file="zeppelin.py"),
        people["ben"].graph_changes(project_id="team"),
    ]
    assert [
        each for each in others if work.code in each.model_dump_json() or work.handoff_id in each.model_dump_json()
    ] == []


def test_a_private_task_is_in_no_webhook(serve):
    server = serve(allowed_outbound=("loopback",))
    ana, adam, bot = server.client("ana"), server.client("adam", role="admin"), server.client("bots", agent="secret")
    adam.agent_add("secret", **RULES["secret"])
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(receiving()) as receiver:
        adam.webhook_add(receiver.url)
        hidden = ana.create(goal="Private", target_agent="secret")
        bot.ask(bot.resume(hidden.code).code, "Which?")
        ana.create(goal="Shared")
        assert "Shared" in str(portal.call(receiver.next).body)
