from collections.abc import Mapping
from typing import Any

from handoff.adapters.http.transport import Transport
from handoff.gateway.handoffs import operations as ops
from handoff.gateway.handoffs.replies import Created, Deleted, Handoff, Page, Receipt, Resumed


class HandoffCalls(Transport):
    def create(self, packet: Mapping[str, Any] | None = None, /, **fields: Any) -> Created:
        return self.call(ops.CREATE, {**(packet or {}), **fields})

    def get(self, handoff_id: str, *, wait: float | None = None, **fields: Any) -> Handoff:
        return self._about(ops.GET, handoff_id, fields, wait=wait)

    def search(self, query: str | None = None, **filters: Any) -> Page:
        return self.call(ops.SEARCH, {"query": query, **filters})

    def list(self, **filters: Any) -> Page:
        return self.call(ops.LIST, filters)

    def resume(self, handoff_id: str | None = None, *, budget: int | None = None, **fields: Any) -> Resumed:
        return self._about(ops.RESUME, handoff_id, fields, budget=budget)

    def peek(self, handoff_id: str | None = None, *, budget: int | None = None, **fields: Any) -> Resumed:
        return self._about(ops.PEEK, handoff_id, fields, budget=budget)

    def update(self, handoff_id: str, **fields: Any) -> Receipt:
        return self._about(ops.UPDATE, handoff_id, fields)

    def complete(self, handoff_id: str, result: Any = None, **fields: Any) -> Receipt:
        return self._about(ops.COMPLETE, handoff_id, fields, result=result)

    def fail(self, handoff_id: str, text: str | None = None, **fields: Any) -> Receipt:
        return self._about(ops.FAIL, handoff_id, fields, text=text)

    def release(self, handoff_id: str, text: str | None = None, **fields: Any) -> Receipt:
        return self._about(ops.RELEASE, handoff_id, fields, text=text)

    def decline(self, handoff_id: str, text: str | None = None, **fields: Any) -> Receipt:
        return self._about(ops.DECLINE, handoff_id, fields, text=text)

    def cancel(self, handoff_id: str, text: str | None = None, **fields: Any) -> Receipt:
        return self._about(ops.CANCEL, handoff_id, fields, text=text)

    def ask(self, handoff_id: str, text: str | None = None, **fields: Any) -> Receipt:
        return self._about(ops.ASK, handoff_id, fields, text=text)

    def answer(self, handoff_id: str, text: str | None = None, **fields: Any) -> Receipt:
        return self._about(ops.ANSWER, handoff_id, fields, text=text)

    def comment(self, handoff_id: str, text: str | None = None, **fields: Any) -> Receipt:
        return self._about(ops.COMMENT, handoff_id, fields, text=text)

    def attach(self, handoff_id: str, artifacts: Any, **fields: Any) -> Receipt:
        return self._about(ops.ATTACH, handoff_id, fields, artifacts=artifacts)

    def keep(self, handoff_id: str, **fields: Any) -> Receipt:
        return self._about(ops.KEEP, handoff_id, fields)

    def approve(self, handoff_id: str, **fields: Any) -> Receipt:
        return self._about(ops.APPROVE, handoff_id, fields)

    def renew(self, handoff_id: str, **fields: Any) -> Receipt:
        return self._about(ops.RENEW, handoff_id, fields)

    def retry(self, handoff_id: str, **fields: Any) -> Created:
        return self._about(ops.RETRY, handoff_id, fields)

    def delete(self, handoff_id: str, **fields: Any) -> Deleted:
        return self._about(ops.DELETE, handoff_id, fields)
