"""Real coding agents pass work on. Only the model is scripted, and the proof is what it is sent."""

import json
import re
import signal

import pytest

from tests.harnesses.machine import Machine
from tests.harnesses.programs import CLAUDE_CODE, CODEX, COPILOT, GEMINI, GROK, KIMI, OPENCODE
from tests.support.scripted_model import Say, ScriptedModel, Stall, UsageLimit, text_of

GOAL = "Make the totals round to cents"
RULE = "Never change the public API"
NEXT_STEP = "Round refunds too"
DEAD_END = "Formatting floats loses a cent on 2.675"
CAUSE = "The cause is that total() rounds to whole units"
FAILURE = "FAILED test_refund - AssertionError: 2.67 != 2.68"
PROMPT = f"{GOAL}. {RULE}."
RESCUED = (GOAL, RULE, f"1. {NEXT_STEP}", "cents.py", "pytest -q", FAILURE)  # The plan's first item is done.

both_ways = pytest.mark.parametrize(
    ("first", "second"), [(CLAUDE_CODE, CODEX), (CODEX, CLAUDE_CODE)], ids=lambda harness: harness.name
)


def save(machine, harness):
    packet = {
        "goal": GOAL,
        "constraints": [RULE],
        "next_steps": [NEXT_STEP],
        "rejected": [{"text": "Format strings", "rationale": DEAD_END}],
    }
    _, process = machine.converse(
        harness, "Save this for the next agent.", harness.call("memory_handoff_create", **packet), Say("Saved.")
    )
    assert process.returncode == 0, process.output


def work(machine, harness, ending):
    """A session that gets part of the way, and never saves."""
    (machine.home / "bin").mkdir()
    (tests := machine.home / "bin/pytest").write_text(f"#!/bin/sh\necho '{FAILURE}'\necho '1 failed'\nexit 1\n")
    tests.chmod(0o755)
    machine.variables["PATH"] += f":{tests.parent}"
    model, process = machine.converse(
        harness,
        PROMPT,
        *harness.plan("Find the rounding fault", NEXT_STEP),
        harness.write(machine.project / "cents.py", "CENTS = 2"),
        harness.shell("pytest -q"),
        ending,
    )
    assert FAILURE in text_of(model.requests[-1]), process.output
    return process


def take_over(machine, harness):
    """A new session accepts what it is shown. Returns all that its model was first sent."""

    def accept(request):
        offered = re.search(r'"handoff_id": "([\w-]+)"', text_of(request))
        return harness.call("memory_handoff_resume", handoff_id=offered[1]) if offered else Say("Continue what?")

    first = [harness.shell("git status")] if harness is GROK else []  # It hears a hook only after a tool.
    model, process = machine.converse(harness, "Continue.", *first, accept, Say("On it."))
    assert process.returncode == 0, process.output
    told = text_of(model.requests[len(first)])
    handoffs = json.loads(machine.run("handoff", "list", "--json").stdout)["items"]
    holders = [(handoff["state"], handoff.get("holder", {}).get("agent")) for handoff in handoffs]
    assert holders == [("accepted", harness.name)], (re.findall("Handoff.*", told), process.output)
    return told


def missing(told, *facts):
    return [fact for fact in facts if fact not in told]


@both_ways
def test_a_saved_task_reaches_the_other_agent(set_up, first, second):
    machine = set_up(first, second)
    save(machine, first)
    assert not missing(take_over(machine, second), GOAL, RULE, NEXT_STEP, DEAD_END)


@both_ways
def test_work_stopped_by_a_usage_limit_reaches_the_other_agent(set_up, first, second):
    machine = set_up(first, second)
    stopped = work(machine, first, UsageLimit())
    assert stopped.returncode == 1
    assert "usage limit" in stopped.output
    assert not missing(take_over(machine, second), *RESCUED)


@both_ways
def test_the_work_of_a_killed_agent_reaches_the_other_agent(set_up, first, second):
    machine = set_up(first, second)
    assert work(machine, first, Stall()).returncode == -signal.SIGKILL
    assert not missing(take_over(machine, second), *RESCUED)


@both_ways
def test_a_limit_before_any_edit_hands_over(set_up, first, second):
    machine = set_up(first, second)
    _, stopped = machine.converse(first, PROMPT, first.shell("grep -n round prices.py"), UsageLimit())
    assert "usage limit" in stopped.output
    assert not missing(take_over(machine, second), GOAL, RULE, "prices.py")


@both_ways
def test_a_limit_just_after_an_approved_plan_hands_over(set_up, first, second):
    machine = set_up(first, second)
    plan = f"# Cents\n\n{CAUSE}.\n\n1. Use Decimal in prices.py\n2. {NEXT_STEP}"
    with ScriptedModel(*first.propose(plan), UsageLimit()) as model:
        first.approve_plan(machine, model.url, PROMPT)
    assert re.search("approved your plan|Implement the plan", text_of(model.requests[-1]))

    told = take_over(machine, second)

    assert not missing(told, GOAL, RULE, CAUSE, "Use Decimal in prices.py", NEXT_STEP)
    [handoff] = json.loads(machine.run("handoff", "list", "--json").stdout)["items"]
    assert GOAL in handoff["goal"]
    assert not json.loads(machine.run("handoff", "get", handoff["code"], "--json").stdout).get("changed_files")


@pytest.mark.parametrize(
    ("first", "second"), [(GEMINI, COPILOT), (COPILOT, OPENCODE), (OPENCODE, GEMINI)], ids=lambda harness: harness.name
)
def test_the_other_agents_each_save_and_resume(set_up, first, second):
    machine = set_up(first, second)
    save(machine, first)
    assert not missing(take_over(machine, second), GOAL, RULE, NEXT_STEP, DEAD_END)


@pytest.mark.parametrize(("first", "second"), [(GROK, KIMI), (KIMI, GROK)], ids=lambda harness: harness.name)
def test_grok_and_kimi_rescue_each_others_work(set_up, first, second):
    machine = set_up(first, second)

    def limit(_request):
        # `kimi -p` waits for no hook after a tool, and kills those that still run when it ends.
        assert any(FAILURE in machine.run("handoff", "resume", "--peek", check=False).stdout for _ in range(20))
        return UsageLimit()

    assert "usage limit" in work(machine, first, limit).output
    assert not missing(take_over(machine, second), *RESCUED, "usage limit")


def test_geminis_tools_get_the_secrets_that_its_hooks_get(tmp_path):
    machine = Machine(tmp_path, GEMINI)
    secrets = {"HANDOFF_ENCRYPTION_KEY": "5e" * 32}
    machine.variables |= secrets
    made = machine.run("handoff", "token", "create", "--subject", "ana", "--project", "shop", "--role", "writer")
    secrets["HANDOFF_TOKEN"] = made.stdout.strip()
    machine.variables |= secrets | {"HANDOFF_PROJECT": "shop"}
    machine.run("handoff", "setup", "--yes")
    machine.run("handoff", "create", "--goal", GOAL)

    assert GOAL in take_over(machine, GEMINI)

    [handoff] = json.loads(machine.run("handoff", "list", "--json").stdout)["items"]
    assert handoff["holder"]["subject"] == "ana"
    assert missing((machine.home / GEMINI.settings_file).read_text(), *secrets.values()) == [*secrets.values()]


def test_doctor_fails_until_codex_trusts_the_hooks(tmp_path):
    machine = Machine(tmp_path, CODEX)
    machine.run("handoff", "setup", "--yes")
    before = machine.run("handoff", "doctor", check=False)
    assert before.returncode == 1
    assert "trust" in before.stdout

    CODEX.approve_hooks(machine)
    machine.run("handoff", "doctor")
    machine.run("handoff", "setup", "--yes")  # A hook that is rewritten loses its approval.
    machine.run("handoff", "doctor")
