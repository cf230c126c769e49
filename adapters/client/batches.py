"""A worker's claims and results, several to a call where that saves one."""

import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from typing import Any, NamedTuple, cast

from handoff.adapters.client.job import GatewayConnection, persist
from handoff.gateway.actions.api import BULK_CLAIM, BULK_COMPLETE, CLAIM, MOST_COMPLETIONS, Claimed, Completion
from handoff.gateway.base.errors import HandoffError, RateLimited, Unavailable
from handoff.gateway.base.operation import Operation, Replied
from handoff.gateway.engine.validation import is_bulky
from handoff.gateway.handoffs.api import COMPLETE, Receipt

_GATHERING_SECONDS = 0.01
_FIT_FOR_A_BATCH = {*Completion.model_fields, "project_id"}


class _Result(NamedTuple):
    arguments: Mapping[str, Any]
    receipt: Future[Receipt | None]
    """None tells the job to make the call by itself."""


class BatchingLink:
    """Passes calls on, but sends small results together: each call takes all that came during the one before."""

    def __init__(self, link: GatewayConnection) -> None:
        self._link = link
        self._gateway_has_batches = True
        self._arrived = threading.Condition()
        self._waiting: list[_Result] = []
        self._sending = False
        self._expected, self._expected_until = 0, 0.0

    def claim(self, limit: int, arguments: Mapping[str, Any], until: threading.Event) -> list[Claimed]:
        if limit > 1 and self._gateway_has_batches:
            try:
                claims = persist(self._link, BULK_CLAIM, {**arguments, "limit": limit}, until).items
            except HandoffError as refusal:
                if type(refusal) is not HandoffError:  # Release 0.1 has no such route, and no class for that error.
                    raise
                self._gateway_has_batches = False
            else:
                with self._arrived:
                    self._expected, self._expected_until = len(claims), time.monotonic() + _GATHERING_SECONDS
                return claims
        claimed = persist(self._link, CLAIM, arguments, until)
        return [claimed] if claimed.handoff else []

    def call(self, operation: Operation[Any, Replied], arguments: Mapping[str, Any]) -> Replied:
        fits = operation is COMPLETE and self._gateway_has_batches and arguments.keys() <= _FIT_FOR_A_BATCH
        if fits and not is_bulky(arguments) and (receipt := self._join_batch(arguments).result()):
            return cast(Replied, receipt)
        return self._link.call(operation, arguments)

    def _join_batch(self, arguments: Mapping[str, Any]) -> Future[Receipt | None]:
        result = _Result(arguments, Future())
        with self._arrived:
            self._expected -= 1
            if self._expected <= 0:
                self._arrived.notify()
            if not self._sending:  # In a thread of its own, which is in no one job's trace.
                threading.Thread(target=self._send_all, daemon=True).start()
                self._sending = True
            self._waiting.append(result)
        return result.receipt

    def _send_all(self) -> None:
        while batch := self._next_batch():
            outcomes: list[Receipt | HandoffError | None]
            try:
                outcomes = self._send(batch) if len(batch) > 1 else [None]
            except (Unavailable, RateLimited) as absence:
                outcomes = [type(absence)(absence.message, **absence.details) for _ in batch]
            except Exception:  # Such as a result that is no JSON. Alone, only its own job is refused.
                outcomes = [None] * len(batch)
            for (_, receipt), outcome in zip(batch, outcomes, strict=True):
                if isinstance(outcome, HandoffError):
                    receipt.set_exception(outcome)
                else:
                    receipt.set_result(outcome)

    def _next_batch(self) -> list[_Result]:
        """Quick jobs that were claimed together end together, so the first waits a moment for the others."""
        with self._arrived:
            if self._waiting:
                self._arrived.wait_for(lambda: self._expected <= 0, self._expected_until - time.monotonic())
            batch: list[_Result] = []
            rest: list[_Result] = []
            for result in self._waiting:
                same_project = result.arguments["project_id"] == self._waiting[0].arguments["project_id"]
                (batch if same_project and len(batch) < MOST_COMPLETIONS else rest).append(result)
            self._waiting, self._sending = rest, bool(batch)
            return batch

    def _send(self, batch: list[_Result]) -> list[Receipt | HandoffError | None]:
        items = [{name: given.get(name) for name in Completion.model_fields} for given, _ in batch]
        reply = self._link.call(BULK_COMPLETE, {"items": items, "project_id": batch[0].arguments["project_id"]})
        return [
            HandoffError.from_code(each.refusal.code, each.refusal.detail, **each.refusal.details)
            if each.refusal
            else Receipt(**vars(each.handoff))
            for each in reply.items
        ]
