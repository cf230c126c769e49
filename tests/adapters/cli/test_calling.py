"""`handoff agent call`."""

import os
import subprocess

import pytest

from handoff.adapters.cli import terminal
from tests.adapters.outbound.test_calls import PNG
from tests.support.servers import HANDOFF


@pytest.fixture
def worker(served, monkeypatch):
    monkeypatch.setenv("HANDOFF_URL", served.url)
    monkeypatch.setenv("HANDOFF_TOKEN", served.token("ana"))
    served.client("root", role="admin").agent_add("analyst")
    return served.client("bots", agent="analyst")


def test_the_answer_is_printed_as_it_comes_and_once(worker, tmp_path):
    (tmp_path / "notes.txt").write_text("Notes")
    words = ["agent", "call", "analyst", "How many?", "--file", "notes.txt", "--save", "out", "--wait", "60"]
    with subprocess.Popen([*HANDOFF, *words], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        job = worker.claim(wait=60)
        worker.comment(code := job.handoff.code, "Counting")
        worker.attach(code, [{"artifact_id": "report", "parts": ["Twelve \x1b[2J"], "last_chunk": False}])
        assert os.read(process.stdout.fileno(), 100) == rb"Twelve \x1b[2J"
        rest = [{"artifact_id": "report", "parts": [" cafés"], "append": True}]
        worker.complete(code, "Done", artifacts=[*rest, {"parts": [PNG | {"filename": "../.a.png"}]}])
        out, err = process.communicate()

    assert (process.returncode, out.decode()) == (0, " cafés\n\nDone\n")
    assert b"analyst: Counting" in err
    assert [part.filename for part in job.message.parts] == [None, "notes.txt"]
    assert (tmp_path / "out/a.png").read_bytes() == bytes(range(256))


def test_the_status_and_the_advice_say_how_it_stands(worker, handoff, monkeypatch):
    sent = handoff("agent", "call", "analyst", "How many?", "--wait", "0")
    code = worker.claim().handoff.code
    worker.ask(code, "Which year?")
    asked = handoff("agent", "call", "analyst", "--handoff-id", code)
    with monkeypatch.context() as at_a_terminal:
        at_a_terminal.setattr(terminal, "can_ask", lambda: True)
        at_a_terminal.setattr(terminal, "ask", lambda prompt: "2026")
        handoff("agent", "call", "analyst", "--handoff-id", code, "--wait", "0")
    assert worker.get(code).messages[-1].text == "2026"
    worker.fail(code, "No data")
    failed = handoff("agent", "call", "analyst", "--handoff-id", code)

    assert (sent.status, sent.out, "--handoff-id" in sent.err) == (3, "", True)
    assert (asked.status, "analyst asks: Which year?" in asked.err, "--conversation" in asked.err) == (3, True, True)
    assert (failed.status, failed.err) == (1, "failed: No data\n")
    assert handoff("agent", "call", "analyst", "--data", "{oops").status == 2
