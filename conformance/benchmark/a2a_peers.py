"""The servers that Handoff's A2A door is set against: `python -m conformance.benchmark.a2a_peers KIND PORT FOLDER`."""

import sys

import uvicorn
from a2a.helpers import new_task_from_user_message
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_jsonrpc_routes
from a2a.server.tasks import DatabaseTaskStore, InMemoryTaskStore
from a2a.types import AgentCard
from sqlalchemy.ext.asyncio import create_async_engine
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route


class Submitter(AgentExecutor):
    """The least that an executor can do and still leave a task behind."""

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message
        await event_queue.enqueue_event(new_task_from_user_message(context.message))

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        raise NotImplementedError("The benchmark cancels nothing.")


async def echo(request: Request) -> JSONResponse:
    return JSONResponse(await request.json())


def build(kind: str, folder: str) -> Starlette:
    if kind == "echo":
        return Starlette(routes=[Route("/a2a", echo, methods=["POST"])])
    engine = create_async_engine(f"sqlite+aiosqlite:///{folder}/tasks.db", connect_args={"timeout": 60})
    store = DatabaseTaskStore(engine) if kind == "sqlite" else InMemoryTaskStore()
    return Starlette(routes=create_jsonrpc_routes(DefaultRequestHandler(Submitter(), store, AgentCard()), "/a2a"))


if __name__ == "__main__":
    uvicorn.run(build(sys.argv[1], sys.argv[3]), port=int(sys.argv[2]), log_level="warning", access_log=False)
