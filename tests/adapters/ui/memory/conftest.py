import pytest

from handoff.gateway.base.settings import Settings
from tests.adapters.ui.people import Person
from tests.support.servers import Clock, Served


class Visitor(Person):
    def see(self, path=""):
        page = self.look(path)
        assert page.status_code == 200, page.text
        return page.text


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Served(Settings(tmp_path_factory.mktemp("vault"), port=0), Clock()) as server:
        yield server


@pytest.fixture
def project(tmp_path):
    return f"p{tmp_path.stat().st_ino}"


@pytest.fixture
def visitor(served, project):
    def sign_in(name, role, **token):
        vault = f"/ui/p/{project}/memory"
        return Visitor(served, f"{name}-{project}", vault, follow_redirects=True, project=project, role=role, **token)

    return sign_in


@pytest.fixture
def ana(visitor):
    return visitor("ana", "writer")


@pytest.fixture
def agent(served, project):
    return served.client(f"ana-{project}", "codex", project)
