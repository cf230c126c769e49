"""Failed authentication in the audit trail. It has no caller, so the door reports it."""

from handoff.gateway.access.caller import Scope
from handoff.gateway.call import Call
from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.operation import Operation, Runs
from handoff.gateway.request import Request


class TurnedAway(Request):
    code: str
    address: str


def record(call: Call, request: TurnedAway) -> Reply:
    detail = {"code": request.code, "door": call.caller.door, "address": request.address or None}
    call.record_read("refused", None, operation="authenticate", **detail)
    return Reply()


TURN_AWAY = Operation(
    "turn_away", "Record a token that was refused.", TurnedAway, Reply, Scope.ADMIN, "access.refusals:record", Runs.READ
)
