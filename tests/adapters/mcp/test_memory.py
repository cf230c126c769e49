"""Memory's rules, as an agent meets them through the official client."""

import json
import re
from datetime import UTC, datetime

import pytest
from mcp import MCPError

PORT = "The staging database listens on port 5433."


async def use(agent, tool, /, **arguments):
    result = await agent.call_tool(tool if "_bootstrap" in tool else f"memory_{tool}", arguments)
    assert not result.is_error, result.content[0].text
    return result.structured_content


async def refusal(agent, tool, /, **arguments):
    result = await agent.call_tool(f"memory_{tool}", arguments)
    assert result.is_error
    return result.structured_content["code"]


async def recalled(agent, query, **arguments):
    return [item["content"] for item in (await use(agent, "recall", query=query, **arguments))["items"]]


async def read(agent, path):
    return json.loads((await agent.read_resource(f"memory://{path}")).contents[0].text)


async def contents(agent, path):
    return [item["content"] for item in (await read(agent, path))["items"]]


async def test_what_is_forgotten_leaves_a_tombstone_and_reflection_cannot_bring_it_back(over_http):
    async with over_http() as agent:
        memory_id = (await use(agent, "remember", content=PORT))["memory_id"]
        trace_id = (await use(agent, "recall", query=PORT))["trace_id"]
        assert "5433" in json.dumps(await read(agent, f"traces/{trace_id}"))

        await use(agent, "forget", memory_id=memory_id)
        other = "Warm the cache before a demo."
        proposed = await use(agent, "reflect", lessons=[PORT, other])

        tombstone = await read(agent, f"records/{memory_id}")
        assert (tombstone["status"], tombstone["content"]) == ("deleted", "")
        assert [item["content"] for item in proposed["items"]] == await contents(agent, "candidates") == [other]
        assert await recalled(agent, "staging port") == []
        assert "5433" not in json.dumps(await use(agent, "trace", trace_id=trace_id))


async def test_a_candidate_is_answered_from_only_once_a_person_approves_it(over_http, served):
    good, bad = "Releases need a changelog entry.", "Releases happen whenever the moon is full."
    async with over_http() as agent:
        first, second = [await use(agent, "remember", content=each, source="inferred") for each in (good, bad)]
        assert (first["trust"], first["status"]) == ("candidate", "pending")
        assert await recalled(agent, "releases") == []
        assert await contents(agent, "candidates") == [bad, good]

        assert await refusal(agent, "update", memory_id=first["memory_id"], status="active") == "illegal_transition"
        assert await refusal(agent, "remember", content=good, source="inferred", skip_review=True) == "forbidden"
        with pytest.raises(MCPError, match="no such tool"):
            await agent.call_tool("memory_review", {"memory_id": first["memory_id"], "decision": "approve"})

        ana = served.client("ana")
        ana.memory_review(first["memory_id"], "approve")
        ana.memory_review(second["memory_id"], "reject")

        assert await recalled(agent, "releases") == [good]
        trust = [(await read(agent, f"records/{each['memory_id']}"))["trust"] for each in (first, second)]
        assert trust == ["verified", "rejected"]


async def test_recall_can_ask_either_clock(over_http, clock):
    old, new = "The office is in Lyon.", "The office is in Porto."
    async with over_http() as agent:
        first = await use(agent, "remember", content=old, valid_from="2020-01-01T00:00Z")
        clock.advance(days=2)
        moved = {"valid_from": datetime(2023, 1, 1, tzinfo=UTC).isoformat(), "supersedes_memory_id": first["memory_id"]}
        await use(agent, "remember", content=new, **moved)

        assert await recalled(agent, "office") == [new]
        assert await recalled(agent, "office", true_at="2021-06-01T00:00Z") == [old]
        assert await recalled(agent, "office", true_at="1d") == [new]
        assert await recalled(agent, "office", known_at="1d") == [old]
        assert await recalled(agent, "office", known_at="3d") == []


async def test_each_scope_reaches_only_those_that_it_is_for(over_http):
    async with (
        over_http("ana") as ana,
        over_http("ana", client="claude-code") as other_agent,
        over_http("ben") as ben,
        over_http("mallory", project="rivals") as stranger,
    ):
        ids = {}
        for scope, about in {"user": None, "project": None, "agent": "codex", "host": "mars", "tool": "ruff"}.items():
            saved = await use(ana, "remember", content=f"Linting note for the {scope}.", scope=scope, scope_id=about)
            ids[scope] = saved["memory_id"]

        async def scopes(agent, **situation):
            return {item["scope"] for item in (await use(agent, "recall", query="linting", **situation))["items"]}

        assert await scopes(ana, host="mars", tools=["ruff"]) == ids.keys()
        assert await scopes(other_agent, host="venus", tools=["git"]) == {"user", "project"}
        assert {"user", "project"} & await scopes(ben) == {"project"}
        assert await scopes(stranger, host="mars", tools=["ruff"]) == set()

        trace = await use(ben, "trace", trace_id=(await use(ben, "recall", query="linting"))["trace_id"])
        assert ids["project"] in json.dumps(trace) and ids["user"] not in json.dumps(trace)
        assert await refusal(ben, "forget", memory_id=ids["user"]) == "not_found"
        assert await refusal(ana, "trace", trace_id=trace["trace_id"]) == "not_found"
        with pytest.raises(MCPError, match="not_found"):
            await read(stranger, f"records/{ids['project']}")


async def test_every_change_is_audited_without_its_content(over_http, served):
    admin = served.client("ada", role="admin")
    async with over_http() as agent:

        async def audited(tool, **arguments):
            before = {event.seq for event in admin.audit(project_id="team", limit=100).items}
            reply = await use(agent, tool, **arguments)
            events = [event for event in admin.audit(project_id="team", limit=100).items if event.seq not in before]
            own = [event for event in events if event.action == f"memory_{tool}" or tool == "reflect"]
            assert ("ana", "codex", "mcp") in [(event.subject, event.agent, event.door) for event in own], events
            return reply

        first = await audited("remember", content=PORT, key="db.port")
        await audited("update", memory_id=first["memory_id"], importance=0.9)
        second = await use(agent, "remember", content=PORT.replace("5433", "6000"), key="db.port")
        assert [each["conflict_id"] for each in (await read(agent, "conflicts"))["items"]] == [second["conflict_id"]]
        await audited("resolve_conflict", conflict_id=second["conflict_id"], resolution="take_new")
        found = await use(agent, "recall", query="staging", project_id="team")
        await audited("feedback", trace_id=found["trace_id"], helpful=True)
        await audited("reflect", lessons=["Restart staging after a migration."])
        await audited("forget", memory_id=second["memory_id"])

    assert "staging" not in admin.audit(project_id="team", limit=100).model_dump_json()


async def test_a_new_session_gets_its_context_and_a_pointer_to_waiting_work(over_http):
    async with over_http() as agent:
        await use(agent, "remember", content="Prefer short answers.", type="preference")
        code = (await agent.use("create", goal="Ship the zeppelin", target_agent="codex"))["code"]
        result = await agent.call_tool("continuity_bootstrap", {})

        assert result.content[0].text.count("Prefer short answers.") == 1
        assert [each["code"] for each in result.structured_content["waiting"]] == [code]
        assert await recalled(agent, "zeppelin") == []


async def test_each_resource_shows_its_own_kind_and_nothing_that_is_not_to_be_answered_from(over_http):
    kinds = {
        "user/profile": {"type": "preference"},
        "project/team/facts": {"type": "fact"},
        "agent/codex/procedures": {"type": "procedure", "scope": "agent", "scope_id": "codex"},
        "tool/a%2Fb/notes": {"type": "tool_note", "scope": "tool", "scope_id": "a/b"},
        "run/summaries": {"type": "summary"},
    }
    async with over_http() as agent:
        for path, kind in kinds.items():
            await use(agent, "remember", content=f"Seen at {path}", **kind)
            await use(agent, "remember", content=f"Hidden from {path}", do_not_answer_from=True, **kind)
        for path in kinds:
            assert await contents(agent, path) == [f"Seen at {path}"]
        for resource in (await agent.list_resources()).resources:
            assert "items" in await read(agent, resource.uri.removeprefix("memory://"))
        with pytest.raises(MCPError, match="user/profile"):
            await read(agent, "user/profile?status=pending")


async def test_a_long_resource_links_to_its_next_page(over_http, served):
    ana = served.client("ana")
    saved = {ana.memory_remember(f"Gate {n} exists.", source="inferred").content for n in range(55)}
    async with over_http() as agent:
        first = await read(agent, "candidates")
        rest = await contents(agent, first["next_uri"].removeprefix("memory://"))
    assert {item["content"] for item in first["items"]} | set(rest) == saved


async def test_resources_keep_the_rules_of_recall(over_http, served):
    ana = served.client("ana")
    ana.memory_remember("Run make.", type="procedure")
    ana.memory_remember("Run just.", type="procedure", valid_from="2999-01-01")
    ana.memory_remember("Run ninja.", type="procedure", scope="agent", scope_id="another")
    async with over_http() as agent:
        assert await contents(agent, "agent/procedures") == ["Run make."]


@pytest.mark.parametrize("changed", ["Staging Postgres moved to port 6543.", PORT.replace("5433", "6543")])
async def test_a_save_asks_about_an_earlier_record_with_the_call_that_replaces_it(over_http, changed):
    async with over_http() as agent:
        assert (await use(agent, "remember", content=PORT))["notices"] == []
        (question,) = (await use(agent, "remember", content=changed))["notices"]
        tool, arguments = re.search(r"call memory_(\w+) (\{.*\})", question).groups()
        assert PORT in await recalled(agent, "staging")

        await use(agent, tool, **json.loads(arguments))

        assert await recalled(agent, "staging") == [changed]
