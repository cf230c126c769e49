"""The operations behind an A2A sender's conversation with a remote agent, and behind each delivery."""

from handoff.gateway.access.caller import Scope
from handoff.gateway.agents.models import CardReport
from handoff.gateway.delivery import models
from handoff.gateway.handoffs.replies import Progress, Reply
from handoff.gateway.operation import Asked, Operation, Replied, Runs
from handoff.gateway.request import Patient


def _operation(
    name: str, summary: str, request: type[Asked], reply: type[Replied], handler: str, runs: Runs = Runs.WRITE
) -> Operation[Asked, Replied]:
    return Operation(name, summary, request, reply, Scope.HANDOFF_WRITE, handler, runs)


ROUTE = Operation(
    "route",
    "Whether a name is a remote agent's.",
    models.RouteRequest,
    models.Route,
    Scope.HANDOFF_READ,
    "delivery.relay:route",
    Runs.READ,
)
RELAY = _operation("relay", "Begin a conversation.", models.RelayRequest, Progress, "delivery.relay:relay")
FOLLOW_UP = _operation("follow_up", "Send more.", models.FollowUpRequest, Progress, "delivery.relay:follow_up")
ASK_TO_CANCEL = _operation(
    "ask_to_cancel", "Ask the agent to cancel.", models.CancelRequest, Progress, "delivery.relay:ask_to_cancel"
)

CLAIM_DUE = _operation(
    "delivery_claim", "Take what is due.", Patient, models.Due, "delivery.claims:claim_due", Runs.READ_FIRST
)
NOTE_CARD = _operation("delivery_note_card", "Keep what a card says.", CardReport, Reply, "agents.remotes:note_card")
OPEN = _operation(
    "delivery_open", "Take one up.", models.UnderLease, models.Opened, "delivery.attempts:open_up", Runs.READ_FIRST
)
NEXT_STEP = _operation(
    "delivery_next", "What to do next.", models.NextRequest, models.NextStep, "delivery.attempts:look", Runs.READ
)
RECORD = _operation(
    "delivery_record", "Store the agent's news.", models.RemoteUpdate, models.NextStep, "delivery.attempts:record"
)
RENEW = _operation("delivery_renew", "Extend both leases.", models.UnderLease, Reply, "delivery.attempts:renew")
RECORD_FAILURE = _operation(
    "delivery_failure",
    "Try again later, or give up.",
    models.DeliveryFailure,
    Reply,
    "delivery.attempts:record_failure",
)
RELEASE = _operation("delivery_release", "Leave it to another.", models.UnderLease, Reply, "delivery.attempts:release")
FINISH = _operation("delivery_finish", "Forget one that is over.", models.UnderLease, Reply, "delivery.attempts:finish")
