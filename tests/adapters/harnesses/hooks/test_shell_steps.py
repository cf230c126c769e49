import time

import pytest

from handoff.adapters.harnesses.hooks.events import record_of
from handoff.adapters.harnesses.hooks.notices import pending_notice
from handoff.adapters.harnesses.hooks.policy import policy_of
from handoff.adapters.harnesses.hooks.spool import Spool
from handoff.adapters.harnesses.hooks.steps import Place, tool_step
from handoff.adapters.local.backend import open_backend
from handoff.gateway.handoffs.api import CREATE

REPO = Place("/repo", "/repo")


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("sed -i 's/a/b/;s/>/c/' a.py 'é b.py'", ["a.py", "é b.py"]),
        ("cd src && sed -i '' -e s/a/b/ a.py", ["src/a.py"]),
        ("cat > a.py <<'EOF'\nif a > b: pass\nEOF", ["a.py"]),
        ("echo x | tee -a /repo/a.py", ["a.py"]),
        ("git mv a.py b.py", ["a.py", "b.py"]),
        ("rm --force old.py shop", ["old.py"]),
        ("rm -rf shop.egg-info", None),
        ("\\\ncd /tmp && \\\n  touch a && echo x > a.py", None),
        ("git apply fix.patch", []),
        ("git apply --check fix.patch", None),
        ("pytest > /tmp/result.txt 2>&1", None),
        ("grep '>' a.py 2>/dev/null >run.log; sed -n 1p a.py", None),
    ],
)
def test_a_command_that_writes_a_file_of_the_project_is_an_edit(command, paths):
    step = tool_step("Bash", {"command": command}, "", None, REPO)
    assert (step["paths"] if step["kind"] == "edit" else None) == paths


@pytest.mark.parametrize("bad", ["FAIL\tshop/cart", "3 issues:", "ERROR no database"])
def test_what_went_wrong_is_kept_ahead_of_what_passed(bad):
    output = "\n".join([bad, *(f"ok  \tshop/{number}" for number in range(9))])
    assert tool_step("Bash", {"command": "make check"}, output, False, REPO)["text"].splitlines()[0] == bad


@pytest.mark.parametrize(("harness", "failed"), [("claude-code", False), ("codex", None)])
def test_only_claude_codes_finished_command_is_known_to_have_worked(settings, tmp_path, harness, failed):
    payload = {"session_id": "s", "tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": ""}
    [step] = record_of(harness, "after_tool", payload, str(tmp_path), policy_of(settings))["observations"]
    assert step["failed"] is failed


@pytest.mark.parametrize("by_rescue", [True, False])
async def test_the_first_terminal_is_told_once_when_its_work_is_superseded(settings, tmp_path, monkeypatch, by_rescue):
    monkeypatch.chdir(tmp_path)
    policy = policy_of(settings)

    async def work(session, *steps):
        for step in (*steps, {"kind": "edit", "paths": ["a.py"]}, {"kind": "before_compaction"}):
            seen = {"observation_id": str(time.time_ns()), "session_id": session, "agent": session, "at": time.time()}
            record = {"root": str(tmp_path), "branch": None, "project": None, "observations": [seen | step]}
            Spool(policy.home, policy.destination).append(record)
        await backend.drain()

    async with open_backend(settings, "cli") as backend:
        if by_rescue:
            await work("first", {"kind": "prompt", "text": "Fix the rounding in the cart"})
            await work("second", {"kind": "prompt", "text": "continue"})
        else:
            saved = await backend.call(CREATE, {"goal": "Fix the cart", "session_id": "first"}, "claude-code")
            await backend.call(CREATE, {"goal": "Fix it", "supersedes_handoff_id": saved.code})
        assert "superseded" in pending_notice(settings.home, "first")
        await work("second")
    assert pending_notice(settings.home, "first") is None
