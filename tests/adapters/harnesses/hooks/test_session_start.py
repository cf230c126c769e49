import json
import socket
import subprocess
from dataclasses import replace

import pytest

from handoff.adapters.harnesses.hooks.notices import leave_notice, pending_notice
from handoff.adapters.harnesses.hooks.session_start import greeting
from handoff.gateway.sessions.start import NOTHING_WAITING
from tests.support.servers import HANDOFF


def greet(settings, folder):
    return greeting(settings, agent="codex", session_id="new", cwd=str(folder), source="startup")


def test_the_greeting_warns_of_a_file_that_changed_since_the_save(settings, tmp_path, monkeypatch):
    folder = tmp_path / "café shop"
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    (folder / "cart.py").write_text("one")
    assert greet(settings, folder) == NOTHING_WAITING
    monkeypatch.setenv("HANDOFF_HOME", str(settings.home))
    packet = json.dumps({"goal": "Fix the cart", "changed_files": ["cart.py"]})
    subprocess.run([*HANDOFF, "create", "-"], input=packet, text=True, cwd=folder, check=True)

    unchanged = greet(settings, folder)
    (folder / "cart.py").write_text("two")

    assert "Fix the cart" in unchanged
    assert "Staleness" not in unchanged
    assert "cart.py" in greet(settings, folder).partition("## Staleness warnings")[2].partition("##")[0]
    assert greet(settings, tmp_path) == NOTHING_WAITING


def test_a_remote_gateway_greets_too(settings, served, tmp_path):
    sent = served.client("ana").create(goal="Fix the cart")

    text = greet(replace(settings, url=served.url, token=served.token("ana")), tmp_path)

    assert sent.code in text
    assert "Fix the cart" in text


def test_failing_to_look_does_not_read_as_nothing_waiting(settings, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        offline = replace(settings, url=f"http://127.0.0.1:{deaf.getsockname()[1]}", token="t")
        assert greet(offline, tmp_path).startswith("Handoff could not look")
    assert greet(settings, tmp_path / "gone").startswith("Handoff could not look")


@pytest.mark.parametrize("session_id", ["plain", "../../é/\0", "x" * 500])
def test_a_notice_is_told_once_and_only_to_its_session(tmp_path, session_id):
    assert pending_notice(tmp_path, session_id) is None
    leave_notice(tmp_path, session_id, "Newer work")

    assert [pending_notice(tmp_path, each) for each in ("other", session_id, session_id)] == [None, "Newer work", None]
