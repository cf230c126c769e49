from contextlib import ExitStack

import pytest

from tests.relay.stage import CARD, KINDS, Agent
from tests.relay.wiretap import http_client
from tests.support.remote_agents import eventually


@pytest.fixture
def http():
    with http_client() as client:
        yield client


@pytest.fixture
def served(serve):
    return serve(allowed_outbound=("loopback",))


@pytest.fixture
def token(served):
    return served.token("ana")


@pytest.fixture
def start(served, tmp_path_factory):
    """Starts an agent and lists it as team/analyst."""

    def start(name):
        agent = agents.enter_context(Agent(KINDS[name], tmp_path_factory.mktemp("agent")))
        admin = served.client("root", role="admin")
        admin.agent_add("analyst", card_url=agent.url + CARD)
        eventually(lambda: admin.agent_get("analyst").last_contact_at)
        return agent

    with ExitStack() as agents:
        yield start
