import json
import random
import sqlite3
from contextlib import closing

import pytest

from handoff.adapters.harnesses.hooks.policy import policy_of
from handoff.adapters.harnesses.logs import drafts, finding
from handoff.adapters.harnesses.logs.records import LONGEST_RECORD, Tally
from handoff.gateway.base.settings import load_settings
from tests.support import harness_logs as logs

LINE_LOGS = [
    logs.claude_code,
    logs.codex,
    logs.codex_with_plain_tools,
    logs.early_codex,
    logs.earlier_codex,
    logs.gemini,
    logs.copilot,
]
TEXT_LOGS = [*LINE_LOGS, logs.gemini_as_one_document]


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "café shop/.git").mkdir(parents=True)
    return tmp_path / "café shop"


def read(log, root, with_replies=False):
    policy = policy_of(load_settings(capture_assistant=with_replies))
    tally = Tally()
    return [*drafts.observations(finding.sessions_in(log, root, None)[0], tally, policy)], dict(tally.skipped)


@pytest.mark.parametrize("harness", [*TEXT_LOGS, logs.opencode, logs.compressed_codex])
def test_every_format_tells_the_same_story_with_paths_from_the_top(harness, tmp_path, shop):
    seen, skipped = read(harness(tmp_path, shop / "src"), shop, with_replies=True)
    steps = (one for one in seen if one.kind != "stop" and not (one.kind == "edit" and one.failed))
    prompt, plan, edit, command, reply = steps
    assert (prompt.kind, prompt.text) == ("prompt", logs.REQUEST)
    assert [(item.text, item.status) for item in plan.plan] == [
        ("Find the fault", "completed"),
        (logs.OPEN_STEP, "pending"),
    ]
    assert (edit.kind, edit.paths) == ("edit", ["src/cents.py"])
    assert (command.command, command.failed, command.text) == (logs.TEST, True, logs.FAILURE)
    assert (reply.kind, reply.text) == ("assistant", logs.REPLY)
    assert skipped == {}


def test_replies_are_left_out_unless_asked_for_and_ids_outlast_growth(tmp_path, shop):
    rows = logs.claude_rows(shop)
    early, _ = read(logs.claude_code(tmp_path, shop, rows[:5]), shop)
    whole, _ = read(logs.claude_code(tmp_path, shop, rows), shop)
    assert whole[:2] == early
    assert len({one.observation_id for one in whole}) == len(whole)
    assert "assistant" not in {one.kind for one in whole}


@pytest.mark.parametrize("harness", [logs.claude_code, logs.codex, logs.early_codex, logs.gemini, logs.copilot])
def test_bad_records_are_skipped_and_counted(harness, tmp_path, shop):
    log = harness(tmp_path, shop)
    expected, _ = read(log, shop)
    first, *rest = log.read_bytes().splitlines(keepends=True)
    bad = [b'{"type": "hologram"}\n', b"[1]\n", b"\n", b"\xff\x01\n", b'{"a": "' + b"a " * LONGEST_RECORD + b'"}\n']
    log.write_bytes(b"".join([first, *bad, *rest, b'{"type": "us']))
    assert read(log, shop) == (expected, {"unknown": 2, "truncated": 2, "huge": 1})


def test_a_copilot_log_without_its_database_loses_only_the_plan(tmp_path, shop):
    log = logs.copilot(tmp_path, shop)
    log.with_name("session.db").unlink()
    assert [one.kind for one in read(log, shop)[0]] == ["prompt", "tool", "edit", "command", "stop"]
    assert [*log.parent.iterdir()] == [log]


def test_a_codex_item_of_a_new_kind_is_counted(tmp_path, shop):
    log = logs.codex(tmp_path, shop)
    log.write_bytes(log.read_bytes().replace(b"FileChange", b"Hologram").replace(b'"message"', b'"hologram"'))
    assert read(log, shop)[1] == {"unknown": 3}


def test_a_document_that_was_cut_short_keeps_its_whole_messages(tmp_path, shop):
    log = logs.gemini_as_one_document(tmp_path, shop)
    log.write_text(log.read_text().partition("run_shell_command")[0])
    seen, skipped = read(log, shop)
    assert ([one.kind for one in seen], skipped) == (["prompt", "plan", "edit"], {"truncated": 1})


@pytest.mark.parametrize("harness", TEXT_LOGS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_log_that_was_saved_again_on_windows_reads_the_same(harness, encoding, tmp_path, shop):
    log = harness(tmp_path, shop)
    expected = read(log, shop)
    log.write_bytes(log.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    assert read(log, shop) == expected


def test_a_prompt_survives_its_screenshot_and_half_an_emoji(tmp_path, shop):
    content = [{"type": "image", "source": {"data": "iVBO/+w0" * 600_000}}, {"type": "text", "text": "Fix this \ud83d"}]
    log = tmp_path / "log.jsonl"
    log.write_text(json.dumps(logs.claude_row(shop, "user", content)))
    (prompt,), skipped = read(log, shop)
    assert (prompt.text, skipped) == ("Fix this \ufffd", {})


def test_a_finished_turn_and_a_usage_limit_are_told_apart(tmp_path, shop):
    finished = logs.claude_row(shop, "assistant", "", message={"content": "Done.", "stop_reason": "end_turn"})
    limited = logs.claude_row(shop, "assistant", "Usage limit reached", isApiErrorMessage=True)
    seen, _ = read(logs.claude_code(tmp_path, shop, [finished, limited]), shop)
    assert [(one.kind, one.failed, one.text) for one in seen] == [
        ("stop", None, ""),
        ("stop", True, "Usage limit reached"),
    ]


def test_a_command_that_never_ended_is_told_without_a_result(tmp_path, shop):
    seen, _ = read(logs.claude_code(tmp_path, shop, logs.claude_rows(shop)[:-2]), shop)
    assert (seen[-1].command, seen[-1].failed) == (logs.TEST, None)


@pytest.mark.parametrize("harness", LINE_LOGS)
def test_a_field_of_any_other_type_loses_no_more_than_its_record(harness, tmp_path, shop):
    chance = random.Random(5)

    def spoiled(value):
        if chance.random() < 0.12:
            return chance.choice([None, 7, 1e300, True, "", "x", [], [None], {}, {"type": []}])
        if isinstance(value, dict):
            return {name: spoiled(item) for name, item in value.items()}
        return [*map(spoiled, value)] if isinstance(value, list) else value

    log = harness(tmp_path, shop)
    rows = [*map(json.loads, log.read_text("utf-8").splitlines())]
    expected, _ = read(log, shop)
    seen, _ = read(logs.write(log, rows + [spoiled(row) for row in rows * 150]), shop)
    assert seen[: len(expected)] == expected


def test_opencodes_database_is_left_as_it_was(tmp_path, shop):
    log = logs.opencode(tmp_path, shop)
    before = log.read_bytes()
    read(log, shop)
    assert ([*log.parent.iterdir()], log.read_bytes()) == ([log], before)


def test_opencodes_database_is_read_while_opencode_writes(tmp_path, shop):
    log = logs.opencode(tmp_path, shop)
    with closing(sqlite3.connect(log)) as running:
        parts = [("q1", '{"type": "text", "text": "Saved"}'), ("q2", '{"type'), ("q3", "x" * (LONGEST_RECORD + 1))]
        running.executemany("INSERT INTO part VALUES (?, 'm1', ?)", parts)
        running.commit()
        running.execute("""INSERT INTO part VALUES ('q4', 'm1', '{"type": "text", "text": "Not yet"}')""")
        seen, skipped = read(log, shop)
    assert [one.text for one in seen if one.kind == "prompt"] == [logs.REQUEST, "Saved"]
    assert skipped == {"truncated": 1, "huge": 1}


def test_a_command_that_writes_outside_the_project_is_no_edit(tmp_path, shop):
    rows = [
        row
        for path in ("/tmp/a.py", "../a.py")
        for row in logs.claude_call(shop / "src", "Bash", {"command": f"ls > {path}"})
    ]
    seen, _ = read(logs.claude_code(tmp_path, shop, rows), shop)
    assert [(one.kind, one.paths) for one in seen] == [("command", []), ("edit", ["a.py"])]


def test_a_subagents_rows_in_its_parents_log_are_read_as_its_own(tmp_path, shop):
    its_rows = [logs.claude_row(shop, "user", "Tidy up"), *logs.claude_call(shop, "Edit", {"file_path": "a.py"})]
    rows = [logs.claude_row(shop, "user", "Go"), *({"type": "progress", "data": {"message": row}} for row in its_rows)]
    seen, _ = read(logs.claude_code(tmp_path, shop, rows), shop)
    assert [(one.kind, one.by_subagent) for one in seen] == [("prompt", False), ("prompt", True), ("edit", True)]
