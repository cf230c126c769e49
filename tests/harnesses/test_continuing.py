"""`handoff continue` starts each real agent in a terminal, as a person would have it."""

import json
import os
import pty
import re
import select
import termios

import pytest

from tests.harnesses.machine import PATIENCE, Machine
from tests.harnesses.programs import CLAUDE_CODE, CODEX, COPILOT, GEMINI, GROK, KEY, KIMI, OPENCODE
from tests.harnesses.test_handing_over import RESCUED, missing, work
from tests.support.scripted_model import Say, ScriptedModel, Stall, text_of

GOAL = 'Round "café" totals & $(refunds) to 100%'
RULE = "Never change the public API"
# What a person sees, and then types.
KIMI_KEYS = [(b"Trust this folder", b"\r"), (b"context:", b"go!"), (b"go!", b"\r")]


def used_before(machine, harness, url):
    """Answers what the agent asks on its first start in a folder. Returns its options for the scripted model."""
    project = str(machine.project)
    if harness is CLAUDE_CODE:
        answers = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY]},
            "projects": {project: {"hasTrustDialogAccepted": True}},
        }
        (machine.home / ".claude.json").write_text(json.dumps(answers))
        return ["--allowedTools", "Bash"]  # It takes any number of words, and must not take the prompt.
    if harness is CODEX:
        trust = f'\n[projects."{project}"]\ntrust_level = "trusted"\n'
        (machine.home / harness.settings_file).write_text(harness.settings + trust)
        return harness._provider(url)
    if harness is COPILOT:
        (machine.home / ".copilot/config.json").write_text(json.dumps({"trustedFolders": [project]}))
    return ["-m", "gemini-2.5-pro"] if harness is GEMINI else []


@pytest.mark.parametrize(
    "harness", [CLAUDE_CODE, CODEX, GEMINI, COPILOT, OPENCODE, GROK, KIMI], ids=lambda harness: harness.name
)
def test_the_brief_is_in_the_first_request(tmp_path, harness):
    machine = Machine(tmp_path, harness)  # Not set up, so no hook can have brought the brief.
    if harness is KIMI:  # It does need the hook. That would greet it with the brief too, but not with the request.
        machine.run("handoff", "setup", "--yes")
    (tmp_path / "work.json").write_text(json.dumps({"goal": GOAL, "constraints": [RULE]}))
    code = json.loads(machine.run("handoff", "create", tmp_path / "work.json", "--json").stdout)["code"]
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (40, 120))
    shown = b""
    awaited = [*KIMI_KEYS] if harness is KIMI else []
    with ScriptedModel(Stall()) as model, open(screen, "rb", buffering=0), open(terminal, "rb", buffering=0):
        command = ["handoff", "continue", harness.command, "--", *used_before(machine, harness, model.url)]
        variables = harness.session(model.url, "")[1] | {"TERM": "xterm-256color"}
        with machine.started(command, variables, stdin=terminal, stdout=terminal, stderr=terminal) as process:
            for _ in range(PATIENCE * 20):
                if model.stalled.wait(0.05) or process.poll() is not None:
                    break
                while select.select([screen], [], [], 0)[0]:
                    shown += os.read(screen, 65536)
                if awaited and awaited[0][0] in shown:
                    os.write(screen, awaited.pop(0)[1])
    assert model.requests, re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]|[\u2800-\u28ff]", "", shown.decode(errors="replace"))[-3000:]
    told = text_of(model.requests[0])
    assert [fact for fact in (GOAL, RULE, f"handoff_id {code}") if fact not in told] == []


def test_a_draft_reads_the_log_of_the_real_copilot(tmp_path):
    machine = Machine(tmp_path, COPILOT)
    work(machine, COPILOT, Say("I have to stop here."))
    drafted = json.loads(machine.run("handoff", "draft", "--dry-run", "--json").stdout)
    assert (drafted["session"]["agent"], drafted["skipped"]) == ("copilot", {})
    assert not missing(drafted["brief"], *RESCUED)
