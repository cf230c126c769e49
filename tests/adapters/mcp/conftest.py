from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp_types import Implementation

from tests.support.servers import HANDOFF


class Agent(Client):
    """The official client, with a short way to call a tool."""

    async def use(self, tool, /, **arguments):
        result = await self.call_tool(f"memory_handoff_{tool}", arguments)
        assert not result.is_error, result.content[0].text
        return result.structured_content

    async def refused(self, tool, /, **arguments):
        result = await self.call_tool(f"memory_handoff_{tool}", arguments)
        error = result.structured_content
        assert result.is_error
        assert result.content[0].text == f"{error['code']}: {error['message']}"
        return error


@pytest.fixture
def over_http(served):
    @asynccontextmanager
    async def connect(subject="ana", *, mode="auto", client="codex-mcp-client", path="/mcp", headers=(), **token):
        headers = {"Authorization": f"Bearer {served.token(subject, **token)}", **dict(headers)}
        async with httpx2.AsyncClient(headers=headers, timeout=60) as http:
            transport = streamable_http_client(served.url + path, http_client=http)
            async with Agent(transport, mode=mode, client_info=Implementation(name=client, version="1")) as agent:
                yield agent

    return connect


@pytest.fixture
def over_stdio(settings, tmp_path):
    def connect(*, mode="auto", client="codex-mcp-client", **variables):
        environment = {"HANDOFF_HOME": str(settings.home), **variables}
        server = StdioServerParameters(command=HANDOFF[0], args=[*HANDOFF[1:], "mcp"], env=environment, cwd=tmp_path)
        return Agent(server, mode=mode, client_info=Implementation(name=client, version="1"))

    return connect
