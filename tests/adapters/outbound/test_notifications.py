import asyncio
from contextlib import asynccontextmanager, closing
from dataclasses import replace

import pytest
from a2a.compat.v0_3.types import Task
from a2a.types import StreamResponse
from google.protobuf.json_format import Parse
from standardwebhooks import Webhook

from handoff.adapters.a2a.push import Push
from handoff.adapters.outbound import notifications
from handoff.gateway.base import errors
from handoff.gateway.store.databases import find_database
from tests.gateway.team import Team
from tests.support.receivers import never, receiving, response


@pytest.fixture
def settings(settings):
    return replace(settings, allowed_outbound=("loopback",), retry_delay=0.01)


@pytest.fixture
async def team(gateway):
    return await Team(gateway).gather()


@pytest.fixture
async def receiver():
    async with receiving() as opened:
        yield opened


@asynccontextmanager
async def sending(gateway):
    task = asyncio.gather(notifications.SENDING.run(gateway), notifications.TIDYING.run(gateway))
    try:
        yield
    finally:
        assert task.cancel(), task.exception()
        await asyncio.wait([task])


async def pushed(member, url, *, legacy=False, **config):
    work = await member.create(goal="Price the hangar")
    await Push(member.gateway).create({"taskId": work.handoff_id, "url": url, **config}, member.caller, legacy=legacy)
    return work


async def told(receiver):
    event = Parse((await receiver.next()).body, StreamResponse())
    if event.HasField("artifact_update"):
        return event.artifact_update.artifact.parts[0].text
    return {1: "submitted", 2: "working", 3: "completed", 5: "canceled"}[event.status_update.status.state]


async def dead_letter(member):
    async with asyncio.timeout(30):
        while not (dead := [item for item in (await member.outbox_list()).items if item.state == "dead"]):
            await asyncio.sleep(0.02)
    return dead[0]


async def test_steps_arrive_in_order_along_the_chain_despite_failures(database, gateway, team, receiver):
    receiver.answers = [response(500), response(503)]
    async with sending(gateway), sending(gateway):
        work = await pushed(team.ana, receiver.url, token="t", authentication={"scheme": "Basic", "credentials": "c"})
        await team.ben.resume(work)
        tries = [(await receiver.next()).headers for _ in range(3)]
        successor = await team.ben.create(goal="Finish pricing", supersedes_handoff_id=work.handoff_id)
        await team.cy.resume(successor)
        await team.cy.complete(successor, result="4 million")
        assert [await told(receiver) for _ in range(4)] == ["submitted", "working", "4 million", "completed"]
    assert len({headers["webhook-id"] for headers in tries}) == 1
    assert (tries[0]["authorization"], tries[0]["x-a2a-notification-token"]) == ("Basic c", "t")


async def test_a_send_cut_short_is_made_again_once_its_lease_ends(gateway, team, receiver, clock):
    receiver.answers = [never]
    await team.ana.cancel(await pushed(team.ana, receiver.url, legacy=True))
    async with sending(gateway):
        first = await receiver.next()
    clock.advance(minutes=1)
    async with sending(gateway):
        assert (await receiver.next()).body == first.body
    assert Task.model_validate(first.json).status.state == "canceled"


async def test_a_stalled_receiver_with_many_tasks_does_not_hold_up_another(gateway, team, receiver):
    async with receiving() as stalled, sending(gateway):
        stalled.usual = never
        for url in [stalled.url] * 20 + [receiver.url]:
            await team.ana.cancel(await pushed(team.ana, url))
        assert await told(receiver) == "canceled"
        assert stalled.requests.qsize() <= 16


async def test_a_dead_letter_is_visible_and_can_be_retried(database, gateway, team, receiver, clock):
    receiver.usual = response(500)
    await team.ana.cancel(await pushed(team.ana, f"{receiver.url}/secret"))
    async with sending(gateway):
        await receiver.next(), await receiver.next()
        clock.advance(days=2)
        dead = await dead_letter(team.ana)
        assert (dead.backlog, dead.origin, dead.last_error) == (1, receiver.url, "The receiver answered 500.")
        assert [len((await who.outbox_list()).items) for who in (team.adam, team.ben, team.olga)] == [1, 0, 0]
        with pytest.raises(errors.NotFound):
            await team.ben.outbox_retry(subscription_id=dead.subscription_id)

        receiver.usual, receiver.requests = response(), asyncio.Queue()
        await team.ana.outbox_retry()
        assert await told(receiver) == "canceled"


async def test_push_ends_with_its_creators_token(gateway, team, receiver, clock):
    work = await pushed(await team.join("temp", expires_at="1h"), receiver.url)
    clock.advance(hours=2)
    await team.ben.resume(work)
    async with sending(gateway):
        assert "access has ended" in (await dead_letter(team.adam)).last_error
    assert receiver.requests.empty()


async def test_configs_are_sealed_their_creators_own_and_erased_with_the_task(database, gateway, team, receiver):
    def stored():
        with closing(find_database(gateway.settings).connect()) as connection:
            return connection.execute("SELECT * FROM subscriptions").fetchall()

    push, token = Push(gateway), "ghp_" + "a1B2" * 9
    work = await pushed(team.ana, f"{receiver.url}/hidden", id="one", token=token)
    about = {"taskId": work.handoff_id, "id": "one"}
    assert [word for word in ("hidden", token) if word in str(stored())] == []
    for other in (team.ben, team.olga):
        with pytest.raises(errors.NotFound):
            await push.get(about, other.caller)
    await push.delete(about, team.ben.caller)
    assert (await push.get(about, team.ana.caller))["token"] == token
    with pytest.raises(errors.InvalidInput, match="ASCII"):
        push.check({"url": receiver.url, "token": "a\r\nb: c"})

    await team.ana.delete(work)
    async with sending(gateway), asyncio.timeout(30):
        assert await told(receiver) == "canceled"
        while stored():
            await team.owner.outbox_tidy()
            await asyncio.sleep(0.02)


async def test_an_inline_config_misses_nothing_and_is_attached_once(gateway, team, receiver):
    push, started = Push(gateway), await team.ana.delegate(goal="Price the hangar")
    task_id = started.handoff.handoff_id
    await team.ben.resume(task_id)
    for _ in range(2):
        await push.attach({"url": receiver.url}, task_id, started.standing.cursor, team.ana.caller)
    assert len((await push.list({"taskId": task_id}, team.ana.caller))["configs"]) == 1
    async with sending(gateway):
        assert await told(receiver) == "working"


async def test_a_webhook_announces_shared_work_with_a_signature(database, gateway, team, receiver):
    with pytest.raises(errors.Forbidden):
        await team.ana.webhook_add(url=receiver.url)
    hook = await team.adam.webhook_add(url=receiver.url)
    mine = await team.adam.create(goal="Mine", visibility="private", assignee="adam")
    await team.adam.create(goal="Cites mine", citations=[{"kind": "handoff", "ref": mine.code}])
    await team.adam.create(goal="A draft", save_intent="auto")
    await team.olga.create(goal="Another project's")
    async with sending(gateway):
        work = await team.ana.create(goal="Price the hangar")
        await team.ana.update(work, summary="No news")
        await team.ana.update(work, assignee="ben")
        await team.ben.resume(work)
        await team.ben.ask(work, text="In €?")
        posts = [await receiver.next() for _ in range(3)]
    news = [Webhook(hook.secret).verify(post.body, post.headers) for post in posts]
    assert [(each["type"], each["data"].get("assignee"), each["data"].get("question")) for each in news] == [
        ("handoff.opened", None, None),
        ("handoff.assigned", "ben", None),
        ("handoff.question", "ben", "In €?"),
    ]
    assert [item.origin for item in (await team.rita.webhook_list()).items] == [receiver.url]
    with pytest.raises(errors.Forbidden):
        await team.ana.webhook_remove(webhook_id=hook.webhook_id)
    await team.adam.webhook_remove(webhook_id=hook.webhook_id)
    assert (await team.adam.webhook_list()).items == []


@pytest.mark.parametrize(("legacy", "media_type"), [(False, "application/a2a+json"), (True, "application/json")])
async def test_a_push_has_the_media_type_of_its_version(gateway, team, receiver, legacy, media_type):
    async with sending(gateway):
        await team.ben.resume(await pushed(team.ana, receiver.url, legacy=legacy))
        assert (await receiver.next()).headers["content-type"] == media_type


async def test_silent_receivers_leave_another_project_its_places(team):
    async def due_with(member, ports):
        for port in ports:
            await member.cancel(await pushed(member, f"http://127.0.0.1:{port}/"))

    await due_with(team.ana, [*range(2000, 2017)] * 16)
    busy = (await team.owner.outbox_due()).subscription_ids
    await due_with(team.olga, [2000] * 5)
    assert (len(busy), len((await team.owner.outbox_due(busy=busy)).subscription_ids)) == (256, 4)
