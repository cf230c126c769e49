import inspect
import os
import signal
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import replace

import pytest

from handoff.gateway.app import Gateway
from handoff.gateway.base.settings import Settings
from handoff.gateway.store.databases import find_database
from tests.support.postgresql import postgresql_server
from tests.support.servers import Clock, Served, Spawned

# A shell's background job ignores Ctrl-C and so would the programs that it starts, which some tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

_QUICK_ADAPTERS = ("a2a", "cli", "harnesses", "http", "local", "markdown")
_QUICK = ("gateway", "agent_card", "releases", "test_architecture", *(f"adapters/{name}" for name in _QUICK_ADAPTERS))


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Only the tests that are fast and need no outside program.")


def pytest_collection_modifyitems(config, items):
    def is_quick(item):
        needs_more = "postgresql" in item.name or {"postgresql", "spawn"} & set(item.fixturenames)
        return item.nodeid.removeprefix("tests/").startswith(_QUICK) and not (
            needs_more or item.get_closest_marker("slow")
        )

    if config.option.quick:
        config.hook.pytest_deselected(items=[item for item in items if not is_quick(item)])
        items[:] = filter(is_quick, items)


def pytest_unconfigure(config):
    """After pytest's own last line, which counts skips but does not say how to avoid them."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if not reporter or hasattr(config, "workerinput"):
        return
    causes = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in reporter.stats.get("skipped", ()))
    for cause, count in causes.most_common():
        reporter.write_line(f"NOT TESTED: {count} cases, as {cause}", yellow=True)
    if config.option.quick:
        reporter.write_line("NOT TESTED: PostgreSQL, outside programs, the browser and the slower doors.", yellow=True)
    if causes or config.option.quick:
        reporter.write_line("`scripts/test --all` installs what is missing, and runs everything.")


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector, name, obj):
    if collector.istestfunction(obj, name) and inspect.iscoroutinefunction(obj):
        pytest.mark.anyio(obj)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("HANDOFF_TESTS_MUST_RUN"):
        report.outcome, report.longrepr = "failed", f"No test may be skipped here: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session", autouse=True)
def _no_settings_of_the_user(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if (
                name.startswith(("HANDOFF_", "OTEL_EXPORTER", "TRACEPARENT", "CLAUDE_CODE_SESSION", "CODEX_THREAD"))
                and name != "HANDOFF_TESTS_MUST_RUN"
            ):
                patch.delenv(name)
        patch.setenv("HANDOFF_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("no_proxy", "127.0.0.1,localhost")
        yield


@pytest.fixture(scope="session")
def postgresql():
    with postgresql_server() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    """Runs a test on each database. Its value is the `database_url` setting."""
    return request.getfixturevalue("postgresql").new_database() if request.param == "postgresql" else None


@pytest.fixture
def settings(request, tmp_path):
    """For the embedded store, unless the test also asks for `database`."""
    url = request.getfixturevalue("database") if "database" in request.fixturenames else None
    return Settings(tmp_path / "home", database_url=url, port=0)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
async def gateway(settings, clock):
    async with Gateway(settings, clock) as opened:
        yield opened


@pytest.fixture
def sql(settings):
    """Runs a statement on the test's store, as an operator with its key could."""

    def run(statement):
        with closing(find_database(settings).connect()) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    return run


@pytest.fixture
def serve(settings, clock):
    with ExitStack() as servers:
        yield lambda **changes: servers.enter_context(Served(replace(settings, **changes), clock))


@pytest.fixture
def served(serve):
    return serve()


@pytest.fixture
def spawn(settings):
    """Starts `handoff serve` processes on the test's store."""
    with ExitStack() as servers:
        yield lambda *flags, **changes: servers.enter_context(
            Spawned(settings.home, *flags, database_url=settings.database_url, **changes)
        )
