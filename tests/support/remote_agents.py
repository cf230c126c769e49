"""A remote agent built on the plain A2A SDK, under a path, on a loopback port that it keeps while it is down."""

import asyncio
import socket
import threading
import time

import uvicorn
from a2a.helpers import new_task_from_user_message, new_text_part
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentInterface, AgentSkill
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH
from starlette.applications import Starlette
from starlette.routing import Mount

PATH = "/a/b"


def eventually(look, seconds=30):
    deadline = time.monotonic() + seconds
    while not (seen := look()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return seen


def says(task, text):
    return task.new_agent_message([new_text_part(text)])


class RemoteAgent(AgentExecutor):
    """`script(agent, task, message)` does the work. `intercept(request headers)` may return an app to answer a POST."""

    def __init__(
        self, script, *, version="1.0", binding="JSONRPC", streaming=True, card_path=AGENT_CARD_WELL_KNOWN_PATH
    ):
        self.script, self.intercept = script, lambda headers: None
        self.messages, self.headers, self.cancelled = [], [], []
        self.may_finish = threading.Event()
        self._server = None
        self._socket = self._bind(0)
        self.port = self._socket.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}{PATH}"
        endpoint = f"{self.url}/rpc" if binding == "JSONRPC" else self.url
        self.card = AgentCard(
            name="Translator",
            description="Turns documents into French.",
            version="1",
            capabilities=AgentCapabilities(streaming=streaming),
            supported_interfaces=[AgentInterface(url=endpoint, protocol_binding=binding, protocol_version=version)],
            skills=[AgentSkill(id="translate", name="Translation", description="Keeps the layout.", tags=["locale"])],
        )
        self._legacy, self._card_path = version == "0.3", card_path

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()
        self._socket.close()

    def start(self):
        """With an empty memory."""
        handler = DefaultRequestHandler(self, InMemoryTaskStore(), self.card)
        routes = [
            *create_agent_card_routes(self.card, card_url=self._card_path),
            *create_jsonrpc_routes(handler, "/rpc", enable_v0_3_compat=self._legacy),
            *create_rest_routes(handler, enable_v0_3_compat=self._legacy),
        ]
        self._app = Starlette(routes=[Mount(PATH, routes=routes)])
        options = {"log_config": None, "lifespan": "off", "interface": "asgi3", "timeout_graceful_shutdown": 0}
        self._server = uvicorn.Server(uvicorn.Config(self._serve, **options))
        self._thread = threading.Thread(target=self._server.run, args=([self._socket],), daemon=True)
        self._thread.start()
        eventually(lambda: self._server.started)
        return self

    def stop(self):
        if self._server:
            self._server.should_exit = True
            self._thread.join()
            self._server, self._socket = None, self._bind(self.port)

    async def held_up(self):
        while not self.may_finish.is_set():
            await asyncio.sleep(0.02)

    async def execute(self, context, event_queue):
        self.messages.append(context.message)
        if context.current_task is None:
            await event_queue.enqueue_event(new_task_from_user_message(context.message))
        await self.script(self, TaskUpdater(event_queue, context.task_id, context.context_id), context.message)

    async def cancel(self, context, event_queue):
        self.cancelled.append(context.task_id)
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()

    async def _serve(self, scope, receive, send):
        headers = {name.decode(): value.decode() for name, value in scope["headers"]}
        self.headers.append(headers)
        instead = self.intercept(headers) if scope["method"] == "POST" else None
        await (instead or self._app)(scope, receive, send)

    @staticmethod
    def _bind(port):
        reserved = socket.socket()
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", port))
        return reserved
