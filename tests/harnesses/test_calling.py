"""Real coding agents ask real Strands and ADK agents. Only the models are scripted."""

import json
import re

import pytest

from tests.harnesses.machine import Machine
from tests.harnesses.programs import CLAUDE_CODE, CODEX
from tests.relay.stage import CARD, KINDS, Agent
from tests.support.scripted_model import Say, text_of

REPLY = "2026" + ", the year of the big report" * 13


def tool_result(request):
    """All that the program sent its model as the newest tool's result."""
    if "input" in request:
        return text_of([item["output"] for item in request["input"] if item.get("type", "").endswith("_output")][-1])
    blocks = (block for said in request["messages"] if isinstance(said["content"], list) for block in said["content"])
    return text_of([block["content"] for block in blocks if block["type"] == "tool_result"][-1])


@pytest.mark.parametrize(("harness", "kind"), [(CLAUDE_CODE, "strands"), (CODEX, "adk")], ids=["claude-code", "codex"])
def test_a_coding_agent_asks_answers_a_question_and_gets_the_answer(serve, tmp_path_factory, harness, kind):
    served, machine = serve(allowed_outbound=("loopback",)), Machine(tmp_path_factory.mktemp("machine"), harness)
    machine.variables["HANDOFF_TOKEN"] = served.token("ana")
    machine.run("handoff", "setup", "--url", served.url, "--yes")
    del machine.variables["HANDOFF_TOKEN"]

    def answer(request):
        found = re.search(r'"conversation": ?"([\w-]+)"', tool_result(request))
        return harness.call("agent_call", agent="analyst", message=REPLY, conversation=found[1]) if found else Say("?")

    with Agent(KINDS[kind], tmp_path_factory.mktemp("agent")) as agent:
        served.client("root", role="admin").agent_add("analyst", card_url=agent.url + CARD)
        ask = harness.call("agent_call", agent="analyst", message="Ask me")
        model, process = machine.converse(harness, "Ask the analyst.", ask, answer, Say("It answered."))

    assert process.returncode == 0, process.output
    question, shown = (tool_result(request) for request in (model.requests[1], model.requests[-1]))
    assert "Which year?" in question
    [task] = served.client("ana").list().items
    result = served.client("ana").get(task.code).result
    assert "ask_person" not in result  # The agent took it as its tool's result, and not as more text.
    assert result.startswith("I heard: Ask me / ")
    assert REPLY in result
    assert json.dumps(result) in shown
    assert len(shown) <= len(result) + 500


def test_codex_saves_without_asking_and_calls_an_agent_only_if_that_was_approved(tmp_path):
    machine = Machine(tmp_path, CODEX)
    machine.run("handoff", "setup", "--yes", "--no-approve-calls")
    machine.run("handoff", "create", "--goal", "Ship", "--name", "ship")
    save = CODEX.call("memory_handoff_update", handoff_id="ship", summary="Half way")
    call = CODEX.call("agent_call", agent="gemini", message="Hello", wait=0)
    machine.converse(CODEX, "Go on.", save, call, Say("Done."))

    assert json.loads(machine.run("handoff", "get", "ship", "--json").stdout)["summary"] == "Half way"
    assert len(json.loads(machine.run("handoff", "list", "--json").stdout)["items"]) == 1
