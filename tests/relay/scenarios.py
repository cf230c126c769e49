"""Conversations to hold twice. Their own assertions only show that they reach the case that they are named for."""

from uuid import uuid4

from tests.relay.bindings import PATIENCE
from tests.relay.model import EXTENSION, PNG, PRESIGNED, metadata

TOKEN = "ghp_" + "Zq8Xw3Lk9" * 4
QUESTION_TOOL = {"name": "ask_person", "description": "Asks the person.", "parameters": {"type": "object"}}


def one_question(caller):
    assert "I heard: Count the cafés" in caller.say("Count the cafés").text


def the_same_question_twice(caller):
    assert caller.say("Count the bars").task_id != caller.say("Count the bars").task_id


def every_field(caller):
    earlier = [caller.say(text).task_id for text in ("Read page 1", "Read page 2")]
    caller.say(
        {"text": "Compare them", "mediaType": "text/plain", "metadata": metadata("caller's part")},
        metadata=metadata("caller's message"),
        extensions=[EXTENSION],
        referenceTaskIds=earlier[::-1],
        request={"metadata": metadata("request")},
        configuration={"acceptedOutputModes": ["text/plain", "application/json"]},
        headers={"A2A-Extensions": f"{EXTENSION}, https://example.com/ext/unknown", "baggage": "user=ana,tier=gold;p"},
    )


def short_history(caller):
    task = caller.say("Read page 3", configuration={"historyLength": 1})
    caller.get(task.task_id, historyLength=1)


def context_given_by_the_caller(caller):
    first, second = str(uuid4()), str(uuid4())
    caller.say("I am Ana", contextId=first)
    caller.say("I am Ben", contextId=second)
    task = caller.say("Who am I?", contextId=first)
    assert ("Ana / Who am I?" in task.text) == caller.agent.kind.remembers


def context_issued_by_the_agent(caller):
    first = caller.say("I am Ana")
    task = caller.say("Who am I?", contextId=first.context_id)
    assert ("Ana / Who am I?" in task.text) == caller.agent.kind.remembers


def a_file_as_bytes(caller):
    caller.say("Draw this", {"raw": PNG, "mediaType": "image/png", "filename": "façade.png", "metadata": {"page": 1}})


def a_file_as_a_presigned_link(caller):
    caller.say("Draw this", {"url": caller.agent.model.url + PRESIGNED, "mediaType": "image/png", "filename": "a.png"})


def data_that_looks_like_a_packet(caller):
    for data in (
        {"goal": "audit", "status": "complete"},
        {"summary": "Printer broken", "assignee": "ben"},
        {"goal": 50000, "currency": "EUR"},
    ):
        caller.say("File this", {"data": data})


def return_immediately(caller):
    task_id = caller.submit("Count the shops").task_id
    caller.wait_for(task_id, "COMPLETED")
    caller.get(task_id)


def cancel_a_stream(caller):
    stream = caller.begin("SendStreamingMessage", "Wait for me")
    stream.read(until=caller.agent.kind.stalls_in)
    _cancel(caller, stream.task_id)
    if caller.agent.kind.ends_cancelled_streams:
        stream.read()
    caller.get(stream.task_id)


def cancel_a_submitted_task(caller):
    task_id = caller.submit("Wait for me").task_id
    caller.wait_for(task_id, caller.agent.kind.stalls_in)
    _cancel(caller, task_id)
    caller.get(task_id)


def _cancel(caller, task_id):
    assert caller.agent.model.stalled.wait(PATIENCE)
    assert caller.cancel(task_id, metadata=metadata("cancel")).state == "CANCELED"


# What only an agent on a bare SDK can be made to do.


def plain_messages(caller):
    first = caller.say("Chat with Ana", ends=None)
    assert "Ana / Chat on" in caller.say("Chat on", contextId=first.context_id, ends=None).text


def input_required(caller):
    task = caller.say("Ask me", ends="INPUT_REQUIRED")
    caller.say("Ask again", taskId=task.task_id, contextId=task.context_id, ends="INPUT_REQUIRED")
    answer = {
        "request": {"metadata": metadata("answer")},
        "headers": {"A2A-Extensions": EXTENSION, "baggage": "turn=3"},
    }
    task = caller.say("2026", {"data": {"year": 2026}}, taskId=task.task_id, contextId=task.context_id, **answer)
    assert "Ask again / 2026" in task.text


def auth_required(caller):
    task = caller.say("Sign in", ends="AUTH_REQUIRED")
    assert TOKEN in caller.say(TOKEN, taskId=task.task_id, contextId=task.context_id).text


def follow_up_to_a_working_task(caller):
    task = caller.submit("Begin the audit")
    caller.wait_for(task.task_id, "WORKING")
    assert "audit / And the annex" in caller.say("And the annex", taskId=task.task_id, contextId=task.context_id).text


def follow_up_during_a_stream(caller):
    """Only the JavaScript SDK takes a message while the executor is still busy with the one before."""
    stream = caller.begin("SendStreamingMessage", "Wait for me").read(until="WORKING")
    caller.say("Here I am", taskId=stream.task_id, contextId=stream.context_id)
    assert stream.read().state == "COMPLETED"


def failure_and_rejection(caller):
    caller.say("Fail please", ends="FAILED")
    caller.say("Refuse please", ends="REJECTED")


# Each framework has its own way to ask, and to be answered.


def adk_long_running_tool(caller):
    task = caller.say("Ask me", ends="INPUT_REQUIRED")
    assert "2026" in _answer_adk(caller, task, {"year": 2026}).text


def adk_credential(caller):
    task = caller.say("Sign in", ends="AUTH_REQUIRED")
    asked = _data(task.status["message"])["args"]["authConfig"]
    answer = asked | {"exchangedAuthCredential": {"authType": "apiKey", "apiKey": TOKEN}}
    assert f"a key of {len(TOKEN)} characters" in _answer_adk(caller, task, answer).text


def _answer_adk(caller, task, response):
    call = _data(task.status["message"])
    data = {"id": call["id"], "name": call["name"], "response": response}
    part = {"data": data, "metadata": {"adk_type": "function_response"}}
    return caller.say(part, taskId=task.task_id, contextId=task.context_id)


def strands_interrupt(caller):
    task = caller.say("Ask me", ends="INPUT_REQUIRED")
    [interrupt] = _data(task.status["message"])["interrupts"]
    part = {"data": {"interruptResponse": {"interruptId": interrupt["interruptId"], "response": "2026"}}}
    assert "Ask me / 2026" in caller.say(part, taskId=task.task_id, contextId=task.context_id).text


def ag2_client_tool(caller):
    tools = {"data": {"tools": [QUESTION_TOOL]}, "mediaType": "application/vnd.ag2.tool-schemas+json"}
    task = caller.say("Ask me", tools, ends="INPUT_REQUIRED")
    call = _data(task.events[0]["task"]["artifacts"][0])
    results = {"results": [{"id": call["id"], "name": call["name"], "content": "2026"}]}
    part = {"data": results, "mediaType": "application/vnd.ag2.tool-result+json"}
    assert "I heard: 2026" in caller.say(part, tools, taskId=task.task_id, contextId=task.context_id).text


def fasta2a_failure(caller):
    caller.say("File this", {"data": {"year": 2026}}, ends="FAILED")


def _data(holder):
    return next(part["data"] for part in holder["parts"] if "data" in part)


# These choose their own calls. Every other one is held both blocking and streaming.
IN_ONE_MODE = (return_immediately, cancel_a_stream, cancel_a_submitted_task, follow_up_during_a_stream)

FOR_EVERY_AGENT = [
    one_question,
    the_same_question_twice,
    every_field,
    context_given_by_the_caller,
    context_issued_by_the_agent,
    a_file_as_bytes,
    return_immediately,
]
# fasta2a downloads links, though not from loopback, fails a task that has a data part, and ignores a cancel.
# Asked for a short history, it shortens the stored one for good.
FOR_MOST_AGENTS = [
    *FOR_EVERY_AGENT,
    short_history,
    a_file_as_a_presigned_link,
    data_that_looks_like_a_packet,
    cancel_a_stream,
    cancel_a_submitted_task,
]
FOR_BARE_SDKS = [
    *FOR_MOST_AGENTS,
    plain_messages,
    input_required,
    auth_required,
    follow_up_to_a_working_task,
    failure_and_rejection,
]
