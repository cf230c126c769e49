"""Others' A2A clients, unchanged, each in its own process. They are given a URL and a token."""

import json
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.programs import node_script, python_in, run_isolated

PROGRAMS = Path(__file__).parent / "programs"
CARD = "/.well-known/agent-card.json"
CODER = "/agents/team/coder"


@pytest.fixture
def run(staffed, tmp_path):
    def run(command, *arguments, path=""):
        served = staffed(grpc="GRPC" in arguments)
        return run_isolated([*command, served.url + path, *arguments], tmp_path, TOKEN=served.token("ana"))

    return run


def assert_delegated_streamed_and_answered(output):
    delegated, asked, answered = json.loads(output)
    assert (delegated["state"], delegated["result"]) == ("TASK_STATE_COMPLETED", ["Done: Count the cafés"])
    assert (asked["state"], asked["says"]) == ("TASK_STATE_INPUT_REQUIRED", ["Which branch?"])
    assert (answered["state"], answered["result"]) == ("TASK_STATE_COMPLETED", ["Fixed on main"])
    assert answered["id"] == asked["id"]
    assert asked["events"] > delegated["events"] == 1


@pytest.mark.parametrize("binding", ["JSONRPC", "HTTP+JSON", "GRPC"])
def test_the_python_client(run, binding):
    assert_delegated_streamed_and_answered(run([sys.executable, PROGRAMS / "python_1.py"], binding, path=CODER))


def test_the_python_client_for_0_3(run):
    assert_delegated_streamed_and_answered(run([python_in("a2a-0.3"), PROGRAMS / "python_0_3.py"]))


@pytest.mark.parametrize("binding", ["JSONRPC", "HTTP+JSON"])
def test_the_javascript_client(run, binding, tmp_path):
    assert_delegated_streamed_and_answered(run(node_script(PROGRAMS / "javascript.mjs", tmp_path), binding))


def test_the_javascript_client_addresses_an_agent_by_tenant(staffed, tmp_path):
    served = staffed()
    command = [*node_script(PROGRAMS / "javascript.mjs", tmp_path), served.url, "HTTP+JSON", "team/coder"]
    assert_delegated_streamed_and_answered(run_isolated(command, tmp_path, TOKEN=served.token("ana")))
    assert {item.target_agent for item in served.client("ana").list().items} == {"coder"}


@pytest.mark.parametrize("framework", ["google_adk", "microsoft_agent_framework"])
def test_a_framework_delegates_and_gets_the_result(run, framework):
    assert run([python_in("frameworks"), PROGRAMS / f"{framework}.py"], path=CODER) == "Done: Count the cafés\n"


def test_a_card_signed_here_verifies_in_the_javascript_sdk(served, tmp_path):
    root, accented = (httpx.get(served.url + path + CARD).json() for path in ("", "/agents/équipe/Zoë 🦊"))
    assert accented["name"] == "Zoë 🦊"
    cards = [root, accented, root | {"name": "Another"}, root | {"securityRequirements": []}]
    verdicts = run_isolated([*node_script(PROGRAMS / "verify.mjs", tmp_path), json.dumps(cards)], tmp_path)
    assert json.loads(verdicts) == ["valid"] * 2 + ["No valid signatures found on agent card."] * 2
