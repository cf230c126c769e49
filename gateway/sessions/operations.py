from typing import Any

from handoff.gateway.access.caller import Scope
from handoff.gateway.operation import Operation, Runs
from handoff.gateway.sessions.models import Greeting, SessionStartRequest

SESSION_START = Operation(
    "session_start",
    "Say what work waits for a new session, without taking any.",
    SessionStartRequest,
    Greeting,
    Scope.HANDOFF_READ,
    "sessions.starting:session_start",
    Runs.READ_FIRST,  # It rescues idle sessions, but only for a caller who may write.
)

PUBLIC: tuple[Operation[Any, Any], ...] = (SESSION_START,)
