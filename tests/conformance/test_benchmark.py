"""The benchmark's instruments. Nothing here depends on how long anything takes."""

import asyncio
import time

import pytest

from conformance.benchmark.commits import commit_times
from conformance.benchmark.load import Connection
from conformance.benchmark.report import compare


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
