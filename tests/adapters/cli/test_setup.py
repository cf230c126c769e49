import json
import os
import re
import subprocess
import tomllib

import pytest

from conformance.benchmark.processes import free_port
from handoff.adapters.cli import terminal
from handoff.adapters.harnesses.catalog import HARNESSES
from handoff.adapters.harnesses.hooks.dialects import event_of
from handoff.adapters.harnesses.logs.finding import READERS
from handoff.adapters.harnesses.setup import launcher
from handoff.adapters.harnesses.setup.doctor import codex_hooks
from handoff.adapters.harnesses.setup.json_text import JsonText
from handoff.adapters.harnesses.setup.layouts import all_parts
from handoff.adapters.harnesses.setup.parts import Hooks
from handoff.adapters.harnesses.snippets import snippets
from tests.support.programs import environment, require

ALL = [harness.name for harness in HARNESSES.values()]
THEIRS = {
    ".claude.json": '{\n  "mcpServers": {\n    "db": {"env": {"KEY": "their-own-key"}}\n  }\n}',
    ".claude/settings.json": '{\n    "hooks": {\n        "Stop": [{"hooks": [{"command": "say done"}]}]\n    }\n}\n',
    ".codex/config.toml": '# Mine\r\nmodel = "o"  # fast\r\n\r\n[mcp_servers.db]\r\ncommand = "db"\r\n\r\n[tui]\r\n',
    ".gemini/settings.json": '\ufeff{\r\n\t// Thème\r\n\t"theme": "dark", /* why */\r\n}\r\n',
    ".config/opencode/opencode.jsonc": '{\n  "model": "m" // mine\n}\n',
    ".cursor/hooks.json": '{"version": 1, "hooks": {"stop": [{"command": "mine"}]}}',
    ".grok/config.toml": 'mcp_servers = {db = {command = "db"}}\n',
    ".kimi-code/config.toml": '[[hooks]]\nevent = "Stop"\ncommand = "mine"\n',
}


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    """A scratch home folder, on a machine with no harness."""
    (folder := tmp_path / "Zoë's home").mkdir()
    monkeypatch.setenv("HOME", str(folder))
    (programs := tmp_path / "bin").mkdir()
    for name in ("env", "git", "sh"):
        (programs / name).symlink_to(require(name))
    monkeypatch.setenv("USUAL_PATH", os.environ["PATH"])
    monkeypatch.setenv("PATH", str(programs))
    for harness in HARNESSES.values():
        if harness.variable:
            monkeypatch.delenv(harness.variable[0], raising=False)
    return folder


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def held(folder):
    return {str(path.relative_to(folder)): path.read_bytes().decode() for path in folder.rglob("*") if path.is_file()}


def commands(path, event):
    return [hook["command"] for group in json.loads(path.read_text())["hooks"][event] for hook in group["hooks"]]


@pytest.mark.parametrize("before", [{}, THEIRS], ids=["new", "lived in"])
def test_a_second_run_changes_nothing_and_remove_restores_every_byte(handoff, user, before):
    put(user, before)
    first = handoff("setup", "--yes", *ALL)
    assert first.status == 0
    assert "their-own-key" not in first.out + first.err
    after = held(user)
    assert [name for name in before if "handoff" not in after[name]] == []
    assert handoff("setup").out.count("nothing to change") == len(ALL)
    assert held(user) == after
    assert handoff("setup", "--remove", "--yes").status == 0
    assert held(user) == before


def test_it_finds_what_is_installed_and_changes_nothing_unasked(handoff, user, tmp_path):
    assert "No coding agent was found" in handoff("setup", "--yes").err
    (user / ".gemini").mkdir()
    (tmp_path / "bin/codex").touch(0o755)
    assert [each["name"] for each in handoff("setup", "--dry-run", "--json").json["harnesses"]] == ["codex", "gemini"]
    unasked = handoff("setup")
    assert (unasked.status, "hook codex" in unasked.out, "--yes" in unasked.err) == (1, True, True)
    assert held(user) == {}
    assert "claude-code, codex" in handoff("setup", "emacs").err


def test_what_a_harness_writes_while_the_question_waits_is_kept(handoff, user, monkeypatch):
    monkeypatch.setattr(terminal, "can_ask", lambda: True)
    monkeypatch.setattr(terminal, "agrees", lambda question: False)
    monkeypatch.setattr(terminal, "confirm", lambda question: put(user, {".claude.json": '{"starts": 2}'}))
    assert handoff("setup", "Claude").status == 0
    assert json.loads((user / ".claude.json").read_text()).keys() == {"starts", "mcpServers"}


@pytest.mark.parametrize(
    ("name", "text", "why"),
    [
        ("hooks.json", '{"hooks": {\n  "Stop": [', "line 2"),
        ("hooks.json", "[]", "should have a table"),
        ("hooks.json", '{"hooks": {"Stop": "x"}}', "should have a list at hooks.Stop"),
        ("hooks.json", "[" * 5000, "does not parse"),
        ("config.toml", "model = \n", "line 1"),
        ("config.toml", "mcp_servers = 3\n", "should have a table"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named_and_its_harness_left_alone(handoff, user, name, text, why):
    put(user / ".codex", {name: text})
    done = handoff("setup", "--yes", "codex", "gemini")
    assert (done.status, str(user / ".codex" / name) in done.err, why in done.err) == (1, True, True)
    assert held(user / ".codex") == {name: text}
    assert (user / ".gemini/settings.json").exists()
    assert (user / ".agents/skills/handoff-save/SKILL.md").exists()


def test_links_modes_and_encodings_are_kept(handoff, user):
    (real := user / "dotfiles.json").write_text('{"theme": "é"}', "utf-16")
    real.chmod(0o640)
    (user / ".gemini").mkdir()
    (link := user / ".gemini/settings.json").symlink_to(real)
    handoff("setup", "--yes", "gemini")
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert json.loads(real.read_text("utf-16")).keys() == {"theme", "mcpServers", "hooks"}
    real.chmod(0o440)
    assert "read-only" in handoff("setup", "--yes", "--remove").err


def test_a_moved_installation_is_replaced_in_place_and_runs_from_a_path_with_spaces(handoff, user, monkeypatch):
    handoff("setup", "--yes", "codex")
    hooks = JsonText((file := user / ".codex/hooks.json").read_text())
    hooks.set(("hooks", "Stop", 1), {"hooks": [{"command": "say done"}]})
    file.write_text(hooks.text)
    (moved := user / "handoff").write_text('#!/bin/sh\necho "$HANDOFF_HOME $*"\n')
    moved.chmod(0o755)
    monkeypatch.setattr(launcher, "_program", lambda: (str(moved),))
    monkeypatch.setenv("HANDOFF_HOME", str(user / "a store"))
    for _ in range(2):
        handoff("setup", "--yes", "codex")
    ours, theirs = commands(file, "Stop")
    assert theirs == "say done"
    printed = subprocess.check_output(ours, shell=True, env={"PATH": os.environ["PATH"]}, text=True)
    assert printed == f"{user}/a store hook codex\n"
    config = tomllib.loads((user / ".codex/config.toml").read_text())
    assert config["mcp_optional_startup_grace_ms"] == 10_000
    assert config["mcp_servers"]["handoff"]["env"] == {"HANDOFF_HOME": str(user / "a store")}


def test_what_the_user_made_their_own_stays(handoff, user):
    theirs = {
        ".codex/config.toml": 'mcp_optional_startup_grace_ms = 10000\n[mcp_servers.handoff]\nurl = "https://h.example"\n',
        ".agents/skills/handoff-save/SKILL.md": "Mine.",
    }
    put(user, theirs)
    handoff("setup", "--yes", "codex")
    assert held(user).items() > theirs.items()
    handoff("setup", "--yes", "--remove")
    assert held(user) == theirs


def test_shared_skills_go_with_the_last_harness_that_uses_them(handoff, user):
    handoff("setup", "--yes", "codex", "gemini")
    handoff("setup", "--yes", "--remove", "codex")
    assert "Show the user the whole packet" in (user / ".agents/skills/handoff-save/SKILL.md").read_text()
    handoff("setup", "--yes", "--remove", "gemini")
    assert held(user) == {}


def test_the_hook_understands_every_harness_and_event_that_is_written(user):
    assert {name for name in ALL if HARNESSES[name].has_log_reader} == READERS.keys()
    parts = [part for harness in HARNESSES.values() for part in all_parts(harness, launcher.this_launcher(user))]
    events = {hook.get("event", keys[-1]) for part in parts if isinstance(part, Hooks) for keys, hook in part.handlers}
    assert {"StopFailure", "PostToolUseFailure"} < events
    assert [event for event in events if not event_of(event)] == []


def test_variables_move_a_harnesss_folder(handoff, user, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(user / "work"))
    handoff("setup", "--yes")
    assert held(user) == {}
    handoff("setup", "--yes", "claude-code")
    assert {"work/.claude.json", "work/settings.json"} < held(user).keys()


def test_a_teams_machine_is_set_up_unattended(handoff, user, served, monkeypatch):
    monkeypatch.setenv("HANDOFF_HOME", "laptop")
    monkeypatch.setenv("HANDOFF_TOKEN", "wrong")
    assert handoff("setup", "codex", "--url", served.url, "--yes").status == 1
    assert held(user) == {}
    monkeypatch.setenv("HANDOFF_TOKEN", token := served.token("ana"))
    done = handoff("setup", "codex", "--url", f"{served.url}/mcp", "--yes")
    assert "handoff capture on" in done.err
    assert token not in done.out + done.err + "".join(held(user).values())
    monkeypatch.delenv("HANDOFF_TOKEN")
    assert handoff("whoami", "--json").json["subject"] == "ana"


def test_with_no_token_the_url_is_saved_and_capture_needs_consent_again(handoff, tmp_path):
    url = f"http://127.0.0.1:{free_port()}"
    put(tmp_path, {"home/config.toml": 'capture = "on"\n'})
    assert f"handoff login {url}" in handoff("setup", "--url", url, "--yes").err
    assert tomllib.loads((tmp_path / "home/config.toml").read_text()) == {"url": url}


def test_snippets_parse_and_cover_every_client(handoff):
    shown = handoff("setup", "--snippets", "--url", "h.example", "--json").json["items"]
    assert {each["client"] for each in shown} >= {*ALL, "claude-desktop", "claude-ai", "chatgpt", "stdio"}
    for each in shown[2:]:
        parsed = {"json": json.loads, "toml": tomllib.loads}.get(each["language"], str)(each["text"])
        assert "https://h.example/mcp" in str(parsed)
    assert "public HTTPS" not in shown[-1]["where"]
    assert "public HTTPS" in snippets("http://127.0.0.1:8470")[-1].where


def checks(done):
    return {each["check"]: each for each in done.json["checks"]}


def test_doctor_passes_a_sound_chain_and_leaves_no_handoff(handoff):
    handoff("setup", "--yes", "claude-code")
    done = handoff("doctor", "--json")
    found = {name: each["status"] for name, each in checks(done).items()}
    assert found == dict.fromkeys(("store", "capture", "spool", "mcp", "hooks", "claude-code"), "ok")
    assert done.status == 0
    assert handoff("list", "--json").json["items"] == []


@pytest.fixture
def broken_program(user, monkeypatch):
    (program := user / "handoff").write_text("#!/bin/sh\nexit 1\n")
    program.chmod(0o755)
    monkeypatch.setattr(launcher, "_program", lambda: (str(program),))


def test_doctor_names_the_fix_for_each_broken_link(handoff, user, served, monkeypatch, broken_program, tmp_path):
    monkeypatch.setenv("HANDOFF_HOME", "laptop")
    put(user, {".claude/settings.json": '{"disableAllHooks": true}'})
    handoff("setup", "--yes", "--url", served.url, "claude-code", "copilot")
    (user / ".copilot/hooks/handoff.json").unlink()
    put(user, {".gemini/settings.json": "{", ".cursor/mcp.json": "{}"})
    (tmp_path / "laptop/spool").touch()
    done = handoff("doctor", "--json")
    expected = {
        "gateway": ("failed", "handoff login"),
        "capture": ("warning", "handoff capture on"),
        "spool": ("failed", "laptop/spool"),
        "mcp": ("failed", "handoff mcp"),
        "hooks": ("failed", "Install Handoff again"),
        "claude-code": ("failed", "disableAllHooks"),
        "gemini": ("failed", "does not parse"),
        "copilot": ("failed", "handoff setup copilot"),
        "cursor": ("warning", "handoff setup cursor"),
    }
    for name, (status, words) in expected.items():
        found = checks(done)[name]
        assert (found["status"], words in found["detail"] + found["fix"]) == (status, True), found
    assert done.status == 1


def test_doctor_says_that_codex_cancels_saves_until_set_up_is_run_again(handoff, user, broken_program):
    handoff("setup", "--yes", "codex")
    config = user / ".codex/config.toml"
    as_0_1_0_wrote_it = re.sub(r"(?m)^.*(\btools\.|approval_mode).*\n", "", config.read_text())
    config.write_text(as_0_1_0_wrote_it)
    before = checks(handoff("doctor", "--json", "codex"))
    handoff("setup", "--yes", "codex")
    after = checks(handoff("doctor", "--json", "codex"))

    saves = before["codex saves"]
    assert (saves["status"], "cancels" in saves["detail"], "setup codex" in saves["fix"]) == ("failed", True, True)
    assert (before["codex"]["status"], after["codex"]["status"], "codex saves" in after) == ("ok", "ok", False)


def test_doctor_tells_a_hook_that_gave_up_from_one_that_lost_the_work(handoff, user, broken_program):
    (user / "handoff").write_text("#!/bin/sh\necho Handoff could not look for waiting work\n")
    assert "gave up" in checks(handoff("doctor", "--json"))["hooks"]["detail"]


def test_doctor_asks_the_real_codex_whether_it_trusts_the_hooks(handoff, user, monkeypatch, broken_program, tmp_path):
    codex = require("codex", environment("harnesses") / "node_modules/.bin")
    (tmp_path / "bin/node").symlink_to(require("node", *os.environ["USUAL_PATH"].split(os.pathsep)))
    (tmp_path / "bin/codex").symlink_to(codex)
    for name in set(os.environ) - {"HOME", "PATH", "HANDOFF_HOME", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    config = user / ".codex/config.toml"
    offline = f'[model_providers.none]\nname = "none"\nbase_url = "http://127.0.0.1:{free_port()}/v1"\n'
    quiet = "check_for_update_on_startup = false\n[analytics]\nenabled = false\n[features]\nplugins = false\n"
    put(user, {".codex/config.toml": f'model_provider = "none"\n{quiet}{offline}'})
    handoff("setup", "--yes")

    def trust():
        return checks(handoff("doctor", "--json"))["codex trust"]

    assert "approve" in trust()["fix"]
    hooks = codex_hooks(codex)
    approvals = [f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n' for hook in hooks]
    config.write_text(config.read_text() + "".join(approvals))
    handoff("setup", "--yes")
    assert trust()["status"] == "ok"
    config.write_text(config.read_text().replace(hooks[0]["currentHash"], "sha256:0"))
    assert f"skips 1 of {len(hooks)}" in trust()["detail"]


@pytest.mark.parametrize(("agrees", "mode"), [(True, "approve"), (False, "prompt")])
def test_codex_is_offered_approval_of_agent_call_alone_and_the_choice_stands(handoff, user, monkeypatch, agrees, mode):
    monkeypatch.setattr(terminal, "can_ask", lambda: True)
    monkeypatch.setattr(terminal, "agrees", lambda question: agrees or "agent_call" not in question)
    handoff("setup", "codex")
    handoff("setup", "codex", "--yes")

    entry = tomllib.loads(held(user)[".codex/config.toml"])["mcp_servers"]["handoff"]
    assert entry["tools"]["agent_call"] == {"approval_mode": mode}
    assert "default_tools_approval_mode" not in entry
    assert "memory_forget" not in entry["tools"]


def test_devins_entry_of_an_earlier_release_is_kept_up_to_date_and_removed(handoff, user):
    old = {"mcpServers": {"handoff": {"command": "/gone/handoff", "args": ["mcp"]}}}
    put(user, {".config/devin/config.json": json.dumps(old)})
    assert handoff("setup", "devin", "--yes").status == 0
    former, current = (json.loads(held(user)[f".config/devin/{name}.json"]) for name in ("config", "mcp_config"))
    assert former["mcpServers"] == current["mcpServers"] != old["mcpServers"]
    handoff("setup", "devin", "--remove", "--yes")
    assert held(user) == {}
    handoff("setup", "devin", "--yes")
    assert "mcpServers" not in held(user)[".config/devin/config.json"]


def test_a_secret_that_gemini_saved_in_place_of_its_name_is_taken_out(handoff, user, monkeypatch):
    monkeypatch.setenv("HANDOFF_ENCRYPTION_KEY", key := "5e" * 32)
    saved = {"HANDOFF_ENCRYPTION_KEY": key, "HANDOFF_PROJECT": "mine"}
    put(user, {".gemini/settings.json": json.dumps({"mcpServers": {"handoff": {"env": saved}}})})
    done = handoff("setup", "gemini", "--yes")
    assert key not in done.out + done.err
    passed = json.loads(held(user)[".gemini/settings.json"])["mcpServers"]["handoff"]["env"]
    assert [passed[f"HANDOFF_{name}"] for name in ("ENCRYPTION_KEY", "TOKEN", "PROJECT")] == [
        "${HANDOFF_ENCRYPTION_KEY}",
        "${HANDOFF_TOKEN}",
        "mine",
    ]
