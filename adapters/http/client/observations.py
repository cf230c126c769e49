from collections.abc import Mapping, Sequence
from typing import Any

from handoff.adapters.http.transport import Transport
from handoff.gateway.observations import operations as ops
from handoff.gateway.observations.requests import Observations, ObservationsAdded, ObservationsRemoved


class ObservationCalls(Transport):
    def observation_add(self, observations: Sequence[Mapping[str, Any]], **fields: Any) -> ObservationsAdded:
        return self.call(ops.OBSERVATION_ADD, {"observations": list(observations), **fields})

    def observation_list(self, **fields: Any) -> Observations:
        return self.call(ops.OBSERVATION_LIST, fields)

    def observation_remove(self, **fields: Any) -> ObservationsRemoved:
        return self.call(ops.OBSERVATION_REMOVE, fields)
