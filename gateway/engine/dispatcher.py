"""The one way in: authorize, validate, redact, commit with its event, span."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self, TypeVar

from handoff.gateway.base.caller import CLOCK, Caller
from handoff.gateway.base.errors import (
    Forbidden,
    HandoffError,
    Internal,
    InvalidInput,
    LeaseLost,
    RateLimited,
    Unavailable,
    Unconfirmed,
)
from handoff.gateway.base.models import SECOND, Request
from handoff.gateway.base.operation import InternalOperation, Operation, Replied, Runs
from handoff.gateway.base.rate_limits import CallerLimits, Limiter
from handoff.gateway.base.settings import Settings
from handoff.gateway.engine.call import Call, NeedsWriting, Write, event_columns
from handoff.gateway.engine.expiry import Expiry
from handoff.gateway.engine.faults import log_internal_error
from handoff.gateway.engine.feed import Feed
from handoff.gateway.engine.follow_ups import FollowUp, FollowUps
from handoff.gateway.engine.handlers import HANDLERS, ORCHESTRATORS, PREPARERS
from handoff.gateway.engine.validation import is_bulky, validate_and_redact
from handoff.gateway.store.log import Batch, Snapshot
from handoff.gateway.store.sql import Transaction
from handoff.gateway.store.store import Clock, Store
from handoff.gateway.store.tables import HandoffRow
from handoff.gateway.telemetry.context import under_way
from handoff.gateway.telemetry.metrics import operation_done
from handoff.gateway.telemetry.spans import OperationSpan

Result = TypeVar("Result")
_Handler = Callable[[Any, Any], Any]
_Arguments = Mapping[str, Any]

_CATCH_UP_SECONDS = 2


class Features(NamedTuple):
    """All that the dispatcher asks of the layers above it."""

    resolve: Callable[[Operation[Any, Any], _Arguments], tuple[Operation[Any, Any], _Arguments]]
    """Picks the operation that the arguments ask for, if that is another."""
    load_handler: Callable[[Operation[Any, Any]], None]
    expiry: Expiry
    authorize: Callable[[Caller, str], None]
    """Raises if a caller's token is not for the operation of this name."""
    confirm: Callable[[Transaction, Caller], None]
    """Raises if a caller's token has ended since it was checked."""
    confirm_roles: Callable[[Transaction, Caller], None]
    """Raises if one of a caller's roles has run out. For a read that cannot wait until that is committed."""
    rebase: Callable[[Write, int], None]
    """Moves the times that were set while the clock was ahead by so much."""
    refusal_target: Callable[[Transaction, _Arguments], dict[str, Any]]
    """Gives the columns that say what a refused call was aimed at."""


class Dispatcher:
    def __init__(self, settings: Settings, clock: Clock | None, features: Features) -> None:
        self.settings, self._features = settings, features
        self._store = Store(settings, clock, before_writing=self._apply_due, first=features.expiry.earliest)
        self._follow_ups = FollowUps(self._store, settings)
        self._catching_up: tuple[asyncio.Task[bool], float] | None = None
        self._feed = Feed(self._read, self._store.database.notifier)
        self._limits = CallerLimits(settings)
        self._anonymous_refusals = Limiter(per_second=1, burst=100)  # Strangers must not be able to fill the log.
        self._services: dict[Callable[[Any], Any], Any] = {}
        self._uninterrupted: set[asyncio.Task[Any]] = set()
        self._costly_work = asyncio.Lock()
        self.draining = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await asyncio.gather(*self._uninterrupted, return_exceptions=True)
        await self._feed.close()
        await self._follow_ups.close()
        self._store.close()

    def shared(self, make: Callable[[Self], Result]) -> Result:
        """Return this gateway's one instance of a service, which `make` builds on first use."""
        if make not in self._services:
            self._services[make] = make(self)
        service: Result = self._services[make]
        return service

    async def call(self, operation: Operation[Any, Replied], caller: Caller, arguments: Mapping[str, Any]) -> Replied:
        """Run the operation as the caller, and return its reply. Any failure is a `HandoffError`."""
        operation, arguments = self._features.resolve(operation, arguments)
        attempt = _Attempt(operation, caller)
        started, error_code = time.perf_counter(), None
        token = under_way.set(lambda: attempt.trace.ids(attempt.handoff))
        try:
            work = self._carry_out(attempt, arguments)
            reply: Replied = await (self._to_its_end(work) if operation.erases else work)
        except HandoffError as refusal:
            error_code = refusal.code
            attempt.trace.refused_by(refusal.details)
            if isinstance(refusal, LeaseLost) and isinstance(operation, InternalOperation):
                raise  # A job's step that came just after its work ended. Nobody was turned away.
            aim: dict[str, Any] = {}
            if not attempt.handoff and not isinstance(refusal, InvalidInput | Unavailable | RateLimited):
                with suppress(Unavailable):
                    aim = await self._store.read(lambda tx: self._features.refusal_target(tx, arguments))
            self._note_refusal(refusal, attempt.caller, operation.name, attempt.trace, attempt.handoff, **aim)
            raise
        except Exception as error:
            error_code = Internal.code
            raise log_internal_error(error) from None
        finally:
            under_way.reset(token)
            attempt.trace.end(attempt.caller, attempt.handoff, error_code)
            operation_done(operation.name, caller.door, error_code, time.perf_counter() - started)
        return reply

    def count_request(self, caller: Caller) -> None:
        """Count a request against the caller's rate limit. For a door that must refuse a request before it knows the
        operation. `call` counts any other."""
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

    async def follow_up(self, work: FollowUp) -> None:
        """Do background work now, such as that which a process left undone when it was killed."""
        await self._follow_ups.run(work)

    def seconds_to_settle(self) -> float:
        """Return how long to wait before acting for good on the time, since the clock has jumped. Usually 0."""
        return self._store.seconds_to_settle()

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
        if isinstance(refusal, InvalidInput | Unavailable | Unconfirmed) and limit != "max_project_bytes":
            return
        if isinstance(refusal, RateLimited) and not self._limits.worth_recording(caller, refusal):
            return
        if not caller.subject and self._anonymous_refusals.take(None):
            return
        detail = {"operation": operation, "code": refusal.code, "limit": limit}
        if rule := refusal.details.get("rule"):
            detail |= {"rule": rule, "name": refusal.details.get("target_agent")}
            aim |= {"project_id": project} if (project := refusal.details.get("project_id")) else {}
        self._store.note(event_columns(caller, trace, "refused", handoff, detail) | aim | {"at": self._store.now()})

    async def _to_its_end(self, work: Coroutine[Any, Any, Result]) -> Result:
        self._uninterrupted.add(task := asyncio.create_task(work))
        task.add_done_callback(self._uninterrupted.discard)
        return await asyncio.shield(task)

    async def _carry_out(self, attempt: "_Attempt", arguments: Mapping[str, Any]) -> Any:
        self._limits.count(attempt.caller)
        operation = attempt.operation
        if operation.scope not in attempt.caller.scopes:
            raise Forbidden(
                f"`{operation.name}` needs the {operation.scope} scope, which this token lacks. Use one that has it.",
                scope=operation.scope,
            )
        self._features.authorize(attempt.caller, operation.name)
        validate = partial(validate_and_redact, operation.request, arguments, self.settings)
        bulky = is_bulky(arguments)
        request, _, notices, _ = await self._aside(validate) if bulky else validate()
        attempt.caller = attempt.caller.claiming(request.claimed_agent())
        if operation not in HANDLERS and operation not in ORCHESTRATORS:
            self._features.load_handler(operation)
        if orchestrator := ORCHESTRATORS.get(operation):
            reply = await orchestrator(_Steps(self, attempt, request, notices), request)
            reply.notices = notices
            return reply
        if prepare := PREPARERS.get(operation):
            preparing = partial(prepare, attempt.caller, self.settings, self._store.key, request)
            attempt.prepared = await self._aside(preparing) if bulky else preparing()
        rounds = self._feed.rounds
        reply, call = await self._run(attempt, request)
        if call.effects.topics and request.wait_seconds():
            with self._limits.waiting(attempt.caller):
                reply, call = await self._wait(attempt, request, call, is_stale=self._feed.rounds != rounds)
        await self._run_deferred_writes(call)
        reply.notices = notices + call.effects.notices
        return reply

    async def _aside(self, work: Callable[[], Result]) -> Result:
        """Run costly Python in a thread. One at a time, since more would only share the core and add up in memory."""
        async with self._costly_work:
            return await asyncio.to_thread(work)

    async def _run_deferred_writes(self, call: Call) -> None:
        def run(work: Callable[[Write], None], batch: Batch) -> None:
            write = Write(batch, call.caller, self.settings, call.key, call.trace)
            work(write)
            call.add_notice(*write.effects.notices)

        for event in call.effects.reads:
            self._store.note(event)
        try:
            for work in call.effects.deferred_writes:
                await self._write(partial(run, work))
        except Unavailable:
            call.add_notice(call.effects.if_unwritten)
        for blocking in call.effects.blocking_work:
            await asyncio.to_thread(blocking)

    async def _wait(self, attempt: "_Attempt", request: Request, call: Call, *, is_stale: bool) -> tuple[Any, Call]:
        """Run the operation again after each change, until its reply is worth giving or the time is up.

        `call` is its first run, and `is_stale` says that a change may have been announced since that began.
        """
        loop = asyncio.get_running_loop()
        deadline = loop.time() + request.wait_seconds()
        while True:
            async with self._feed.watch(topics := call.effects.topics) as changed:
                while call.effects.topics == topics:
                    if self.draining:
                        raise Unavailable("The gateway is stopping. Nothing is lost: ask again.")
                    until = call.effects.wake_at
                    due = loop.time() + (until - self._store.now()) / SECOND if until else deadline
                    if not is_stale:
                        with suppress(TimeoutError):
                            async with asyncio.timeout_at(min(due, deadline)):
                                await changed.wait()
                    changed.clear()
                    reply, call = await self._run(attempt, request)
                    if not call.effects.topics or loop.time() >= deadline:
                        return reply, call
                    is_stale = call.effects.topics != topics

    async def _run(
        self, attempt: "_Attempt", request: Request, step: _Handler | None = None, runs: Runs | None = None
    ) -> tuple[Any, Call]:
        handler, runs = step or HANDLERS[attempt.operation], runs or attempt.operation.runs

        def run(kind: type[Call], tx: Transaction, *, is_overdue: bool = False) -> tuple[Any, Call]:
            if request.wait_seconds():  # A stream or a wait outlasts the check that let its caller in.
                self._features.confirm(tx, attempt.caller)
            attempt.trace.start_over()
            call = attempt.call = kind(tx, attempt.caller, self.settings, self._store.key, attempt.trace)
            call.prepared = attempt.prepared
            if is_overdue:
                self._features.confirm_roles(tx, attempt.caller)
                call.add_notice("The store cannot be written just now, so this may not show what has just expired.")
            reply = handler(call, request)
            for finisher in call.effects.finishers.values():
                finisher.finish(call)
            return reply, call

        if runs is not Runs.WRITE:
            with suppress(NeedsWriting):
                reading = partial(run, Call)
                return await self._read(reading, partial(reading, is_overdue=True), scans=runs is Runs.SCAN)
        return await self._write(partial(run, Write), attempt.prepared)

    async def _read(
        self,
        work: Callable[[Transaction], Result],
        if_overdue: Callable[[Transaction], Result] | None = None,
        *,
        scans: bool = False,
    ) -> Result:
        """A move that is overdue is committed before anything is read. If that cannot be done soon, reads go on."""

        def unless_overdue(tx: Snapshot) -> Result:
            if tx.is_ahead or self._features.expiry.is_anything_due(tx):
                raise _Overdue
            return work(tx)

        try:
            return await self._store.read(unless_overdue, scans=scans)
        except _Overdue:
            return await self._store.read(work if await self._catch_up() else if_overdue or work, scans=scans)

    async def _catch_up(self) -> bool:
        """Return whether what is due was committed in time. Nobody waits while an earlier attempt is stuck."""

        async def commit() -> bool:
            try:
                await self._write(lambda batch: None)
            except Unavailable:
                return False
            return True

        now = time.monotonic()
        if self._catching_up and not self._catching_up[0].done() and now > self._catching_up[1]:
            return False
        attempt = asyncio.create_task(commit())
        if not self._catching_up or self._catching_up[0].done():
            self._catching_up = attempt, now + _CATCH_UP_SECONDS
        done, _ = await asyncio.wait([attempt], timeout=_CATCH_UP_SECONDS)
        return bool(done) and attempt.result()

    async def _write(self, work: Callable[[Batch], Result], prepared: object = None) -> Result:
        try:
            return await self._store.write(work, prepared)
        finally:
            self._feed.notify()
            self._follow_ups.start()

    def _apply_due(self, batch: Batch) -> None:
        write = Write(batch, CLOCK, self.settings, self._store.key, None)
        if back := batch.turn_back():
            self._features.rebase(write, back)
        self._features.expiry.apply_due(write)


class _Overdue(Exception):
    pass


class _Attempt:
    """One caller's operation, which may run more than once: as a read and then a write, or after each change."""

    def __init__(self, operation: Operation[Any, Any], caller: Caller) -> None:
        self.operation = operation
        self.caller = caller
        self.trace = OperationSpan(operation, caller)
        self.prepared: object = None
        self.call: Call | None = None

    @property
    def handoff(self) -> HandoffRow | None:
        return self.call.handoff if self.call else None


@dataclass
class _Steps:
    dispatcher: Dispatcher
    attempt: _Attempt
    request: Request
    notices: list[str]

    async def run(self, step: Callable[..., Any], runs: Runs, /, *more: Any, **named: Any) -> Any:
        result, call = await self.dispatcher._run(
            self.attempt, self.request, lambda call, request: step(call, request, *more, **named), runs
        )
        await self.dispatcher._run_deferred_writes(call)
        self.notices += call.effects.notices
        return result

    def shared(self, make: Callable[[Any], Result]) -> Result:
        return self.dispatcher.shared(make)
