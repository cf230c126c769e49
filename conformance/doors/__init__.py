"""One driver for each door, all with the interface of `Door`."""

from collections.abc import Mapping

from conformance.doors.a2a import A2aDoor
from conformance.doors.cli import CliDoor
from conformance.doors.door import Door, Json, Nonconforming, Standing
from conformance.doors.http import HttpDoor
from conformance.doors.mcp import McpDoor

__all__ = ["DOORS", "A2aDoor", "CliDoor", "Door", "HttpDoor", "Json", "McpDoor", "Nonconforming", "Standing"]

DOORS: Mapping[str, type[Door]] = {"http": HttpDoor, "mcp": McpDoor, "a2a": A2aDoor, "cli": CliDoor}
