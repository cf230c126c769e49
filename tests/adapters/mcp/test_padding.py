"""Models that fill in every argument."""

import pytest

PACKET = {"summary": "Half", "next_steps": ["Test"], "facts": ["It is slow"], "changed_files": ["a.py"]}


def blank(schema):
    if schema["type"] == "object":
        return {name: blank(inner) for name, inner in schema["properties"].items()}
    return {"string": "", "array": [], "integer": 0, "number": 0, "boolean": False}[schema["type"]]


@pytest.fixture
async def padding(over_http):
    async with over_http() as agent:
        schemas = {tool.name: tool.input_schema for tool in (await agent.list_tools()).tools}

        async def call(tool, **meant):
            result = await agent.call_tool(tool, blank(schemas[tool]) | meant)
            assert not result.is_error, result.content[0].text
            assert "Blank arguments were ignored" in result.structured_content["notices"][-1]
            return result.structured_content

        yield call


@pytest.mark.parametrize("meant", [{"action": "release"}, {"action": "complete", "result": "Done"}, {}])
async def test_a_padded_move_erases_nothing(served, padding, meant):
    code = (await padding("memory_handoff_create", goal="Ship", **PACKET))["code"]
    before = served.client("ana").get(code).model_dump(include=set(PACKET))
    lease = (await padding("memory_handoff_resume", handoff_id=code))["lease"]
    await padding("memory_handoff_update", handoff_id=code, lease=lease, **meant)

    assert all(before.values())
    assert served.client("ana").get(code).model_dump(include=set(PACKET)) == before


async def test_padded_saves_and_reads_work(padding):
    facts = [{"text": "It is slow", "trust": "", "evidence": "", "evidence_files": []}, {"text": "", "trust": ""}]
    code = (await padding("memory_handoff_create", goal="Ship the zeppelin", facts=facts))["code"]
    assert (await padding("memory_handoff_get", handoff_id=code))["facts"] == [
        {"text": "It is slow", "trust": "inferred"}
    ]
    assert (await padding("memory_handoff_search", query="zeppelin"))["items"][0]["code"] == code
    memory_id = (await padding("memory_remember", content="The zeppelin is red.", source="explicit"))["memory_id"]
    assert (await padding("memory_update", memory_id=memory_id, importance=0.9))["content"] == "The zeppelin is red."
    assert "red" in (await padding("memory_recall", query="zeppelin"))["pack"]
    await padding("continuity_bootstrap")
    await padding("memory_agent_list")
    await padding("memory_handoff_explain")


async def test_a_blank_that_is_meant_still_counts(over_http):
    async with over_http() as agent:
        code = (await agent.use("create", goal="Ship", **PACKET))["code"]
        await agent.use("update", handoff_id=code, next_steps=[], summary="")
        await agent.use("resume", handoff_id=code)
        await agent.use("update", handoff_id=code, action="complete", result=0, lease="")
        seen = await agent.use("get", handoff_id=code)
    assert (seen["next_steps"], seen.get("summary"), len(seen["facts"]), seen["result"]) == ([], None, 1, 0)
