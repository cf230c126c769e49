import json
import os
import signal
import socket
import subprocess
from contextlib import contextmanager

import httpx

from handoff import Client
from handoff.adapters.server import address
from handoff.gateway.handoffs.lifecycle import State
from tests.support.servers import HANDOFF


@contextmanager
def started(*words, **variables):
    with subprocess.Popen([*HANDOFF, *words], env=os.environ | variables, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            process.stdout.read()
    assert process.returncode == 0


def link(**variables):
    command = [*HANDOFF, "ui", "--json", "--no-browser"]
    return json.loads(subprocess.run(command, env=os.environ | variables, capture_output=True, check=True).stdout)[
        "url"
    ]


def follow(url):
    return httpx.get(url, follow_redirects=True, trust_env=False, verify=False)


def test_ui_starts_a_server_which_a_second_run_uses_and_each_link_works_once(settings, tmp_path):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    browser.chmod(0o700)
    home = {"HANDOFF_HOME": str(settings.home), "HANDOFF_PORT": "0"}

    with started("ui", BROWSER=str(browser), **home) as process:
        first, second = process.stdout.readline().strip(), link(**home)

        assert opened.read_text().strip() == first
        assert first.partition("?")[0] == second.partition("?")[0]
        assert "Sign out" in follow(first).text
        assert "Sign out" in follow(second).text
        assert follow(first).status_code == 401
    assert address.find(settings) is None


def test_a_crashed_servers_address_is_not_used(settings, spawn):
    server = spawn()
    assert address.find(settings) == server.url
    assert f"{server.url}/ui" in server.log

    server.kill()

    assert address.find(settings) is None


def test_with_a_remote_gateway_ui_opens_its_dashboard(served):
    assert link(HANDOFF_URL=served.url, HANDOFF_PROJECT="web shop") == f"{served.url}/ui/p/web%20shop"


def test_the_demo_fills_a_dashboard_with_every_state_and_erases_it(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with started("demo", "--ui", TMPDIR=str(tmp_path), HANDOFF_PORT=str(port)) as process:
        indented = (line.strip() for line in process.stdout if line.startswith("  "))
        url, token = next(indented), next(indented)

        assert url.startswith(f"http://127.0.0.1:{port}/")
        assert "May I make it last 24 hours" in follow(url).text
        with Client(url.partition("/signin")[0], token) as ana:
            assert [state for state in State if not ana.list(state=state).items] == []
            assert len(ana.memory_conflicts().items) == len(ana.memory_traces().items) == 1
    assert list(tmp_path.iterdir()) == []
