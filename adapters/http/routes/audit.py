from handoff.adapters.http.route import Route
from handoff.gateway.audit import operations as ops

ROUTES = (Route("GET", "/audit", ops.AUDIT), Route("GET", "/audit/verify", ops.AUDIT_VERIFY))
