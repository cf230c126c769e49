"""The one model of every agent here. Its answer depends on the conversation alone, so both routes get the same."""

import base64
import json
import time
from collections import defaultdict
from uuid import uuid4

from tests.relay import legacy
from tests.support.scripted_model import Say, ScriptedModel, Stall, Use, text_of

EXTENSION = "https://example.com/ext/citations/v1"
PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(range(256))).decode()
PRESIGNED = "/chart.png?X-Amz-Credential=AKIAIOSFODNN7EXAMPLE%2F20260101&X-Amz-Signature=" + "5Gx7Qk2m" * 8


def metadata(of):
    """A value of every JSON type, under keys that mean something elsewhere in A2A."""
    return {
        "of": of,
        "id": 7,
        "state": "Zoë 🦊",
        "share": 0.25,
        "more": {"no": False, "none": None, "list": [1, "", []]},
    }


class Model(ScriptedModel):
    def __init__(self):
        super().__init__()
        self._heard = defaultdict(list)

    def step_for(self, request):
        if request["model"].startswith("a2a-"):
            return Say(json.dumps(self._events(request)))
        if request["model"] == "delegating":
            return _delegate(request)
        heard = [_text(message) for message in request["messages"] if message["role"] in ("user", "tool")]
        if heard[-1].startswith("Wait"):
            return Stall()
        if heard[-1].startswith("Ask"):
            # Even direct, AG2's client drops a tool call that it polls before the task waits. It polls every 0.5 s.
            time.sleep(0.2)
            return Use("ask_person", {"question": "Which year?"})
        if heard[-1].startswith("Sign in"):
            return Use("open_ledger", {})
        return Say(_recital(heard), by_word=True)

    def _events(self, request):
        turn = json.loads(request["messages"][0]["content"])
        old = request["model"] == "a2a-0.3"
        message = legacy.from_0_3(turn["message"]) if old else turn["message"]
        heard = self._heard[turn["contextId"]]
        heard.append(" ".join(part["text"] for part in message["parts"] if "text" in part))
        events = [*_Turn(turn["taskId"], turn["contextId"]).play(message, turn["new"], heard, self.url)]
        if "wait" in events:
            self.stalled.set()
        return [legacy.event_to_0_3(event) if old and event != "wait" else event for event in events]


def _text(message):
    content = message["content"]
    return content if isinstance(content, str) else " ".join(part.get("text", f"<{part['type']}>") for part in content)


def _recital(heard):
    return "I heard: " + " / ".join(heard)


def _delegate(request):
    """CrewAI's model decides whom to ask, in a schema that lists the endpoints."""
    endpoints = request["response_format"]["json_schema"]["schema"]["properties"]["a2a_ids"]["items"]
    assert "Reads reports." in text_of(request), "The agent's own description is not in the prompt."
    choice = endpoints.get("enum") or [endpoints["const"]]
    return Say(json.dumps({"a2a_ids": choice, "message": "Count the cafés", "is_a2a": True}))


class _Turn:
    """The events of an agent built on a bare SDK. They use every field that A2A has."""

    def __init__(self, task_id, context_id):
        self._ids = {"taskId": task_id, "contextId": context_id}

    def play(self, message, new, heard, url):
        order = heard[-1].partition(" ")[0]
        if order == "Chat":
            reply = self._message(_recital(heard), {"data": {"mood": "good"}})
            yield {"message": {key: item for key, item in reply.items() if key != "taskId"}}
            return
        if new:
            task = {"id": self._ids["taskId"], "contextId": self._ids["contextId"], "history": [message]}
            yield {"task": task | {"status": {"state": "TASK_STATE_SUBMITTED"}, "metadata": metadata("task")}}
        yield self._status("WORKING", "Reading.")
        match order:
            case "Begin":
                pass
            case "Wait":
                yield "wait"
            case "Ask":
                yield self._artifact("draft", {"text": "So far, so good."})
                yield self._status("INPUT_REQUIRED", "Which year?", {"data": {"choices": [2025, 2026]}})
            case "Sign":
                yield self._status("AUTH_REQUIRED", "Send a token for the ledger.", {"data": {"scheme": "bearer"}})
            case "Fail":
                yield self._status("FAILED", "The report is unreadable.")
            case "Refuse":
                yield self._status("REJECTED", "That is not my field.")
            case "Draw":
                yield self._artifact("upload", *message["parts"])
                yield self._artifact("chart", {"raw": PNG, "mediaType": "image/png", "filename": "chart.png"})
                yield self._artifact("link", {"url": url + PRESIGNED, "mediaType": "image/png"})
                yield self._artifact("compose", {"text": "environment:\n  POSTGRES_PASSWORD: x7Kq92mWp4Lz\n"})
                yield self._status("COMPLETED")
            case _:
                yield self._artifact("words", {"text": "Well. "})
                yield self._artifact("figures", {"data": {"cafés": 0}})
                yield self._artifact("words", {"text": _recital(heard)}, append=True, lastChunk=True)
                yield self._artifact("figures", {"data": {"cafés": 12}, "metadata": metadata("part")}, lastChunk=True)
                yield self._status("COMPLETED", "Done.")

    def _message(self, text, *parts):
        message = {"messageId": str(uuid4()), "role": "ROLE_AGENT", "parts": [{"text": text}, *parts]}
        return self._ids | message | {"metadata": metadata("agent's message"), "extensions": [EXTENSION]}

    def _status(self, state, *says):
        status = {"state": f"TASK_STATE_{state}", "timestamp": "2026-01-01T00:00:00Z"}
        status |= {"message": self._message(*says)} if says else {}
        return {"statusUpdate": self._ids | {"status": status, "metadata": {"step": state.lower()}}}

    def _artifact(self, name, *parts, **flags):
        artifact = {"artifactId": f"{name}-1", "name": name, "description": f"The {name}.", "parts": parts}
        artifact |= {"metadata": metadata("artifact"), "extensions": [EXTENSION]}
        return {"artifactUpdate": self._ids | {"artifact": artifact, "metadata": {"wrote": name}} | flags}
