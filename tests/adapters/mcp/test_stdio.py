import json
import os
import signal
import subprocess
from contextlib import contextmanager

import pytest

from handoff.adapters.harnesses.hooks.notices import pending_notice
from handoff.adapters.mcp.toolsets import TOOLSETS
from tests.support.servers import HANDOFF

TOOLS = [tool for toolset in TOOLSETS.values() for tool in toolset.tools]
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}


def request(method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": 7, "method": method, "params": params})


@contextmanager
def piped(home, program=HANDOFF):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    environment = os.environ | {"HANDOFF_HOME": str(home)}
    with subprocess.Popen([*program, "mcp"], env=environment, cwd=home.parent, encoding="utf-8", **pipes) as server:

        def exchange(line):
            print(line, file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())

        assert "result" in exchange(request("initialize", **HELLO))
        print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=server.stdin)
        yield server, exchange


async def test_one_persons_agents_share_the_embedded_store(over_stdio):
    async with (
        over_stdio(client="claude-code", HANDOFF_AGENT="architect") as first,
        over_stdio(client="gemini-cli-mcp-client", mode="legacy") as second,
    ):
        await first.use("create", goal="Write the migration", target_agent="Gemini")
        taken = await second.use("resume")

    assert (taken["source_agent"], taken["holder"]["agent"]) == ("architect", "gemini")


async def test_the_first_terminal_is_told_when_its_work_goes_on_elsewhere(over_stdio, settings):
    inherited = {"CLAUDE_CODE_SESSION_ID": "first"}
    async with over_stdio(client="claude-code", **inherited) as claude, over_stdio(**inherited) as codex:
        await claude.use("create", goal="Write the migration", name="Migration")
        saved = await claude.use("create", goal="Write the migration well", name="Migration")
        await codex.use("resume", peek=True)
        assert pending_notice(settings.home, "first") is None

        await codex.call_tool("memory_handoff_resume", {}, meta={"sessionId": "second"})
        assert f"took over {saved['code']}" in pending_notice(settings.home, "first")

        newer = await claude.use("create", goal="Start again", supersedes_handoff_id=saved["code"])
        assert newer["code"] in pending_notice(settings.home, "second")
        assert pending_notice(settings.home, "first") is None
        loaded = {tool.name for tool in (await claude.list_tools()).tools if tool.meta}
        assert loaded == {"memory_handoff_create", "memory_handoff_resume"}


async def test_with_a_url_the_work_goes_to_that_gateway(over_stdio, served):
    async with over_stdio(HANDOFF_URL=served.url, HANDOFF_TOKEN=served.token("ana"), HANDOFF_PROJECT="team") as agent:
        saved = await agent.use("create", goal="Ship")
        assert (await agent.refused("get", handoff_id="nothing"))["code"] == "not_found"

    seen = served.client("ben").get(saved["code"])
    assert (seen.goal, seen.created_by.subject, seen.source_agent) == ("Ship", "ana", "codex")


async def test_a_store_that_cannot_open_is_a_tool_error_until_it_is_fixed(over_stdio, settings):
    settings.home.write_text("A file is in the way.")
    async with over_stdio() as agent:
        assert len((await agent.list_tools()).tools) == len(TOOLS)
        error = await agent.refused("create", goal="Ship")
        settings.home.unlink()
        saved = await agent.use("create", goal="Ship")

    assert error["code"] == "misconfigured"
    assert str(settings.home) in error["message"]
    assert saved["state"] == "open"


def test_listing_the_tools_loads_no_database_library(settings):
    with piped(settings.home) as (server, exchange):
        assert len(exchange(request("tools/list"))["result"]["tools"]) == len(TOOLS)
    assert server.returncode == 0
    assert not settings.home.exists()

    loaded = "import sys, handoff.adapters.mcp.stdio; print(*sys.modules)"
    modules = subprocess.run([HANDOFF[0], "-c", loaded], capture_output=True, text=True, check=True).stdout.split()
    assert not {"sqlalchemy", "sqlcipher3", "psycopg", "a2a"} & set(modules)


def test_a_stray_print_does_not_reach_the_client(settings):
    noisy = "from handoff.adapters import cli, mcp; import handoff.adapters.mcp.prompts\n"
    noisy += "mcp.prompts.listed = lambda prompts: print('Stray', flush=True) or []; cli.main()"
    with piped(settings.home, [HANDOFF[0], "-c", noisy]) as (server, exchange):
        assert exchange(request("prompts/list"))["result"]["prompts"] == []
        assert server.stderr.readline() == "Stray\n"


def test_a_client_that_leaves_before_its_reply_is_no_fault(settings):
    with piped(settings.home) as (server, _):
        server.stdout.close()
        print(request("tools/list"), file=server.stdin)
        server.stdin.close()
        assert (server.wait(30), server.stderr.read()) == (0, "")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_bad_lines_are_answered_and_a_signal_stops_the_server_quietly(settings, stop):
    with piped(settings.home) as (server, exchange):
        broken = exchange('{"jsonrpc": ')
        halved = exchange(request("tools/call", name="memory_handoff_create", arguments={"goal": "\ud83d"}))
        saved = exchange("\r\n\ufeff" + request("tools/call", name="memory_handoff_create", arguments={"goal": "Ship"}))
        server.send_signal(stop)
        assert (server.wait(30), server.stderr.read()) == (0, "")

    assert (broken["id"], broken["error"]["code"]) == (None, -32700)
    assert (halved["id"], halved["error"]["data"]["field"]) == (7, "params.arguments.goal")
    assert saved["result"]["structuredContent"]["state"] == "open"
