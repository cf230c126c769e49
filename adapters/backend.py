"""Where the CLI and the stdio server send operations: the embedded store, or the gateway that `url` names."""

import asyncio
import contextvars
import logging
import os
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from concurrent.futures import Future
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, NamedTuple

from handoff.adapters.capture.policy import policy_of
from handoff.adapters.capture.takeovers import tell_earlier_sessions
from handoff.adapters.checkout.checking import checked, with_hashes
from handoff.adapters.git import Checkout, find_checkout, normalize_remote
from handoff.adapters.login.saved import login_for
from handoff.adapters.reasoning import connect_model
from handoff.gateway.access.caller import owner
from handoff.gateway.handoffs.operations import ANSWER, CREATE, intended
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.intake import admit
from handoff.gateway.observations.operations import OBSERVATION_ADD
from handoff.gateway.operation import Operation, Replied
from handoff.gateway.redaction import Redaction, redact
from handoff.gateway.settings import Settings

_Send = Callable[[Operation[Any, Any], Mapping[str, Any], str | None], Awaitable[Any]]
_SESSION_VARIABLES = ("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID")
"""They name the agent's session that runs a command in its shell."""


class Prepared(NamedTuple):
    """Exactly what will be sent: valid, with its defaults, and without its secrets."""

    operation: Operation[Any, Any]
    arguments: dict[str, Any]
    notices: list[str]
    redactions: list[Redaction]
    for_agent: Mapping[str, Any] = {}
    """Words that go as they were written, since only the gateway knows whether their recipient may have secrets."""


class Backend:
    def __init__(self, settings: Settings, send: _Send, door: str = "cli") -> None:
        self.settings = settings
        self._send = send
        self._shell_sessions = [os.environ.get(name) for name in _SESSION_VARIABLES] if door == "cli" else []

    async def call(
        self, operation: Operation[Any, Replied], arguments: Mapping[str, Any], agent: str | None = None
    ) -> Replied:
        """`agent` is the name that a client gave itself. One that the user has set comes first."""
        prepared = await asyncio.to_thread(prepare, self.settings, operation, arguments)
        reply: Replied = await self.send(prepared, agent)
        return reply

    async def send(self, prepared: Prepared, agent: str | None = None) -> Any:
        async def send(operation: Operation[Any, Any], arguments: Mapping[str, Any]) -> Any:
            return await self._send(operation, arguments, self.settings.agent or agent)

        await self.drain()
        reply = await checked(send, prepared.operation, {**prepared.arguments, **prepared.for_agent})
        reply.notices = list(dict.fromkeys([*prepared.notices, *reply.notices]))
        own = [each for each in (prepared.arguments.get("session_id"), *self._shell_sessions) if each]
        await tell_earlier_sessions(self.settings, send, reply, own)
        return reply

    async def drain(self) -> None:
        """Sends what hooks have captured. After a fault it stays in the spool, and the caller's operation goes on."""
        policy = policy_of(self.settings)
        if self.settings.capture == "off" or not os.path.isdir(os.path.join(policy.home, "spool", policy.destination)):
            return
        from handoff.adapters.capture.draining import drain

        async def add(batch: dict[str, Any], agent: str) -> None:
            added = await self._send(OBSERVATION_ADD, batch, agent)
            await tell_earlier_sessions(self.settings, lambda op, about: self._send(op, about, agent), added, ())

        try:
            await drain(self.settings, add)
        except Exception as fault:
            logging.getLogger(__name__).info("The spool was not drained: %s", type(fault).__name__)


def open_backend(settings: Settings, door: str) -> AbstractAsyncContextManager[Backend]:
    return _remote(settings, settings.url, door) if settings.url else _embedded(settings, door)


def prepare(settings: Settings, operation: Operation[Any, Any], arguments: Mapping[str, Any]) -> Prepared:
    operation, arguments = intended(operation, arguments)
    if checkout := find_checkout():
        # Where the caller works is for git to say: a model that guesses spells one project five ways.
        repository = {"name": checkout.name, "keys": list(checkout.keys), "branch": checkout.branch}
        arguments = {**arguments, "repository": repository}
    request, clean, notices, redactions = admit(operation.request, arguments, settings)
    if settings.project and not clean.get("project_id"):
        clean["project_id"] = settings.project
    if checkout and operation is CREATE:
        clean["workspace"], _ = redact(_workspace(checkout, clean.get("workspace") or {}))
    if issubclass(operation.request, Packet):
        clean = with_hashes(clean, Path())
    for_agent = {}
    if redactions and (operation is ANSWER or (operation is CREATE and request.target_agent)):
        for_agent = request.original.model_dump(mode="json", include={"text", "message"}, exclude_unset=True)
    return Prepared(operation, clean, notices, redactions, for_agent)


def _workspace(checkout: Checkout, given: dict[str, str]) -> dict[str, str]:
    """What the packet says stands, and nothing is added that would contradict it."""
    given = {name: value for name, value in given.items() if value}
    repo = given.get("repo", checkout.name)
    last_part = (normalize_remote(repo) or repo).replace("\\", "/").rstrip("/").rpartition("/")[2]
    if last_part.casefold() != checkout.name.casefold():
        return given
    head = checkout.head if given.get("branch", checkout.branch) == checkout.branch else None
    here = {"repo": checkout.remote or checkout.name, "cwd": checkout.cwd, "branch": checkout.branch, "head": head}
    return {name: value for name, value in here.items() if value} | given


@asynccontextmanager
async def _embedded(settings: Settings, door: str) -> AsyncIterator[Backend]:
    from handoff.gateway.dispatcher import Gateway  # A remote caller need not wait for the database libraries.

    async with Gateway(settings) as gateway, AsyncExitStack() as chores:
        connect_model(gateway)
        if settings.consolidate and door != "cli":  # A stdio server lives long enough to do it.
            from handoff.adapters.chores import repeating
            from handoff.gateway.memory.reasoning import consolidating

            await chores.enter_async_context(repeating(gateway, consolidating.run))

        async def send(operation: Operation[Any, Any], arguments: Mapping[str, Any], agent: str | None) -> Any:
            # For each call, since a token may be revoked while a stdio server runs.
            caller = await gateway.authenticate(settings.token, door) if settings.token else owner(door)
            return await gateway.call(operation, caller.claiming(agent), arguments)

        yield Backend(settings, send, door)


@asynccontextmanager
async def _remote(settings: Settings, url: str, door: str) -> AsyncIterator[Backend]:
    from handoff.adapters.http.client import Client
    from handoff.adapters.login.refreshing import SharedLogin

    logged_in = not settings.token and login_for(settings.home, url)
    with Client(url, SharedLogin(settings.home, url) if logged_in else settings.token) as client:

        async def send(operation: Operation[Any, Any], arguments: Mapping[str, Any], agent: str | None) -> Any:
            return await _in_background(lambda: client.call(operation, arguments, agent=agent))

        yield Backend(settings, send, door)


async def _in_background(work: Callable[[], Any]) -> Any:
    """Like `asyncio.to_thread`, but an abandoned wait of an hour does not keep the process alive."""
    outcome: Future[Any] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    return await asyncio.wrap_future(outcome)
