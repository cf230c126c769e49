"""The checks that hold the architecture each fail on a planted fault."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from sqlmodel import SQLModel

from handoff.gateway import registry
from handoff.gateway.admin.table_list import DERIVED_TABLES, tables_to_back_up
from handoff.gateway.engine.handlers import DUE_RULES
from handoff.gateway.handoffs.fields import FIELDS
from handoff.gateway.handoffs.packet import Packet

ROOT = Path(__file__).parents[1]
HANDLER = """
from handoff.gateway.engine.call import Call
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs.api import GET, GetRequest, Handoff, Receipt, SearchRequest

@handles(GET)
def right(call: Call, request: GetRequest) -> Handoff: raise NotImplementedError
@handles(GET)
def wrong_reply(call: Call, request: GetRequest) -> Receipt: raise NotImplementedError
@handles(GET)
def wrong_request(call: Call, request: SearchRequest) -> Handoff: raise NotImplementedError
"""
# Each family in a process of its own, or what another had imported would hide a missing line in the registry.
UNBOUND = """
import os
from handoff.gateway import registry
from handoff.gateway.engine.handlers import HANDLERS, ORCHESTRATORS
from handoff.gateway.base.operation import Operation

for api, load in list(registry._families()):
    if os.fork() == 0:
        load()
        for each in vars(api).values():
            if isinstance(each, Operation) and (each in HANDLERS) == (each in ORCHESTRATORS):
                print(each.name, flush=True)
        os._exit(0)
    assert os.wait()[1] == 0
"""


def run(*command, cwd=ROOT):
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def test_the_registry_loads_one_handler_for_every_operation():
    done = run(sys.executable, "-c", UNBOUND)
    assert (done.stdout.split(), done.stderr) == ([], "")
    names = [operation.name for operation in registry.all_operations()]
    assert len(names) == len(set(names))


def test_every_due_time_rule_is_listed():
    for _, load in registry._families():
        load()
    assert DUE_RULES.keys() == registry.DUE_TABLES.keys()


def test_every_table_is_listed():
    assert set(SQLModel.metadata.tables) <= {*(table.name for table in tables_to_back_up()), *DERIVED_TABLES}


def test_every_list_of_a_packet_has_its_row():
    assert {name for name, value in Packet() if value == []} == FIELDS.keys()


@pytest.mark.slow
def test_mypy_refuses_a_handler_of_the_wrong_type(tmp_path):
    (planted := tmp_path / "planted.py").write_text(HANDLER)
    report = run(sys.executable, "-m", "mypy", planted).stdout
    assert [line.split(":")[1] for line in report.splitlines() if ": error:" in line] == ["8", "10"], report


@pytest.mark.slow
def test_the_import_rules_refuse_an_upward_import_a_cycle_and_a_look_inside(tmp_path):
    shutil.copytree(ROOT / "src/handoff", tmp_path / "handoff", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "conformance", tmp_path / "conformance")
    for module, imported in {
        "gateway/engine/feed": "gateway.memory.api",
        "gateway/memory/statuses": "gateway.memory.forget",
        "adapters/mcp/tools": "gateway.actions.create",
    }.items():
        with (tmp_path / f"handoff/{module}.py").open("a") as file:
            file.write(f"\ndef planted():\n    import handoff.{imported}\n")
    linter = Path(sys.executable).with_name("lint-imports")
    report = run(linter, "--config", ROOT / "pyproject.toml", "--no-cache", cwd=tmp_path).stdout
    for rule in ("only those below it", "inside a function", "not its handlers"):
        assert f"{rule} BROKEN" in " ".join(report.split())
