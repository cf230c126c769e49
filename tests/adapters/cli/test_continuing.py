import json
import os
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest

from handoff.adapters.cli import terminal
from handoff.adapters.harnesses.catalog import HARNESSES
from handoff.adapters.harnesses.launching import command_for
from tests.adapters.cli.test_drafting import commit, home, shop  # noqa: F401
from tests.support import harness_logs as logs

AWKWARD = 'Round "café" totals; $(touch ran) & `touch ran` %PATH%'


@pytest.fixture
def codex(shop, tmp_path, monkeypatch):  # noqa: F811
    """A program that notes its arguments, alone on the PATH with git. Returns a function that reads them."""
    import shutil

    commit(shop, "cents.py")
    (folder := tmp_path / "bin").mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    noted = tmp_path / "arguments.json"
    script = (
        f"import json, sys; json.dump(sys.argv[1:], open({str(noted)!r}, 'w')); sys.exit(7 * ('--bad' in sys.argv))"
    )
    (folder / "codex").write_text(f"#!{sys.executable}\n{script}\n")
    (folder / "codex").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("HANDOFF_CAPTURE_ASSISTANT", "false")
    return lambda: json.loads(noted.read_text()) if noted.exists() else None


@pytest.fixture
def typing(monkeypatch):
    def typing(*answers):
        left = iter(answers)
        monkeypatch.setattr(terminal, "can_ask", lambda: True)
        monkeypatch.setattr(terminal, "ask", lambda prompt: next(left))

    return typing


def create(handoff, goal, *options):
    return handoff("create", "--goal", goal, *options, "--json").json["code"]


def test_the_brief_is_one_argument_after_the_agents_own_options(handoff, codex, either_backend):
    code = create(handoff, AWKWARD)
    assert handoff("continue", "Codex", "--", "--model", "big").status == 0
    *options, prompt = codex()
    assert options == ["--model", "big", "--"]
    assert AWKWARD in prompt
    assert f"handoff resume {code}\n" in prompt
    assert not Path("ran").exists()


@pytest.mark.parametrize("worked", [False, True])
def test_the_log_of_a_session_that_it_started_is_offered_only_with_work_in_it(handoff, codex, worked):
    create(handoff, "Round the totals")
    handoff("continue")
    rows = [logs.claude_row(Path.cwd(), "user", codex()[-1])]
    if worked:
        rows += logs.claude_call(Path.cwd(), "Edit", {"file_path": str(Path.cwd() / "cents.py")})
    logs.claude_code(Path.home(), Path.cwd(), rows)
    again = handoff("continue")
    assert ("(log)" in again.err, again.status == 0) == (worked, not worked)


def test_a_log_becomes_a_draft_that_is_then_offered_in_its_place(handoff, codex):
    logs.claude_code(Path.home(), Path.cwd())
    assert "totals round to cents" in handoff("draft", "--list").out
    assert "totals round to cents" in handoff("draft", "--list", "--json").json["items"][0]["goal"]
    for _ in range(2):
        assert handoff("continue").status == 0
        assert logs.OPEN_STEP in codex()[-1]
    [saved] = handoff("list", "--json").json["items"]
    assert (saved["state"], saved["source_agent"]) == ("draft", "claude-code")


def test_the_person_picks_by_goal_branch_and_age(handoff, codex, typing):
    older = create(handoff, "Speed up refunds")
    create(handoff, "Rename the cart")
    log = logs.claude_code(Path.home(), Path.cwd())
    os.utime(log, (log.stat().st_mtime - 7300,) * 2)
    refused = handoff("continue")
    assert (refused.status, codex()) == (1, None)
    assert "--work" in refused.err
    assert [line.split()[-4:] for line in refused.err.splitlines() if older in line] == [
        ["0m", "Speed", "up", "refunds"]
    ]
    assert " cents " in next(line for line in refused.err.splitlines() if older in line)
    assert " 2h " in next(line for line in refused.err.splitlines() if "(log)" in line)
    assert " rounding " in next(line for line in refused.err.splitlines() if "(log)" in line)
    typing("")
    assert (handoff("continue").status, codex()) == (1, None)
    typing("9", "2")
    assert handoff("continue").status == 0
    assert "Speed up refunds" in codex()[-1]


def test_more_are_offered_than_a_session_is_told_of(handoff, codex, tmp_path, monkeypatch):
    monkeypatch.setenv("HANDOFF_PROJECT", "all-my-work")
    subprocess.run(["git", "init", "-q", tmp_path / "garden"], check=True)
    with chdir(tmp_path / "garden"):
        elsewhere = create(handoff, "Water the beans")
    codes = [create(handoff, f"Speed up step {number}") for number in range(9)]
    offered = handoff("continue").err
    assert [offered.count(code) for code in codes] == [1] * 9
    assert elsewhere not in offered


def test_someone_elses_is_shown_and_confirmed_first(handoff, codex, typing, monkeypatch):
    tokens = [
        handoff("token", "create", "--subject", name, "--project", "shop", "--role", "writer").out.strip()
        for name in ("ben", "ana")
    ]
    monkeypatch.setenv("HANDOFF_PROJECT", "shop")
    monkeypatch.setenv("HANDOFF_TOKEN", tokens[0])
    create(handoff, "Speed up refunds", "--next", "Drop the index")
    monkeypatch.setenv("HANDOFF_TOKEN", tokens[1])
    refused = handoff("continue")
    assert (refused.status, codex()) == (1, None)
    assert all(said in refused.err for said in ("Drop the index", "saved by ben", "--yes"))
    typing("n", "y")
    assert (handoff("continue").status, codex()) == (1, None)
    assert handoff("continue").status == 0
    assert "Drop the index" in codex()[-1]


@pytest.mark.parametrize(("holder", "forced"), [("codex", True), ("claude-code", False)])
def test_force_is_confirmed_and_used_only_where_it_is_needed(handoff, codex, holder, forced):
    code = create(handoff, "Speed up refunds")
    handoff("resume", code, "--agent", holder)
    assert handoff("continue", "--work", code).status == int(forced)
    assert handoff("continue", "--work", code, "--yes").status == 0
    assert (f"resume {code} --force" in codex()[-1]) == forced


def test_an_agent_that_fails_or_cannot_start_leaves_the_work_waiting(handoff, codex, tmp_path):
    code = create(handoff, "Speed up refunds")
    assert handoff("continue", "--", "--bad").status == 7
    (tmp_path / "bin/codex").write_text("#!/no/such/node\n")
    assert "could not be started" in handoff("continue").err
    assert handoff("get", code, "--json").json["state"] == "open"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["claude"], "Claude Code is not installed: claude is not on the PATH. Installed: codex."),
        (["emacs"], "emacs is not a harness that Handoff knows. Installed: codex."),
        ([], "No handoff, draft or session log"),
        (["--session", "nope"], "There is no session nope"),
    ],
)
def test_bad_input_names_its_cause(handoff, codex, words, cause):
    refused = handoff("continue", *words)
    assert (refused.status, codex()) == (1, None)
    assert cause in refused.err


@pytest.mark.parametrize(
    ("program", "prompt", "whole"),
    [
        ("codex.exe", AWKWARD, True),
        ("codex.CMD", AWKWARD, False),
        ("codex.bat", AWKWARD, False),
        ("codex", "😀" * 15_000, True),
        ("codex", "😀" * 17_000, False),
        ("codex", '"' * 17_000, False),
    ],
    ids=range(6),
)
def test_a_batch_file_or_a_long_command_gets_the_plain_prompt(program, prompt, whole):
    assert command_for(HARNESSES["codex"], Path(program), [], prompt, "plain")[-1] == (prompt if whole else "plain")
