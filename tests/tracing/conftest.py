from tests.adapters.a2a.conftest import binding, chosen_binding, connect, settings
from tests.adapters.mcp.conftest import over_http, over_stdio

__all__ = ["binding", "chosen_binding", "connect", "over_http", "over_stdio", "settings"]
