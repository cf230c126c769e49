import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_a_checkout_without_symbolic_links_runs(tmp_path):
    package = tmp_path / "src/handoff"
    package.mkdir(parents=True)
    shutil.copy(ROOT / "src/handoff/__init__.py", package)
    for name in ("gateway", "agent_card", "adapters"):
        shutil.copytree(ROOT / name, tmp_path / name)
        (package / name).write_text(f"../../{name}")  # What git leaves in a link's place.
    command = [sys.executable, "-P", "-c", "from handoff.adapters import cli; print(cli.__file__); cli.main(['list'])"]
    environment = os.environ | {"PYTHONPATH": str(package.parent), "HANDOFF_HOME": str(tmp_path / "home")}
    printed = subprocess.check_output(command, env=environment, text=True)
    assert printed.startswith(str(tmp_path / "adapters"))
