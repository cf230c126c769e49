"""The agent that the official A2A test kit expects, as a remote agent: a2a-sdk's default handler on all three bindings.

python -m conformance.kit_agent 8480 8481
"""

import argparse
import asyncio
from collections.abc import Mapping, Sequence

import grpc
import httpx
import uvicorn
from a2a.helpers import new_data_part, new_task_from_user_message, new_text_message
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.request_handlers.grpc_handler import GrpcHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import (
    BasePushNotificationSender,
    InMemoryPushNotificationConfigStore,
    InMemoryTaskStore,
    TaskUpdater,
)
from a2a.types import AgentCapabilities, AgentCard, AgentInterface, AgentSkill, Part
from a2a.types.a2a_pb2_grpc import add_A2AServiceServicer_to_server
from starlette.applications import Starlette

_HOST = "127.0.0.1"
_LONG_ENOUGH_TO_SUBSCRIBE = 4
_FILE = Part(raw=b"tck", filename="output.txt", media_type="text/plain")

# The chunks of the one artifact, by how the message id starts.
_ARTIFACTS: Mapping[str, Sequence[Part]] = {
    "tck-artifact-data": [new_data_part({"key": "value", "count": 42})],
    "tck-artifact-file": [_FILE],
    "tck-artifact-file-url": [
        Part(url="https://example.com/output.txt", filename="output.txt", media_type="text/plain")
    ],
    "tck-artifact-text": [Part(text="Generated text content")],
    "tck-stream-001": [Part(text="Stream hello from TCK")],
    "tck-stream-002": [],
    "tck-stream-003": [Part(text="Stream task lifecycle")],
    "tck-stream-artifact-chunked": [Part(text="chunk-1 "), Part(text="chunk-2")],
    "tck-stream-artifact-file": [_FILE],
    "tck-stream-artifact-text": [Part(text="Streamed text content")],
    "tck-stream-ordering-001": [Part(text="Ordered output")],
}


class Actor(AgentExecutor):
    """Picks its part by the message id."""

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message
        cue, task = context.message.message_id, _updater(context, event_queue)
        if cue.startswith("tck-message-response"):
            await event_queue.enqueue_event(new_text_message("Direct message response", context_id=context.context_id))
            return
        if not context.current_task:
            await event_queue.enqueue_event(new_task_from_user_message(context.message))
        if cue.startswith("tck-input-required"):
            await task.requires_input(task.new_agent_message([Part(text="What else should I know?")]))
        elif cue.startswith("tck-reject-task"):
            await task.reject(task.new_agent_message([Part(text="rejected")]))
        elif cue.startswith("test-resubscribe-message-id"):
            await task.start_work()
            await asyncio.sleep(_LONG_ENOUGH_TO_SUBSCRIBE)
            await task.complete()
        elif prefix := max(filter(cue.startswith, _ARTIFACTS), key=len, default=None):
            await task.start_work()
            chunks = _ARTIFACTS[prefix]
            for number, chunk in enumerate(chunks, 1):
                await task.add_artifact([chunk], "output", append=number > 1, last_chunk=number == len(chunks))
            await task.complete()
        else:
            await task.complete(task.new_agent_message([Part(text="Hello from TCK")]))

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        await _updater(context, event_queue).cancel()


def _updater(context: RequestContext, event_queue: EventQueue) -> TaskUpdater:
    assert context.task_id and context.context_id
    return TaskUpdater(event_queue, context.task_id, context.context_id)


def _card(port: int, grpc_port: int) -> AgentCard:
    url = f"http://{_HOST}:{port}"
    bindings = {"JSONRPC": url, "HTTP+JSON": url, "GRPC": f"{_HOST}:{grpc_port}"}
    return AgentCard(
        name="kit-agent",
        description="Acts out the A2A test kit's scenarios.",
        version="1",
        supported_interfaces=[
            AgentInterface(url=address, protocol_binding=binding, protocol_version="1.0")
            for binding, address in bindings.items()
        ],
        capabilities=AgentCapabilities(streaming=True, push_notifications=True),
        default_input_modes=["text/plain"],
        default_output_modes=["text/plain", "application/json"],
        skills=[
            AgentSkill(id="act", name="Act", description="Plays the part that the message id names.", tags=["kit"])
        ],
    )


async def _is_local(url: str) -> bool:
    """The kit also registers webhooks at example.com, which must not be called."""
    return httpx.URL(url).host == _HOST


async def serve(port: int, grpc_port: int) -> None:
    card, configs = _card(port, grpc_port), InMemoryPushNotificationConfigStore()
    async with httpx.AsyncClient(trust_env=False) as client:
        sender = BasePushNotificationSender(client, configs, push_url_validator=_is_local)
        handler = DefaultRequestHandler(
            Actor(), InMemoryTaskStore(), card, push_config_store=configs, push_sender=sender
        )
        routes = [
            *create_agent_card_routes(card, cache_control="max-age=300"),
            *create_jsonrpc_routes(handler, "/"),
            *create_rest_routes(handler),
        ]
        server = grpc.aio.server()
        add_A2AServiceServicer_to_server(GrpcHandler(handler), server)  # type: ignore[no-untyped-call]
        server.add_insecure_port(f"{_HOST}:{grpc_port}")
        await server.start()
        try:
            await uvicorn.Server(uvicorn.Config(Starlette(routes=routes), _HOST, port, log_level="warning")).serve()
        finally:
            await server.stop(None)


def main() -> None:
    parser = argparse.ArgumentParser(description="Acts out the A2A test kit's scenarios on loopback until Ctrl-C.")
    parser.add_argument("port", type=int, help="For the card, JSON-RPC and HTTP+JSON.")
    parser.add_argument("grpc_port", type=int)
    options = parser.parse_args()
    asyncio.run(serve(options.port, options.grpc_port))


if __name__ == "__main__":
    main()
