"""A live upgrade from 0.1.0. `scripts/check-upgrade` runs this file inside a copy of that release.

So every import, fixture and command here is the release's own. Only what gets the variables in NEW is this checkout.
"""

import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
from a2a.helpers import get_message_text, new_text_part
from anyio.from_thread import start_blocking_portal
from standardwebhooks import Webhook

import handoff
from handoff import Client, HandoffError, Worker
from handoff.gateway.operations import OPERATIONS
from tests.across_doors.samples import SAMPLES, offered
from tests.across_doors.staging import stage
from tests.across_doors.support import DOORS, outcome
from tests.across_doors.test_access_matrix import assert_worked
from tests.releases.filling import PROJECT, fill
from tests.support.receivers import receiving, response
from tests.support.remote_agents import RemoteAgent, eventually, says
from tests.support.servers import HANDOFF, Spawned

NEW = {"PYTHONPATH": os.environ["NEW_SOURCE"]}
SETTINGS = {"allowed_outbound": "127.0.0.1", "retry_delay": 0.1, "worker_lease": 5}
# What moves with the time and with each retry, and the counts of work that an agent holds, which 0.1.0 got wrong.
MOVING = r"^/trace.*/(at|seconds)$|/(last_contact_at|backlog|attempts|next_attempt_at|handoffs/(accepted|waiting))$"
WORDS = [f"word{number} " for number in range(10)]


@pytest.fixture(autouse=True)
def _this_is_the_release():
    assert Path(handoff.__file__).is_relative_to(Path(__file__).parents[1])
    assert not hasattr(Client, "agent_call")


@pytest.fixture
def receiver():
    """Answers 503 until a test says otherwise."""
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(receiving()) as opened:
        opened.usual = response(503)
        yield opened


def is_new(server):
    return "/calls" in httpx2.get(f"{server.url}/openapi.json").json()["paths"]


def run(environment, *words, stdin="", cwd=None):
    done = subprocess.run([*HANDOFF, *words], env=environment, input=stdin, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, (words, done.stderr)
    return done.stdout


def fill_as_released(server, clock, nowhere):
    """Returns ana's client, ben's, the facts, and a function that reads everything."""
    facts, reads = fill(server, clock, nowhere)
    ana, ben = (server.enter_context(Client(server.url, facts["tokens"][who])) for who in ("ana", "ben"))

    def read(name, arguments):
        try:
            return ana.call(OPERATIONS[name], arguments).model_dump(mode="json", exclude={"notices"}, exclude_none=True)
        except HandoffError as refusal:
            return {"refused": refusal.code}

    return ana, ben, facts, lambda: {f"{name} {arguments}": read(name, arguments) for name, arguments in reads}


def delegate(server, token, agent, text):
    message = {"messageId": text, "role": "ROLE_USER", "parts": [{"text": text}]}
    return a2a(server, token, agent, "SendMessage", message=message, configuration={"returnImmediately": True})["task"]


def a2a(server, token, agent, method, **params):
    reply = httpx2.post(
        f"{server.url}/agents/team/{agent}/a2a",
        headers={"Authorization": f"Bearer {token}", "A2A-Version": "1.0"},
        json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params},
    )
    assert "result" in reply.json(), reply.text
    return reply.json()["result"]


async def stream_or_ask(agent, task, message):
    text = get_message_text(message)
    if text == "Ask":
        return await task.requires_input(says(task, "Which language?"))
    await task.start_work()
    for number, word in enumerate(WORDS if text == "Stream" else [f"Got {text}"]):
        if number == len(WORDS) // 2:
            await agent.held_up()
        await task.add_artifact([new_text_part(word)], artifact_id="answer", append=number > 0)
    await task.complete()


def text_of(task):
    return "".join(part["text"] for artifact in task.get("artifacts", []) for part in artifact["parts"])


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_the_store_opens_whole_and_its_work_finishes(database, spawn, clock, receiver, tmp_path, ending):
    with RemoteAgent(stream_or_ask) as up, RemoteAgent(stream_or_ask) as down, socket.socket() as nowhere:
        nowhere.bind(("127.0.0.1", 0))
        server = spawn(**SETTINGS)
        assert not is_new(server)
        ana, ben, facts, read_all = fill_as_released(server, clock, f"http://127.0.0.1:{nowhere.getsockname()[1]}")
        token, folder = facts["tokens"]["ana"], tmp_path / "work"
        ana.agent_add("up", card_url=up.start().url, credential="its-token", **PROJECT)
        ana.agent_add("down", card_url=down.url, **PROJECT)
        webhook = ana.webhook_add(f"{receiver.url}/late", **PROJECT)
        assigned = ana.create(goal="Sweep the hangar", target_agent="sweeper", **PROJECT)
        held = ben.resume(ana.create(goal="Hold the rope", **PROJECT).handoff_id)
        link = ana.share(held.handoff_id).url
        sent = {"Stream": "up", "Ask": "up", "Later": "down"}
        ids = {text: delegate(server, token, agent, text)["id"] for text, agent in sent.items()}

        def task(text):
            return a2a(server, token, sent[text], "GetTask", id=ids[text])

        eventually(lambda: text_of(task("Stream")) == "".join(WORDS[:5]))
        eventually(lambda: task("Ask")["status"]["state"] == "TASK_STATE_INPUT_REQUIRED")
        assert task("Later")["status"]["state"] == "TASK_STATE_SUBMITTED"
        before = read_all()
        getattr(server, ending)()
        folder.mkdir()
        hook = json.dumps({"session_id": "s1", "cwd": str(folder), "prompt": "Round totals to cents"})
        run(server.environment, "hook", "codex", "UserPromptSubmit", stdin=hook, cwd=folder)
        assert "waiting to be sent: 1" in run(server.environment, "capture", "status", cwd=folder)

        server.environment |= NEW
        server.start()
        assert is_new(server)
        changes = changes_between(before, read_all())
        assert not changes, "\n".join(map(str, changes))
        assert "seats twelve" in ana.memory_recall("gondola", **PROJECT).pack
        assert "Hold the rope" in httpx2.get(link).text
        with Client(server.url, facts["revoked_token"]) as gone, pytest.raises(handoff.errors.Unauthenticated):
            gone.whoami()
        assert "Round totals to cents" in run(server.environment, "observation", "list", cwd=folder)

        with pytest.raises(HandoffError):
            ana.resume(held.handoff_id)
        ben.complete(held.handoff_id, "Held", lease=held.lease)
        ana.answer("waiting", "Euros")
        ana.approve("draft")
        for name in ("open", "draft", "successor"):
            ben.resume(name)
        for name in ("open", "draft", "successor", "accepted", "waiting"):
            assert ben.complete(name, "Done").state == "completed"
        with Worker(server.client("bots", "sweeper"), lambda job: "Swept"):
            eventually(lambda: ana.get(assigned.handoff_id).result == "Swept")

        up.may_finish.set()
        down.start()
        answer = {"messageId": "answer", "taskId": ids["Ask"], "role": "ROLE_USER", "parts": [{"text": "French"}]}
        a2a(server, token, "up", "SendMessage", message=answer, configuration={"returnImmediately": True})
        eventually(lambda: all(task(text)["status"]["state"] == "TASK_STATE_COMPLETED" for text in sent), 60)
        assert [text_of(task(text)) for text in sent] == ["".join(WORDS), "Got French", "Got Later"]
        assert sorted(map(get_message_text, up.messages + down.messages)) == ["Ask", "French", "Later", "Stream"]
        assert up.headers[-1]["authorization"] == "Bearer its-token"

        def is_announced():
            while not receiver.requests.empty():
                post = receiver.requests.get_nowait()
                if post.path == "/late" and assigned.handoff_id in post.body.decode():
                    return Webhook(webhook.secret).verify(post.body, post.headers)

        receiver.usual = response()
        eventually(is_announced, 60)
        assert server.client("owner", role="admin").audit_verify().intact
        assert "Traceback" not in server.log


def changes_between(before, after):
    """Each value that is no longer as it was, but for those in MOVING. The client has dropped any new field."""
    was, now = dict(leaves(before)), dict(leaves(after))
    assert len(was) > 1000
    changed = [path for path in was | now if was.get(path) != now.get(path) and not re.search(MOVING, path)]
    # Reading adds to the audit trail.
    return [(path, was.get(path), now.get(path)) for path in changed if path in was or not path.startswith("/audit")]


def leaves(value, path=""):
    if not isinstance(value, dict | list):
        yield path, value
        return
    for key, each in value.items() if isinstance(value, dict) else enumerate(value):
        yield from leaves(each, f"{path}/{key}")


def test_a_backup_from_before_the_upgrade_goes_back(database, spawn, request, tmp_path):
    server = spawn()
    ana = server.client("ana")
    kept = ana.create(goal="From before").handoff_id
    old = dict(server.environment)
    run(old, "admin", "backup", str(tmp_path / "before.backup"))
    run(old | NEW, "list")
    with pytest.raises(HandoffError):
        ana.get(kept)
    server.stop()
    refused = subprocess.run([*HANDOFF, "list"], env=old, capture_output=True, text=True)
    assert refused.returncode == 1 and "newer" in refused.stderr, refused.stderr

    url = request.getfixturevalue("postgresql").new_database() if database else None
    back = old | {"HANDOFF_HOME": str(tmp_path / "back")} | ({"HANDOFF_DATABASE_URL": url} if url else {})
    run(back, "admin", "restore", str(tmp_path / "before.backup"), "--key-file", str(server.home / "key"))
    with Spawned(tmp_path / "back", port=server.port, database_url=url) as again:
        assert not is_new(again)
        assert ana.get(kept).goal == "From before"
    assert "Intact" in run(back, "audit", "verify")


@pytest.mark.parametrize("door", ["http", "cli", "mcp", "a2a"])
async def test_the_releases_clients_make_every_call(database, spawn, receiver, door):
    """The release's sample calls of each operation. For "http" they go through its Python client."""
    server = spawn(environment=NEW, allowed_outbound="127.0.0.1", worker_lease=3600)
    assert is_new(server)
    assert SAMPLES.keys() == OPERATIONS.keys()
    tokens = {"admin": server.token("ada", role="admin"), "owner": server.token("owner", role="admin")}
    clients = {role: server.enter_context(Client(server.url, token)) for role, token in tokens.items()}
    async with DOORS[door](server.url, tokens["admin"]) as admin, DOORS[door](server.url, tokens["owner"]) as owner:
        for operation in offered(door):
            for sample in SAMPLES[operation]:
                work = stage(clients["admin"], sample.state, clients["owner"])
                if sample.state == "hooked":
                    work = work._replace(reference=clients["admin"].webhook_add(receiver.url).webhook_id)
                arguments = sample.arguments(work) | ({"url": receiver.url} if operation == "webhook_add" else {})
                seen = await outcome((owner if sample.needs == "owner" else admin).call(operation, **arguments))
                if (operation, door) == ("memory_review", "a2a"):  # Only a person may.
                    assert seen["refused"] == "forbidden"
                else:
                    assert_worked(seen, sample, operation, work)


def test_the_releases_scenarios_pass(database, spawn):
    server = spawn(environment=NEW)
    assert is_new(server)
    environment = os.environ | {"HANDOFF_TOKEN": server.token("owner", role="admin")}
    command = [sys.executable, "-m", "conformance.scenarios", server.url]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.stdout.endswith("\n80 of 80 passed\n"), done.stdout + done.stderr
