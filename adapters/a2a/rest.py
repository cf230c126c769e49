"""The HTTP+JSON binding. It is not the SDK's, for the reasons that jsonrpc.py gives."""

import re
from collections.abc import Mapping
from urllib.parse import unquote

from a2a.utils import errors as a2a
from a2a.utils.error_handlers import build_error_details
from starlette.requests import Request

from handoff.adapters.a2a.context import CURRENT_VERSION
from handoff.adapters.a2a.errors import malformed, status_of
from handoff.adapters.a2a.exchange import Exchange
from handoff.adapters.a2a.params import Json
from handoff.adapters.web import challenge

_A2A_JSON = "application/a2a+json"
_PATHS: Mapping[str, Mapping[str, str]] = {
    "message:send": {"POST": "SendMessage"},
    "message:stream": {"POST": "SendStreamingMessage"},
    "tasks": {"GET": "ListTasks"},
    "tasks/{id}:cancel": {"POST": "CancelTask"},
    "tasks/{id}:subscribe": {"GET": "SubscribeToTask", "POST": "SubscribeToTask"},  # The proto and the prose differ.
    "tasks/{id}": {"GET": "GetTask"},
    "tasks/{taskId}/pushNotificationConfigs": {
        "POST": "CreateTaskPushNotificationConfig",
        "GET": "ListTaskPushNotificationConfigs",
    },
    "tasks/{taskId}/pushNotificationConfigs/{id}": {
        "GET": "GetTaskPushNotificationConfig",
        "DELETE": "DeleteTaskPushNotificationConfig",
    },
    "extendedAgentCard": {"GET": "GetExtendedAgentCard"},
}
# The JavaScript SDK encodes the slash in a tenant, and the Python SDK does not.
_TENANT = "(?:(?P<tenant>(?:(?!%2[Ff])[^/])+(?:%2[Ff]|/)[^/]+)/)?"
# Matched before decoding, as an id may be a handoff's name with a slash in it. Some clients also encode the colon.
_PATTERNS = [
    (
        re.compile(
            f"(?:/agents/[^/]+/[^/]+)?/a2a/{_TENANT}"
            + re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", path.replace(":", "(?::|%3[Aa])"))
            + "/?"
        ),
        methods,
    )
    for path, methods in _PATHS.items()
]


class Rest(Exchange):
    error_event = b"event: error\r\n"

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        if _A2A_JSON in request.headers.get("accept", ""):  # Clients of 1.0.0 know only application/json.
            self.media_type = _A2A_JSON

    async def read(self) -> tuple[str, Json]:
        self.check_version((CURRENT_VERSION,))
        method, in_path = self._route()
        body = await self.json(if_broken=a2a.InvalidRequestError) if await self.request.body() else {}
        if not isinstance(body, dict):
            raise malformed(a2a.InvalidRequestError, "Send a JSON object as the body.")
        in_query = {name: value for name, value in self.request.query_params.items() if value}
        return method, in_query | body | in_path

    def success(self, result: Json) -> Json:
        return result

    def failure(self, error: a2a.A2AError) -> tuple[int, Json]:
        code, status = status_of(error)
        if "Allow" in self.headers:
            code = 405
        elif not self.is_rate_limited(error) and code == 503:
            self.headers["Retry-After"] = "1"
        elif asked := challenge(self.request.scope, code, (error.data or {}).get("scope")):
            self.headers["WWW-Authenticate"] = asked
        fault = {"code": code, "status": status, "message": error.message, "details": build_error_details(error)}
        return code, {"error": fault}

    def _route(self) -> tuple[str, Json]:
        path = self.request.scope["raw_path"].decode("latin-1")
        for pattern, methods in _PATTERNS:
            if match := pattern.fullmatch(path):
                if self.request.method not in methods:
                    self.headers["Allow"] = ", ".join(methods)
                    raise malformed(a2a.MethodNotFoundError, f"That path takes {' or '.join(methods)}.")
                found = {name: unquote(value) for name, value in match.groupdict().items() if value}
                return methods[self.request.method], found
        raise malformed(a2a.MethodNotFoundError, f"No such path. After /a2a/, use one of {', '.join(_PATHS)}.")
