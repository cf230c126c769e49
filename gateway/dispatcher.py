"""The one way in: authorize, validate, redact, commit with its event, span."""

import asyncio
import logging
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pkgutil import resolve_name
from typing import Any, Self, TypeVar

from handoff.gateway.access import tokens
from handoff.gateway.access.caller import CLOCK, Caller
from handoff.gateway.audit.refusals import aim_of
from handoff.gateway.call import Call, NeedsWriting, Write, describe
from handoff.gateway.clockwork import anything_due, settle
from handoff.gateway.errors import Forbidden, HandoffError, Internal, InvalidInput, RateLimited, Unavailable
from handoff.gateway.feed import Feed
from handoff.gateway.handoffs.operations import intended
from handoff.gateway.intake import admit, is_bulky
from handoff.gateway.limits.callers import CallerLimits
from handoff.gateway.limits.limiter import Limiter
from handoff.gateway.limits.usage import enforce_quota
from handoff.gateway.memory.reasoning.default import Rules
from handoff.gateway.memory.reasoning.operations import AROUND, WITH_A_MODEL
from handoff.gateway.memory.reasoning.provider import Reasoner
from handoff.gateway.metrics.recording import operation_done
from handoff.gateway.model import SECOND
from handoff.gateway.operation import Operation, Replied, Runs
from handoff.gateway.request import Request
from handoff.gateway.settings import Settings
from handoff.gateway.steps import Steps
from handoff.gateway.store.log import Batch
from handoff.gateway.store.sql import Transaction
from handoff.gateway.store.store import Store
from handoff.gateway.store.tables import HandoffRow
from handoff.gateway.tracing.context import under_way
from handoff.gateway.tracing.operations import OperationSpan

logger = logging.getLogger(__name__)

Result = TypeVar("Result")
_Handler = Callable[[Any, Any], Any]


def system_clock() -> int:
    return time.time_ns() // 1000


class Gateway:
    """Opens the store. Use it from one event loop, and close it."""

    def __init__(self, settings: Settings, clock: Callable[[], int] = system_clock) -> None:
        self.settings = settings
        self._clock = clock
        self._store = Store(settings, clock, before_writing=self._settle)
        self._feed = Feed(self._read, self._store.database.bell)
        self._limits = CallerLimits(settings)
        self._anonymous_refusals = Limiter(per_second=1, burst=100)  # Strangers must not be able to fill the log.
        self.draining = False
        self.model: Reasoner | None = None
        """Set by whoever runs the gateway, if it is to reason with more than rules."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._feed.close()
        self._store.close()

    async def authenticate(self, token: str, door: str) -> Caller:
        return await self._store.read(lambda tx: tokens.authenticate(tx, token, door))

    async def ever_had_token(self, subject: str) -> bool:
        return await self._store.read(lambda tx: tokens.ever_had_token(tx, subject))

    async def call(self, operation: Operation[Any, Replied], caller: Caller, arguments: Mapping[str, Any]) -> Replied:
        operation, arguments = intended(operation, arguments)
        attempt = _Attempt(self, operation, caller)
        started, error_code = time.perf_counter(), None
        token = under_way.set(lambda: attempt.trace.ids(attempt.handoff))
        try:
            reply: Replied = await self._carry_out(attempt, arguments)
        except HandoffError as refusal:
            error_code = refusal.code
            aim: dict[str, Any] = {}
            if not attempt.handoff and not isinstance(refusal, InvalidInput | Unavailable | RateLimited):
                with suppress(Unavailable):
                    aim = await self._store.read(partial(aim_of, arguments=arguments))
            self._note_refusal(refusal, attempt.caller, operation.name, attempt.trace, attempt.handoff, **aim)
            raise
        except Exception as error:
            error_code = Internal.code
            raise masked(error) from None
        finally:
            under_way.reset(token)
            attempt.trace.end(attempt.caller, attempt.handoff, error_code)
            operation_done(operation.name, caller.door, error_code, time.perf_counter() - started)
        return reply

    def count_request(self, caller: Caller) -> None:
        """For a door that must refuse a request before it knows the operation. `call` counts any other."""
        try:
            self._limits.count(caller)
        except RateLimited as refusal:
            self._note_refusal(refusal, caller)
            raise

    @contextmanager
    def streaming(self, caller: Caller) -> Iterator[None]:
        """Holds one of the caller's places for streams and waits, across many calls."""
        try:
            with self._limits.waiting(caller):
                yield
        except RateLimited as refusal:
            self._note_refusal(refusal, caller)
            raise

    async def sweep(self) -> None:
        """Commit the moves that have come due. Every operation does so too; this is for an idle gateway."""
        await self._read(lambda tx: None)

    async def check_store(self) -> str:
        """Raises unless a write transaction can commit. Returns the kind of database."""
        await self._store.flush()
        return self._store.database.name

    def secret(self, purpose: str) -> bytes:
        """32 bytes that are the same for every process on this store, and for no other purpose."""
        return bytes.fromhex(self._store.key.digest("door secrets", purpose))

    def drain(self) -> None:
        """End every wait, now and from now on, so that a server can stop."""
        self.draining = True
        self._feed.wake_all()

    def _note_refusal(
        self,
        refusal: HandoffError,
        caller: Caller,
        operation: str | None = None,
        trace: OperationSpan | None = None,
        handoff: HandoffRow | None = None,
        **aim: Any,
    ) -> None:
        limit = refusal.details.get("limit")
        if isinstance(refusal, InvalidInput | Unavailable) and limit != "max_project_bytes":
            return
        if isinstance(refusal, RateLimited) and not self._limits.worth_recording(caller, refusal):
            return
        if not caller.subject and self._anonymous_refusals.take(None):
            return
        detail = {"operation": operation, "code": refusal.code, "limit": limit}
        self._store.note(describe(caller, trace, "refused", handoff, detail) | aim | {"at": self._clock()})

    async def _carry_out(self, attempt: "_Attempt", arguments: Mapping[str, Any]) -> Any:
        self._limits.count(attempt.caller)
        operation = attempt.operation
        if operation.scope not in attempt.caller.scopes:
            raise Forbidden(
                f"`{operation.name}` needs the {operation.scope} scope, which this token lacks. Use one that has it.",
                scope=operation.scope,
            )
        admitting = partial(admit, operation.request, arguments, self.settings)
        request, _, notices, _ = await asyncio.to_thread(admitting) if is_bulky(arguments) else admitting()
        attempt.caller = attempt.caller.claiming(request.claimed_agent())
        if around := (WITH_A_MODEL if self.model else AROUND).get(operation.name):
            steps = self._steps(attempt, request, notices)
            reply = await resolve_name(f"handoff.gateway.memory.reasoning.{around}")(steps, request)
            reply.notices = notices
            return reply
        rounds = self._feed.rounds
        reply, call = await self._run(attempt, request)
        if call.awaited and request.patience():
            with self._limits.waiting(attempt.caller):
                reply, call = await self._wait(attempt, request, call, is_stale=self._feed.rounds != rounds)
        await self._keep_books(call)
        reply.notices = notices + call.notices
        return reply

    async def _keep_books(self, call: Call) -> None:
        def keep(batch: Batch) -> None:
            for work in call.afterwards:
                work(Write(batch, call.caller, self.settings, call.key, call.trace))

        for event in call.reads:
            self._store.note(event)
        try:
            if call.afterwards:
                await self._store.write(keep)
        except Unavailable:
            call.notices.append("The store cannot be written just now, so no trace of this was kept.")

    def _steps(self, attempt: "_Attempt", request: Request, notices: list[str]) -> Steps:
        async def run(handler: Callable[..., Any], runs: Runs, *more: Any) -> Any:
            result, call = await self._run(attempt, request, lambda call, asked: handler(call, asked, *more), runs)
            await self._keep_books(call)
            notices.extend(call.notices)
            return result

        handle = partial(run, attempt.operation.run, attempt.operation.runs)
        return Steps(run, handle, self.model, Rules(self.settings), notices)

    async def _wait(self, attempt: "_Attempt", request: Request, call: Call, *, is_stale: bool) -> tuple[Any, Call]:
        """Run the operation again after each change, until its reply is worth giving or the time is up.

        `call` is its first run, and `is_stale` says that a change may have been announced since that began.
        """
        loop = asyncio.get_running_loop()
        deadline = loop.time() + request.patience()
        while True:
            async with self._feed.watch(topics := call.awaited) as changed:
                while call.awaited == topics:
                    if self.draining:
                        raise Unavailable("The gateway is stopping. Nothing is lost: ask again.")
                    until = call.awaited_until
                    due = loop.time() + (until - self._clock()) / SECOND if until else deadline
                    if not is_stale:
                        with suppress(TimeoutError):
                            async with asyncio.timeout_at(min(due, deadline)):
                                await changed.wait()
                    changed.clear()
                    reply, call = await self._run(attempt, request)
                    if not call.awaited or loop.time() >= deadline:
                        return reply, call
                    is_stale = call.awaited != topics

    async def _run(
        self, attempt: "_Attempt", request: Request, step: _Handler | None = None, runs: Runs | None = None
    ) -> tuple[Any, Call]:
        run, runs = partial(attempt.run, step or attempt.operation.run), runs or attempt.operation.runs
        if runs is not Runs.WRITE:
            with suppress(NeedsWriting):
                return await self._read(lambda tx: run(Call, tx, request), scans=runs is Runs.SCAN)
        return await self._write(lambda batch: run(Write, batch, request))

    async def _read(self, work: Callable[[Transaction], Result], *, scans: bool = False) -> Result:
        """Nothing is read while a move is overdue: it is committed first."""

        def unless_overdue(tx: Transaction) -> Result:
            if anything_due(tx):
                raise _Overdue
            return work(tx)

        try:
            return await self._store.read(unless_overdue, scans=scans)
        except _Overdue:
            await self._write(lambda batch: None)
            return await self._store.read(work, scans=scans)

    async def _write(self, work: Callable[[Batch], Result]) -> Result:
        try:
            return await self._store.write(work)
        finally:
            self._feed.ring()

    def _settle(self, batch: Batch) -> None:
        settle(Write(batch, CLOCK, self.settings, self._store.key, None))


class _Overdue(Exception):
    pass


class _Attempt:
    """One caller's operation, which may run more than once: as a read and then a write, or after each change."""

    def __init__(self, gateway: Gateway, operation: Operation[Any, Any], caller: Caller) -> None:
        self.operation = operation
        self.caller = caller
        self.trace = OperationSpan(operation.name, caller)
        self.call: Call | None = None
        self._settings, self._key = gateway.settings, gateway._store.key

    @property
    def handoff(self) -> HandoffRow | None:
        return self.call.handoff if self.call else None

    def run(self, handler: _Handler, kind: type[Call], tx: Transaction, request: Request) -> tuple[Any, Call]:
        if request.patience():  # A stream or a wait outlasts the check that let its caller in.
            tokens.confirm(tx, self.caller)
        self.trace.start_over()
        self.call = kind(tx, self.caller, self._settings, self._key, self.trace)
        reply = handler(self.call, request)
        if self.call.stored:
            enforce_quota(self.call)
        return reply, self.call


def masked(error: Exception) -> Internal:
    """Log where a fault happened but not its message, which may quote a packet."""
    logger.error("%s in:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return Internal("Handoff hit a fault of its own, and changed nothing. The gateway's log says where.")
