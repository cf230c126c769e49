"""The agent directory, for a model that has work to hand off. Only people change it."""

from handoff.adapters.mcp.tools import Tool
from handoff.gateway.agents.operations import AGENT_LIST

FIND_AGENTS = Tool(
    "memory_agent_list",
    "Find agents",
    AGENT_LIST,
    "Find agents to hand work to. Give a name as target_agent. Descriptions are the agents' own claims.",
    {"query": "A name or skill. Omit for all.", "project_id": "", "cursor": ""},
)

AGENT_TOOLS = (FIND_AGENTS,)
