"""Ways to call a door and to see what it did."""

import asyncio
import sys
from contextlib import chdir

import pytest
from click.testing import CliRunner
from sqlmodel import SQLModel

from conformance.doors import DOORS as REAL_DOORS
from conformance.doors.cli import CliDoor, Finished
from handoff import HandoffError
from handoff.adapters.cli import main
from handoff.gateway.engine.call import READ_ACTIONS
from handoff.gateway.store.connections import Connections
from handoff.gateway.store.databases import find_database


class InProcessCli(CliDoor):
    """The same command line, without half a second of start-up for each call. Only one may run at a time."""

    async def run(self, *words, folder=None):
        def invoke():
            with chdir(folder or self.folder), CliRunner().isolation(env=self.environment) as (stdout, stderr, _):
                with pytest.raises(SystemExit) as ended:
                    main(list(words))
                sys.stdout.flush()
                sys.stderr.flush()
                return Finished(ended.value.code, stdout.getvalue().decode(), stderr.getvalue().decode())

        return await asyncio.to_thread(invoke)


DOORS = {**REAL_DOORS, "cli": InProcessCli}


async def outcome(call):
    """The reply, or all that the refusal says."""
    try:
        return await call
    except HandoffError as refusal:
        return {"refused": refusal.code, "message": refusal.message, **refusal.details}


class StoredRows:
    """Call it for every row in the store, but for the log's record of reads and refusals."""

    def __init__(self, settings):
        self._connections = Connections(find_database(settings))

    def __call__(self, but_for_recall=False):
        """`but_for_recall` also leaves out what a recall may change: its trace, and records of use."""
        looks = f"WHERE action NOT IN {tuple(READ_ACTIONS)}"
        tables = SQLModel.metadata.tables
        skipped = {"log_head", "subscriptions"}  # Sending changes these.
        columns = dict.fromkeys(tables.keys() - skipped, "*")
        columns["events"] = "count(*)"  # They are only ever added.
        indexing = ("term_count", "unindexed_seq")  # That follows each change by a moment.
        columns["handoffs"] = ", ".join(column.name for column in tables["handoffs"].c if column.name not in indexing)
        # A provider confirms its people again each minute.
        columns["people"] = 'subject, email, "groups", offboarded_at'
        columns["members"] = "subject, project_id, role, granted_role"
        if but_for_recall:
            del columns["recall_traces"]
            kept = (column.name for column in tables["memories"].c if column.name not in ("uses", "last_used_at"))
            columns["memories"] = ", ".join(f'"{name}"' for name in kept)
        with self._connections.transaction(writing=False) as (cursor, _):
            rows = {
                (table, row)
                for table, names in columns.items()
                for row in cursor.execute(f"SELECT {names} FROM {table} {looks * (table == 'events')}").fetchall()
            }
            cursor.execute("COMMIT")
        return rows

    def close(self):
        self._connections.close()
