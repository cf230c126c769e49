import pytest

from tests.adapters.auth.oauth_server.people import App, Browser


@pytest.fixture
def browser(served):
    with Browser(served) as opened:
        opened.sign_in(served.token("ana"))
        yield opened


@pytest.fixture
def app(browser):
    return App(browser)
