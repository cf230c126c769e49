"""`handoff login` as a real process, and the login that it leaves for the others."""

import asyncio
import json
import os
import re
import subprocess
import sys
from contextlib import asynccontextmanager
from dataclasses import replace

import httpx
import pytest
from mcp import Client, StdioServerParameters
from playwright.async_api import expect

from handoff import Client as HttpClient
from handoff.adapters.auth.cli_login.saved import read_login, save_login
from handoff.gateway.base.errors import Unauthenticated
from tests.browser.pages import answer, sign_in_at_provider, sign_in_with_token
from tests.support.servers import HANDOFF

# Waits for a line, so that all of them find the token stale at the same moment.
RACER = """
import sys
from pathlib import Path
from handoff import Client
from handoff.adapters.auth.cli_login.shared import SharedLogin
import filelock
with Client(sys.argv[2], SharedLogin(Path(sys.argv[1]), sys.argv[2])) as client:
    print("ready", flush=True)
    for line in sys.stdin:
        print(client.whoami().subject, flush=True)
"""


class Laptop:
    def __init__(self, folder):
        self.home, self.opened = folder / "laptop", folder / "opened"
        opener = folder / "browser"
        opener.write_text(f'#!/bin/sh\nprintf %s "$1" > {self.opened}.new && mv {self.opened}.new {self.opened}\n')
        opener.chmod(0o700)
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("SSH_")}
        self.environment |= {"HANDOFF_HOME": str(self.home), "BROWSER": str(opener)}

    def run(self, *words):
        command = [*HANDOFF, *words]
        return subprocess.run(command, env=self.environment, cwd=self.home, capture_output=True, text=True, timeout=90)

    @asynccontextmanager
    async def logging_in(self, *words, status=0):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        process = await asyncio.create_subprocess_exec(*HANDOFF, "login", *words, env=self.environment, **pipes)
        try:
            async with asyncio.timeout(90):
                yield (await process.stdout.readline() + await process.stdout.readline()).decode()
                self.said = (await process.stdout.read()).decode()
                assert await process.wait() == status, self.said
        finally:
            if process.returncode is None:
                process.kill()
                await process.wait()

    async def log_in(self, served, browser, subject, choice="Allow", status=0):
        self.opened.unlink(missing_ok=True)
        async with self.logging_in(served.url, status=status):
            while not self.opened.exists():
                await asyncio.sleep(0.02)
            await browser.context.clear_cookies()
            await browser.goto(self.opened.read_text())
            await sign_in_with_token(browser, served.token(subject))
            await answer(browser, choice, subject)
            await expect(browser.get_by_text("go back to your terminal")).to_be_visible()


@pytest.fixture
def laptop(tmp_path):
    return Laptop(tmp_path)


def is_accepted(login):
    with HttpClient(login.url, login.access_token) as client:
        try:
            return bool(client.whoami())
        except Unauthenticated:
            return False


async def test_login_with_a_browser_then_logout(serve, provider, browser, laptop):
    served = serve(**provider.settings())
    async with laptop.logging_in(f"{served.url}/mcp") as shown:
        address = httpx.URL(shown.split()[-1])
        stray = await browser.goto(address.params["redirect_uri"] + "?code=other&state=other")
        assert stray.status == 400
        await browser.goto(str(address))
        await sign_in_at_provider(browser, "ana")
        await answer(browser, "Allow", "ana")
    assert re.fullmatch(rf"Logged in to {served.url} as .*ana.*\.\n", laptop.said)
    login = read_login(laptop.home)
    assert is_accepted(login)

    assert laptop.run("logout").stdout == f"Logged out of {served.url}.\n"
    assert not is_accepted(login)
    assert read_login(laptop.home) is None

    save_login(laptop.home, login)  # As a copy that someone had taken.
    assert "has expired or was revoked. Run `handoff login`" in laptop.run("list").stderr


async def test_login_over_ssh_shows_a_code(serve, provider, browser, laptop):
    served = serve(**provider.settings())
    laptop.environment["SSH_TTY"] = "set"
    async with laptop.logging_in(served.url) as shown:
        await browser.goto(re.search(r"http\S+", shown)[0])
        await sign_in_at_provider(browser, "ben")
        await browser.get_by_label("Code").fill(shown.split()[-1].lower())
        await browser.get_by_label("Code").press("Enter")
        await answer(browser, "Allow", "ben")
    assert not laptop.opened.exists()
    me = json.loads(laptop.run("whoami", "--json").stdout)
    assert "ben" in me["subject"]
    assert "admin" in me["scopes"]  # Or nobody could manage a project's members from here.


async def test_a_new_login_revokes_the_last_and_a_declined_one_does_not(served, browser, laptop):
    await laptop.log_in(served, browser, "ana")
    first = read_login(laptop.home)
    await laptop.log_in(served, browser, "ben", "Deny", status=1)
    assert "declined" in laptop.said
    assert is_accepted(read_login(laptop.home))
    await laptop.log_in(served, browser, "ben")
    assert not is_accepted(first)


async def test_processes_share_one_login_through_many_refreshes(served, browser, laptop, clock):
    await laptop.log_in(served, browser, "ana")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    racers = [subprocess.Popen([sys.executable, "-c", RACER, laptop.home, served.url], **pipes) for _ in range(6)]
    stdio = StdioServerParameters(command=HANDOFF[0], args=[*HANDOFF[1:], "mcp"], env=laptop.environment)
    try:
        async with Client(stdio) as agent:
            assert {racer.stdout.readline() for racer in racers} == {"ready\n"}
            for turn in range(6):
                before = read_login(laptop.home)
                if turn % 2:
                    clock.advance(hours=2)  # Only the gateway knows that it has expired.
                else:
                    save_login(laptop.home, replace(before, refresh_at=0))
                for racer in racers:
                    print(file=racer.stdin, flush=True)
                saved = await agent.call_tool("memory_handoff_create", {"goal": f"Turn {turn}", "project_id": "team"})
                assert not saved.is_error, saved.content
                assert {racer.stdout.readline() for racer in racers} == {"ana\n"}
                assert read_login(laptop.home).refresh_token != before.refresh_token
            assert len(served.client("ben").list().items) == 6

            laptop.run("logout")
            refused = await agent.call_tool("memory_handoff_search", {})
            assert refused.is_error and "no longer logged in" in refused.content[0].text
    finally:
        for racer in racers:
            racer.communicate()


async def test_a_worker_uses_the_login(served, browser, laptop, clock):
    await laptop.log_in(served, browser, "ana")
    ben = served.client("ben")
    sent = ben.create(goal="Say hello", target_agent="greeter")
    clock.advance(hours=2)
    done = laptop.run("work", "--agent", "greeter", "--project", "team", "--until-idle", "--", "echo", "Hello")
    assert ben.get(sent.code).state == "completed", done.stderr
