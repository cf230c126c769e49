"""Where the CLI and the stdio server send operations: the embedded store, or the gateway that `url` names."""

import asyncio
import contextvars
import logging
import os
import platform
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from concurrent.futures import Future
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from handoff.adapters.auth.cli_login.saved import login_for
from handoff.adapters.harnesses.catalog import shell_sessions
from handoff.adapters.harnesses.hooks.policy import policy_of
from handoff.adapters.harnesses.hooks.takeovers import tell_earlier_sessions
from handoff.adapters.local.checkout import checked, is_imported, with_hashes
from handoff.adapters.local.git import Checkout, find_checkout, normalize_remote
from handoff.gateway.base.caller import owner
from handoff.gateway.base.operation import Operation, Replied
from handoff.gateway.base.redaction import Redaction, redact
from handoff.gateway.base.settings import Settings
from handoff.gateway.delivery.calls.api import AGENT_CALL, CONTENT
from handoff.gateway.engine.validation import validate_and_redact
from handoff.gateway.handoffs.api import ANSWER, CREATE, resolve_operation
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.sessions.api import OBSERVATION_ADD

_ASK_ABOUT_THE_HOST = ("memory_recall", "continuity_bootstrap", "session_start")
_TAKE_A_SCOPE = ("memory_remember", "memory_resolve_conflict")

_Send = Callable[[Operation[Any, Any], Mapping[str, Any], str | None], Awaitable[Any]]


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
        self._shell_sessions = shell_sessions() if door == "cli" else []

    async def call(
        self, operation: Operation[Any, Replied], arguments: Mapping[str, Any], agent: str | None = None
    ) -> Replied:
        """Prepare an operation and send it. `agent` is the name that a client gave itself. One that the user has set
        comes first."""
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
        from handoff.adapters.harnesses.hooks.draining import drain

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
    operation, arguments = resolve_operation(operation, arguments)
    if checkout := find_checkout():
        # Where the caller works is for git to say: a model that guesses spells one project five ways.
        repository = {"name": checkout.name, "keys": list(checkout.keys), "branch": checkout.branch}
        arguments = {**arguments, "repository": repository}
    request, clean, notices, redactions = validate_and_redact(operation.request, arguments, settings)
    if settings.project and not clean.get("project_id"):
        clean["project_id"] = settings.project
    imported = operation is CREATE and is_imported(clean)
    if checkout and imported:
        clean["workspace"] = redact({"repo": checkout.remote or checkout.name})[0] | clean["workspace"]
    elif checkout and operation is CREATE:
        clean["workspace"], _ = redact(_workspace(checkout, clean.get("workspace") or {}))
    if issubclass(operation.request, Packet) and not imported:
        clean = with_hashes(clean, Path())
    for_agent = {}
    if redactions and (operation in (ANSWER, AGENT_CALL) or (operation is CREATE and request.target_agent)):
        for_agent = request.original.model_dump(mode="json", include={"text", *CONTENT}, exclude_unset=True)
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
    from handoff.gateway.app import Gateway  # A remote caller need not wait for the database libraries.

    # Whoever opens the store is also its keeper, so their one yes is enough.
    keeps_replies = settings.accept_assistant_text or settings.capture_assistant
    async with Gateway(replace(settings, accept_assistant_text=keeps_replies)) as gateway, AsyncExitStack() as jobs:
        if settings.reasoning_url:
            from handoff.adapters.outbound.language_model import connect_model

            connect_model(gateway)
        if settings.consolidate and door != "cli":  # A stdio server lives long enough to do it.
            from handoff.gateway.engine.jobs import running_jobs
            from handoff.gateway.memory import reflect

            await jobs.enter_async_context(running_jobs(gateway, reflect.CONSOLIDATION))

        async def send(operation: Operation[Any, Any], arguments: Mapping[str, Any], agent: str | None) -> Any:
            # For each call, since a token may be revoked while a stdio server runs.
            caller = await gateway.authenticate(settings.token, door) if settings.token else owner(door)
            return await gateway.call(operation, caller.claiming(agent), arguments)

        yield Backend(settings, send, door)


@asynccontextmanager
async def _remote(settings: Settings, url: str, door: str) -> AsyncIterator[Backend]:
    from handoff.adapters.auth.cli_login.shared import SharedLogin
    from handoff.adapters.client.client import Client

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


def with_host(operation: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """A host that the caller names stands."""
    field = None
    if operation in _ASK_ABOUT_THE_HOST:
        field = "host"
    elif operation in _TAKE_A_SCOPE and arguments.get("scope") == "host":
        field = "scope_id"
    return {**arguments, field: arguments.get(field) or platform.node() or None} if field else dict(arguments)
