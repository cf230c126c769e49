"""The one question about the assistant's own words, on a real terminal."""

import json
import tomllib

import pytest

from tests.adapters.cli.test_drafting import home, shop  # noqa: F401
from tests.adapters.cli.test_terminal import at_a_terminal
from tests.support import harness_logs as logs

QUESTION = "Keep the assistant's own words?"
SETUP, DRAFT = ("setup", "claude-code"), ("draft", "--dry-run")


@pytest.fixture(autouse=True)
def config(home, shop, tmp_path):  # noqa: F811
    logs.claude_code(home, shop)
    return tmp_path / "home/config.toml"


@pytest.mark.parametrize(("first", "reply"), [(SETUP, b"y\n"), (SETUP, b"n\n"), (DRAFT, b"Yes\n"), (DRAFT, b"\n")])
def test_it_is_asked_once_and_one_yes_is_enough(handoff, process, first, reply):
    agreed = b"y" in reply.lower()
    handoff(*SETUP, "--yes")

    status, screen = at_a_terminal(*first, reply=reply)

    assert (status, screen.count(QUESTION)) == (0, 1)
    assert (logs.REPLY in screen) == (agreed and first == DRAFT)
    again = at_a_terminal(*(DRAFT if first == SETUP else SETUP), reply=b"n\n")[1]
    assert QUESTION not in again
    assert (logs.REPLY in again) == (agreed and first == SETUP)
    stop = {"session_id": "s", "last_assistant_message": "The clock drifts"}
    process("hook", "claude-code", "Stop", stdin=json.dumps(stop).encode())
    assert ("The clock drifts" in handoff("observation", "list", "--json").out) == agreed


def test_nothing_else_asks_or_opts_in(process, config):
    assert QUESTION not in at_a_terminal(*SETUP, "--yes", reply=b"y\n")[1]
    assert QUESTION not in at_a_terminal(*SETUP, "--dry-run", reply=b"y\n")[1]
    assert QUESTION not in at_a_terminal(*DRAFT, reply=b"y\n", HANDOFF_CAPTURE_ASSISTANT="false")[1]
    assert logs.REPLY in at_a_terminal(*DRAFT, "--replies", reply=b"y\n")[1]
    piped = process(*DRAFT, stdin=b"y\n")
    assert (piped.status, QUESTION in piped.err, logs.REPLY in piped.out) == (0, False, False)
    assert not config.exists()


def test_the_answer_joins_the_users_own_settings_and_can_be_set_aside_once(handoff, config):
    config.parent.mkdir()
    config.write_bytes(b'\xef\xbb\xbf# Mine\r\ncapture_exclude = [".env"]\r\n')

    at_a_terminal(*DRAFT, reply=b"y\n")

    assert tomllib.loads(config.read_text()) == {"capture_exclude": [".env"], "capture_assistant": True}
    assert "# Mine" in config.read_text()
    assert logs.REPLY in handoff(*DRAFT).out
    assert logs.REPLY not in handoff(*DRAFT, "--no-replies").out
