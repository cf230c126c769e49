"""The demo's second half: a call to a remote agent that is down, and the answer that comes once it is up."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from a2a.helpers import new_text_message
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCapabilities, AgentCard, AgentInterface, AgentSkill
from starlette.applications import Starlette

from handoff.adapters.client.client import Client
from handoff.adapters.demo.clients import TIMEOUT_SECONDS, make_token
from handoff.adapters.server.serving import EmbeddedUvicorn, Server

_AGENT = "translator"
_MESSAGE = "Put into French: Your session lasts 24 hours."
_ANSWER = "Votre session dure 24 heures."


async def play(server: Server) -> None:
    logging.getLogger("handoff").setLevel(logging.ERROR)  # Each failed try would print a warning.
    with socket.socket() as reserved, Client(server.url, await make_token(server, "ana", "planner", "admin")) as ana:
        reserved.bind(("127.0.0.1", 0))  # It refuses connections until the agent listens on it.
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}"

        print(f"\n6. ana puts an A2A agent behind the gateway: {_AGENT}, at {url}. It is down")
        await asyncio.to_thread(ana.agent_add, _AGENT, card_url=url)

        print(f"\n7. planner calls it: {_MESSAGE}")
        call = await asyncio.to_thread(ana.agent_call, _AGENT, _MESSAGE)
        print(f"   HTTP agent_call: {call.state}: {call.reason}")

        print(f"\n8. {_AGENT} starts, and the gateway delivers the call that it kept")
        async with _translator(reserved, url):
            call = await asyncio.to_thread(ana.agent_call, handoff_id=call.handoff_id, wait=TIMEOUT_SECONDS)
        print(f"   HTTP agent_call: {call.state}: {call.answer}")


class _Translator(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        await event_queue.enqueue_event(new_text_message(_ANSWER))

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        """It answers at once, so there is never a task to cancel."""


@asynccontextmanager
async def _translator(listener: socket.socket, url: str) -> AsyncIterator[None]:
    card = AgentCard(
        name=_AGENT,
        description="A scripted translator.",
        version="1",
        supported_interfaces=[AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version="1.0")],
        capabilities=AgentCapabilities(),
        default_input_modes=["text/plain"],
        default_output_modes=["text/plain"],
        skills=[AgentSkill(id="french", name="French", description="Translates into French.", tags=["translation"])],
    )
    handler = DefaultRequestHandler(_Translator(), InMemoryTaskStore(), card)
    app = Starlette(routes=[*create_agent_card_routes(card), *create_jsonrpc_routes(handler, "/")])
    agent = EmbeddedUvicorn(uvicorn.Config(app, lifespan="off", log_config=None))
    serving = asyncio.create_task(agent.serve([listener]))
    try:
        yield
    finally:
        agent.should_exit = True
        await serving
