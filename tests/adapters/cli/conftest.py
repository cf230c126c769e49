import json
import os
import subprocess
from typing import NamedTuple

import pytest

from handoff.adapters.cli import main
from tests.support.servers import HANDOFF


class Finished(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HANDOFF_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))


@pytest.fixture
def handoff(capsys):
    """Runs a command in this process, which saves a second of imports each time."""

    def run(*words):
        with pytest.raises(SystemExit) as ended:
            main(list(words))
        return Finished(ended.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def process():
    def run(*words, stdin=b"", stdout=subprocess.PIPE, **variables):
        done = subprocess.run(
            [*HANDOFF, *words], input=stdin, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | variables
        )
        return Finished(done.returncode, (done.stdout or b"").decode(), done.stderr.decode())

    return run


@pytest.fixture(params=["embedded", "remote"])
def either_backend(request, monkeypatch):
    if request.param == "remote":
        served = request.getfixturevalue("served")
        monkeypatch.setenv("HANDOFF_URL", served.url)
        monkeypatch.setenv("HANDOFF_TOKEN", served.token("ana"))
        monkeypatch.setenv("HANDOFF_HOME", "elsewhere")
