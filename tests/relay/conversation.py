"""A caller that keeps all that it sent and got."""

from uuid import uuid4

from tests.relay.bindings import PATIENCE
from tests.support.remote_agents import eventually
from tests.support.scripted_model import text_of


class Reply:
    def __init__(self, events):
        self._rest, self.events = events, []

    def read(self, until=None):
        for event in self._rest:
            self.events.append(event)
            assert "error" not in event, event
            if until and self.state == until:
                break
        return self

    @property
    def _first(self):
        [body] = self.events[0].values()
        return body

    @property
    def task_id(self):
        return self._first.get("taskId", self._first.get("id"))

    @property
    def context_id(self):
        return self._first["contextId"]

    @property
    def status(self):
        return [body["status"] for event in self.events for body in event.values() if "status" in body][-1]

    @property
    def state(self):
        return self.status["state"].removeprefix("TASK_STATE_")

    @property
    def text(self):
        return text_of(self.events)


class Conversation:
    """`say` streams or blocks, as `streaming` has it. With `settles`, it polls after a blocking send."""

    def __init__(self, binding, agent, streaming, settles=False):
        self._binding, self._streaming, self._settles = binding, streaming, settles
        self.agent, self.record = agent, []

    def say(self, *parts, ends="COMPLETED", **fields):
        """Then reads the task back."""
        reply = self.begin("SendStreamingMessage" if self._streaming else "SendMessage", *parts, **fields)
        reply.read(until=ends if ends == self.agent.kind.streams_on_in else None)
        if ends is None:
            assert [*reply.events[0]] == ["message"], reply.events
            return reply
        if self._settles and not self._streaming:
            length = {key: item for key, item in fields.get("configuration", {}).items() if key == "historyLength"}
            reply.events[:] = self.wait_for(reply.task_id, ends, **length).events
        assert reply.state == ends, reply.events
        return self.get(reply.task_id)

    def submit(self, *parts, **fields):
        return self.begin("SendMessage", *parts, configuration={"returnImmediately": True}, **fields).read()

    def begin(self, method, *parts, request=None, configuration=None, headers=None, **message):
        parts = [{"text": part} if isinstance(part, str) else part for part in parts]
        params = {"message": {"messageId": str(uuid4()), "role": "ROLE_USER", "parts": parts} | message}
        params |= (request or {}) | ({"configuration": configuration} if configuration else {})
        return self._call(method, params, headers)

    def get(self, task_id, **params):
        return self._call("GetTask", {"id": task_id} | params).read()

    def cancel(self, task_id, **params):
        reply = self._call("CancelTask", {"id": task_id} | params).read()
        eventually(lambda: any(call["method"] == "CancelTask" for call in self.agent.tap.calls()), PATIENCE)
        return reply

    def wait_for(self, task_id, state, **params):
        """The looks are not recorded, as their number is a matter of timing."""

        def look():
            reply = Reply(self._binding.call("GetTask", {"id": task_id} | params, {})[1]).read()
            assert reply.state in (state, "SUBMITTED", "WORKING"), reply.events
            return reply.state == state and reply

        return eventually(look, PATIENCE)

    def _call(self, method, params, headers=None):
        extensions, events = self._binding.call(method, params, headers or {})
        reply = Reply(events)
        self.record.append({"call": method, "asked": params, "A2A-Extensions": extensions, "got": reply.events})
        return reply
