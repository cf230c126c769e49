import os
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest

from conformance.scenarios import main, run
from conformance.stories import SCENARIOS
from handoff.gateway.handoffs import records, rights

DOORS = ("http", "mcp", "a2a", "cli")


def test_every_scenario_passes_for_every_pair_of_doors(database, served):
    finished = subprocess.run(
        [sys.executable, "-m", "conformance.scenarios", served.url],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"HANDOFF_TOKEN": served.token("owner", role="admin")},
        capture_output=True,
        text=True,
    )

    assert (finished.returncode, finished.stderr) == (0, ""), finished.stdout
    *lines, total = finished.stdout.splitlines()
    cases = product(DOORS, DOORS, SCENARIOS)
    assert [line.split() for line in lines] == [["ok", one, "->", other, story.__name__] for one, other, story in cases]
    assert total == "80 of 80 passed"


def test_it_fails_a_gateway_that_does_not_fence(served, monkeypatch, capsys):
    monkeypatch.setattr(rights, "is_holder", lambda call, row, lease: bool(lease))
    monkeypatch.setenv("HANDOFF_TOKEN", served.token("owner", role="admin"))

    assert main([served.url, "--doors", "mcp", "a2a"]) == 1

    failures = [line for line in capsys.readouterr().out.splitlines() if line.startswith("FAIL")]
    assert len(failures) == 4
    assert all("fence  the former holder's result: expected the refusal lease_lost" in line for line in failures)


async def test_it_fails_a_gateway_that_loses_the_first_sender(served, monkeypatch):
    monkeypatch.setattr(records, "chain_end", lambda call, row: row)
    monkeypatch.setattr(records, "latest", lambda call, row: row)

    outcomes = await run(served.url, served.token("owner", role="admin"), ["http", "a2a"])

    assert [outcome.scenario for outcome in outcomes if outcome.failure] == ["pass_on_twice"] * 4


def test_it_says_why_it_cannot_start(served, monkeypatch, capsys):
    with pytest.raises(SystemExit, match="2"):
        main([served.url])
    assert "set HANDOFF_TOKEN" in capsys.readouterr().err

    monkeypatch.setenv("HANDOFF_TOKEN", served.token("ana", role="admin"))
    assert main([served.url]) == 2
    assert "Only the gateway's owner deals with the tokens" in capsys.readouterr().err

    served.close()
    assert main([served.url]) == 2
    assert "Check the URL" in capsys.readouterr().err
