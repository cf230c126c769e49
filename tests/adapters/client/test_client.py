import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from conformance.benchmark.processes import free_port
from handoff import Client, errors
from handoff.gateway.registry import OPERATIONS


def test_every_operation_has_a_method():
    assert [name for name in OPERATIONS if not hasattr(Client, name)] == []


def test_the_client_imports_no_protocol_sdk_and_no_database():
    script = "import sys; from handoff import Client; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "httpx" in loaded
    assert {"a2a", "mcp", "starlette", "sqlalchemy", "sqlmodel"}.isdisjoint(loaded)


@pytest.mark.parametrize("name", ["a/b/resume", "ui/diff", "..", "50% off? #1", "发布 计划", "search", "a\nb", "{x}"])
def test_any_name_finds_its_handoff(served, name):
    ana = served.client("ana")
    made = ana.create(goal="Launch", name=name)
    assert ana.get(name).code == ana.resume(name).code == made.code


def test_a_refusal_arrives_as_the_same_error_with_its_details(served):
    ana = served.client("ana")
    code = ana.create(goal="Launch").code
    with pytest.raises(errors.StaleVersion) as refused:
        ana.update(code, summary="Later", version=4)
    assert refused.value.details == {"version": 1}


def test_the_clients_agent_and_project_are_defaults(served):
    token = served.token("ana", project="one")
    served.token("ana", project="two")
    with Client(served.url, token, agent="审阅 bot", project="two") as ana:
        made = ana.create(goal="Review", expires_at=timedelta(hours=1))
        assert (made.source_agent, made.project_id) == ("审阅 bot", "two")
        assert ana.create(goal="Review", project="one").project_id == "one"
        recent = ana.list(since=datetime.now(UTC) - timedelta(days=1), state=["open", "draft"], limit=5)
        assert [item.code for item in recent.items] == [made.code]
        assert ana.resume().code == made.code


def test_no_gateway_or_another_server_is_said_plainly(served):
    with Client(f"http://127.0.0.1:{free_port()}") as nobody, pytest.raises(errors.Unavailable, match="no answer"):
        nobody.list()
    with pytest.raises(errors.Misconfigured, match="URL"):
        Client("localhost:8470")
    with pytest.raises(errors.InvalidInput, match="handoff_id"):
        served.client("ana").get(" ")


def test_a_call_over_the_rate_limit_waits_and_is_carried_out_once(serve):
    server = serve(rate_limit=1)
    ana, goals = server.client("ana"), [f"Job {number}" for number in range(4)]
    for goal in goals:
        ana.create(goal=goal)
    assert [item.goal for item in server.client("ben").list().items] == goals[::-1]
