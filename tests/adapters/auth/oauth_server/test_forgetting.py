from contextlib import closing

import pytest

from handoff.gateway.admin import retention
from handoff.gateway.auth.signin.api import SESSION_CODE
from handoff.gateway.base.caller import owner
from handoff.gateway.store.databases import find_database
from tests.support.receivers import receiving


@pytest.fixture
def served(database, serve):
    return serve(allowed_outbound=("127.0.0.1",))


@pytest.fixture
def kept(served):
    """After the hourly pass: how many sign-in tokens, grants and logins are stored."""

    def count():
        served.portal.call(retention.enforce, served.gateway)
        with closing(find_database(served.settings).connect()) as connection:
            tables = ("tokens WHERE kind <> 'api'", "grants", "logins")
            return [connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables]

    return count


def test_ended_sign_ins_are_erased_and_a_reused_token_is_still_caught(served, app, clock, kept):
    served.portal.call(served.gateway.call, SESSION_CODE, owner("cli"), {})  # A link that nobody opens.
    ben, first = served.client("ben"), app.connect()
    assert kept() == [3, 2, 2]

    clock.advance(days=8)
    assert kept() == [1, 1, 1]
    second = app.refresh(first).json()
    assert (app.works(second), kept()) == (True, [3, 1, 1])
    clock.advance(minutes=1)
    assert app.refresh(first).json()["error"] == "invalid_grant"
    assert not app.works(second)

    clock.advance(days=38)
    assert kept() == [0, 0, 0]
    assert ben.whoami().subject == "ben"


async def test_push_outlasts_the_access_token_that_set_it_up(served, app, clock, kept):
    ben = served.client("ben")
    task_id = ben.keep(ben.create(goal="Price the hangar").code).handoff_id
    headers = {"Authorization": f"Bearer {app.connect()['access_token']}", "A2A-Version": "1.0"}
    async with receiving() as hook:
        call = {"method": "CreateTaskPushNotificationConfig", "params": {"taskId": task_id, "url": hook.url}}
        assert "result" in app.browser.post("/a2a", json={"jsonrpc": "2.0", "id": 1, **call}, headers=headers).json()

        clock.advance(days=8)
        assert kept() == [2, 1, 1]
        ben.resume(task_id)
        assert b"WORKING" in (await hook.next()).body
