"""A remote agent that answers in raw JSON, for replies that no SDK would send, and a sender who speaks raw JSON."""

import asyncio
import inspect
import json
from uuid import uuid4

import httpx
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from tests.support.remote_agents import RemoteAgent

SENDS = ("SendMessage", "SendStreamingMessage", "message/send", "message/stream")
IDS = {"taskId": "t1", "contextId": "c1"}


class ScriptedAgent(RemoteAgent):
    """`answer(call)` gives a send's result, a list or generator of a stream's, or a response. GetTask gives `task`."""

    def __init__(self, answer, **card):
        super().__init__(None, **card)
        self.answer, self.calls, self.task = answer, [], None
        self.intercept = lambda headers: self._respond

    @property
    def sent(self):
        return [call["params"] for call in self.calls if call["method"] in SENDS]

    async def _respond(self, scope, receive, send):
        call = await Request(scope, receive).json()
        self.calls.append(call)
        envelope = {"jsonrpc": "2.0", "id": call["id"]}
        if call["method"] in SENDS:
            result = self.answer(call)
        elif call["method"] in ("GetTask", "tasks/get") and self.task:
            result = self.task
        else:
            result = JSONResponse(envelope | {"error": {"code": -32004, "message": "Not here"}})

        async def frames():
            async for each in result if inspect.isasyncgen(result) else _each(result):
                yield f"data: {json.dumps(envelope | {'result': each})}\n\n"

        if isinstance(result, dict):
            result = Response(json.dumps(envelope | {"result": result}), media_type="application/json")
        response = (
            result if isinstance(result, Response) else StreamingResponse(frames(), 200, None, "text/event-stream")
        )
        await response(scope, receive, send)


async def _each(events):
    for event in events:
        if isinstance(event, float):
            await asyncio.sleep(event)
        else:
            yield event


def agent_says(text):
    return {"messageId": uuid4().hex, "role": "ROLE_AGENT", "parts": [{"text": text}]}


def task(state="COMPLETED", text=None, **fields):
    status = {"state": f"TASK_STATE_{state}"} | ({"message": agent_says(text)} if text else {})
    return {"task": {"id": "t1", "contextId": "c1", "status": status} | fields}


def status(state, text=None):
    return {"statusUpdate": IDS | {"status": task(state, text)["task"]["status"]}}


def chunks(pieces, artifact_id="answer"):
    parts = [{"text": piece} if isinstance(piece, str) else piece for piece in pieces]
    return [
        {"artifactUpdate": IDS | {"artifact": {"artifactId": artifact_id, "parts": [part]}, "append": index > 0}}
        for index, part in enumerate(parts)
    ]


class Sender:
    """Calls one A2A endpoint over JSON-RPC. A refusal comes back as `{"error": ...}`."""

    def __init__(self, url, token, **headers):
        self.url, self.headers = url, {"Authorization": f"Bearer {token}", **headers}

    def call(self, method, **params):
        reply = httpx.post(self.url, json=self._body(method, params), headers=self.headers, timeout=30).json()
        return reply.get("result", reply)

    def events(self, method, **params):
        with httpx.stream("POST", self.url, json=self._body(method, params), headers=self.headers, timeout=30) as reply:
            for pings, line in _with_pings_since(reply.iter_lines()):
                assert pings < 10, "The stream went silent."
                if line.startswith(("data:", "{")):
                    event = json.loads(line.removeprefix("data:"))
                    yield event.get("result", event)

    def send(self, *parts, configuration=None, **fields):
        reply = self.call("SendMessage", message=self.message(*parts, **fields), configuration=configuration)
        return reply.get("task", reply)

    def stream(self, *parts, **fields):
        return self.events("SendStreamingMessage", message=self.message(*parts, **fields))

    def get(self, task):
        return self.call("GetTask", id=task["id"])

    @staticmethod
    def message(*parts, **fields):
        given = [{"text": part} if isinstance(part, str) else part for part in parts]
        return {"messageId": uuid4().hex, "role": "ROLE_USER", "parts": given} | fields

    @staticmethod
    def _body(method, params):
        return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def _with_pings_since(lines):
    pings = 0
    for line in lines:
        pings = 0 if line.startswith("data:") else pings + line.startswith(":")
        yield pings, line


def outcome(task):
    """Its state and what its status says. A task that is on its way may say nothing."""
    words = task["status"].get("message", {"parts": [{"text": ""}]})["parts"][0]["text"]
    return task["status"]["state"].removeprefix("TASK_STATE_"), words


def streamed_text(events):
    """The text of the artifacts in a stream's first task and in its updates."""
    events = list(events)
    artifacts = [artifact for event in events for artifact in event.get("task", {}).get("artifacts", ())]
    artifacts += [event["artifactUpdate"]["artifact"] for event in events if "artifactUpdate" in event]
    return "".join(part.get("text", "") for artifact in artifacts for part in artifact["parts"])
