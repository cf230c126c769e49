from handoff.adapters.http.route import Route
from handoff.gateway.observations import operations as ops

ROUTES = (
    Route("POST", "/memory/observations", ops.OBSERVATION_ADD),
    Route("GET", "/memory/observations", ops.OBSERVATION_LIST),
    Route("POST", "/memory/observations/remove", ops.OBSERVATION_REMOVE),
)
