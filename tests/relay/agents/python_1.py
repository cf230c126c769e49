"""The Python SDK. Its card offers the interfaces that the arguments name, such as JSONRPC/1.0."""

import asyncio
import sys

from a2a import types
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from google.protobuf.json_format import MessageToDict, ParseDict
from hosting import EXTENSION, URL, events_for, serve
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware


class Executor(AgentExecutor):
    async def execute(self, context, event_queue):
        turn = {"taskId": context.task_id, "contextId": context.context_id, "new": context.current_task is None}
        for event in await events_for(turn | {"message": MessageToDict(context.message)}, "1.0"):
            if event == "wait":
                await asyncio.Future()
            parsed = ParseDict(event, types.StreamResponse())
            await event_queue.enqueue_event(getattr(parsed, parsed.WhichOneof("payload")))

    async def cancel(self, context, event_queue):
        task = TaskUpdater(event_queue, context.task_id, context.context_id)
        await task.cancel(task.new_agent_message([types.Part(text="Stopped at page 3.")]))


def confirming_the_extension(app):
    """This SDK leaves the reply's header to the application."""

    async def confirm(scope, receive, send):
        async def send_confirmed(message):
            for name in ("A2A-Extensions", "X-A2A-Extensions"):
                if message["type"] == "http.response.start" and EXTENSION in Headers(scope=scope).get(name, ""):
                    MutableHeaders(scope=message)[name] = EXTENSION
            await send(message)

        await app(scope, receive, send_confirmed)

    return confirm


card = types.AgentCard(
    name="Analyst",
    description="Reads reports.",
    version="1",
    capabilities={"streaming": True, "extensions": [{"uri": EXTENSION}]},
    supported_interfaces=[
        {"url": URL, "protocol_binding": binding, "protocol_version": version}
        for binding, version in (interface.split("/") for interface in sys.argv[1:])
    ],
    default_input_modes=["text/plain", "application/json", "image/png"],
    default_output_modes=["text/plain", "application/json", "image/png"],
    skills=[{"id": "read", "name": "Reading", "description": "Finds the figures.", "tags": ["reports"]}],
)
handler = DefaultRequestHandler(Executor(), InMemoryTaskStore(), card)
routes = [
    *create_agent_card_routes(card),
    *create_jsonrpc_routes(handler, "/", enable_v0_3_compat="JSONRPC/0.3" in sys.argv),
    *create_rest_routes(handler),
]
serve(Starlette(routes=routes, middleware=[Middleware(confirming_the_extension)]))
