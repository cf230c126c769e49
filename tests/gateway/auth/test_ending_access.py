"""What a caller has under way ends with their access, also when another gateway on the store ends it."""

import asyncio

import pytest
from a2a.client import ClientConfig, create_client
from a2a.types import SubscribeToTaskRequest, TaskPushNotificationConfig

from conformance.doors import DOORS
from conformance.doors.a2a import refusals
from handoff import errors
from tests.support.receivers import receiving

ENDINGS = {
    "removed": (lambda owner: owner.member_remove(subject="ana"), errors.NotFound),
    "revoked": (lambda owner: owner.token_revoke(subject="ana"), errors.Unauthenticated),
    "offboarded": (lambda owner: owner.offboard("ana"), errors.Unauthenticated),
}


@pytest.mark.parametrize(("ending", "replica"), [("removed", 1), ("revoked", 1), ("offboarded", 0)])
async def test_streams_waits_and_push_end_at_once(database, serve, ending, replica):
    end, refusal = ENDINGS[ending]
    servers = [serve(allowed_outbound=("127.0.0.1",)) for _ in range(replica + 1)]
    here, there = servers[0], servers[replica]
    owner, ben, token = there.client("owner", role="admin"), there.client("ben"), here.token("ana")
    task_id = ben.create(goal="Price the hangar").handoff_id

    async with DOORS["a2a"](here.url, token) as a2a, DOORS["http"](here.url, token) as http, receiving() as hook:
        waiting = asyncio.create_task(http.call("get", handoff_id=task_id, wait=600))
        await a2a.client.create_task_push_notification_config(TaskPushNotificationConfig(task_id=task_id, url=hook.url))
        streaming = await create_client(a2a.url, ClientConfig(httpx_client=a2a.http))
        events = streaming.subscribe(SubscribeToTaskRequest(id=task_id))
        await anext(events)
        ben.resume(task_id)
        await anext(events)
        assert b"WORKING" in (await hook.next()).body
        assert not waiting.done()

        end(owner)
        async with asyncio.timeout(10):
            with pytest.raises(refusal):
                await waiting
            with pytest.raises(refusal), refusals():
                await anext(events)
            ben.complete(task_id, result="A secret sum")
            while not any(each.action == "outbox_dead" for each in owner.audit(project_id="team").items):
                await asyncio.sleep(0.05)
        assert hook.requests.empty()
