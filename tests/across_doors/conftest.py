from contextlib import closing

import pytest

from handoff.gateway.base.settings import Settings
from tests.across_doors.support import StoredRows
from tests.support.provider import shared_provider
from tests.support.servers import Clock, Served


def pytest_generate_tests(metafunc):
    """A file's `SERVERS` may add "provider": a gateway on the embedded store that trusts the test provider."""
    if "server" in metafunc.fixturenames:
        kinds = getattr(metafunc.module, "SERVERS", ["sqlite", "postgresql"])
        metafunc.parametrize("server", kinds, indirect=True, scope="module")


def pytest_collection_modifyitems(items):
    """The matrix meets PostgreSQL through HTTP alone: the SQL is the same behind every door."""

    def repeats(item):
        given = item.callspec.params if item.path.name.endswith("_matrix.py") and hasattr(item, "callspec") else {}
        return given.get("server") == "postgresql" and given.get("door", "http") != "http"

    items[:] = [item for item in items if not repeats(item)]


@pytest.fixture(scope="module")
def server(request, tmp_path_factory):
    """One gateway on each database for all the tests of a file, which are many and small."""
    url = request.getfixturevalue("postgresql").new_database() if request.param == "postgresql" else None
    sso = shared_provider().settings() if request.param == "provider" else {}
    with Served(
        Settings(tmp_path_factory.mktemp("home"), database_url=url, port=0, worker_lease=3600, **sso), Clock()
    ) as served:
        yield served


@pytest.fixture(scope="module")
def stored(server):
    with closing(StoredRows(server.settings)) as rows:
        yield rows
