"""Finding the outside programs that tests need."""

import os
import shutil
import socket

import pytest


def require(name, *folders):
    """The program's path. A test that needs a missing one is skipped, which CI counts as a failure."""
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ.get("PATH", "")]))
    if not found:
        pytest.skip(f"{name} is not installed; .ci/run shows how to install it")
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
