"""The Python client: one method for each operation. It imports no protocol SDK and no database driver."""

from collections.abc import Mapping
from typing import Any

from handoff.adapters.http.transport import Transport
from handoff.gateway import operations as ops
from handoff.gateway.access.models import AuditPage, Identity, Linked, NewToken
from handoff.gateway.handoffs.replies import Created, Deleted, Handoff, Page, Receipt, Resumed


class Client(Transport):
    """`handoff_id` is an id, a code or a name. `fields` are the operation's other arguments, as docs/http.md lists.

    A refusal raises a subclass of `HandoffError`.
    """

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

    def whoami(self) -> Identity:
        return self.call(ops.WHOAMI, {})

    def audit(self, handoff_id: str | None = None, **fields: Any) -> AuditPage:
        return self._about(ops.AUDIT, handoff_id, fields)

    def project_link(self, project_id: str, repository: Mapping[str, Any]) -> Linked:
        return self.call(ops.PROJECT_LINK, {"project_id": project_id, "repository": repository})

    def token_create(self, subject: str, **fields: Any) -> NewToken:
        return self.call(ops.TOKEN_CREATE, {"subject": subject, **fields})

    def _about(
        self, operation: ops.Operation[Any, ops.Replied], handoff_id: str | None, fields: dict[str, Any], **named: Any
    ) -> ops.Replied:
        return self.call(operation, {"handoff_id": handoff_id, **named, **fields})
