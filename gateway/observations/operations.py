"""The operations on observations. Each acts only on the caller's own."""

from typing import Any

from handoff.gateway.access.caller import Scope
from handoff.gateway.observations import requests
from handoff.gateway.operation import Operation, Runs

OBSERVATION_ADD = Operation(
    "observation_add",
    "Record steps of your sessions, from which a draft is rescued if one stops unsaved.",
    requests.ObservationBatch,
    requests.ObservationsAdded,
    Scope.HANDOFF_WRITE,
    "observations.capturing:add",
)
OBSERVATION_LIST = Operation(
    "observation_list",
    "List what was captured from your sessions, newest first.",
    requests.ObservationListRequest,
    requests.Observations,
    Scope.HANDOFF_READ,
    "observations.reviewing:list_own",
    Runs.SCAN,
)
OBSERVATION_REMOVE = Operation(
    "observation_remove",
    "Erase what was captured from your sessions.",
    requests.ObservationRemoval,
    requests.ObservationsRemoved,
    Scope.HANDOFF_WRITE,
    "observations.reviewing:remove",
)

PUBLIC: tuple[Operation[Any, Any], ...] = (OBSERVATION_ADD, OBSERVATION_LIST, OBSERVATION_REMOVE)
