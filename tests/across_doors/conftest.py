from contextlib import closing

import pytest

from handoff.gateway.settings import Settings
from tests.across_doors.support import StoredRows
from tests.support.servers import Clock, Served


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def server(request, tmp_path_factory):
    """One gateway on each database for all the tests of a file, which are many and small."""
    url = request.getfixturevalue("postgresql").new_database() if request.param == "postgresql" else None
    with Served(Settings(tmp_path_factory.mktemp("home"), database_url=url, port=0), Clock()) as served:
        yield served


@pytest.fixture(scope="module")
def stored(server):
    with closing(StoredRows(server.settings)) as rows:
        yield rows
