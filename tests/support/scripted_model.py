"""A language model that follows a script, in the wire formats of Anthropic, OpenAI and Google."""

import json
import re
import threading
import time
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4


@dataclass
class Say:
    """With `by_word`, a streamed chat completion has one chunk for each word."""

    text: str
    by_word: bool = False


@dataclass
class Use:
    """A tool call. Arguments that are a string go to one of OpenAI's free-form tools."""

    tool: str
    arguments: dict | str
    namespace: str | None = None


class UsageLimit:
    """Refuses this request and every later one, as a spent subscription does."""


class Stall:
    """Never answers, which holds the program in the middle of its turn."""


class ScriptedModel(ThreadingHTTPServer):
    """Takes one step for each request that offers tools. The others ask for a title or the like."""

    def __init__(self, *steps):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps = deque(steps)
        self.requests = []
        self.stalled = threading.Event()
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def step_for(self, request):
        """A step may be a function of the request, for a model that acts on what it was told."""
        if not _offers_tools(request):
            return Say("Untitled")
        self.requests.append(request)
        if not self.steps:
            return Say("Done.")
        step = self.steps[0] if isinstance(self.steps[0], UsageLimit | Stall) else self.steps.popleft()
        return step(request) if callable(step) else step


def text_of(value):
    """Every string in a request, free of JSON's escapes."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(filter(None, map(text_of, value)))
    return value if isinstance(value, str) else ""


def _offers_tools(request):
    tools = [tool for tool in request.get("tools") or () if tool.get("function", tool).get("name") != "session_title"]
    return any(tools) or any("tools" in item for item in request.get("input", ()))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        events = _FORMATS.get(self.path.partition("?")[0].replace(":", "/").rpartition("/")[2])
        if not events:
            return self.send_error(404)
        match step := self.server.step_for(request):
            case Stall():
                self.server.stalled.set()
                self.server.closing.wait()
            case UsageLimit():
                self._refuse(events is _anthropic)
            case _ if events is _chat_completions and not request.get("stream"):
                self._send(200, "application/json", json.dumps(_chat_completion(step, request)))
            case _:
                self._send(200, "text/event-stream", "".join(map(_frame, events(step, request))))

    def _refuse(self, anthropic):
        error = {
            "type": "rate_limit_error" if anthropic else "usage_limit_reached",
            "message": "You have reached your usage limit.",
            "resets_at": int(time.time()) + 5 * 3600,
        }
        self._send(429, "application/json", json.dumps({"type": "error", "error": error}), {"x-should-retry": "false"})

    def _send(self, status, kind, body, headers=()):
        self.send_response(status)
        for header in {"Content-Type": kind, "Content-Length": len(body.encode()), **dict(headers)}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def _frame(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    return (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"


def _id(prefix):
    return f"{prefix}_{uuid4().hex[:24]}"


def _anthropic(step, request):
    if isinstance(step, Say):
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": step.text}, "end_turn"
    else:
        block = {"type": "tool_use", "id": _id("toolu"), "name": step.tool, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}, "tool_use"
    usage = {"input_tokens": 10, "output_tokens": 10}
    message = {"id": _id("msg"), "type": "message", "role": "assistant", "model": request["model"], "content": []}
    yield {"type": "message_start", "message": message | {"usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(step, _request):
    if isinstance(step, Say):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step.text}]}
    elif isinstance(step.arguments, str):
        item = {"type": "custom_tool_call", "call_id": _id("call"), "name": step.tool, "input": step.arguments}
    else:
        item = {"type": "function_call", "call_id": _id("call"), "name": step.tool, "namespace": step.namespace}
        item["arguments"] = json.dumps(step.arguments)
    response = {"id": _id("resp")}
    usage = {"input_tokens": 10, "output_tokens": 10, "total_tokens": 20}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.done", "item": item | {"id": _id("item")}}
    yield {"type": "response.completed", "response": response | {"usage": usage}}


def _chat_message(step):
    if isinstance(step, Say):
        return {"role": "assistant", "content": step.text}, "stop"
    function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
    call = {"index": 0, "id": _id("call"), "type": "function", "function": function}
    return {"role": "assistant", "tool_calls": [call]}, "tool_calls"


def _chat_completion(step, request):
    message, stop = _chat_message(step)
    completion = {"id": _id("chatcmpl"), "object": "chat.completion", "created": 0, "model": request["model"]}
    return completion | {"choices": [{"index": 0, "message": message, "finish_reason": stop}], "usage": _CHAT_USAGE}


def _chat_completions(step, request):
    message, stop = _chat_message(step)
    deltas = [message]
    if isinstance(step, Say) and step.by_word:
        deltas = [message | {"content": word} for word in re.findall(r"\S+\s*", step.text)]
    chunk = {"id": _id("chatcmpl"), "object": "chat.completion.chunk", "created": 0, "model": request["model"]}
    for delta in deltas:
        yield chunk | {"choices": [{"index": 0, "delta": delta}]}
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": stop}], "usage": _CHAT_USAGE}
    yield "[DONE]"


def _gemini(step, _request):
    if isinstance(step, Say):
        part = {"text": step.text}
    else:
        part = {"functionCall": {"name": step.tool, "args": step.arguments}}
    yield {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 10, "totalTokenCount": 20},
    }


_CHAT_USAGE = {"prompt_tokens": 10, "completion_tokens": 10, "total_tokens": 20}
_FORMATS = {
    "messages": _anthropic,
    "responses": _responses,
    "completions": _chat_completions,
    "streamGenerateContent": _gemini,
}
