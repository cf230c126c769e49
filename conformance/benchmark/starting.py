"""How long the command and the stdio server take to start, beside the least that each could take."""

import json
import subprocess
import sys
import tempfile
import time

from conformance.benchmark.processes import HANDOFF, clean_environment
from conformance.benchmark.report import Effort, compare, in_rounds

_EMPTY_SERVER = "from mcp.server import MCPServer; MCPServer('empty').run()"
_CLIENT = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
_TO_THE_TOOLS = (
    {"id": 1, "method": "initialize", "params": _CLIENT},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
)


def run(effort: Effort) -> None:
    with tempfile.TemporaryDirectory() as home:
        environment = clean_environment(HANDOFF_HOME=home)

        def to_exit(*command: str) -> float:
            began = time.perf_counter()
            subprocess.run(command, cwd=home, env=environment, capture_output=True, check=True)
            return 1000 * (time.perf_counter() - began)

        def to_tools(*command: str) -> float:
            began, pipe = time.perf_counter(), subprocess.PIPE
            with subprocess.Popen(command, cwd=home, env=environment, stdin=pipe, stdout=pipe, text=True) as server:
                assert server.stdin and server.stdout
                for message in _TO_THE_TOOLS:
                    print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
                    reply = server.stdout.readline() if "id" in message else ""
                if "tools" not in json.loads(reply)["result"]:
                    raise RuntimeError(f"{command} answered {reply}")
                return 1000 * (time.perf_counter() - began)

        def each_once() -> dict[str, float]:
            to_exit(HANDOFF, "create", "--yes", "--goal", "Fix the flaky login test")
            return {
                "handoff --help": to_exit(HANDOFF, "--help"),
                "bare Python": to_exit(sys.executable, "-c", "pass"),
                "handoff resume": to_exit(HANDOFF, "resume"),
                "import sqlmodel": to_exit(sys.executable, "-c", "import sqlmodel"),
                "handoff mcp, to tools/list": to_tools(HANDOFF, "mcp"),
                "an empty server on the same SDK": to_tools(sys.executable, "-c", _EMPTY_SERVER),
            }

        figures = in_rounds(effort, each_once)
    names = list(figures)
    for ours, least in zip(names[::2], names[1::2], strict=True):
        compare(f"{ours}, ms", {ours: figures[ours], least: figures[least]})
