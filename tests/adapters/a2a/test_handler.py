import asyncio
import socket

import pytest
import uvicorn
from a2a.server.context import ServerCallContext
from a2a.server.routes import ServerCallContextBuilder, create_rest_routes
from a2a.types import AgentInterface, GetExtendedAgentCardRequest
from a2a.utils.errors import TaskNotFoundError, UnsupportedOperationError
from starlette.applications import Starlette

from handoff.adapters.a2a.handler import CONTEXT, Handler
from handoff.adapters.a2a.service import Context, Service
from handoff.agent_card.building import public_card
from handoff.gateway.access.caller import owner


class AsOwner(ServerCallContextBuilder):
    def build(self, request):
        context = Context(owner("a2a"), lambda: str(request.base_url))
        return ServerCallContext(state={CONTEXT: context, "headers": dict(request.headers)})


@pytest.fixture
async def over_rest(gateway, connect):
    """The SDK's own HTTP+JSON routes, over the handler."""
    app = Starlette(routes=create_rest_routes(Handler(Service(gateway)), context_builder=AsOwner()))
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        card = public_card(server.url, needs_token=False)
        card.supported_interfaces[0].CopyFrom(
            AgentInterface(url=server.url, protocol_binding="HTTP+JSON", protocol_version="1.0")
        )
        del card.supported_interfaces[1:]
        serving = asyncio.create_task(server.serve([listener]))
        yield await connect(server, card=card)
        server.should_exit = True
        await serving


async def test_a_binding_of_the_sdk_gets_the_same_tasks_and_errors(over_rest):
    events = over_rest.stream("Count", {"data": {"n": 3}})
    task_id = (await anext(events))["task"]["id"]
    await over_rest.skill("resume", handoff_id=task_id, budget=300)
    await over_rest.skill("complete", handoff_id=task_id, result="Three")
    assert [next(iter(event)) async for event in events] == ["statusUpdate", "artifactUpdate", "statusUpdate"]
    assert (await over_rest.get(task_id))["artifacts"][0]["parts"] == [{"text": "Three"}]

    other = await over_rest.submit("Never mind")
    assert (await over_rest.cancel(other["id"]))["status"]["state"] == "TASK_STATE_CANCELED"
    assert [task.id for task in (await over_rest.list(status="TASK_STATE_COMPLETED")).tasks] == [task_id]
    assert len((await over_rest.sdk.get_extended_agent_card(GetExtendedAgentCardRequest())).skills) > 1
    with pytest.raises(UnsupportedOperationError):
        await anext(over_rest.subscribe(task_id))
    with pytest.raises(TaskNotFoundError) as missing:
        await over_rest.get("nothing")
    assert missing.value.data == {"code": "not_found"}
