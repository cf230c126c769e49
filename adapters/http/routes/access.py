from handoff.adapters.http.route import Route
from handoff.gateway.access import operations as ops

ROUTES = (
    Route("GET", "/whoami", ops.WHOAMI),
    Route("POST", "/tokens", ops.TOKEN_CREATE, 201),
    Route("POST", "/projects/{project_id}/repositories", ops.PROJECT_LINK),
)
