"""What a release stored opens whole. No server runs, so nothing pending is sent, and the clock stands still."""

import json
import shutil
from contextlib import closing
from dataclasses import replace

import psycopg
import pytest
from sqlalchemy import select

from handoff.gateway.admin import direct
from handoff.gateway.admin.backup import load
from handoff.gateway.app import Gateway
from handoff.gateway.auth.agents.credentials import headers
from handoff.gateway.auth.tables import AgentRow
from handoff.gateway.base.errors import Unauthenticated
from handoff.gateway.base.models import Reply
from handoff.gateway.delivery.outbox.records import destination_of
from handoff.gateway.delivery.outbox.tables import SubscriptionRow
from handoff.gateway.engine.handlers import handles
from handoff.gateway.registry import OPERATIONS
from handoff.gateway.store.databases import find_database
from handoff.gateway.store.sql import Query
from handoff.gateway.store.store import read_head
from handoff.gateway.store.tables import table_of
from tests.releases.kept import KEY, RELEASES, read

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


async def test_a_store_opens_whole(release, database, settings):
    if database:
        with psycopg.connect(database) as connection:
            connection.execute((release / "postgresql.sql").read_text("utf-8"))
    else:
        settings.home.mkdir()
        (store,) = release.glob("*.db")
        shutil.copyfile(store, settings.home / store.name)
    await check(replace(settings, encryption_key=KEY), recorded(release, "postgresql" if database else "sqlite"))

    if release.name == "0.1.0":  # Its processes check the format only at their start, but ask this in every operation.
        store = find_database(replace(settings, encryption_key=KEY))
        with closing(store.connect()) as connection, pytest.raises(store.driver.Error):
            connection.execute("SELECT due_at FROM memory_traces")


async def test_a_backup_restores_whole(release, database, settings, monkeypatch):
    kept, settings = recorded(release, "sqlite"), replace(settings, encryption_key=KEY)
    monkeypatch.setattr(direct, "read_head", lambda row: (read_head(row)[0], kept["written_at"]))
    load(settings, release / "store.backup")
    await check(settings, kept)


def recorded(release, database):
    return json.loads((release / f"{database}.json").read_text("utf-8"))


async def check(settings, kept):
    async with Gateway(settings, lambda: kept["written_at"]) as gateway:

        async def call(operation, who="ana", **arguments):
            return await read(gateway, kept["tokens"][who], operation, arguments)

        for operation, arguments, expected in kept["readings"]:
            if operation == "agent_list":  # Release 0.1.0 left out what an agent holds that is not addressed to it.
                (builder,) = (each for each in expected["items"] if each["name"] == "builder")
                builder["handoffs"] = {"open": 0, "accepted": 1, "waiting": 1}
            assert as_far_as(expected, await call(operation, **arguments)) == expected, (operation, arguments)
        assert "seats twelve" in (await call("memory_recall", query="gondola", project_id="team"))["pack"]
        with pytest.raises(Unauthenticated):
            await gateway.authenticate(kept["revoked_token"], "http")
        unsealed = await unseal(gateway, kept["tokens"]["owner"])
        assert [secret for secret in kept["sealed"] if secret not in unsealed] == []

        assert "Keep the doors" in (await call("resume", "ben", handoff_id="successor"))["brief"]
        assert (await call("complete", "ben", handoff_id="successor"))["state"] == "completed"
        assert (await call("create", goal="Sweep the hangar", project_id="team"))["state"] == "open"
        verdict = await call("audit_verify", "owner")
        assert verdict["intact"]
        assert verdict["checked"] > kept["events"]


def as_far_as(expected, found):
    """Leaves out the fields that later versions have added."""
    if isinstance(expected, dict) and isinstance(found, dict):
        return {name: as_far_as(expected[name], found[name]) for name in expected if name in found}
    if isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        return [as_far_as(*pair) for pair in zip(expected, found, strict=True)]
    return found


async def unseal(gateway, token):
    """No operation shows a credential, so this reads them as the senders do."""
    opened = []

    def look(call, request):
        for kind, opener in ((AgentRow, headers), (SubscriptionRow, destination_of)):
            rows = call.tx.rows(kind, Query(lambda kind=kind: select(table_of(kind))))
            opened.extend(opener(call, row) for row in rows)
        return Reply()

    looking = replace(OPERATIONS["whoami"])
    handles(looking)(look)
    await gateway.call(looking, await gateway.authenticate(token, "http"), {})
    return json.dumps([dict(one) for one in opened])
