"""Callers that add and forgive nothing. `call` takes 1.0's JSON, and gives the reply's extensions and its events."""

import json
import time

import grpc
from a2a import types
from a2a.types.a2a_pb2_grpc import A2AServiceStub
from google.protobuf.json_format import MessageToDict, ParseDict

from tests.relay import legacy

PATIENCE = 30


def listed(header):
    return sorted(filter(None, map(str.strip, (header or "").split(","))))


def documents(lines):
    """The JSON documents in a plain body or an event stream."""
    for line in lines:
        if (text := line.removeprefix("data:").strip()).startswith("{"):
            yield json.loads(text)


def _lines(reply):
    """Pings would keep a stream that never ends from timing out."""
    deadline = time.monotonic() + 2 * PATIENCE
    for line in reply.iter_lines():
        assert time.monotonic() < deadline, "The stream never ended."
        yield line


def _as_event(method, result):
    return {"task": result} if method in ("GetTask", "CancelTask") and "error" not in result else result


class _Http:
    version, extensions_header = "1.0", "A2A-Extensions"

    def __init__(self, http, url, token=None):
        self._http, self._url = http, url
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    def call(self, method, params, headers):
        headers = {self.extensions_header if name == "A2A-Extensions" else name: headers[name] for name in headers}
        verb, path, body = self._request(method, params)
        headers |= self._headers | {"A2A-Version": self.version}
        request = self._http.build_request(verb, self._url + path, json=body, headers=headers, timeout=PATIENCE)
        reply = self._http.send(request, stream=True)
        events = (self._event(method, document) for document in documents(_lines(reply)))
        return listed(reply.headers.get(self.extensions_header)), events


class JsonRpc(_Http):
    def _request(self, method, params):
        return "POST", "", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}

    def _event(self, method, document):
        return _as_event(method, document["result"]) if "result" in document else {"error": document["error"]}


class Legacy(JsonRpc):
    version, extensions_header = "0.3", "X-A2A-Extensions"

    def _request(self, method, params):
        return super()._request(legacy.METHODS[method], legacy.to_0_3(params))

    def _event(self, method, document):
        return legacy.event_from_0_3(document["result"]) if "result" in document else {"error": document["error"]}


class Rest(_Http):
    def _request(self, method, params):
        if method == "GetTask":
            length = f"?historyLength={params['historyLength']}" if "historyLength" in params else ""
            return "GET", f"/tasks/{params['id']}{length}", None
        if method == "CancelTask":
            return "POST", f"/tasks/{params['id']}:cancel", params
        return "POST", "/message:send" if method == "SendMessage" else "/message:stream", params

    def _event(self, method, document):
        return _as_event(method, document)


class Grpc:
    def __init__(self, channel, tenant, token):
        self._stub, self._tenant, self._token = A2AServiceStub(channel), tenant, token

    def call(self, method, params, headers):
        kind = {"GetTask": types.GetTaskRequest, "CancelTask": types.CancelTaskRequest}.get(method)
        request = ParseDict(params | {"tenant": self._tenant}, (kind or types.SendMessageRequest)())
        headers = headers | {"Authorization": f"Bearer {self._token}", "A2A-Version": "1.0"}
        options = {"metadata": [(name.lower(), value) for name, value in headers.items()], "timeout": PATIENCE}
        try:
            if method == "SendStreamingMessage":
                replies = call = self._stub.SendStreamingMessage(request, **options)
            else:
                reply, call = getattr(self._stub, method).with_call(request, **options)
                replies = [reply]
        except grpc.RpcError as error:
            return [], iter([{"error": {"status": error.code().name, "message": error.details()}}])
        extensions = listed(dict(call.initial_metadata()).get("a2a-extensions"))
        return extensions, (_as_event(method, MessageToDict(reply)) for reply in replies)
