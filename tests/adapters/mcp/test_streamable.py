import json

import httpx
import pytest


def post(served, body, **headers):
    headers = {"Authorization": f"Bearer {served.token('ana')}", "Content-Type": "application/json"} | headers
    return httpx.post(f"{served.url}/mcp", content=body, headers=headers | {"Accept": "application/json"})


def request(method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": 7, "method": method, "params": params})


def create(**arguments):
    return request("tools/call", name="memory_handoff_create", arguments=arguments)


@pytest.mark.parametrize(
    ("connection", "claimed", "recorded"),
    [
        ({"client": "gemini-cli-mcp-client"}, None, "gemini"),
        ({"client": "bad\0name"}, None, None),
        ({"client": "x" * 300}, None, None),
        ({"headers": {"Handoff-Agent": "night-shift"}}, None, "night-shift"),
        ({"headers": {"Handoff-Agent": "night-shift"}}, "reviewer", "reviewer"),
        ({"agent": "builder", "headers": {"Handoff-Agent": "night-shift"}}, "reviewer", "builder"),
    ],
)
async def test_the_agent_is_the_tokens_then_the_argument_the_header_and_the_clients(
    over_http, connection, claimed, recorded
):
    async with over_http(**connection) as agent:
        assert (await agent.use("create", goal="Ship", source_agent=claimed)).get("source_agent") == recorded


async def test_the_clients_name_finds_its_work_and_filters_no_search(over_http, served):
    for target in ("Codex", "Gemini"):
        served.client("ben").create(goal=f"For {target}", target_agent=target)
    async with over_http(client="codex-mcp-client", path="/mcp/") as agent:
        assert len((await agent.use("search"))["items"]) == 2
        assert (await agent.use("resume"))["goal"] == "For Codex"


@pytest.mark.parametrize("revision", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
def test_every_handshake_revision_works_without_a_session(served, revision):
    hello = request("initialize", protocolVersion=revision, capabilities={}, clientInfo={"name": "a", "version": "1"})
    greeted = post(served, hello)
    saved = post(served, create(goal="Ship"), **{"MCP-Protocol-Version": revision})

    assert greeted.json()["result"]["protocolVersion"] == revision
    assert "mcp-session-id" not in greeted.headers
    assert json.loads(saved.json()["result"]["content"][0]["text"])["state"] == "open"


@pytest.mark.parametrize("path", ["/mcp", "/mcp/"])
def test_a_token_is_needed_and_there_is_no_stream_to_get(served, path):
    assert httpx.post(served.url + path, content=request("tools/list")).status_code == 401
    assert httpx.get(served.url + path, headers={"Authorization": f"Bearer {served.token('ana')}"}).status_code == 405


def test_the_servers_own_host_and_origin_rules_apply(serve):
    served = serve(public_url="https://handoff.example.com")

    assert post(served, request("tools/list"), Host="handoff.example.com").status_code == 200
    assert post(served, request("tools/list"), Host="other.example.com").status_code == 421
    assert post(served, request("tools/list"), Origin="https://other.example.com").status_code == 403


@pytest.mark.parametrize(
    ("body", "request_id", "named"),
    [
        ('{"jsonrpc": "2.0",', None, "line 1"),
        (b'{"a": "\xff"}', None, "UTF-8"),
        (create(goal="Cut off \ud83d"), 7, "arguments.goal holds half of a surrogate pair"),
        (create(goal="Deep", extra=json.loads("[" * 300 + "]" * 300)), 7, "max_nesting"),
        ("[" * 100_000, None, "max_nesting"),
    ],
    ids=["broken", "not UTF-8", "surrogate", "deep", "very deep"],
)
def test_a_message_that_cannot_be_parsed_is_told_why(served, body, request_id, named):
    response = post(served, body)

    assert (response.status_code, response.json()["id"], response.json()["error"]["code"]) == (400, request_id, -32700)
    assert named in response.json()["error"]["message"]
    assert served.client("ana").list().items == []


def test_a_byte_order_mark_does_no_harm(served):
    assert post(served, "\ufeff" + create(goal="Ship")).json()["result"]["structuredContent"]["goal"] == "Ship"
