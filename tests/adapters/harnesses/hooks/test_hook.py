import json
import os
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from handoff.adapters.cli import main
from handoff.adapters.harnesses.hooks import spool as spooling
from handoff.adapters.harnesses.hooks.events import record_of
from handoff.adapters.harnesses.hooks.notices import leave_notice
from handoff.adapters.harnesses.hooks.policy import policy_of
from handoff.adapters.harnesses.hooks.spool import Spool
from handoff.adapters.local.backend import Backend, open_backend
from handoff.gateway.base.errors import InvalidInput, Unavailable
from handoff.gateway.handoffs.api import LIST
from tests.support.servers import HANDOFF

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


@pytest.fixture(autouse=True)
def folder(tmp_path, settings, monkeypatch):
    folder = tmp_path / "café app"
    subprocess.run(["git", "init", "-q", "-b", "login", folder], check=True)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("HANDOFF_HOME", str(settings.home))
    return folder


def run(raw, *words, **variables):
    done = subprocess.run([*HANDOFF, "hook", *words], input=raw, capture_output=True, env=os.environ | variables)
    assert done.returncode == 0
    return done.stdout.decode()


def hook(event, harness="claude-code", variables=None, **fields):
    payload = {"hook_event_name": event, "session_id": "one", "cwd": os.getcwd()} | fields
    return run(json.dumps(payload).encode(), harness, **variables or {})


def edit(path, **fields):
    return hook("PostToolUse", tool_name="Edit", tool_input={"file_path": os.path.abspath(path)}, **fields)


def spool_of(settings):
    return Spool(str(settings.home), policy_of(settings).destination)


def captured(settings, *names):
    spool = spool_of(settings)
    observations = [each for name in spool.names() for each in spool.read(name)["observations"]]
    return [tuple(each.get(name) for name in names) for each in observations]


def spool_prompts(settings, *texts):
    for text in texts:
        said = {"observation_id": text, "session_id": "one", "agent": "codex", "at": 1e9, "kind": "prompt"}
        record = {"root": os.getcwd(), "branch": None, "project": None, "observations": [said | {"text": text}]}
        spool_of(settings).append(record)


def capture(word, capsys):
    with pytest.raises(SystemExit) as ended:
        main(["capture", word, "--json"])
    assert ended.value.code == 0
    return json.loads(capsys.readouterr().out)


def test_a_killed_session_s_work_reaches_the_next_agent(settings):
    hook("UserPromptSubmit", prompt=f"Fix the flaky login test with {TOKEN}")
    edit("login.py")
    assert not [path for path in settings.home.rglob("*") if path.is_file() and b"flaky" in path.read_bytes()]
    assert TOKEN not in str(captured(settings, "text"))

    reply = json.loads(hook("SessionStart", "codex", session_id="two"))["hookSpecificOutput"]
    assert reply["hookEventName"] == "SessionStart"
    assert "Fix the flaky login test" in reply["additionalContext"]
    assert "login.py" in reply["additionalContext"]
    assert spool_of(settings).names() == []


@pytest.mark.parametrize(
    "raw", [b"", b"\xff\x00", b'{"a":', b"[" * 9999, b'{"hook_event_name": [1], "cwd": {}}'], ids=len
)
def test_bad_input_is_passed_over(raw):
    assert run(raw, "claude-code") == ""


def test_an_unknown_harness_is_told_the_known_ones():
    done = subprocess.run([*HANDOFF, "hook", "claude"], input=b"{}", capture_output=True, check=True)
    assert (done.stdout, b"name a harness from: claude-code, codex" in done.stderr) == (b"", True)


def test_no_fault_reaches_the_harness(settings):
    settings.home.write_text("a file, not a folder")
    assert hook("UserPromptSubmit", prompt="Go") == ""
    assert "could not look" in hook("SessionStart")


def test_input_that_is_never_closed_is_still_captured(settings):
    with subprocess.Popen([*HANDOFF, "hook", "copilot", "userPromptSubmitted"], stdin=subprocess.PIPE) as process:
        process.stdin.write(b'{"sessionId": "one", "prompt": "Go \\ud800"}')
        process.stdin.flush()
        assert process.wait() == 0
    assert captured(settings, "agent", "text") == [("copilot", "Go ?")]


def test_hooks_that_run_at_once_lose_nothing_and_keep_sessions_apart(settings):
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda n: hook("UserPromptSubmit", session_id=f"s{n % 2}", prompt=f"p{n % 2}"), range(12)))
    assert sorted(captured(settings, "session_id", "text")) == [("s0", "p0")] * 6 + [("s1", "p1")] * 6
    assert len(set(captured(settings, "observation_id"))) == 12


def test_cursor_running_claude_s_hook_as_well_is_one_event_of_cursor_s(settings, folder):
    payload = {"hook_event_name": "beforeSubmitPrompt", "cursor_version": "1", "workspace_roots": [str(folder)]}
    payload |= {"conversation_id": "c", "generation_id": "g", "prompt": "Go", "transcript_path": None}
    for harness in ("claude-code", "cursor"):
        run(json.dumps(payload).encode(), harness)
    first, second = captured(settings, "agent", "observation_id")
    assert first == second
    assert first[0] == "cursor"


def test_a_usage_limit_is_kept_while_the_gateway_never_answers(settings):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        variables = {"HANDOFF_URL": url, "HANDOFF_TOKEN": "unused", "HANDOFF_CAPTURE": "on"}
        hook("StopFailure", variables=variables, error="rate_limit")
        silent.settimeout(60)
        with silent.accept()[0] as connection:  # The hook has ended, so this is its child.
            assert connection.recv(4) == b"POST"
    assert captured(replace(settings, url=url), "kind", "failed", "text") == [("stop", True, "rate_limit")]
    assert captured(settings) == []


def test_the_assistant_s_words_need_consent(settings):
    hook("Stop", last_assistant_message="Unasked")
    hook("Stop", last_assistant_message="Asked", variables={"HANDOFF_CAPTURE_ASSISTANT": "1"})
    assert captured(settings, "kind", "text") == [("stop", ""), ("assistant", "Asked"), ("stop", "")]


def test_exclusions_apply_from_the_next_event(settings):
    edit("secrets/before.txt")
    (settings.home / "config.toml").write_text('capture_exclude = ["secrets/", ".env*"]')
    edit("app/secrets/after.txt")
    hook("PostToolUse", tool_name="Bash", tool_input={"command": "source .env.local"})
    edit("no-secrets.txt")
    (settings.home / "config.toml").write_text('capture_exclude_projects = ["Café App"]')
    edit("other.txt")
    assert captured(settings, "paths") == [(["secrets/before.txt"],), (["no-secrets.txt"],)]


def test_a_remote_gateway_gets_nothing_until_capture_is_turned_on_for_one(settings, served, monkeypatch, capsys):
    config = settings.home / "config.toml"
    config.write_text("# Mine\n")
    assert capture("on", capsys)["enabled"]
    monkeypatch.setenv("HANDOFF_URL", served.url)
    edit("a.py")
    assert capture("on", capsys)["waiting"] == 0
    edit("a.py")
    assert capture("status", capsys)["waiting"] == 1
    assert capture("off", capsys)["waiting"] == 0
    edit("a.py")
    assert capture("status", capsys)["waiting"] == 0
    assert config.read_text() == '# Mine\ncapture = "off"\n'


def test_a_notice_is_told_once_and_kimi_is_greeted_at_its_first_prompt(settings):
    assert hook("SessionStart", "kimi") == ""
    assert "Handoff" in hook("UserPromptSubmit", "kimi", prompt="Go")
    leave_notice(settings.home, "one", "The work went on.")
    assert hook("UserPromptSubmit", "kimi", prompt="Go") == "The work went on.\n"
    assert hook("UserPromptSubmit", "kimi", prompt="Go") == ""


async def test_records_go_only_to_their_own_gateway(settings, served):
    remote = replace(settings, url=served.url, token=served.token("ana"))
    spool_prompts(settings, "local")
    spool_prompts(remote, "remote")
    async with open_backend(remote, "cli") as backend:
        await backend.call(LIST, {})
    assert (captured(settings, "text"), captured(remote), spool_of(remote).skipped()) == ([("local",)], [], 0)


async def test_a_failed_drain_loses_nothing_and_poison_is_skipped_and_counted(settings):
    spool, received, reachable = spool_of(settings), [], False

    async def send(operation, arguments, agent):
        texts = [each["text"] for each in arguments["observations"]]
        if not reachable:
            raise Unavailable("Offline.")
        if "refused" in texts:
            raise InvalidInput("No.")
        received.extend(texts)

    spool_prompts(settings, "first", "damaged", "refused", "last")
    await Backend(settings, send).drain()
    assert len(spool.names()) == 4
    Path(spool.folder, spool.names()[1]).write_bytes(b"")
    reachable = True
    await Backend(settings, send).drain()
    assert (received, spool.names(), spool.skipped()) == (["first", "last"], [], 2)


def test_a_full_spool_drops_its_oldest_steps_before_any_prompt(settings, monkeypatch):
    monkeypatch.setattr(spooling, "MOST_RECORDS", 3)
    spool = spool_of(settings)
    for number in range(5):
        spool.append({"number": number}, is_prompt=number == 0)
    assert ([spool.read(name)["number"] for name in spool.names()], spool.skipped()) == ([0, 3, 4], 2)


def git(*words):
    subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *words], check=True)


def test_a_session_in_another_worktree_is_announced_and_not_taken(folder, monkeypatch):
    git("commit", "--allow-empty", "-m", "Begin")
    git("worktree", "add", "-b", "retries", "../other")
    monkeypatch.chdir(folder.parent / "other")
    hook("UserPromptSubmit", prompt="Add retries to the webhook")
    edit("webhook.py")
    monkeypatch.chdir(folder)

    told = json.loads(hook("SessionStart", "codex", session_id="two"))["hookSpecificOutput"]["additionalContext"]
    resumed = subprocess.run([*HANDOFF, "resume"], capture_output=True, text=True)

    assert "another worktree is working on it" in told
    assert 'on branch "retries"' in told
    assert "webhook.py" not in told
    assert resumed.returncode != 0
    assert "another worktree, on retries" in resumed.stderr


def test_work_on_a_merged_branch_gives_way_to_older_work_which_is_checked_too(folder):
    def save(**packet):
        subprocess.run([*HANDOFF, "create", "-"], input=json.dumps(packet), text=True, check=True)

    git("commit", "--allow-empty", "-m", "Begin")
    git("switch", "-c", "cart")
    git("commit", "--allow-empty", "-m", "Cart")
    (folder / "cart.py").write_text("one")
    save(goal="Fix the cart", changed_files=["cart.py"])
    git("switch", "-c", "typo", "login")
    git("commit", "--allow-empty", "-m", "Typo")
    save(goal="Fix the typo")
    git("switch", "-c", "main")
    git("branch", "-D", "typo")
    (folder / "cart.py").write_text("two")

    told = json.loads(hook("SessionStart"))["hookSpecificOutput"]["additionalContext"]

    assert "cart.py" in told.partition("## Staleness warnings")[2].partition("##")[0]
    assert "probably finished" in told.partition("Also here")[2]


def test_grok_is_greeted_and_given_notices_only_after_a_tool(settings):
    def after_tool(**fields):
        return hook("PostToolUse", "grok", toolName="read_file", **fields)

    assert hook("UserPromptSubmit", "grok", prompt="Go") == after_tool(subagentType="explore") == ""
    assert "Handoff looked" in json.loads(after_tool())["hookSpecificOutput"]["additionalContext"]
    leave_notice(settings.home, "one", "The work went on.")
    assert hook("UserPromptSubmit", "grok", prompt="Go") == ""
    assert "The work went on." in after_tool()
    assert after_tool() == ""


def test_kimis_after_tool_means_success_and_groks_last_stop_ends_no_turn(settings):
    policy, here = policy_of(settings), os.getcwd()
    ran = {"session_id": "one", "tool_name": "Bash", "tool_input": {"command": "make"}, "tool_output": ""}
    assert record_of("kimi", "after_tool", ran, here, policy)["observations"][0]["failed"] is False
    assert record_of("grok", "stop", {"sessionId": "one", "reason": "shutdown"}, here, policy) is None
