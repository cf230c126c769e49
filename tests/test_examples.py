"""Runs the programs in examples/ as a user would. Only their ports differ."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from conformance.benchmark.processes import free_port
from tests.support.programs import isolated, python_in

EXAMPLES = Path(__file__).parents[1] / "examples"


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def test_the_readmes_commands_print_what_it_says(tmp_path):
    readme = (EXAMPLES / "README.md").read_text()
    commands, promised = re.search(r"```sh\n(.*?)```\s+This prints `(.*?)`", readme, re.DOTALL).groups()
    copy, ports = shutil.copytree(EXAMPLES, tmp_path / "examples"), {"9000": free_port(), "8470": free_port()}
    for file in (*copy.glob("*.py"), copy / "team.toml"):
        file.write_text(re.sub("|".join(ports), lambda found: str(ports[found[0]]), file.read_text()))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "TMPDIR": str(tmp_path), "HANDOFF_PORT": str(ports["8470"])}

    with (
        (tmp_path / "output").open("w") as output,
        running(["sh", "-ec", commands], cwd=tmp_path, env=environment, stdout=output, stderr=output) as shell,
    ):
        status = shell.wait(180)
    printed = (tmp_path / "output").read_text()
    assert status == 0 and promised in printed and "Traceback" not in printed, printed


def test_the_strands_agent_answers_through_the_gateway_with_no_key(serve, tmp_path):
    port = free_port()
    ana = serve(allowed_outbound=("127.0.0.1",), retry_delay=0.05).client("ana", role="admin")
    with running([python_in("a2a-0.3"), EXAMPLES / "strands_agent.py", "--port", str(port)], **isolated(tmp_path)):
        ana.agent_add("linguist", card_url=f"http://127.0.0.1:{port}")
        first = ana.agent_call("linguist", "otters swim upstream daily", wait=120)
        second = ana.agent_call("linguist", "so do beavers", conversation=first.conversation, wait=120)
    assert (first.answer, second.answer) == ("The longest word is upstream.", "The longest word is beavers.")
