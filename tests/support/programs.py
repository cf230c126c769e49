"""Finding the outside programs that tests need."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

INSTALLED = Path(__file__).parents[2] / ".programs"


def require(name, *folders):
    """The program's path. A test that needs a missing one is skipped, which CI counts as a failure."""
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ.get("PATH", "")]))
    if not found:
        pytest.skip(f"{name} is not installed")
    return found


def environment(name):
    """The folder into which scripts/install-programs put what tests/programs/NAME pins."""
    if not (INSTALLED / name / "installed").exists():
        pytest.skip(f".programs/{name} is not installed")
    return INSTALLED / name


def python_in(name):
    return str(environment(name) / "bin/python")


def node_script(script, scratch, name="node"):
    """The command that runs a script. Node.js looks for packages beside a script, so it runs a copy."""
    (scratch / "node_modules").symlink_to(environment(name) / "node_modules")
    return [require("node"), shutil.copy(script, scratch)]


def isolated(home, **variables):
    """Arguments for `subprocess`: a scratch home and none of the user's variables, which may hold keys."""
    variables = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"} | variables
    return {"cwd": home, "env": variables, "stdin": subprocess.DEVNULL}


def run_isolated(command, home, **variables):
    """The program's output."""
    done = subprocess.run(command, **isolated(home, **variables), capture_output=True, encoding="utf-8", timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout
