from handoff.adapters.http.route import Route
from handoff.gateway.access import operations as ops

ROUTES = (
    Route("GET", "/whoami", ops.WHOAMI),
    Route("POST", "/tokens", ops.TOKEN_CREATE, 201),
    Route("GET", "/tokens", ops.TOKEN_LIST),
    Route("DELETE", "/tokens/{token_id}", ops.TOKEN_REVOKE),
    Route("DELETE", "/tokens", ops.TOKEN_REVOKE),
    Route("POST", "/projects", ops.PROJECT_CREATE, 201),
    Route("GET", "/projects", ops.PROJECT_LIST),
    Route("POST", "/members", ops.MEMBER_ADD),
    Route("GET", "/members", ops.MEMBER_LIST),
    Route("POST", "/members/remove", ops.MEMBER_REMOVE),
    Route("POST", "/offboard", ops.OFFBOARD),
    Route("POST", "/projects/{project_id}/repositories", ops.PROJECT_LINK),
)
