from tests.adapters.a2a.conftest import binding, chosen_binding, connect, settings

__all__ = ["binding", "chosen_binding", "connect", "settings"]
