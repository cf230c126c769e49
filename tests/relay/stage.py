"""An agent's process behind a wiretap, and the two routes to it."""

import socket
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from tests.relay import scenarios
from tests.relay.bindings import JsonRpc, Legacy, Rest
from tests.relay.comparing import comparable, differences
from tests.relay.conversation import Conversation
from tests.relay.model import Model
from tests.relay.wiretap import Wiretap
from tests.support.programs import isolated, node_script, python_in

CARD = "/.well-known/agent-card.json"
NO_TELEMETRY = {
    "OTEL_SDK_DISABLED": "true",
    "DO_NOT_TRACK": "1",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_DISABLE_VERSION_CHECK": "true",
    "CREWAI_TRACING_ENABLED": "false",
}


@dataclass
class Kind:
    """`environment` is a folder of tests/programs/, or None for this one.

    The last fields are its habits when called direct: whether it recalls a context's earlier turns, whether a blocking
    send waits, its state while the model is silent, and the interrupted state in which it leaves a stream open.
    """

    script: str
    environment: str | None
    scenarios: list
    arguments: list = field(default_factory=list)
    binding: type = JsonRpc
    remembers: bool = True
    blocks: bool = True
    stalls_in: str = "WORKING"
    streams_on_in: str | None = None
    ends_cancelled_streams: bool = True

    def command(self, scratch):
        script = Path(__file__).parent / "agents" / self.script
        if self.environment == "node":
            return node_script(script, scratch)
        return [python_in(self.environment) if self.environment else sys.executable, script, *self.arguments]


_BARE, _MOST = scenarios.FOR_BARE_SDKS, scenarios.FOR_MOST_AGENTS
KINDS = {
    "python": Kind("python_1.py", None, _BARE, ["JSONRPC/1.0", "JSONRPC/0.3"]),
    "python-rest": Kind("python_1.py", None, _BARE, ["HTTP+JSON/1.0"], binding=Rest),
    "python-0.3": Kind("python_0_3.py", "a2a-0.3", _BARE, binding=Legacy, ends_cancelled_streams=False),
    "javascript": Kind(
        "javascript.mjs", "node", [*_BARE, scenarios.follow_up_during_a_stream], streams_on_in="AUTH_REQUIRED"
    ),
    "adk": Kind("adk_agent.py", "frameworks", [*_MOST, scenarios.adk_long_running_tool, scenarios.adk_credential]),
    "strands": Kind(
        "strands_agent.py", "a2a-0.3", [*_MOST, scenarios.strands_interrupt], binding=Legacy, stalls_in="SUBMITTED"
    ),
    "ag2": Kind("ag2_agent.py", "frameworks", [*_MOST, scenarios.ag2_client_tool], remembers=False),
    "pydantic-ai": Kind(
        "pydantic_ai_agent.py", "frameworks", [*scenarios.FOR_EVERY_AGENT, scenarios.fasta2a_failure], blocks=False
    ),
}


class Agent(ExitStack):
    def __init__(self, kind, scratch):
        super().__init__()
        self.kind = kind
        command = kind.command(scratch)
        with ExitStack() as starting, socket.create_server(("127.0.0.1", 0)) as listening:
            self.model = starting.enter_context(Model())
            self.tap = starting.enter_context(Wiretap(f"http://127.0.0.1:{listening.getsockname()[1]}"))
            self.url = self.tap.url
            variables = NO_TELEMETRY | {"URL": self.url, "MODEL_URL": self.model.url, "SOCKET": str(listening.fileno())}
            process = subprocess.Popen(command, pass_fds=[listening.fileno()], **isolated(scratch, **variables))
            starting.enter_context(process)
            starting.callback(process.kill)
            listening.close()
            self.tap.http.get(self.tap.target + CARD).raise_for_status()
            self.push(starting.pop_all())

    def hold(self, scenario, binding, streaming, settles=False):
        """All that both parties saw of one conversation."""
        self.tap.exchanges.clear()
        self.model.stalled.clear()
        caller = Conversation(binding, self, streaming, settles)
        try:
            scenario(caller)
            failure = None
        except Exception as error:  # Reported with the other differences, so that one run shows them all.
            failure = f"{error!r:.600}"
        said = self.tap.said()
        return {
            "failure": failure,
            "agent": comparable(self.tap.calls(), said),
            "caller": comparable(caller.record, said),
        }

    def compare(self, direct, relayed, only=None):
        """Every difference between the two routes, one to a line."""
        found = []
        for scenario in only or self.kind.scenarios:
            for streaming in [False] if scenario in scenarios.IN_ONE_MODE else [False, True]:
                name = scenario.__name__ + (" (streaming)" if streaming else "")
                expected = self.hold(scenario, direct, streaming, settles=not self.kind.blocks)
                assert not expected["failure"], f"{name} fails without the gateway: {expected['failure']}"
                found += differences(expected, self.hold(scenario, relayed, streaming), name)
        return found
