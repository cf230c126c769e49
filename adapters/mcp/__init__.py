"""The Model Context Protocol door: tools, prompts and resources, over Streamable HTTP and stdio."""

from handoff.gateway.base.caller import Door

DOOR = Door("mcp", only_agents=True)
