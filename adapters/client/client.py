"""The Python client: one method for each operation. It imports no protocol SDK and no database driver."""

from collections.abc import Mapping, Sequence
from typing import Any

from handoff.adapters.client.transport import Transport
from handoff.gateway.actions import api as actions
from handoff.gateway.actions.api import Affected, Claimed, Claims, Outcomes
from handoff.gateway.admin.apply.api import APPLY, APPLY_EXPORT, Applied, Configuration
from handoff.gateway.audit import api as audit
from handoff.gateway.audit.api import AuditPage, Verdict
from handoff.gateway.auth import api as auth
from handoff.gateway.auth.agents import api as agents
from handoff.gateway.auth.agents.api import AgentEntry, AgentPage, AgentRemoved
from handoff.gateway.auth.api import (
    Identity,
    Linked,
    Members,
    NewProject,
    NewToken,
    Offboarded,
    Projects,
    Tokens,
    TokensRevoked,
)
from handoff.gateway.delivery.calls.api import AGENT_CALL, Called
from handoff.gateway.delivery.outbox import api as outbox
from handoff.gateway.delivery.outbox.api import NewWebhook, Subscriptions, Webhook
from handoff.gateway.governance import api as governance
from handoff.gateway.handoffs import api as handoffs
from handoff.gateway.handoffs.api import Created, Deleted, Found, Handoff, Page, Receipt, Resumed
from handoff.gateway.memory import api as memory
from handoff.gateway.memory.api import Saved
from handoff.gateway.provenance import api as provenance
from handoff.gateway.provenance.api import Diff, Explanation, GraphChanges, Trace
from handoff.gateway.sessions import api as sessions
from handoff.gateway.sessions.api import Greeting, Observations, ObservationsAdded, ObservationsRemoved
from handoff.gateway.sharing import api as sharing
from handoff.gateway.sharing.api import Links, Shared


class Client(Transport):
    """A client for a gateway's HTTP API. `handoff_id` is an id, a code or a name. `fields` are the operation's other
    arguments, as the manual lists.

    A refusal raises a subclass of `HandoffError`.
    """

    def create(self, packet: Mapping[str, Any] | None = None, /, **fields: Any) -> Created:
        return self.call(handoffs.CREATE, {**(packet or {}), **fields})

    def get(self, handoff_id: str, *, wait: float | None = None, **fields: Any) -> Handoff:
        return self._about(handoffs.GET, handoff_id, fields, wait=wait)

    def search(self, query: str | None = None, **filters: Any) -> Found:
        return self.call(handoffs.SEARCH, {"query": query, **filters})

    def list(self, **filters: Any) -> Found:
        return self.call(handoffs.LIST, filters)

    def resume(self, handoff_id: str | None = None, *, budget: int | None = None, **fields: Any) -> Resumed:
        return self._about(handoffs.RESUME, handoff_id, fields, budget=budget)

    def peek(self, handoff_id: str | None = None, *, budget: int | None = None, **fields: Any) -> Resumed:
        return self._about(handoffs.PEEK, handoff_id, fields, budget=budget)

    def update(self, handoff_id: str, **fields: Any) -> Receipt:
        return self._about(handoffs.UPDATE, handoff_id, fields)

    def complete(self, handoff_id: str, result: Any = None, **fields: Any) -> Receipt:
        return self._about(handoffs.COMPLETE, handoff_id, fields, result=result)

    def fail(self, handoff_id: str, text: str | None = None, **fields: Any) -> Receipt:
        return self._about(handoffs.FAIL, handoff_id, fields, text=text)

    def release(self, handoff_id: str, text: str | None = None, **fields: Any) -> Receipt:
        return self._about(handoffs.RELEASE, handoff_id, fields, text=text)

    def decline(self, handoff_id: str, text: str | None = None, **fields: Any) -> Receipt:
        return self._about(handoffs.DECLINE, handoff_id, fields, text=text)

    def cancel(self, handoff_id: str, text: str | None = None, **fields: Any) -> Receipt:
        return self._about(handoffs.CANCEL, handoff_id, fields, text=text)

    def ask(self, handoff_id: str, text: str | None = None, **fields: Any) -> Receipt:
        return self._about(handoffs.ASK, handoff_id, fields, text=text)

    def answer(self, handoff_id: str, text: str | None = None, **fields: Any) -> Receipt:
        return self._about(handoffs.ANSWER, handoff_id, fields, text=text)

    def comment(self, handoff_id: str, text: str | None = None, **fields: Any) -> Receipt:
        return self._about(handoffs.COMMENT, handoff_id, fields, text=text)

    def attach(self, handoff_id: str, artifacts: Any, **fields: Any) -> Receipt:
        return self._about(handoffs.ATTACH, handoff_id, fields, artifacts=artifacts)

    def keep(self, handoff_id: str, **fields: Any) -> Receipt:
        return self._about(handoffs.KEEP, handoff_id, fields)

    def approve(self, handoff_id: str, **fields: Any) -> Receipt:
        return self._about(handoffs.APPROVE, handoff_id, fields)

    def renew(self, handoff_id: str, **fields: Any) -> Receipt:
        return self._about(handoffs.RENEW, handoff_id, fields)

    def retry(self, handoff_id: str, **fields: Any) -> Created:
        return self._about(handoffs.RETRY, handoff_id, fields)

    def delete(self, handoff_id: str, **fields: Any) -> Deleted:
        return self._about(handoffs.DELETE, handoff_id, fields)

    def gather(self, handoff_id: str, *, wait: float | None = None, **fields: Any) -> actions.Gathered:
        return self._about(actions.GATHER, handoff_id, fields, wait=wait)

    def claim(self, *, wait: float | None = None, **fields: Any) -> Claimed:
        return self.call(actions.CLAIM, {"wait": wait, **fields})

    def bulk_claim(self, limit: int | None = None, *, wait: float | None = None, **fields: Any) -> Claims:
        return self.call(actions.BULK_CLAIM, {"limit": limit, "wait": wait, **fields})

    def bulk_complete(self, items: Sequence[Mapping[str, Any]], **fields: Any) -> Outcomes:
        """Each item has `handoff_id`, `lease` and `result`. One that is refused raises nothing: its outcome says so."""
        return self.call(actions.BULK_COMPLETE, {"items": list(items), **fields})

    def bulk_cancel(self, **filters: Any) -> Affected:
        return self.call(actions.BULK_CANCEL, filters)

    def bulk_retry(self, **filters: Any) -> Affected:
        return self.call(actions.BULK_RETRY, filters)

    def share(self, handoff_id: str, **fields: Any) -> Shared:
        return self._about(sharing.SHARE, handoff_id, fields).reached_by(self.url)

    def revoke(self, handoff_id: str, **fields: Any) -> Links:
        return self._about(sharing.REVOKE, handoff_id, fields)

    def link_list(self, handoff_id: str | None = None, **fields: Any) -> Links:
        return self._about(sharing.LINK_LIST, handoff_id, fields)

    def trace(self, handoff_id: str, **fields: Any) -> Trace:
        return self._about(provenance.TRACE, handoff_id, fields)

    def diff(self, handoff_id: str, **fields: Any) -> Diff:
        return self._about(provenance.DIFF, handoff_id, fields)

    def explain(self, handoff_id: str | None = None, **fields: Any) -> Explanation:
        return self.call(provenance.EXPLAIN, {"handoff_id": handoff_id, **fields})

    def graph_changes(self, cursor: str | None = None, **fields: Any) -> GraphChanges:
        return self.call(provenance.GRAPH_CHANGES, {"cursor": cursor, **fields})

    def session_start(self, session_id: str | None = None, **fields: Any) -> Greeting:
        return self.call(sessions.SESSION_START, {"session_id": session_id, **fields})

    def observation_add(self, observations: Sequence[Mapping[str, Any]], **fields: Any) -> ObservationsAdded:
        return self.call(sessions.OBSERVATION_ADD, {"observations": list(observations), **fields})

    def observation_list(self, **fields: Any) -> Observations:
        return self.call(sessions.OBSERVATION_LIST, fields)

    def observation_remove(self, **fields: Any) -> ObservationsRemoved:
        return self.call(sessions.OBSERVATION_REMOVE, fields)

    def memory_remember(self, content: str, **fields: Any) -> Saved:
        return self.call(memory.MEMORY_REMEMBER, {"content": content, **fields})

    def memory_get(self, memory_id: str, **fields: Any) -> memory.MemoryDetails:
        return self.call(memory.MEMORY_GET, {"memory_id": memory_id, **fields})

    def memory_list(self, **fields: Any) -> memory.Memories:
        return self.call(memory.MEMORY_LIST, fields)

    def memory_update(self, memory_id: str, **fields: Any) -> Saved:
        return self.call(memory.MEMORY_UPDATE, {"memory_id": memory_id, **fields})

    def memory_review(self, memory_id: str, decision: str, **fields: Any) -> Saved:
        return self.call(memory.MEMORY_REVIEW, {"memory_id": memory_id, "decision": decision, **fields})

    def memory_forget(self, memory_id: str, **fields: Any) -> memory.Forgotten:
        return self.call(memory.MEMORY_FORGET, {"memory_id": memory_id, **fields})

    def memory_recall(self, query: str = "", **fields: Any) -> memory.Recalled:
        return self.call(memory.MEMORY_RECALL, {"query": query, **fields})

    def continuity_bootstrap(self, query: str = "", **fields: Any) -> memory.Bootstrap:
        return self.call(memory.CONTINUITY_BOOTSTRAP, {"query": query, **fields})

    def memory_reflect(self, **fields: Any) -> memory.Reflected:
        return self.call(memory.MEMORY_REFLECT, fields)

    def memory_conflicts(self, **fields: Any) -> memory.Conflicts:
        return self.call(memory.MEMORY_CONFLICTS, fields)

    def memory_resolve_conflict(self, conflict_id: str, resolution: str, **fields: Any) -> memory.Resolved:
        arguments = {"conflict_id": conflict_id, "resolution": resolution, **fields}
        return self.call(memory.MEMORY_RESOLVE_CONFLICT, arguments)

    def memory_trace(self, trace_id: str, **fields: Any) -> memory.Explained:
        return self.call(memory.MEMORY_TRACE, {"trace_id": trace_id, **fields})

    def memory_traces(self, **fields: Any) -> memory.Traces:
        return self.call(memory.MEMORY_TRACES, fields)

    def memory_feedback(self, trace_id: str, helpful: bool, **fields: Any) -> memory.Noted:
        return self.call(memory.MEMORY_FEEDBACK, {"trace_id": trace_id, "helpful": helpful, **fields})

    def memory_cases(self, **fields: Any) -> memory.Cases:
        return self.call(memory.MEMORY_CASES, fields)

    def agent_add(self, name: str, **fields: Any) -> AgentEntry:
        return self.call(agents.AGENT_ADD, {"name": name, **fields})

    def agent_get(self, name: str, **fields: Any) -> AgentEntry:
        return self.call(agents.AGENT_GET, {"name": name, **fields})

    def agent_list(self, query: str | None = None, **fields: Any) -> AgentPage:
        return self.call(agents.AGENT_LIST, {"query": query, **fields})

    def agent_remove(self, name: str, **fields: Any) -> AgentRemoved:
        return self.call(agents.AGENT_REMOVE, {"name": name, **fields})

    def agent_call(self, agent: str | None = None, message: str | None = None, **fields: Any) -> Called:
        return self.call(AGENT_CALL, {"agent": agent, "message": message, **fields})

    def agent_usage(self, name: str | None = None, **fields: Any) -> governance.UsageReport:
        return self.call(governance.AGENT_USAGE, {"name": name, **fields})

    def approval_list(self, **fields: Any) -> Page:
        return self.call(governance.APPROVAL_LIST, fields)

    def approval_get(self, handoff_id: str, **fields: Any) -> governance.Approval:
        return self._about(governance.APPROVAL_GET, handoff_id, fields)

    def approval_grant(self, handoff_id: str, digest: str, **fields: Any) -> Receipt:
        """Let through what `approval_get` showed with this digest."""
        return self._about(governance.APPROVAL_GRANT, handoff_id, fields, digest=digest)

    def approval_refuse(self, handoff_id: str, reason: str, **fields: Any) -> Receipt:
        return self._about(governance.APPROVAL_REFUSE, handoff_id, fields, reason=reason)

    def webhook_add(self, url: str, **fields: Any) -> NewWebhook:
        return self.call(outbox.WEBHOOK_ADD, {"url": url, **fields})

    def webhook_list(self, **fields: Any) -> Subscriptions:
        return self.call(outbox.WEBHOOK_LIST, fields)

    def webhook_remove(self, webhook_id: str, **fields: Any) -> Webhook:
        return self.call(outbox.WEBHOOK_REMOVE, {"webhook_id": webhook_id, **fields})

    def outbox_list(self, **fields: Any) -> Subscriptions:
        return self.call(outbox.OUTBOX_LIST, fields)

    def outbox_retry(self, subscription_id: str | None = None, **fields: Any) -> Subscriptions:
        return self.call(outbox.OUTBOX_RETRY, {"subscription_id": subscription_id, **fields})

    def whoami(self) -> Identity:
        return self.call(auth.WHOAMI, {})

    def project_link(self, project_id: str, repository: Mapping[str, Any]) -> Linked:
        return self.call(auth.PROJECT_LINK, {"project_id": project_id, "repository": repository})

    def token_create(self, subject: str | None = None, **fields: Any) -> NewToken:
        return self.call(auth.TOKEN_CREATE, {"subject": subject, **fields})

    def token_list(self, **fields: Any) -> Tokens:
        return self.call(auth.TOKEN_LIST, fields)

    def token_revoke(self, token_id: str | None = None, **fields: Any) -> TokensRevoked:
        return self.call(auth.TOKEN_REVOKE, {"token_id": token_id, **fields})

    def project_create(self, name: str, **fields: Any) -> NewProject:
        return self.call(auth.PROJECT_CREATE, {"name": name, **fields})

    def project_list(self, **fields: Any) -> Projects:
        return self.call(auth.PROJECT_LIST, fields)

    def member_add(self, **fields: Any) -> Members:
        """Add members to a project. `subject`, `email` and `group` each take one or a list."""
        return self.call(auth.MEMBER_ADD, fields)

    def member_list(self, **fields: Any) -> Members:
        return self.call(auth.MEMBER_LIST, fields)

    def member_remove(self, **fields: Any) -> Members:
        return self.call(auth.MEMBER_REMOVE, fields)

    def offboard(self, subject: str, **fields: Any) -> Offboarded:
        return self.call(auth.OFFBOARD, {"subject": subject, **fields})

    def apply(self, projects: Mapping[str, Any], **fields: Any) -> Applied:
        return self.call(APPLY, {"projects": projects, **fields})

    def apply_export(self, **fields: Any) -> Configuration:
        return self.call(APPLY_EXPORT, fields)

    def audit(self, handoff_id: str | None = None, **fields: Any) -> AuditPage:
        return self._about(audit.AUDIT, handoff_id, fields)

    def audit_verify(self, handoff_id: str | None = None, **fields: Any) -> Verdict:
        return self._about(audit.AUDIT_VERIFY, handoff_id, fields)
