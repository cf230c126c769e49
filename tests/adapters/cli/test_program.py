import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import click
import pytest

from conformance.benchmark.processes import free_port
from handoff.adapters.cli.program import program
from handoff.gateway.registry import OPERATIONS


def commands(group=program, prefix=""):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix}{name} ")
        else:
            yield prefix + name, command


@pytest.mark.parametrize("operation", OPERATIONS)
def test_every_operation_has_a_command(operation, handoff):
    words = {
        "peek": "resume --peek",
        "apply_export": "apply --export",
        "audit": "audit list",
        "agent_get": "agent show",
        "approval_get": "approval show",
        "offboard": "admin offboard",
        "continuity_bootstrap": "memory bootstrap",
        "memory_resolve_conflict": "memory resolve",
    }.get(operation, operation.replace("_", " "))
    assert words.partition(" --")[0] in dict(commands())
    assert handoff(*words.split(), "--help").status == 0


def test_every_command_takes_the_shared_options():
    for words, command in commands():
        options = {name for parameter in command.params for name in parameter.opts}
        assert {"--json", "--project"} <= options, words


def imported_by(*words):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "handoff.adapters.cli", *words], capture_output=True
    )
    return {line.rpartition("|")[2].strip() for line in run.stderr.decode().splitlines()}


def test_a_command_imports_only_what_it_needs(monkeypatch):
    for_help = imported_by("--help")
    assert "click" in for_help
    assert not for_help & {"pydantic", "asyncio", "httpx", "sqlalchemy", "opentelemetry"}
    assert not imported_by("list") & {"a2a", "mcp", "starlette", "uvicorn", "httpx", "markdown_it"}
    monkeypatch.setenv("HANDOFF_URL", f"http://127.0.0.1:{free_port()}")
    assert not imported_by("list") & {"a2a", "mcp", "starlette", "sqlalchemy"}


def test_the_version(handoff):
    assert handoff("--version") == (0, f"handoff {version('handoff-gateway')}\n", "")


@pytest.mark.parametrize(
    ("words", "status", "code", "cause"),
    [
        (["resmue"], 2, "invalid_input", "resume"),
        (["get"], 2, "invalid_input", "REF"),
        (["resume", "--budget", "lots"], 2, "invalid_input", "--budget"),
        (["create", "missing.md"], 2, "invalid_input", "missing.md cannot be read"),
        (["create", "."], 2, "invalid_input", "directory"),
        (["update", "x"], 2, "invalid_input", "Say what to change"),
        (["attach", "x"], 2, "invalid_input", "Name the files"),
        (["complete", "x", "Done", "--result", "Done"], 2, "invalid_input", "twice"),
        (["create", "broken.json"], 1, "invalid_input", "line 2"),
        (["create", "huge.md"], 1, "too_large", "max_request_bytes"),
        (["create", "--goal", " "], 1, "invalid_input", "goal"),
        (["create", "--goal", "caf\udce9"], 1, "invalid_input", "goal"),
        (["resume", "--budget", "5"], 1, "invalid_input", "200"),
        (["list", "--state", "asleep"], 1, "invalid_input", "'open'"),
        (["get", "nothing"], 1, "not_found", "No handoff"),
    ],
)
def test_a_failure_names_its_cause_to_people_and_to_programs(handoff, words, status, code, cause):
    Path("broken.json").write_text('{"goal":\n oops}')
    Path("huge.md").write_bytes(b"x" * (4 * 1024 * 1024 + 1))
    for_people, for_programs = handoff(*words), handoff(*words, "--json")
    assert (for_people.status, for_people.out) == (status, "")
    assert for_people.err.startswith(code) and cause in for_people.err
    assert (for_programs.status, for_programs.err, for_programs.json["code"]) == (status, "", code)
    assert cause in for_programs.json["detail"]


def test_a_gateway_that_is_down_is_not_mistaken_for_an_empty_one(handoff, monkeypatch):
    monkeypatch.setenv("HANDOFF_URL", f"http://127.0.0.1:{free_port()}")
    refused = handoff("list", "--json")
    assert (refused.status, refused.json["code"]) == (1, "unavailable")
