"""The steps of signing in. All are internal: their door is OAuth."""

from typing import Any

from handoff.gateway.access.caller import Scope
from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.operation import Asked, Operation, Replied, Runs
from handoff.gateway.request import Request
from handoff.gateway.signin import models

PUBLIC: tuple[Operation[Any, Any], ...] = ()


def _step(
    handler: str, summary: str, request: type[Asked], reply: type[Replied], runs: Runs = Runs.WRITE
) -> Operation[Asked, Replied]:
    return Operation(handler.partition(":")[2], summary, request, reply, Scope.ADMIN, f"signin.{handler}", runs)


REGISTER = _step("clients:register_client", "Register a client.", models.Registration, models.Registered)
FIND_CLIENT = _step("clients:find_client", "Find a registered client.", models.ClientQuery, models.Client, Runs.READ)

SIGN_IN_WITH_TOKEN = _step("sessions:sign_in_with_token", "Start a session.", models.Secret, models.Issued)
SIGN_IN_WITH_CODE = _step("sessions:sign_in_with_code", "Start a session.", models.Secret, models.Issued)
SIGN_IN_VOUCHED = _step("sessions:sign_in_vouched", "Start a session.", models.ProviderLogin, models.Issued)
FIND_SESSION = _step("sessions:find_session", "Say whose session this is.", models.Secret, models.Session, Runs.READ)
SIGN_OUT = _step("sessions:sign_out", "End a session.", models.Secret, Reply, Runs.READ_FIRST)
SESSION_CODE = Operation(
    "session_code",
    "Make a one-time code that starts a browser's session with your rights.",
    Request,
    models.Issued,
    Scope.HANDOFF_READ,
    "signin.sessions:session_code",
)

BEGIN_CONFIRMING = _step(
    "logins:begin_confirming", "Take the turn to ask the provider.", models.Confirmation, models.Turn, Runs.READ_FIRST
)
END_CONFIRMING = _step("logins:end_confirming", "Keep the provider's answer.", models.Confirmation, Reply)

CONSENT = _step("consents:consent", "Let a client in.", models.Consent, models.Issued)
START_DEVICE = _step("consents:start_device", "Start a device's sign-in.", models.DeviceRequest, models.NewDevice)
ANSWER_DEVICE = _step(
    "consents:answer_device", "See, allow or deny a device.", models.DeviceAnswer, models.Device, Runs.READ_FIRST
)

REDEEM_CODE = _step("grants:redeem_code", "Trade a code for tokens.", models.Exchange, models.Outcome)
REDEEM_DEVICE = _step("grants:redeem_device", "Trade a device code for tokens.", models.Exchange, models.Outcome)
CHECK_REFRESH = _step(
    "grants:check_refresh", "Check a refresh token.", models.Exchange, models.Outcome, Runs.READ_FIRST
)
REFRESH = _step("grants:refresh", "Trade a refresh token for new tokens.", models.Exchange, models.Outcome)
REVOKE = _step("grants:give_up", "End a client's access.", models.Exchange, models.Outcome, Runs.READ_FIRST)

FORGET_ENDED = _step("forgetting:forget_sign_ins", "Erase ended sign-ins.", Request, models.Forgotten, Runs.SCAN)
