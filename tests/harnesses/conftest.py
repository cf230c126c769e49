import pytest

from tests.harnesses.machine import Machine
from tests.harnesses.programs import CODEX


@pytest.fixture
def set_up(tmp_path):
    """A machine with these programs, after all that a new user has to do."""

    def set_up(*harnesses):
        machine = Machine(tmp_path, *harnesses)
        machine.run("handoff", "setup", "--yes")
        if CODEX in harnesses:
            CODEX.approve_hooks(machine)
        return machine

    return set_up
