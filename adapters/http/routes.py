"""Where each operation lives. The server, the OpenAPI document and the client all read this table."""

import re
from typing import Any, NamedTuple

from handoff.gateway.access import operations as access
from handoff.gateway.agents import operations as agents
from handoff.gateway.audit import operations as audit
from handoff.gateway.graph import operations as graph
from handoff.gateway.handoffs import operations as handoffs
from handoff.gateway.lineage import operations as lineage
from handoff.gateway.memory.conflicts import operations as conflicts
from handoff.gateway.memory.keeping import operations as keeping
from handoff.gateway.memory.reasoning import operations as reasoning
from handoff.gateway.memory.recall import operations as recall
from handoff.gateway.memory.traces import operations as traces
from handoff.gateway.observations import operations as observations
from handoff.gateway.operation import Operation
from handoff.gateway.outbox import operations as outbox
from handoff.gateway.sessions import operations as sessions
from handoff.gateway.sharing import operations as sharing
from handoff.gateway.workers import operations as workers

_HANDOFFS, _HANDOFF = "/memory/handoffs", "/memory/handoffs/{handoff_id}"
_MEMORIES, _MEMORY = "/memory/records", "/memory/records/{memory_id}"


class Route(NamedTuple):
    method: str
    path: str
    operation: Operation[Any, Any]
    status: int = 200

    @property
    def path_fields(self) -> list[str]:
        return re.findall(r"\{(\w+)\}", self.path)

    @property
    def has_body(self) -> bool:
        return self.method in ("POST", "PATCH", "PUT")


ROUTES: tuple[Route, ...] = (
    Route("POST", f"{_HANDOFFS}/claim", workers.CLAIM),
    Route("POST", f"{_HANDOFFS}/cancel", workers.BULK_CANCEL),
    Route("POST", f"{_HANDOFFS}/retry", workers.BULK_RETRY),
    Route("POST", f"{_HANDOFF}/share", sharing.SHARE),
    Route("POST", f"{_HANDOFF}/revoke", sharing.REVOKE),
    Route("GET", "/links", sharing.LINK_LIST),
    Route("GET", f"{_HANDOFF}/trace", lineage.TRACE),
    Route("GET", f"{_HANDOFF}/diff", lineage.DIFF),
    Route("GET", f"{_HANDOFF}/explain", graph.EXPLAIN),
    Route("GET", "/graph/explain", graph.EXPLAIN),
    Route("GET", "/graph/changes", graph.GRAPH_CHANGES),
    Route("POST", _HANDOFFS, handoffs.CREATE, 201),
    Route("GET", _HANDOFFS, handoffs.LIST),
    Route("POST", f"{_HANDOFFS}/search", handoffs.SEARCH),
    Route("GET", _HANDOFF, handoffs.GET),
    Route("PATCH", _HANDOFF, handoffs.UPDATE),
    Route("DELETE", _HANDOFF, handoffs.DELETE),
    *(
        Route("POST", f"{_HANDOFF}/{each.name}", each)
        for each in (handoffs.RESUME, handoffs.PEEK, *handoffs.ACTIONS.values())
    ),
    Route("POST", f"{_HANDOFFS}/resume", handoffs.RESUME),
    Route("POST", f"{_HANDOFFS}/peek", handoffs.PEEK),
    Route("POST", "/memory/sessions/start", sessions.SESSION_START),
    Route("POST", "/memory/observations", observations.OBSERVATION_ADD),
    Route("GET", "/memory/observations", observations.OBSERVATION_LIST),
    Route("POST", "/memory/observations/remove", observations.OBSERVATION_REMOVE),
    Route("POST", _MEMORIES, keeping.MEMORY_REMEMBER),
    Route("GET", _MEMORIES, keeping.MEMORY_LIST),
    Route("GET", _MEMORY, keeping.MEMORY_GET),
    Route("PATCH", _MEMORY, keeping.MEMORY_UPDATE),
    Route("DELETE", _MEMORY, keeping.MEMORY_FORGET),
    Route("POST", f"{_MEMORY}/review", keeping.MEMORY_REVIEW),
    Route("POST", "/memory/recall", recall.MEMORY_RECALL),
    Route("POST", "/memory/bootstrap", recall.CONTINUITY_BOOTSTRAP),
    Route("POST", "/memory/reflect", reasoning.MEMORY_REFLECT),
    Route("GET", "/memory/conflicts", conflicts.MEMORY_CONFLICTS),
    Route("POST", "/memory/conflicts/{conflict_id}/resolve", conflicts.MEMORY_RESOLVE_CONFLICT),
    Route("GET", "/memory/traces", traces.MEMORY_TRACES),
    Route("GET", "/memory/traces/{trace_id}", traces.MEMORY_TRACE),
    Route("POST", "/memory/traces/{trace_id}/feedback", traces.MEMORY_FEEDBACK),
    Route("GET", "/memory/cases", traces.MEMORY_CASES),
    # Not under /agents, where each agent has its own A2A endpoint.
    Route("POST", "/directory/agents", agents.AGENT_ADD),
    Route("GET", "/directory/agents", agents.AGENT_LIST),
    Route("GET", "/directory/agents/{name}", agents.AGENT_GET),
    Route("DELETE", "/directory/agents/{name}", agents.AGENT_REMOVE),
    Route("POST", "/webhooks", outbox.WEBHOOK_ADD, 201),
    Route("GET", "/webhooks", outbox.WEBHOOK_LIST),
    Route("DELETE", "/webhooks/{webhook_id}", outbox.WEBHOOK_REMOVE),
    Route("GET", "/outbox", outbox.OUTBOX_LIST),
    Route("POST", "/outbox/retry", outbox.OUTBOX_RETRY),
    Route("GET", "/whoami", access.WHOAMI),
    Route("POST", "/tokens", access.TOKEN_CREATE, 201),
    Route("GET", "/tokens", access.TOKEN_LIST),
    Route("DELETE", "/tokens/{token_id}", access.TOKEN_REVOKE),
    Route("DELETE", "/tokens", access.TOKEN_REVOKE),
    Route("POST", "/projects", access.PROJECT_CREATE, 201),
    Route("GET", "/projects", access.PROJECT_LIST),
    Route("POST", "/members", access.MEMBER_ADD),
    Route("GET", "/members", access.MEMBER_LIST),
    Route("POST", "/members/remove", access.MEMBER_REMOVE),
    Route("POST", "/offboard", access.OFFBOARD),
    Route("POST", "/projects/{project_id}/repositories", access.PROJECT_LINK),
    Route("GET", "/audit", audit.AUDIT),
    Route("GET", "/audit/verify", audit.AUDIT_VERIFY),
)
"""The first that fits is taken. A field may hold slashes, so a path that goes on after one comes first."""
