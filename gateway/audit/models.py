"""Requests and replies of the operations on the audit trail."""

from pydantic import Field, JsonValue

from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.model import Label, Model, Time
from handoff.gateway.request import Limit, Request


class AuditRequest(Request):
    handoff_id: Label | None = Field(default=None, description="One handoff's trail, which outlives its deletion.")
    limit: Limit | None = None
    cursor: Label | None = None


class AuditEvent(Model):
    seq: int
    at: Time
    action: str
    subject: str | None = Field(default=None, description="Absent when the clock made the move.")
    agent: str | None = None
    door: str | None = None
    project_id: str | None = None
    handoff_id: str | None = None
    from_state: str | None = None
    to_state: str | None = None
    version: int | None = None
    detail: dict[str, JsonValue]
    trace_id: str | None = None
    hash: str


class AuditPage(Reply):
    items: list[AuditEvent]
    next_cursor: str | None = None
