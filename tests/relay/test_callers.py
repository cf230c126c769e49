"""Frameworks call a remote agent with their own clients, unchanged: first direct, then at its Handoff URL."""

import json
from pathlib import Path

import pytest

from tests.relay.comparing import comparable, differences
from tests.relay.stage import NO_TELEMETRY
from tests.support.programs import python_in, run_isolated
from tests.support.scripted_model import text_of


@pytest.mark.parametrize(
    ("caller", "environment", "callee", "answer"),
    [
        ("strands", "a2a-0.3", "python", "I heard: Chat with Ana"),
        ("adk", "frameworks", "python", "I heard: Count the cafés / And the bars"),
        ("ag2", "frameworks", "ag2", "Which year? 2026"),
        ("crewai", "a2a-0.3", "python", "Count the cafés"),
    ],
    ids=["strands", "adk", "ag2", "crewai"],
)
def test_a_framework_gets_the_same_answers(caller, environment, callee, answer, start, served, token, tmp_path):
    agent = start(callee)
    script = Path(__file__).parent / "callers" / f"{caller}_caller.py"
    command = [python_in(environment), script, agent.url, f"{served.url}/agents/team/analyst"]
    output = run_isolated(command, tmp_path, TOKEN=token, MODEL_URL=agent.model.url, **NO_TELEMETRY)

    direct, relayed = json.loads(output.splitlines()[-1])
    assert answer in text_of(direct)
    assert relayed == direct

    calls, said = agent.tap.calls(), agent.tap.said()
    halves = calls[: len(calls) // 2], calls[len(calls) // 2 :]
    assert [*differences(*(comparable(half, said) for half in halves))] == []
