"""An A2A 1.0 agent that costs almost nothing: `python -m conformance.benchmark.echo_agent PORT`.

It answers a text with that text, and "count to N" with N chunks.
"""

import json
import sys
import uuid
from collections.abc import AsyncIterator, Iterator
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

COUNT_TO = "count to "
COMPLETED = "TASK_STATE_COMPLETED"

_Json = dict[str, Any]


def chunks_for(text: str) -> list[str]:
    if text.startswith(COUNT_TO):
        return [f"word {number} " for number in range(1, int(text.removeprefix(COUNT_TO)) + 1)]
    return [text]


def card(url: str) -> _Json:
    return {
        "name": "echo",
        "description": "Repeats what it is told.",
        "version": "1",
        "supportedInterfaces": [{"url": url, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}],
        "capabilities": {"streaming": True},
        "defaultInputModes": ["text/plain"],
        "defaultOutputModes": ["text/plain"],
        "skills": [{"id": "echo", "name": "Echo", "description": "Repeats a text.", "tags": ["echo"]}],
    }


def completed_task(message: _Json) -> _Json:
    parts = [{"text": chunk} for chunk in chunks_for(message["parts"][0]["text"])]
    return {
        "id": str(uuid.uuid4()),
        "contextId": message.get("contextId") or str(uuid.uuid4()),
        "status": {"state": COMPLETED},
        "artifacts": [{"artifactId": "echo", "parts": parts}],
    }


def events(task: _Json) -> Iterator[_Json]:
    ids, parts = {"taskId": task["id"], "contextId": task["contextId"]}, task["artifacts"][0]["parts"]
    yield {"task": {"id": task["id"], "contextId": task["contextId"], "status": {"state": "TASK_STATE_WORKING"}}}
    for number, part in enumerate(parts, 1):
        chunk = {"artifactId": "echo", "parts": [part]}
        yield {"artifactUpdate": {**ids, "artifact": chunk, "append": number > 1, "lastChunk": number == len(parts)}}
    yield {"statusUpdate": {**ids, "status": task["status"]}}


def build(url: str) -> Starlette:
    tasks: dict[str, _Json] = {}

    async def describe(request: Request) -> Response:
        return JSONResponse(card(url))

    async def answer(request: Request) -> Response:
        call = await request.json()
        method, params, envelope = call["method"], call["params"], {"jsonrpc": "2.0", "id": call["id"]}
        if method == "GetTask" and params["id"] in tasks:
            return JSONResponse({**envelope, "result": tasks[params["id"]]})
        if method not in ("SendMessage", "SendStreamingMessage"):
            code, words = (-32001, "Task not found") if method == "GetTask" else (-32004, "Unsupported operation")
            return JSONResponse({**envelope, "error": {"code": code, "message": words}})
        task = completed_task(params["message"])
        tasks[task["id"]] = task
        if method == "SendMessage":
            return JSONResponse({**envelope, "result": {"task": task}})

        async def lines() -> AsyncIterator[str]:  # Starlette would take each item of a plain iterator in a thread.
            for event in events(task):
                yield f"data: {json.dumps({**envelope, 'result': event})}\n\n"

        return StreamingResponse(lines(), media_type="text/event-stream")

    return Starlette(routes=[Route("/.well-known/agent-card.json", describe), Route("/", answer, methods=["POST"])])


if __name__ == "__main__":
    port = int(sys.argv[1])
    uvicorn.run(build(f"http://127.0.0.1:{port}/"), port=port, log_level="warning", access_log=False)
