from contextlib import closing

import pytest

from handoff.gateway.engine import follow_ups
from handoff.gateway.store.databases import find_database
from tests.gateway.team import Team


@pytest.fixture
async def team(gateway):
    return await Team(gateway).gather()


@pytest.fixture
def sql(settings):
    """Runs a statement on the test's store, as an operator with its key could."""

    def run(statement):
        with closing(find_database(settings).connect()) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    return run


@pytest.fixture
def index_only_when_asked(monkeypatch):
    """For tests that count a batch's work, or look at what is not yet indexed."""
    monkeypatch.setattr(follow_ups, "_DELAY_SECONDS", 3600)
