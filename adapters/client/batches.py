"""A worker's claims and results, several to a call where that saves one."""

import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any, NamedTuple, cast
from uuid import uuid4

from handoff.adapters.client.job import GatewayConnection, persist
from handoff.gateway.actions.api import (
    BULK_CLAIM,
    BULK_COMPLETE,
    CLAIM,
    MOST_COMPLETIONS,
    Claimed,
    Completion,
    Outcome,
    Outcomes,
)
from handoff.gateway.base.errors import HandoffError
from handoff.gateway.base.operation import Operation, Replied
from handoff.gateway.engine.validation import is_bulky
from handoff.gateway.handoffs.api import COMPLETE, Receipt

_GATHERING_SECONDS = 0.01
_FIT_FOR_A_BATCH = {*Completion.model_fields, "project_id"}


class Places(NamedTuple):
    """What a batch needs of its worker."""

    terms: Mapping[str, Any]
    """The arguments of every claim."""
    stopping: threading.Event
    freed_by: Callable[[list[str]], int]
    """How many jobs to claim along with the results under these leases."""
    fill: Callable[[list[Claimed]], None]
    """Starts their jobs. It raises nothing."""


class _Result(NamedTuple):
    arguments: Mapping[str, Any]
    outcome: Future[Outcome | None]
    """None tells the job to make the call by itself."""


class BatchingLink:
    """Passes calls on, but sends small results together: each call takes all that came during the one before, and
    claims the jobs that follow them."""

    def __init__(self, link: GatewayConnection, places: Places) -> None:
        self._link, self._places = link, places
        self._gateway_has_batches = True
        self._arrived = threading.Condition()
        self._waiting: list[_Result] = []
        self._sending = False
        self._expected, self._expected_until = 0, 0.0

    def claim(self, limit: int, wait: float) -> list[Claimed]:
        if limit > 1 and self._gateway_has_batches:
            try:
                return self._expect(self._persist(BULK_CLAIM, wait=wait, limit=limit).items)
            except HandoffError as refusal:
                if not self._shows_no_batches(refusal):
                    raise
        claimed = self._persist(CLAIM, wait=wait)
        return [claimed] if claimed.handoff else []

    def call(self, operation: Operation[Any, Replied], arguments: Mapping[str, Any]) -> Replied:
        fits = operation is COMPLETE and self._gateway_has_batches and arguments.keys() <= _FIT_FOR_A_BATCH
        outcome = self._join_batch(arguments).result() if fits and not is_bulky(arguments) else None
        if outcome is None:
            return self._link.call(operation, arguments)
        if refusal := outcome.refusal:
            raise HandoffError.from_code(refusal.code, refusal.detail, **refusal.details)
        return cast(Replied, Receipt(**vars(outcome.handoff)))

    def _persist(self, operation: Operation[Any, Replied], **arguments: Any) -> Replied:
        """Every repeat has the same key, so work whose reply was lost comes again."""
        given = {**self._places.terms, **arguments, "idempotency_key": uuid4().hex}
        return persist(self._link, operation, given, self._places.stopping)

    def _shows_no_batches(self, error: Exception) -> bool:
        if type(error) is HandoffError:  # Release 0.1 has no such routes, and that error has no class of its own.
            self._gateway_has_batches = False
        return not self._gateway_has_batches

    def _expect(self, claims: list[Claimed]) -> list[Claimed]:
        with self._arrived:
            self._expected, self._expected_until = len(claims), time.monotonic() + _GATHERING_SECONDS
        return claims

    def _join_batch(self, arguments: Mapping[str, Any]) -> Future[Outcome | None]:
        result = _Result(arguments, Future())
        with self._arrived:
            self._expected -= 1
            if self._expected <= 0:
                self._arrived.notify()
            if not self._sending:  # In a thread of its own, which is in no one job's trace.
                threading.Thread(target=self._send_all, daemon=True).start()
                self._sending = True
            self._waiting.append(result)
        return result.outcome

    def _send_all(self) -> None:
        while batch := self._next_batch():
            reply = self._send(batch)
            if reply and reply.claimed:  # First, or the worker would see free places and claim for them too.
                self._places.fill(self._expect(reply.claimed))
            for index, result in enumerate(batch):
                result.outcome.set_result(reply.items[index] if reply else None)

    def _next_batch(self) -> list[_Result]:
        """Quick jobs that were claimed together end together, so the first waits a moment for the others."""
        with self._arrived:
            if self._waiting:
                self._arrived.wait_for(lambda: self._expected <= 0, self._expected_until - time.monotonic())
            batch, self._waiting = self._waiting[:MOST_COMPLETIONS], self._waiting[MOST_COMPLETIONS:]
            self._sending = bool(batch)
            return batch

    def _send(self, batch: list[_Result]) -> Outcomes | None:
        items = [{name: result.arguments.get(name) for name in Completion.model_fields} for result in batch]
        places = self._places.freed_by([result.arguments["lease"] for result in batch])
        try:
            return self._persist(BULK_COMPLETE, items=items, claim=places) if places or len(items) > 1 else None
        except Exception as error:  # Such as a result that is no JSON. Sent alone, it fails only its own job.
            self._shows_no_batches(error)
            return None
