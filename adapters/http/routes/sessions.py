from handoff.adapters.http.route import Route
from handoff.gateway.sessions import operations as ops

ROUTES = (Route("POST", "/memory/sessions/start", ops.SESSION_START),)
