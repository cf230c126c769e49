import json
import os
import re
import subprocess
import time
from pathlib import Path

import pytest

from tests.support import harness_logs as logs

HOMES = {
    "CLAUDE_CONFIG_DIR": (logs.claude_code, ".claude", "claude-code"),
    "CODEX_HOME": (logs.codex, ".codex", "codex"),
    "GEMINI_CLI_HOME": (logs.gemini, "", "gemini"),
    "XDG_DATA_HOME": (logs.opencode, ".local/share", "opencode"),
}


@pytest.fixture
def home(tmp_path, monkeypatch):
    for variable in (*HOMES, "COPILOT_HOME", "OPENCODE_DB", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "ana"))
    return tmp_path / "ana"


@pytest.fixture
def shop(home, tmp_path, monkeypatch):
    (tmp_path / "café shop").mkdir()
    monkeypatch.chdir(tmp_path / "café shop")
    return tmp_path / "café shop"


def git(*words):
    subprocess.run(
        ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *words], check=True, capture_output=True
    )


def commit(shop, name):
    git("init", "-b", "cents")
    (shop / name).write_text("1")
    git("add", name)
    git("commit", "-m", f"Add {name}")


def packet(handoff, *words):
    return handoff("draft", "--dry-run", "--json", *words).json["packet"]


def test_the_next_agent_resumes_what_the_log_and_git_show(handoff, home, shop, either_backend):
    commit(shop, "cents.py")
    (shop / "naïve notes.md").write_text("2")
    log = logs.claude_code(home, shop)
    saved = handoff("get", handoff("draft", "--json").json["code"], "--json").json
    assert (saved["state"], saved["source_agent"], saved["session_id"]) == ("draft", "claude-code", "claude-1")
    assert {file["path"]: file["committed"] for file in saved["changed_files"]} == {
        "cents.py": True,
        "naïve notes.md": False,
    }
    assert saved["citations"] == [{"kind": "file", "ref": str(log)}]
    brief = handoff("resume", "--agent", "codex").out
    for told in ("totals round to cents", "Never change the public API", logs.OPEN_STEP, logs.FAILURE, "Add cents.py"):
        assert told in brief


def test_running_it_again_leaves_one_draft(handoff, home, shop):
    logs.claude_code(home, shop)
    first = handoff("draft", "--json").json["code"]
    assert handoff("draft", "--json").json["code"] == first
    for words in (["--goal", "Round everything"], []):
        newest = handoff("draft", "--json", *words).json
        assert [item["code"] for item in handoff("list", "--state", "live", "--json").json["items"]] == [newest["code"]]
        assert (newest["goal"] == "Round everything") == bool(words)


@pytest.mark.parametrize("variable", HOMES)
def test_a_harness_is_found_where_its_variable_says(variable, handoff, tmp_path, shop, monkeypatch):
    write, folder, agent = HOMES[variable]
    write(tmp_path / "moved", shop)
    monkeypatch.setenv(variable, str(tmp_path / "moved" / folder))
    assert packet(handoff)["source_agent"] == agent


def test_the_newest_session_is_taken_and_the_others_are_named(handoff, home, shop, monkeypatch):
    git("init")
    logs.opencode(home, shop)
    for age, write in enumerate((logs.codex, logs.gemini, logs.claude_code)):
        os.utime(write(home, shop), (1_800_000_000 - age,) * 2)
    logs.claude_code(home, shop.with_name("café shop 2"), name="neighbour")
    (shop / "src").mkdir()
    monkeypatch.chdir(shop / "src")

    listed = handoff("draft", "--list", "--json").json["items"]
    assert [item["session_id"] for item in listed] == ["codex-1", "gemini-1", "claude-1", "ses_1"]
    taken = handoff("draft", "--dry-run")
    assert "Read codex session" in taken.err
    assert "--session gemini-1" in taken.err
    assert packet(handoff, "--from", "Claude")["session_id"] == "claude-1"
    assert packet(handoff, "--session", "SES")["session_id"] == "ses_1"
    assert handoff("draft", "--session", "1", "--json").json["code"] == "ambiguous"
    monkeypatch.setenv("CODEX_THREAD_ID", "codex-1")
    assert packet(handoff)["session_id"] == "gemini-1"


def test_an_empty_session_is_passed_over_but_research_is_not(handoff, home, shop):
    os.utime(logs.claude_code(home, shop, [logs.claude_row(shop, "user", "Find out why refunds are slow")]), (9, 9))
    logs.claude_code(home, shop, [logs.claude_row(shop, "user", "Caveat", isMeta=True, sessionId="2")], name="2")
    assert packet(handoff)["goal"] == "Find out why refunds are slow"


@pytest.mark.parametrize("head", ["on a branch", "detached", "unborn"])
def test_git_alone_makes_a_draft(head, handoff, shop):
    git("init", "-b", "cents")
    if head != "unborn":
        commit(shop, "old.py")
        git("checkout", "--detach" if head == "detached" else "cents")
    (shop / "résumé 1.py").write_text("2")
    drafted = packet(handoff)
    assert [(file["path"], file["committed"]) for file in drafted["changed_files"]] == [("résumé 1.py", False)]
    assert drafted["goal"].startswith("Continue the work on " + ("commit" if head == "detached" else "cents"))


def test_a_draft_from_git_alone_points_to_what_the_hooks_saw(handoff, shop):
    commit(shop, "old.py")
    assert "also waits" not in handoff("draft").err
    seen = {"observation_id": "1", "session_id": "s", "agent": "cursor", "at": time.time()}
    Path("seen.json").write_text(json.dumps([seen | {"kind": "plan", "plan": [{"text": "Round refunds"}]}]))
    handoff("observation", "add", "seen.json")
    for words in ([], ["--goal", "Round everything"]):
        [code] = re.findall(r'Draft (\S+) also waits here.*"Round refunds"', handoff("draft", *words).err)
        assert handoff("get", code, "--json").json["source_agent"] == "cursor"


def test_another_folders_log_is_not_mixed_with_this_tree(handoff, home, shop):
    commit(shop, "old.py")
    (shop / "new.py").write_text("2")
    drafted = packet(handoff, "--log", str(logs.claude_code(home, "/srv/other")))
    assert [file["path"] for file in drafted["changed_files"]] == ["cents.py"]
    assert drafted["workspace"] == {"repo": "other", "cwd": "/srv/other"}


def test_excluded_paths_stay_out_and_replies_come_when_asked_for(handoff, home, shop, monkeypatch):
    git("init")
    (shop / "payroll.csv").write_text("2")
    hidden = [
        *logs.claude_call(shop, "Write", {"file_path": "payroll.py"}),
        *logs.claude_call(shop, "Bash", {"command": "python payroll.py"}, "Error: 7", failed=True),
    ]
    logs.claude_code(home, shop, logs.claude_rows(shop) + hidden)
    assert "payroll" in str(packet(handoff))
    monkeypatch.setenv("HANDOFF_CAPTURE_EXCLUDE", "payroll.*")
    drafted = str(packet(handoff))
    assert ("cents.py" in drafted, "payroll" in drafted, logs.REPLY in drafted) == (True, False, False)
    assert logs.REPLY in str(packet(handoff, "--replies"))


def test_a_dry_run_masks_secrets_shows_progress_and_opens_no_store(handoff, home, shop, tmp_path):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    rows = [logs.claude_row(shop, "user", f"Deploy the shop with {secret}"), *logs.claude_rows(shop)]
    logs.claude_code(home, shop, [*rows, *[{"type": "hologram", "data": "a " * 50_000}] * 60])
    shown = handoff("draft", "--dry-run", "--budget", "300")
    assert "Deploy the shop with [REDACTED" in shown.out
    assert secret not in shown.out + shown.err
    assert len(shown.out.encode()) <= 900
    assert "Use --json or a larger budget" in shown.out
    for told in (" 50%", "100%", "Skipped 60 record(s): 60 unknown"):
        assert told in shown.err
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ([], 1, "not a git repository"),
        (["--log", "missing.jsonl"], 1, "No such file"),
        (["--log", "."], 1, "is not a file"),
        (["--log", "notes.txt"], 1, "holds no session"),
        (["--log", "broken.db"], 1, "cannot be read as opencode's database"),
        (["--log", "rollout.jsonl.zst"], 1, "damaged or cut short"),
        (["--session", "nope"], 1, "--list"),
        (["--from", "codex"], 1, "No codex session"),
        (["--from", "emacs"], 2, "opencode"),
    ],
)
def test_bad_input_names_its_cause(words, status, cause, handoff, shop):
    (shop / "notes.txt").write_text("Some notes")
    (shop / "rollout.jsonl.zst").write_bytes(bytes.fromhex("28b52ffd20ff0100"))
    (shop / "broken.db").write_bytes(b"SQLite format 3\0" + b"x" * 999)
    refused = handoff("draft", *words)
    assert (refused.status, refused.out) == (status, "")
    assert cause in refused.err


@pytest.mark.parametrize("replies", ["--replies", "--no-replies"])
def test_a_new_session_that_was_only_told_to_continue_is_passed_over(handoff, home, shop, replies):
    os.utime(logs.claude_code(home, shop), (9, 9))
    said = [("user", "continue"), ("assistant", [{"type": "text", "text": "Continue what?"}])]
    logs.claude_code(home, shop, [logs.claude_row(shop, *each, sessionId="2") for each in said], name="2")

    drafted = handoff("draft", "--dry-run", replies)

    assert logs.OPEN_STEP in drafted.out
    assert "Passed over 1 newer session" in drafted.err
    assert "--session 2" not in drafted.err


def test_a_compressed_codex_log_is_found_once(handoff, home, shop):
    packed = logs.compressed_codex(home, shop)
    assert [each["log"] for each in handoff("draft", "--list", "--json").json["items"]] == [str(packed)]
    assert logs.OPEN_STEP in handoff("draft", "--dry-run", "--no-replies").out
    plain = logs.codex(home, shop)
    assert [each["log"] for each in handoff("draft", "--list", "--json").json["items"]] == [str(plain)]


@pytest.mark.parametrize("name", ["cursor-1", "cursor-1/cursor-1"])
def test_cursors_log_is_found_by_the_name_of_its_folder(handoff, home, shop, name):
    commit(shop, "prices.py")
    for folder in (shop.with_name(f"{shop.name}-2"), shop / "my_src"):
        folder.mkdir()
        log = logs.cursor(home, folder, name)
    assert [each["log"] for each in handoff("draft", "--list", "--json").json["items"]] == [str(log)]
    drafted = handoff("draft", "--from", "cursor", "--dry-run", "--replies", "--json").json
    facts = ("round to cents", "Never change", logs.OPEN_STEP, "my_src/cents.py", logs.TEST, "usage limit")
    assert [fact for fact in facts if fact not in drafted["brief"]] == []
    assert [noise for noise in ("REDACTED", "Sunday") if noise in drafted["brief"]] == []
    assert drafted["skipped"] == {}


def test_a_list_reads_only_the_start_of_older_logs(handoff, home, shop):
    steps = [row for _ in range(30) for row in logs.claude_call(shop, "Bash", {"command": "ls"})]
    later = logs.claude_row(shop, "user", "New task: rename the cart module to basket")
    for number in range(6):
        rows = [*logs.claude_rows(shop), *steps, later, *logs.claude_call(shop, "Write", {"file_path": "basket.py"})]
        logs.claude_code(home, shop, rows, name=f"claude-{number}")
    goals = [each["goal"] for each in handoff("draft", "--list", "--json").json["items"]]
    assert ["basket" in goal for goal in goals] == [True] * 5 + [False]
    assert "round to cents" in goals[-1]
