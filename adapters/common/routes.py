"""Where each operation lives. The server, the OpenAPI document and the client all read this table."""

import re
from typing import Any, NamedTuple

from handoff.gateway.actions import api as actions
from handoff.gateway.admin.apply import api as apply
from handoff.gateway.audit import api as audit
from handoff.gateway.auth import api as auth
from handoff.gateway.auth.agents import api as agents
from handoff.gateway.base.operation import Operation
from handoff.gateway.delivery.calls.api import AGENT_CALL
from handoff.gateway.delivery.outbox import api as outbox
from handoff.gateway.governance import api as governance
from handoff.gateway.handoffs import api as handoffs
from handoff.gateway.memory import api as memory
from handoff.gateway.provenance import api as provenance
from handoff.gateway.sessions import api as sessions
from handoff.gateway.sharing import api as sharing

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
    Route("POST", f"{_HANDOFFS}/claim", actions.CLAIM),
    Route("POST", f"{_HANDOFFS}/claims", actions.BULK_CLAIM),
    Route("POST", f"{_HANDOFFS}/complete", actions.BULK_COMPLETE),
    Route("POST", f"{_HANDOFFS}/cancel", actions.BULK_CANCEL),
    Route("POST", f"{_HANDOFFS}/retry", actions.BULK_RETRY),
    Route("POST", f"{_HANDOFF}/share", sharing.SHARE),
    Route("POST", f"{_HANDOFF}/revoke", sharing.REVOKE),
    Route("GET", "/links", sharing.LINK_LIST),
    Route("GET", f"{_HANDOFF}/parts", actions.GATHER),
    Route("GET", f"{_HANDOFF}/trace", provenance.TRACE),
    Route("GET", f"{_HANDOFF}/diff", provenance.DIFF),
    Route("GET", f"{_HANDOFF}/explain", provenance.EXPLAIN),
    Route("GET", "/graph/explain", provenance.EXPLAIN),
    Route("GET", "/graph/changes", provenance.GRAPH_CHANGES),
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
    Route("POST", "/memory/observations", sessions.OBSERVATION_ADD),
    Route("GET", "/memory/observations", sessions.OBSERVATION_LIST),
    Route("POST", "/memory/observations/remove", sessions.OBSERVATION_REMOVE),
    Route("POST", _MEMORIES, memory.MEMORY_REMEMBER),
    Route("GET", _MEMORIES, memory.MEMORY_LIST),
    Route("GET", _MEMORY, memory.MEMORY_GET),
    Route("PATCH", _MEMORY, memory.MEMORY_UPDATE),
    Route("DELETE", _MEMORY, memory.MEMORY_FORGET),
    Route("POST", f"{_MEMORY}/review", memory.MEMORY_REVIEW),
    Route("POST", "/memory/recall", memory.MEMORY_RECALL),
    Route("POST", "/memory/bootstrap", memory.CONTINUITY_BOOTSTRAP),
    Route("POST", "/memory/reflect", memory.MEMORY_REFLECT),
    Route("GET", "/memory/conflicts", memory.MEMORY_CONFLICTS),
    Route("POST", "/memory/conflicts/{conflict_id}/resolve", memory.MEMORY_RESOLVE_CONFLICT),
    Route("GET", "/memory/traces", memory.MEMORY_TRACES),
    Route("GET", "/memory/traces/{trace_id}", memory.MEMORY_TRACE),
    Route("POST", "/memory/traces/{trace_id}/feedback", memory.MEMORY_FEEDBACK),
    Route("GET", "/memory/cases", memory.MEMORY_CASES),
    # Not under /agents, where each agent has its own A2A endpoint.
    Route("POST", "/directory/agents", agents.AGENT_ADD),
    Route("GET", "/directory/agents", agents.AGENT_LIST),
    Route("GET", "/directory/agents/{name}", agents.AGENT_GET),
    Route("DELETE", "/directory/agents/{name}", agents.AGENT_REMOVE),
    Route("POST", "/calls", AGENT_CALL),
    Route("GET", "/usage", governance.AGENT_USAGE),
    Route("GET", "/approvals", governance.APPROVAL_LIST),
    Route("POST", "/approvals/{handoff_id}/grant", governance.APPROVAL_GRANT),
    Route("POST", "/approvals/{handoff_id}/refuse", governance.APPROVAL_REFUSE),
    Route("GET", "/approvals/{handoff_id}", governance.APPROVAL_GET),
    Route("POST", "/webhooks", outbox.WEBHOOK_ADD, 201),
    Route("GET", "/webhooks", outbox.WEBHOOK_LIST),
    Route("DELETE", "/webhooks/{webhook_id}", outbox.WEBHOOK_REMOVE),
    Route("GET", "/outbox", outbox.OUTBOX_LIST),
    Route("POST", "/outbox/retry", outbox.OUTBOX_RETRY),
    Route("GET", "/whoami", auth.WHOAMI),
    Route("POST", "/tokens", auth.TOKEN_CREATE, 201),
    Route("GET", "/tokens", auth.TOKEN_LIST),
    Route("DELETE", "/tokens/{token_id}", auth.TOKEN_REVOKE),
    Route("DELETE", "/tokens", auth.TOKEN_REVOKE),
    Route("POST", "/projects", auth.PROJECT_CREATE, 201),
    Route("GET", "/projects", auth.PROJECT_LIST),
    Route("POST", "/members", auth.MEMBER_ADD),
    Route("GET", "/members", auth.MEMBER_LIST),
    Route("POST", "/members/remove", auth.MEMBER_REMOVE),
    Route("POST", "/offboard", auth.OFFBOARD),
    Route("POST", "/projects/{project_id}/repositories", auth.PROJECT_LINK),
    Route("POST", "/configuration", apply.APPLY),
    Route("GET", "/configuration", apply.APPLY_EXPORT),
    Route("GET", "/audit", audit.AUDIT),
    Route("GET", "/audit/verify", audit.AUDIT_VERIFY),
)
"""The first that fits is taken. A field may hold slashes, so a path that goes on after one comes first."""
