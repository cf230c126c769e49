import os
import select
import signal
import subprocess
import sys

import pytest

from tests.support.servers import HANDOFF


@pytest.fixture
def worked(handoff):
    def run(script, *options, goal="Job"):
        code = handoff("create", "--goal", goal, "--to", "bot", "--json").json["code"]
        ran = handoff("work", "--agent", "bot", "--until-idle", "--json", *options, "--", sys.executable, "-c", script)
        assert ran.status == 0, ran
        return handoff("get", code, "--json").json

    return run


def test_the_work_is_only_input_and_the_token_stays_behind(worked, either_backend, tmp_path):
    goal = "$(touch planted); 世界"
    script = "import os, sys; print(sys.stdin.buffer.read().decode(), sys.argv[1:], 'HANDOFF_TOKEN' in os.environ)"
    assert worked(script, "--stdin", "text", goal=goal)["result"] == f"{goal} [] False"
    assert not (tmp_path / "planted").exists()


def test_a_command_reads_the_brief_and_can_open_the_whole_work(worked):
    script = (
        "import json, os, sys; print(json.load(open(os.environ['HANDOFF_WORK_FILE']))['brief'] == sys.stdin.read())"
    )
    assert worked(script)["result"] == "True"


def test_a_failure_and_a_timeout_give_their_reasons(worked):
    assert worked("raise SystemExit('No disk')")["reason"] == "The command exited with status 1.\nNo disk"
    assert "within 0.1 seconds" in worked("import time; time.sleep(60)", "--timeout", "0.1")["reason"]


def test_long_output_keeps_its_start_and_its_end(worked, monkeypatch):
    monkeypatch.setenv("HANDOFF_MAX_ATTACHMENT_BYTES", "4000")
    result = worked("print(*range(100_000))")["result"]
    assert (result[:6], result[-12:], len(result) < 2100) == ("0 1 2 ", " 99998 99999", True)
    assert "bytes of output were left out" in result


@pytest.mark.parametrize("words", [["--", "no-such-program"], ["--timeout", "soon", "--", sys.executable], []])
def test_misuse_is_reported_before_any_work_is_taken(handoff, words):
    assert handoff("work", "--agent", "bot", *words).status == 2


def test_a_cancel_and_a_stop_each_end_the_commands_children(handoff, tmp_path):
    cancelled, released = (handoff("create", "--goal", "Job", "--to", "bot", "--json").json["code"] for _ in range(2))
    for code in (cancelled, released):
        os.mkfifo(tmp_path / code)
    script = 'sleep 60 > "$HANDOFF_WORK_CODE" & wait'
    with subprocess.Popen([*HANDOFF, "work", "--agent", "bot", "--", "sh", "-c", script]) as worker:
        try:
            for code, end in ((cancelled, lambda: handoff("cancel", cancelled)), (released, worker.terminate)):
                with open(tmp_path / code) as childs_output:  # It opens with the child, and closes when that ends.
                    end()
                    assert select.select([childs_output], [], [], 20)[0]
            assert worker.wait(20) == 0
        finally:
            worker.send_signal(signal.SIGKILL)
    assert [handoff("get", code, "--json").json["state"] for code in (cancelled, released)] == ["cancelled", "open"]


def test_bulk_commands_go_through_every_page(handoff, monkeypatch):
    monkeypatch.setenv("HANDOFF_MAX_PAGE", "2")
    for _ in range(3):
        handoff("create", "--goal", "Job", "--to", "bot")
    assert handoff("bulk", "cancel", "--to", "bot", "--dry-run").out.endswith("Would cancel 3.\n")
    assert handoff("bulk", "cancel", "--to", "bot").out.endswith("Cancelled 3.\n")
    assert handoff("bulk", "retry", "--state", "cancelled").out.endswith("Retried 3.\n")
