"""The benchmark's instruments. Nothing here depends on how long anything takes."""

import asyncio
import json
import re
import sqlite3
import sys
import time
from contextlib import closing

import pytest

from conformance.benchmark import echo_agent, processes, queue, relay, stalls
from conformance.benchmark.commits import commit_count, commit_times
from conformance.benchmark.load import Connection
from conformance.benchmark.report import Effort, compare


def test_a_ratio_is_taken_within_each_round(capsys):
    compare("Sends", {"ours": [2, 30, 40], "theirs": [1, 10, 80]})

    assert "ours / this: 2.00 (0.50 to 3.00)" in capsys.readouterr().out


async def test_a_refusal_ends_the_run_instead_of_counting(served):
    async with Connection(f"{served.url}/memory/handoffs", {}) as stranger:
        with pytest.raises(RuntimeError, match="401"):
            await stranger.post(b'{"goal": "Ship"}', b"handoff_id")


async def test_a_commit_is_heard(database, served):
    ana = served.client("ana")
    with commit_times(served.settings.home, database or "") as commits:
        asked = time.time()
        ana.create(goal="Ship")
        assert await asyncio.wait_for(commits.get(), 60) > asked


def test_commits_are_counted_across_a_checkpoint_and_reads_are_not(tmp_path):
    with closing(sqlite3.connect(tmp_path / "handoff.db", isolation_level=None)) as store:
        store.executescript("PRAGMA journal_mode = WAL; CREATE TABLE notes (text)")
        before = commit_count(tmp_path)
        store.executescript("""
            BEGIN; INSERT INTO notes VALUES (1); INSERT INTO notes VALUES (2); COMMIT;
            PRAGMA wal_checkpoint(TRUNCATE);
            SELECT * FROM notes;
            INSERT INTO notes VALUES (3);
        """)
        assert commit_count(tmp_path) - before == 2


async def test_the_echo_agents_stream_passes_the_check():
    with processes.server(sys.executable, "-m", "conformance.benchmark.echo_agent", "{port}") as agent:
        assert await relay.stream_seconds(relay.Way(f"{agent.url}/", {}), 300) > 0


@pytest.mark.parametrize(
    ("planted", "complaint"),
    [
        ("task 1 3 completed", "Chunk 2 .* was 'word 3 '"),
        ("task 1 2 completed", "Chunk 3 .* was None"),
        ("task 2 1 3 completed", "Chunk 1 .* was 'word 2 '"),
        ("task 1 2 3 3 completed", "Chunk 4 .* was 'word 3 '"),
        ("task 1 2 3", "did not complete"),
        ("task 1 2 3 failed", "did not complete"),
        ("", "did not complete"),
        ("task 1 2 completed 3", "was answered with"),
        ("task 1 2 3 error completed", "was answered with"),
    ],
)
def test_a_bad_stream_ends_the_run_instead_of_counting(planted, complaint):
    events = echo_agent.events(echo_agent.completed_task({"parts": [{"text": "count to 3"}]}))
    answers = {name: {"result": next(events)} for name in ("task", "1", "2", "3", "completed")}
    answers["failed"] = {"result": {"statusUpdate": {"status": {"state": "TASK_STATE_FAILED"}}}}
    answers["error"] = {"error": {"code": -32603, "message": "Internal error"}}

    def check(names):
        relay.check("count to 3", [json.dumps(answers[name]).encode() for name in names.split()])

    check("task 1 2 3 completed")
    with pytest.raises(RuntimeError, match=complaint):
        check(planted)


def test_jobs_are_measured_and_a_wrong_result_ends_the_run(postgresql, monkeypatch):
    with queue.handoff(postgresql.new_database()) as handoff:
        assert queue.measure(handoff, range(20))[1].keys() == {"sender", "worker", "gateway", "PostgreSQL"}
        monkeypatch.setattr(queue, "RESULT", "Another")
        with pytest.raises(RuntimeError, match="Job 20 ended as"):
            queue.measure(handoff, range(20, 22))


def test_the_stalls_part_reports_each_refusal_and_that_the_server_is_up(capsys):
    stalls.run(Effort(1, 1, 1), {title: row for title, row in stalls.ROWS.items() if "2,000,000" in title})
    shown = capsys.readouterr().out
    assert re.findall(r"refused, (\w+)", shown) == ["max_values", "max_values", "max_parts"]
    assert "The server stayed up." in shown
