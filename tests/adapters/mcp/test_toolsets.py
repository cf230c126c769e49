import platform

import httpx
import pytest
from mcp import MCPError

from handoff.adapters.harnesses.setup.layouts import EVERYDAY_CHANGES
from handoff.adapters.mcp.toolsets import configured
from handoff.gateway.base.errors import Misconfigured

MEMORY = {"continuity_bootstrap", "memory_recall", "memory_remember", "memory_reflect", "memory_update"}
MEMORY |= {"memory_forget", "memory_trace", "memory_resolve_conflict", "memory_feedback"}


async def test_all_the_tools_cost_under_24_kb_and_their_hints_are_true(over_http):
    async with over_http() as agent:
        listed = await agent.list_tools()

    assert {tool.name for tool in listed.tools} > MEMORY
    assert len(listed.model_dump_json(by_alias=True, exclude_none=True).encode()) < 24_000
    destructive = {tool.name for tool in listed.tools if tool.annotations.destructive_hint}
    assert destructive == {"memory_forget", *EVERYDAY_CHANGES}
    assert [tool.name for tool in listed.tools if tool.annotations.open_world_hint] == ["agent_call"]


async def test_the_url_chooses_tools_instructions_prompts_and_resources(over_http):
    async with over_http(path="/mcp?toolsets=handoff") as handoffs, over_http(path="/mcp/?toolsets=Memory") as memory:
        assert not {tool.name for tool in (await handoffs.list_tools()).tools} & MEMORY
        assert "memory_recall" not in handoffs.instructions
        assert (await handoffs.list_resources()).resources == []
        for request in (
            lambda: handoffs.call_tool("memory_recall"),
            lambda: handoffs.get_prompt("review_memories"),
            lambda: handoffs.read_resource("memory://candidates"),
        ):
            with pytest.raises(MCPError, match="handoff"):
                await request()

        assert {tool.name for tool in (await memory.list_tools()).tools} == MEMORY
        assert "memory_handoff" not in memory.instructions
        prompts = (await memory.list_prompts()).prompts
        texts = [(await memory.get_prompt(prompt.name)).messages[0].content.text for prompt in prompts]
    needs = ("continuity_bootstrap", "memory_reflect", "memory://candidates", "memory_resolve_conflict")
    assert all(word in text for word, text in zip(needs, texts, strict=True))


async def test_a_token_for_memory_alone_can_list_resources(over_http):
    async with over_http(scopes=["memory:read"]) as agent:
        assert "memory://candidates" in [each.uri for each in (await agent.list_resources()).resources]


def test_an_unknown_toolset_is_refused_with_those_that_exist(served):
    headers = {"Authorization": f"Bearer {served.token('ana')}"}
    refused = httpx.post(f"{served.url}/mcp?toolsets=memroy", headers=headers, json={})
    assert (refused.json()["code"], "handoff and memory" in refused.text) == ("invalid_input", True)
    with pytest.raises(Misconfigured, match="handoff, memory"):
        configured(["memroy"])


def test_a_url_with_toolsets_is_the_same_oauth_resource(served):
    challenge = httpx.post(f"{served.url}/mcp?toolsets=handoff").headers["WWW-Authenticate"]
    metadata = challenge.partition('resource_metadata="')[2].partition('"')[0]
    assert httpx.get(metadata).json()["resource"] == f"{served.url}/mcp"


async def test_the_stdio_server_follows_the_setting_and_knows_its_host(over_stdio):
    async with over_stdio(HANDOFF_TOOLSETS="memory") as agent:
        assert {tool.name for tool in (await agent.list_tools()).tools} == MEMORY
        await agent.call_tool("memory_remember", {"content": "Docker needs sudo here.", "scope": "host"})
        await agent.call_tool("memory_remember", {"content": "Docker is absent.", "scope": "host", "scope_id": "mars"})
        found = (await agent.call_tool("memory_recall", {"query": "docker"})).structured_content
    assert [item["scope_id"] for item in found["items"]] == [platform.node()]
