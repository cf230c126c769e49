"""The JSON-RPC binding, for A2A 1.0 and 0.3.

The SDK's own route logs and repeats parts of bad requests, rounds large integers, and converts everything to protobuf
and back. This one hands the JSON to the service as it is.
"""

from a2a.utils import errors as a2a
from a2a.utils.error_handlers import build_error_details

from handoff.adapters.a2a import legacy
from handoff.adapters.a2a.errors import a2a_errors, malformed
from handoff.adapters.a2a.exchange import Exchange
from handoff.adapters.a2a.params import Json
from handoff.adapters.a2a.service import CALLS, STREAMS
from handoff.agent_card.building import PROTOCOL_VERSIONS
from handoff.gateway.errors import InvalidInput
from handoff.gateway.json_input import screen


class JsonRpc(Exchange):
    _id: str | int | None = None

    async def read(self) -> tuple[str, Json]:
        call = await self.json(if_broken=a2a.JSONParseError)
        if not isinstance(call, dict):
            raise malformed(a2a.InvalidRequestError, "Send one JSON-RPC request, as an object. A2A has no batches.")
        self._id = _id_of(call)
        name, params = call.get("method"), call.get("params")
        if call.get("jsonrpc") != "2.0" or not isinstance(name, str) or not name:
            raise malformed(a2a.InvalidRequestError, 'A request needs "jsonrpc": "2.0" and a "method".')
        self.check_version(PROTOCOL_VERSIONS)
        self._method = method = legacy.METHODS.get(name, name)
        if method not in CALLS and method not in STREAMS:
            raise malformed(a2a.MethodNotFoundError, f"No such method. Use one of {', '.join([*CALLS, *STREAMS])}.")
        if not isinstance(params := {} if params is None else params, dict):
            raise InvalidInput("params: give an object.", field="params")
        self.legacy = method != name
        return method, legacy.upgrade(method, params) if self.legacy else params

    def success(self, result: Json) -> Json:
        shaped = legacy.downgrade(self._method, result) if self.legacy else result
        return {"jsonrpc": "2.0", "id": self._id, "result": shaped}

    def failure(self, error: a2a.A2AError) -> tuple[int, Json]:
        code = a2a.JSON_RPC_ERROR_CODE_MAP[type(error)]
        fault = {"code": code, "message": error.message, "data": build_error_details(error)}
        return 429 if self.is_rate_limited(error) else 200, {"jsonrpc": "2.0", "id": self._id, "error": fault}


def _id_of(call: Json) -> str | int | None:
    request_id = call.get("id")
    if isinstance(request_id, bool) or not isinstance(request_id, str | int | None):
        raise malformed(a2a.InvalidRequestError, "id: give a string or a whole number.")
    if isinstance(request_id, str):
        with a2a_errors(a2a.InvalidRequestError):
            screen(request_id, 1, ("id",))
    return request_id
