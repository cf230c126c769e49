from contextlib import ExitStack
from uuid import uuid4

import pytest

from handoff import Client
from handoff.gateway.base.settings import Settings
from tests.support.remote_agents import RemoteAgent
from tests.support.scripted_agent import ScriptedAgent, Sender
from tests.support.servers import Clock, Served

QUICK = {"allowed_outbound": ("loopback",), "retry_delay": 0.02}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Served(Settings(tmp_path_factory.mktemp("home"), port=0, **QUICK), Clock()) as served:
        yield served


@pytest.fixture
def remote():
    with ExitStack() as agents:
        yield lambda script, **card: agents.enter_context(RemoteAgent(script, **card))


@pytest.fixture
def scripted():
    with ExitStack() as agents:
        yield lambda answer, **card: agents.enter_context(ScriptedAgent(answer, **card)).start()


class Member(Sender):
    """Calls the agent's endpoint over A2A, and anything else through `http`."""

    def __init__(self, served, project, name, role):
        self.token = served.token(f"{name}-{project}", project=project, role=role)
        self.http = served.enter_context(Client(served.url, self.token))
        super().__init__(f"{served.url}/agents/{project}/sdk/a2a", self.token)


class Project:
    """Ana and Ben are writers, and Adam is the admin who added the agent as `sdk`."""

    def __init__(self, served, agent, **fields):
        self.served, self.id = served, uuid4().hex[:8]
        roles = {"ana": "writer", "ben": "writer", "adam": "admin"}
        self.ana, self.ben, self.adam = (Member(served, self.id, name, role) for name, role in roles.items())
        if agent:
            self.adam.http.agent_add("sdk", card_url=agent.url, **fields)


@pytest.fixture
def behind(request):
    """Puts an agent behind the module's gateway, or the one given, in a new project."""
    return lambda agent, served=None, **fields: Project(served or request.getfixturevalue("server"), agent, **fields)
