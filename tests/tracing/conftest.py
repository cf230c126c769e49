import pytest

from tests.adapters.a2a.conftest import binding, chosen_binding, connect, settings
from tests.support.mlflow import MLflow

__all__ = ["binding", "chosen_binding", "connect", "settings"]


@pytest.fixture(scope="session")
def mlflow(tmp_path_factory):
    with MLflow(tmp_path_factory.mktemp("mlflow")) as server:
        server.wait()
        yield server
