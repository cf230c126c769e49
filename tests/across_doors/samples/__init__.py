"""Valid calls of every operation, a module for each family. The tests in this folder fail for one that has none."""

from importlib import import_module
from pkgutil import iter_modules

from handoff.gateway.registry import OPERATIONS, SKILLS

_FAMILIES = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
SAMPLES = {name: samples for family in _FAMILIES for name, samples in family.SAMPLES.items()}
NOT_OVER_MCP = {name for family in _FAMILIES for name in family.NOT_OVER_MCP}


def offered(door):
    return [name for name in (SKILLS if door == "a2a" else OPERATIONS) if door != "mcp" or name not in NOT_OVER_MCP]
