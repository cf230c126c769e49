"""The Python client: one method for each operation. It imports no protocol SDK and no database driver."""

from handoff.adapters.http.client.access import AccessCalls
from handoff.adapters.http.client.agents import AgentCalls
from handoff.adapters.http.client.audit import AuditCalls
from handoff.adapters.http.client.graph import GraphCalls
from handoff.adapters.http.client.handoffs import HandoffCalls
from handoff.adapters.http.client.lineage import LineageCalls
from handoff.adapters.http.client.memory import MemoryCalls
from handoff.adapters.http.client.observations import ObservationCalls
from handoff.adapters.http.client.outbox import OutboxCalls
from handoff.adapters.http.client.sessions import SessionCalls
from handoff.adapters.http.client.sharing import SharingCalls
from handoff.adapters.http.client.workers import WorkerCalls


class Client(
    MemoryCalls,
    GraphCalls,
    LineageCalls,
    SessionCalls,
    ObservationCalls,
    AuditCalls,
    SharingCalls,
    WorkerCalls,
    OutboxCalls,
    AgentCalls,
    HandoffCalls,
    AccessCalls,
):
    """`handoff_id` is an id, a code or a name. `fields` are the operation's other arguments, as the manual lists.

    A refusal raises a subclass of `HandoffError`.
    """
