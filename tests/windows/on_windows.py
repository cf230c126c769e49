"""The installed `handoff.exe`, as a person on Windows uses it. `scripts/test-windows` runs this under Wine."""

import asyncio
import json
import os
import re
import subprocess
import sys
import threading
import time
import tomllib
from contextlib import contextmanager
from pathlib import Path

import httpx
import psycopg
import pytest
from mcp import Client as McpClient
from mcp import StdioServerParameters

from handoff import Client
from handoff.adapters.common.shells import windows_command
from handoff.adapters.harnesses.hooks.spool import Spool
from handoff.gateway.base.files import create_private_file

HANDOFF = str(Path(sys.executable).with_name("handoff.exe"))
GOAL = "Rename the café's 价格 column"


@pytest.fixture(autouse=True)
def profile(tmp_path, monkeypatch):
    profile = tmp_path / "Zoë O'Neil"
    (project := profile / "my project").mkdir(parents=True)
    for name in list(os.environ):
        if name.startswith(("HANDOFF_", "XDG_", "CLAUDE_", "CODEX_")) or name in ("HOME", "HOMEDRIVE", "HOMEPATH"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("USERPROFILE", str(profile))
    monkeypatch.chdir(project)
    return profile


def run(command, feed=b"", status=0, **how):
    done = subprocess.run(command, input=feed, capture_output=True, timeout=180, **how)
    assert done.returncode == status, (done.stdout + done.stderr).decode(errors="replace")
    assert b"Traceback" not in done.stderr
    return (done.stderr if status else done.stdout).decode()


def handoff(*arguments, **how):
    return run([HANDOFF, *arguments], **how)


def create():
    handoff("create", "--yes", "--name", "prices", "--goal", GOAL, "--next", 'Run "a & b" > %TEMP%')


def fire(command, event, session, **fields):
    payload = {"hook_event_name": event, "session_id": session, "cwd": os.getcwd()} | fields
    return run(command, json.dumps(payload, ensure_ascii=False).encode(), shell=True)


def hook_in(file, event="SessionStart"):
    [group] = json.loads(file.read_bytes())["hooks"][event]
    return group["hooks"][0]["command"]


def until(check):
    for _ in range(1200):
        if result := check():
            return result
        time.sleep(0.1)
    raise AssertionError("It never happened.")


def test_the_demo_runs():
    assert "completed" in handoff("demo")


def test_work_is_created_from_a_windows_file_and_resumed_with_a_warning():
    Path("src").mkdir()
    Path("src/prices.py").write_text("old")
    notes = f"# Goal\n{GOAL}\n\n## Next steps\n- Edit it\n\n## Changed files\n- `src\\prices.py`\n"
    Path("HANDOFF.md").write_text(notes, encoding="utf-16")
    handoff("create", "--yes", "--name", "prices", "HANDOFF.md")
    Path("src/prices.py").write_text("new")
    brief = handoff("resume", "prices")
    assert GOAL in brief
    assert re.search(r"changed.*src/prices\.py|src/prices\.py.*changed", brief), brief
    handoff("complete", "prices", "--result", "Renamed")


@pytest.mark.parametrize("home", [None, "my store & more"])
def test_the_hooks_that_setup_wrote_carry_work_to_the_next_agent(profile, monkeypatch, home):
    with monkeypatch.context() as only_for_setup:
        if home:
            only_for_setup.setenv("HANDOFF_HOME", str(profile / home))
        handoff("setup", "--yes", "claude-code", "codex")
    claude, codex = hook_in(profile / ".claude/settings.json"), hook_in(profile / ".codex/hooks.json")
    fire(claude, "UserPromptSubmit", "first", prompt=GOAL)
    edit = {"file_path": os.path.abspath("src/prices.py"), "content": ""}
    fire(claude, "PostToolUse", "first", tool_name="Write", tool_input=edit)
    fire(claude, "SessionEnd", "first")
    spool = profile / (home or ".handoff") / "spool/local"
    until(lambda: not [*spool.glob("*.record"), *spool.glob("*.prompt")])  # By the sender that the hook left running.
    told = json.loads(fire(codex, "SessionStart", "second", source="startup"))["hookSpecificOutput"]
    assert GOAL in told["additionalContext"]
    assert "src/prices.py" in told["additionalContext"]
    assert (profile / ".handoff").exists() == (not home)


def test_capture_reads_paths_as_windows_does(profile, monkeypatch):
    monkeypatch.setenv("HANDOFF_CAPTURE_EXCLUDE", "secrets")
    command, here = windows_command([HANDOFF, "hook", "claude-code"], for_cmd=True), os.getcwd()
    as_in_a_url = "/" + here.replace("\\", "/")
    fire(command, "UserPromptSubmit", "first", prompt=GOAL, cwd=as_in_a_url)
    for file in (r"src\Prices.py", r"Secrets\plan.txt"):
        edit = {"file_path": os.path.join(here.swapcase(), file), "content": ""}
        fire(command, "PostToolUse", "first", tool_name="Write", tool_input=edit, cwd=as_in_a_url)
    spool = Spool(str(profile / ".handoff"), "local")
    records = [spool.read(name) for name in spool.names()]
    assert {record["root"].casefold() for record in records} == {here.casefold()}
    steps = [step for record in records for step in record["observations"]]
    assert [path for step in steps for path in step.get("paths", ())] == ["src/Prices.py"]


def test_output_that_nobody_reads_is_no_error():
    create()
    process = subprocess.Popen([HANDOFF, "list"], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    process.stdout.close()
    assert process.wait(120) == 0


def test_a_hook_runs_from_a_folder_with_no_short_name():
    create()
    command = windows_command([HANDOFF, "hook", "kimi"], for_cmd=True)
    assert GOAL in fire(command, "UserPromptSubmit", "first", prompt="Go on")


def test_every_harness_is_set_up_once_passes_doctor_and_is_removed(profile):
    names = ["claude-code", "codex", "gemini", "copilot", "opencode", "cursor", "devin", "grok", "kimi"]

    def settings():
        return {
            file: file.read_bytes() for file in profile.rglob("*.*") if file.is_file() and ".handoff" not in file.parts
        }

    handoff("setup", "--yes", *names)
    written = settings()
    handoff("setup", "--yes", *names)
    assert settings() == written
    [copilot] = json.loads(written[profile / ".copilot/hooks/handoff.json"])["hooks"]["preToolUse"]
    assert copilot["powershell"].endswith(" hook copilot preToolUse; exit 0")
    report = handoff("doctor")
    assert "one session's work reached the next" in report
    assert "The stdio server lists" in report
    handoff("setup", "--yes", "--remove", *names)
    assert not [file for file, text in settings().items() if b"handoff.exe" in text and file.suffix != ".bak"]


def test_setup_refuses_a_folder_that_a_shell_would_expand(profile, monkeypatch):
    monkeypatch.setenv("HANDOFF_HOME", str(profile / "100%"))
    done = subprocess.run([HANDOFF, "setup", "--yes", "codex"], input=b"", capture_output=True)
    assert done.returncode and b"cannot hold the %" in done.stderr
    assert not (profile / ".codex").exists()


def test_the_stdio_server_that_setup_wrote_saves_and_resumes(profile):
    handoff("setup", "--yes", "codex")
    entry = tomllib.loads((profile / ".codex/config.toml").read_text("utf-8"))["mcp_servers"]["handoff"]

    async def converse():
        async with McpClient(StdioServerParameters(command=entry["command"], args=entry["args"])) as client:
            saved = await client.call_tool("memory_handoff_create", {"goal": GOAL, "next_steps": ["Edit it"]})
            assert not saved.is_error, saved
            return (await client.call_tool("memory_handoff_resume", {})).content[0].text

    assert GOAL in asyncio.run(converse())


def test_continue_starts_a_cmd_shim_and_keeps_the_brief_from_it(profile, monkeypatch):
    create()
    (npm := profile / "npm").mkdir()
    (npm / "codex.cmd").write_text("@echo started with %*\n")
    Path("codex.cmd").write_text("@echo the repository's own\n")
    monkeypatch.setenv("PATH", f"{npm};{os.environ['PATH']}")
    printed = handoff("continue", "codex", "--work", "prices", "--yes")
    assert re.search(r"started with .*Continue the work of handoff", printed)
    assert "a & b" not in printed


def test_a_worker_runs_a_cmd_file(profile, monkeypatch):
    create()
    (profile / "agent.cmd").write_text("@echo all done\n")
    monkeypatch.setenv("PATH", f"{profile};{os.environ['PATH']}")
    handoff("work", "--until-idle", "--unaddressed", "--", "agent")
    assert "all done" in handoff("get", "prices", "--json")


def test_a_file_is_replaced_once_its_reader_lets_go():
    create_private_file("key", "first")
    create_private_file("key", "second")
    with open("key") as reader:
        assert reader.read() == "first"
        threading.Timer(0.1, reader.close).start()
        create_private_file("key", "third", overwrite=True)
    assert Path("key").read_text() == "third"


@contextmanager
def serving(log, *options):
    with log.open("wb") as output:
        # Not handoff.exe, which only starts this.
        command = [sys.executable, "-m", "handoff.adapters.cli", "serve", "--port", "0", *options]
        server = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)

    def address():
        assert server.poll() is None, log.read_text("utf-8")
        return re.search(r"http://127\.0\.0\.1:\d+", log.read_text("utf-8"))

    def is_closed():
        try:
            httpx.get(url, timeout=5)
        except httpx.TransportError as error:
            return isinstance(error, httpx.ConnectError)

    try:
        url = until(address)[0]
        yield url
    finally:
        server.kill()
        server.wait()
        print(log.read_text("utf-8"))
    until(is_closed)  # No worker outlives its supervisor.
    assert not re.search("Traceback|WARNING|ERROR|LISTEN failed", log.read_text("utf-8"))


@pytest.mark.parametrize(("store", "workers"), [("sqlite", 1), ("sqlite", 2), ("postgresql", 1), ("postgresql", 2)])
def test_serve_wakes_a_waiting_agent(profile, monkeypatch, store, workers):
    if store == "postgresql":
        with psycopg.connect(admin := os.environ["TEST_DATABASE_URL"], autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE with{workers}")
        monkeypatch.setenv("HANDOFF_DATABASE_URL", f"{admin.rpartition('/')[0]}/with{workers}")
        monkeypatch.setenv("HANDOFF_ENCRYPTION_KEY", "ab" * 32)
    with serving(profile / "log", "--workers", str(workers)) as url:
        token = (profile / ".handoff/owner-token").read_text().strip()
        other = threading.Thread(target=create)  # Another process, on the same store.
        other.start()
        with Client(url, token=token) as client:
            assert GOAL in client.claim(wait=60, unaddressed=True).brief
        other.join()
        for _ in range(20):  # New connections, for either worker to take.
            with Client(url, token=token) as client:
                assert client.get("prices").state == "accepted"
        if store == "postgresql":
            with psycopg.connect(admin, autocommit=True) as connection:
                listening = (
                    f"SELECT 1 FROM pg_stat_activity WHERE query = 'LISTEN handoff' AND datname = 'with{workers}'"
                )
                assert connection.execute(listening).fetchall()
        port = url.rpartition(":")[2]
        refused = subprocess.run([HANDOFF, "serve", "--port", port], input=b"", capture_output=True, timeout=120)
        assert b"something else listens there" in refused.stderr
