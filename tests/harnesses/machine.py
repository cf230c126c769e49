"""Someone's computer: a scratch home, a git project, and the programs that they installed."""

import os
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.programs import INSTALLED, environment, require
from tests.support.scripted_model import ScriptedModel

PATIENCE = 180
_UNPACK = """const [, from, to] = process.argv
fs.writeFileSync(to, zlib.brotliDecompressSync(fs.readFileSync(from)), {mode: 0o755})"""


class Machine:
    """Programs get none of the real user's variables, which may hold keys."""

    def __init__(self, folder, *harnesses):
        self.home, self.project, programs = folder / "home", folder / "café shop", folder / "bin"
        for made in (self.home, self.project, programs, folder / "tmp"):
            made.mkdir()
        (programs / "handoff").symlink_to(Path(sys.executable).with_name("handoff"))
        (programs / "node").symlink_to(require("node", INSTALLED / "node-22/bin"))  # Kimi needs 22.
        for harness in harnesses:
            installed = next(environment("harnesses").glob(harness.installed_at))
            if installed.suffix == ".br":
                subprocess.run([programs / "node", "-e", _UNPACK, installed, programs / harness.command], check=True)
            else:
                (programs / harness.command).symlink_to(installed)
        self.variables = {
            "HOME": str(self.home),
            "TMPDIR": str(folder / "tmp"),
            "PATH": os.pathsep.join([str(programs), os.defpath]),
            "LANG": "C.UTF-8",
        }
        (self.project / "prices.py").write_text("def total(price):\n    return round(price)\n")
        self.run("git", "init", "--initial-branch", "main")
        self.run("git", "add", ".")
        self.run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Add prices")
        for harness in harnesses:
            (self.home / harness.settings_file).parent.mkdir(parents=True)
            (self.home / harness.settings_file).write_text(harness.settings)

    def run(self, *command, check=True):
        done = subprocess.run(
            command, cwd=self.project, env=self.variables, input="", capture_output=True, text=True, timeout=PATIENCE
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def converse(self, harness, prompt, *steps):
        """Runs one session to its end, or kills it if the model stalls. Returns the model and the process."""
        with ScriptedModel(*steps) as model, self.started(*harness.session(model.url, prompt)) as process:
            for _ in range(PATIENCE * 20):
                if model.stalled.wait(0.05) or process.poll() is not None:
                    break
        assert model.requests, process.output
        return model, process

    @contextmanager
    def started(self, command, variables=(), **pipes):
        """Ends with SIGKILL for whatever is left of the program. Its `output` is set then."""
        with tempfile.TemporaryFile("w+", errors="replace") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output} | pipes
            variables = self.variables | dict(variables)
            with subprocess.Popen(
                command, cwd=self.project, env=variables, encoding="utf-8", start_new_session=True, **streams
            ) as process:
                try:
                    yield process
                finally:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
            output.seek(0)
            process.output = output.read()
