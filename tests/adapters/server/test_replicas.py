import asyncio
import itertools
import json
import os
import re
import signal
import socket
import subprocess
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest
from a2a.helpers import new_text_part

from conformance.benchmark.processes import free_port
from handoff import Client, errors
from handoff.gateway.app import Gateway
from handoff.gateway.base.caller import owner
from handoff.gateway.base.settings import Settings
from handoff.gateway.engine import feed
from handoff.gateway.handoffs.api import CANCEL, COMMENT, CREATE, GET
from tests.support.postgresql import postgresql_server
from tests.support.receivers import receiving
from tests.support.remote_agents import RemoteAgent, eventually
from tests.support.servers import HANDOFF, Clock, Served, Spawned


def subscribe(server, token, code):
    headers = {"Authorization": f"Bearer {token}"}
    stream = server.enter_context(
        httpx.stream("GET", f"{server.url}/a2a/tasks/{code}:subscribe", headers=headers, timeout=30)
    )
    return (line for line in stream.iter_lines() if line.startswith("data:"))


def closed(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def workers_of(server):
    listing = subprocess.check_output(["ps", "-A", "-ww", "-o", "ppid=,pid=,args="], text=True)
    return {int(pid) for pid in re.findall(rf"^ *{server.process.pid} +(\d+) .*spawn_main", listing, re.MULTILINE)}


@pytest.fixture(scope="module")
def postgresql():
    """One of its own, as these tests restart it."""
    with postgresql_server() as server:
        yield server


async def test_a_commit_elsewhere_is_heard_without_polling(database, settings, monkeypatch):
    monkeypatch.setattr(feed, "_POLL_SECONDS", 3600)
    async with Gateway(settings) as here, Gateway(settings) as there:
        about = {"handoff_id": (await there.call(CREATE, owner("cli"), {"goal": "Be heard"})).handoff_id}
        async with asyncio.timeout(30), here._feed.watch([about["handoff_id"]]) as changed:
            for _ in range(5):  # Starting to watch and to listen each cause a look. Only a notification causes more.
                changed.clear()
                await there.call(COMMENT, owner("cli"), about | {"text": "Hello"})
                await changed.wait()
            waiting = asyncio.create_task(here.call(GET, owner("cli"), about | {"wait": 300}))
            await there.call(CANCEL, owner("cli"), about)
            assert (await waiting).state == "cancelled"


def test_replicas_lose_nothing_when_one_is_killed_and_the_database_restarts(postgresql, tmp_path):
    url = postgresql.new_database()
    with Spawned(tmp_path, database_url=url) as one, Spawned(tmp_path, database_url=url) as two:
        tokens = {name: one.token(name) for name in ("ana", "ben", "cy", "di")}
        ana = one.enter_context(Client(one.url, tokens["ana"]))
        watched = ana.create(goal="Watch me").code
        events = subscribe(one, tokens["ana"], watched)
        assert "SUBMITTED" in next(events)
        ben = two.enter_context(Client(two.url, tokens["ben"]))
        ben.resume(watched)
        assert "WORKING" in next(events)

        created, taken, completed, stop = [], [], [], threading.Event()

        def work(name):
            """Everyone goes for the newest handoffs, through each replica in turn."""
            with Client(one.url, tokens[name]) as first, Client(two.url, tokens[name]) as second:
                for turn, client in enumerate(itertools.cycle((first, second))):
                    if stop.is_set():
                        return
                    try:
                        created.append(client.create(goal=f"Job {turn} of {name}").handoff_id)
                        for job in created[-3:]:
                            with suppress(errors.Conflict):
                                client.resume(job)
                                taken.append((job, name))
                                if turn % 3 == 0:
                                    completed.append((client.complete(job, name).handoff_id, name))
                    except errors.Unavailable:
                        stop.wait(0.05)

        def more_work():
            enough = len(created) + 25
            eventually(lambda: len(created) > enough)

        with ThreadPoolExecutor() as pool:
            load = [pool.submit(work, name) for name in tokens]
            try:
                more_work()
                two.kill()
                more_work()
                postgresql.stop()
                eventually(lambda: "The store failed" in one.log)
                postgresql.start()
                two.start()
                more_work()
            finally:
                stop.set()
            for worker in load:
                worker.result()

        holders = dict(taken)
        assert completed
        assert set(Counter(job for job, _ in set(taken)).values()) == {1}
        stored = {job: ana.get(job) for job in created}
        assert all(stored[job].state in ("accepted", "completed") for job in holders)
        assert all(stored[job].result == name for job, name in completed)
        for job, name in holders.items():
            assert {event.subject for event in ana.audit(job, action=["resume"]).items} == {name}
        assert one.client("owner", role="admin").audit_verify().intact

        # The stream and the lease from before both still work, and a lease that lapses now is swept.
        ben.release(watched)
        assert "SUBMITTED" in next(events)
        ben.resume(watched, lease_seconds=1)
        assert ["WORKING" in next(events), "SUBMITTED" in next(events)] == [True, True]


async def test_push_and_remote_delivery_recover_from_a_restart_of_the_database(postgresql, tmp_path, monkeypatch):
    async def translate(agent, task, message):
        await task.add_artifact([new_text_part("Bonjour")], "text")
        await task.complete()

    monkeypatch.setattr(feed, "_POLL_SECONDS", 3600)
    url = postgresql.new_database()
    settings = Settings(tmp_path, database_url=url, port=0, allowed_outbound=("loopback",))
    with Served(settings, Clock()) as server, RemoteAgent(translate) as remote:
        async with receiving() as receiver:
            ana = server.client("ana", role="admin")
            ana.webhook_add(url=receiver.url)
            ana.agent_add("translator", card_url=remote.start().url)
            postgresql.stop()
            with pytest.raises(errors.Unavailable):
                ana.list()
            postgresql.start()

            async with Gateway(settings) as elsewhere:
                asked = {"goal": "Hello", "target_agent": "translator", "project_id": "team"}
                sent = await elsewhere.call(CREATE, owner("cli"), asked)
            assert sent.handoff_id.encode() in (await receiver.next()).body
            await asyncio.to_thread(eventually, lambda: ana.get(sent.code).state == "completed")


def test_workers_are_replaced_and_stop_cleanly_with_a_log_in_json(spawn):
    grpc_port = free_port()
    server = spawn("--workers", "2", log_format="json", grpc_port=grpc_port, max_connections=100)
    token = server.token("ana")
    with Client(server.url, token) as ana:
        code = ana.create(goal="Outlive the workers").code
    first = workers_of(server)
    assert len(first) == 2
    for worker in first:
        os.kill(worker, signal.SIGKILL)
    eventually(lambda: len(workers_of(server) - first) == 2 and not closed(grpc_port))
    events = subscribe(server, token, code)
    assert "SUBMITTED" in next(events)

    assert server.stop() == 0
    assert "unavailable" in next(events)
    assert closed(server.port)
    log = [json.loads(line) for line in server.log.splitlines()]
    assert [line["level"] for line in log] == ["info", "info", "warning", "warning"], server.log


def test_workers_die_with_their_supervisor(spawn):
    server = spawn("--workers", "2")
    assert not closed(server.port)
    server.kill()
    eventually(lambda: closed(server.port))


@pytest.mark.parametrize(("key", "words"), [("ab" * 32, "does not open this store"), ("", "key is missing")])
async def test_a_bad_key_stops_the_start_before_any_worker(settings, key, words):
    async with Gateway(settings):
        (settings.home / "key").unlink()
    before = {path: path.read_bytes() for path in settings.home.iterdir()}
    environment = os.environ | {"HANDOFF_HOME": str(settings.home), "HANDOFF_ENCRYPTION_KEY": key}
    command = [*HANDOFF, "serve", "--port", "0", "--workers", "2"]
    ended = await asyncio.to_thread(
        subprocess.run, command, env=environment, capture_output=True, text=True, timeout=60
    )
    assert (bool(ended.returncode), ended.stderr.count(words), "Traceback" in ended.stderr) == (True, 1, False)
    assert {path: path.read_bytes() for path in settings.home.iterdir()} == before
