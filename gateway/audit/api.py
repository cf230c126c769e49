"""The operations on the audit trail, with their requests and replies."""

from pydantic import Field, JsonValue

from handoff.gateway.base.caller import Scope
from handoff.gateway.base.models import Label, Limit, Model, Moment, Reply, Request, Time, say_time
from handoff.gateway.base.operation import Operation, Runs

_OPEN_TO_ANYONE = ("refused", "link_read", "share", "revoke")


class AuditRequest(Request):
    handoff_id: Label | None = Field(default=None, description="One handoff's trail, which outlives its deletion.")
    subject: Label | None = Field(default=None, description="Only what this subject, or e-mail address, did.")
    by_agent: Label | None = Field(default=None, description="Only what was done through this agent.")
    action: list[Label] = Field(default_factory=list, max_length=20, description="Only these actions.")
    since: Moment | None = Field(default=None, description="From this time, or this long ago (`2d`).")
    until: Moment | None = Field(default=None, description="Before this time, or this long ago.")
    refusals: bool = Field(default=False, description="Only calls that were refused.")
    overrides: bool = Field(default=False, description="Only admin overrides and forced takeovers.")
    access: bool = Field(
        default=False, description="Only tokens and sign-ins. With no project: your own, or for the owner everyone's."
    )
    newest_first: bool = False
    """Start from the newest event."""
    limit: Limit | None = None
    cursor: Label | None = None
    """The `next_cursor` of the page before."""


class AuditEvent(Model):
    seq: int
    at: Time
    action: str
    subject: str | None = Field(default=None, description="Absent for the clock, and for someone not signed in.")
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

    def unnamed_actor(self) -> str:
        """Who made an event that has no subject."""
        return "someone not signed in" if self.action in _OPEN_TO_ANYONE else "the clock"

    def detail_in_words(self) -> list[str]:
        """One phrase for each entry. The log keeps `until` in microseconds."""
        said = dict(self.detail)
        if isinstance(until := said.get("until"), int):
            said["until"] = say_time(until)
        return [name.replace("_", " ") + ("" if value is True else f": {value}") for name, value in said.items()]


class AuditPage(Reply):
    items: list[AuditEvent]
    next_cursor: str | None = None


class VerifyRequest(Request):
    handoff_id: Label | None = Field(default=None, description="Check only this handoff's events, for edits.")
    head: Label | None = Field(default=None, description="The `head` of an earlier check, which must still be there.")


class Verdict(Reply):
    intact: bool
    checked: int = Field(description="How many events were found sound.")
    pruned: int = Field(default=0, description="How many more retention has removed, behind sealed checkpoints.")
    head: str | None = Field(default=None, description="`SEQ:HASH` of the newest event, if the whole log is intact.")
    first_bad_seq: int | None = None
    problem: str | None = None
    handoff_id: str | None = None
    project_id: str | None = None


AUDIT = Operation(
    "audit", "List who did what, with refusals and overrides.", AuditRequest, AuditPage, Scope.HANDOFF_READ, Runs.SCAN
)
AUDIT_VERIFY = Operation(
    "audit_verify",
    "Check the audit trail's hash chain, and name the first event that was changed or is missing.",
    VerifyRequest,
    Verdict,
    Scope.HANDOFF_READ,
    Runs.SCAN,
)
