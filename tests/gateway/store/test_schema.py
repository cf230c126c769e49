import re
from contextlib import closing
from dataclasses import replace

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import StaticPool, create_engine
from sqlmodel import SQLModel

from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import Misconfigured
from handoff.gateway.handoffs import indexing
from handoff.gateway.store.databases import find_database
from handoff.gateway.store.schema import MIGRATIONS, REVISIONS
from handoff.gateway.store.sql import Transaction
from tests.gateway.team import Team


async def test_the_migrated_schema_is_that_of_the_models(database, gateway, settings):
    store = find_database(settings)
    options = {"include_name": lambda name, kind, _: not (kind == "table" and "_terms" in name)}
    with closing(store.connect()) as connection:
        engine = create_engine(store.engine_url, module=store.driver, creator=lambda: connection, poolclass=StaticPool)
        with engine.connect() as inspecting:
            assert compare_metadata(MigrationContext.configure(inspecting, opts=options), SQLModel.metadata) == []


def test_every_migration_is_listed():
    assert [script.revision for script in ScriptDirectory(str(MIGRATIONS)).walk_revisions()] == [*reversed(REVISIONS)]


async def test_a_store_from_a_newer_release_is_refused_untouched(database, settings, sql):
    async with Gateway(settings) as gateway:
        await Team(gateway).owner.create(goal="From the future")
    sql("UPDATE alembic_version SET version_num = '9999'")

    def contents():
        files = {path.name: path.read_bytes() for path in settings.home.iterdir()}
        return files, database and [sql(f"SELECT * FROM {table}") for table in ("alembic_version", "events")]

    before = contents()
    with pytest.raises(Misconfigured, match=r"newer release.*Upgrade Handoff"):
        Gateway(settings)
    assert contents() == before


async def test_a_migration_that_fails_midway_leaves_nothing_and_can_run_again(database, settings, sql):
    settings = replace(settings, encryption_key=find_database(settings).key.hex())
    sql("CREATE TABLE versions (mine TEXT)")
    with pytest.raises(Misconfigured, match=r"versions.* already exists"):
        Gateway(settings)

    sql("DROP TABLE versions")
    async with Gateway(settings) as gateway:
        assert (await Team(gateway).owner.create(goal="G")).state == "open"


async def test_no_everyday_query_reads_a_whole_table(database, team, settings, clock, monkeypatch):
    store, run, statements = find_database(settings), Transaction.run, {}

    def recording(tx, query, parameters=None, /, **named):
        text, constants, *_ = query.compiled(store.dialect)
        statements[text] = {**constants, **(parameters or named)}
        return run(tx, query, parameters, **named)

    monkeypatch.setattr(Transaction, "run", recording)
    ben = await team.join("ben", agent="codex")
    sent = await team.ana.create(goal="Fix login", name="login", target_agent="codex", idempotency_key="k")
    await ben.resume()
    await ben.ask(sent, question="Where?", changed_files=["a.py"])
    await team.ana.answer("login", answer="Here")
    successor = await ben.create(goal="Test login", supersedes_handoff_id=sent.code)
    for filters in ({}, {"state": "live"}, {"file": "a.py"}, {"agent": "codex"}, {"since": "1d"}, {"thread_id": "t"}):
        await ben.list(**filters)
        await ben.search(query="login", **filters)
    clock.advance(days=8)
    for call in (team.ana.get, team.ana.audit, team.ana.retry, ben.delete):
        await call(successor)
    await team.ana.steps(sent, after=0)
    await team.gateway.follow_up(indexing.catch_up)
    await team.ana.progress_list()
    # The writer goes on logging reads. Wiping after a delete reads a bounded part of a table, through one of its own.
    recorded = {text: values for text, values in statements.copy().items() if "temp.kept" not in text}

    with closing(store.connect()) as connection:
        if database:  # Tables this small would be read whole unless the planner is told not to.
            connection.execute("SET enable_seqscan = off")
        explain = "EXPLAIN " if database else "EXPLAIN QUERY PLAN "
        plans = {text: str(connection.execute(explain + text, values).fetchall()) for text, values in recorded.items()}
    # The owner finds a project by its name among them all.
    whole_table = re.compile(
        r"(?:Seq Scan on|SCAN) (?!log_head|projects|handoff_terms VIRTUAL TABLE INDEX \d+:[M=<>]|\d* ?CONSTANT)"
    )
    assert len(plans) > 40
    assert {text: plan for text, plan in plans.items() if whole_table.search(plan)} == {}


@pytest.mark.parametrize(
    ("operation", "arguments", "index"),
    [("list", {"target_agent": "bot", "state": "open"}, "handoffs_by_inbox"), ("claim", {}, "handoffs_by_target")],
)
async def test_an_inbox_is_read_in_order_without_sorting_it(team, settings, monkeypatch, operation, arguments, index):
    store, run, plans = find_database(settings), Transaction.run, []

    def explaining(tx, query, parameters=None, /, **named):
        text, constants, *_ = query.compiled(store.dialect)
        if "handoffs.target_key IN" in text:
            values = {**constants, **(parameters or named)}
            plans.append(str(tx._cursor.execute(f"EXPLAIN QUERY PLAN {text}", values).fetchall()))
        return run(tx, query, parameters, **named)

    monkeypatch.setattr(Transaction, "run", explaining)
    await getattr(team.ana.using("bot"), operation)(**arguments)
    assert index in plans[0]
    assert "TEMP B-TREE" not in plans[0]
