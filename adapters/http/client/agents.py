from typing import Any

from handoff.adapters.http.transport import Transport
from handoff.gateway.agents import operations as ops
from handoff.gateway.agents.models import AgentEntry, AgentPage, AgentRemoved


class AgentCalls(Transport):
    def agent_add(self, name: str, **fields: Any) -> AgentEntry:
        return self.call(ops.AGENT_ADD, {"name": name, **fields})

    def agent_get(self, name: str, **fields: Any) -> AgentEntry:
        return self.call(ops.AGENT_GET, {"name": name, **fields})

    def agent_list(self, query: str | None = None, **fields: Any) -> AgentPage:
        return self.call(ops.AGENT_LIST, {"query": query, **fields})

    def agent_remove(self, name: str, **fields: Any) -> AgentRemoved:
        return self.call(ops.AGENT_REMOVE, {"name": name, **fields})
