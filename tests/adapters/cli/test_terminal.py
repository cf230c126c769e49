import json
import os
import pty
import select
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.servers import HANDOFF

KEY = "ghp_" + "a1B2c3D4e5F6" * 3
TRICKS = "\x1b[2J\x1b]0;title\x07\x9b31m\rover\u202egnp.exe\u2066\U000e0041"


def at_a_terminal(*words, reply=b"", **variables):
    """Runs the command on a real pseudo-terminal. `reply` is typed at its question, or sent if it is a signal."""
    ours, theirs = pty.openpty()
    command = subprocess.Popen(
        [*HANDOFF, *words], stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | variables
    )
    os.close(theirs)
    screen = b""
    with suppress(OSError):  # How Linux says that the other end has closed.
        while select.select([ours], [], [], 60)[0] and (more := os.read(ours, 65536)):
            screen += more
            if screen.endswith(b"[y/N] "):
                os.write(ours, reply) if isinstance(reply, bytes) else command.send_signal(reply)
    os.close(ours)
    return command.wait(60), screen.decode(variables.get("PYTHONIOENCODING", "utf-8")).replace("\r\n", "\n")


def test_create_shows_what_it_will_save_and_each_secret_then_asks(handoff):
    Path("HANDOFF.md").write_text(f"## Goal\nShip it\n\n## Next\n- Log in with {KEY}\n")
    status, screen = at_a_terminal("create", "HANDOFF.md", "--name", "ship", "--summary", KEY[:-1] + "x", reply=b"y\n")
    shown, _ = json.JSONDecoder().raw_decode(screen)
    assert status == 0 and KEY[:-1] not in screen
    assert f"\n{len(json.dumps(shown, separators=(',', ':')))} bytes." in screen
    assert "line 5: - Log in with [REDACTED:" in screen and "summary, line 1: [REDACTED:" in screen
    assert shown.items() <= handoff("get", "ship", "--json").json.items()


@pytest.mark.parametrize(("reply", "status"), [(b"\n", 1), (b"\x04", 1), (signal.SIGINT, 130)])
def test_anything_but_yes_saves_nothing(handoff, reply, status):
    ended, screen = at_a_terminal("create", "--goal", "Ship it", reply=reply)
    assert ended == status and "Traceback" not in screen
    assert handoff("list", "--json").json["items"] == []


def test_yes_skips_the_question_and_delete_asks_too(handoff):
    status, screen = at_a_terminal("create", "--goal", "Ship it", "--name", "ship", "--yes")
    assert status == 0 and "[y/N]" not in screen
    status, screen = at_a_terminal("delete", "ship", reply=b"n\n")
    assert status == 1 and "Ship it" in screen
    assert at_a_terminal("delete", "ship", reply=b"y\n")[0] == 0
    assert handoff("get", "ship").status == 1


def test_create_with_nothing_to_read_says_so_instead_of_waiting():
    status, screen = at_a_terminal("create")
    assert status == 2 and "--goal" in screen


def test_a_person_who_resumes_twice_sees_the_same_work_again(handoff):
    handoff("create", "--goal", "Ship it")
    first, second = (json.loads(at_a_terminal("resume", "--json")[1]) for _ in range(2))
    assert first["lease"] == second["lease"]
    assert handoff("resume", first["code"], "--json").json["code"] == "already_accepted"


def test_no_output_lets_text_act_on_the_terminal(handoff):
    text = f"Ship {TRICKS} it"
    outputs = [
        handoff("create", "--goal", text, "--name", text, "--to", text, "--agent", text, "--project", text),
        handoff("resume"),
        handoff("resume", text, "--agent", text),
        handoff("ask", text, text, "--agent", text),
        *(handoff(*words) for words in (["list"], ["whoami"], ["audit", "list"], [text], ["create", text])),
        *(handoff("get", text, *form) for form in ([], ["--markdown"], ["--json"])),
    ]
    for output in outputs:
        assert (output.out + output.err).replace("\n", "").isprintable(), output
    assert outputs[-1].json["goal"] == text


def test_a_goal_cannot_forge_a_row_of_a_list(handoff):
    handoff("create", "--goal", "Ship it\n7F3K-91QZ  open")
    assert len(handoff("list").out.splitlines()) == 2


def test_a_locale_that_is_not_utf8_loses_nothing(handoff, process):
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "修复 café" in process("create", "--goal", "修复 café", "--name", "fix", **ascii_locale).out
    assert "\\u4fee\\u590d café" in at_a_terminal("list", PYTHONIOENCODING="latin-1")[1]
    assert json.loads(at_a_terminal("get", "fix", "--json", PYTHONIOENCODING="latin-1")[1])["goal"] == "修复 café"


def test_a_closed_pipe_ends_quietly(process):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed:
        assert process("list", stdout=closed) == (0, "", "")


def test_ctrl_c_ends_a_wait_for_a_gateway_quietly():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        waiting = subprocess.Popen(
            [*HANDOFF, "get", "ship", "--wait", "1h"], stderr=subprocess.PIPE, env=os.environ | {"HANDOFF_URL": url}
        )
        silent.settimeout(60)
        with silent.accept()[0]:
            waiting.send_signal(signal.SIGINT)
            assert waiting.communicate(timeout=60)[1].strip() == b""
    assert waiting.returncode == 130
