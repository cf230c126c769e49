import os
import re
import socket
import subprocess

import pytest

from tests.support.servers import HANDOFF


@pytest.fixture
def unused_url():
    """A socket that the demo must never connect to."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_the_demo_tells_the_whole_story_and_leaves_the_users_setup_alone(tmp_path, unused_url):
    environment = {name: value for name, value in os.environ.items() if name.lower() != "no_proxy"} | {
        "HANDOFF_HOME": str(tmp_path / "home"),
        "HANDOFF_URL": unused_url,
        "HANDOFF_PUBLIC_URL": unused_url,
        "HANDOFF_AGENT": "someone-else",
        "HANDOFF_MAX_PACKET_BYTES": "1",
        "http_proxy": unused_url,
        "all_proxy": unused_url,
        "TMPDIR": str(tmp_path),
    }

    done = subprocess.run([*HANDOFF, "demo"], env=environment, capture_output=True, text=True, timeout=120)

    assert (done.returncode, done.stderr) == (0, "")
    story, _, trail = done.stdout.partition("Audit trail")
    assert re.findall(r"A2A  stream: (.*)", story) == [
        "submitted",
        "working",
        "input-required: The cookie does expire at midnight. May I change its lifetime?",
        "working",
        "artifact result: The cookie now lasts 24 hours from sign-in. 100 runs in a row pass.",
        "completed",
    ]
    assert "Do not touch the billing tables." in story
    assert "answer from planner: Yes: make it 24 hours from sign-in." in story
    assert [event for event in re.findall(r"(\w+ for \w+) +(a2a|mcp) +(\w+)", trail) if event[2] != "read"] == [
        ("planner for ana", "a2a", "create"),
        ("coder for ben", "mcp", "resume"),
        ("coder for ben", "mcp", "ask"),
        ("planner for ana", "a2a", "answer"),
        ("coder for ben", "mcp", "complete"),
    ]
    assert re.findall(r"HTTP agent_call: (.*)", trail) == [
        "open: Delivery to translator failed. It cannot be reached. It will be tried again.",
        "completed: Votre session dure 24 heures.",
    ]
    assert list(tmp_path.iterdir()) == []
