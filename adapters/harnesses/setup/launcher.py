"""How a harness starts this installation of Handoff, whatever its own PATH and environment."""

import os
import re
import shlex
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

from handoff.adapters.common.shells import windows_command, without_spaces

_HOOK = re.compile(
    r"""(?:^|[\s/\\'"])handoff(?:\.exe|\.adapters\.cli)?['"]? hook [\w-]+(?: \w+)?"""
    r"""(?: --home (?:"[^"]+"|[^\s;&|]+))?(?: \|\| true|; exit 0)?$"""
)
_SCRIPT = "handoff.exe" if os.name == "nt" else "handoff"


class Launcher(NamedTuple):
    program: tuple[str, ...]
    environment: dict[str, str]

    def hook(self, harness: str, *event: str, for_cmd: bool = False) -> str:
        """Return a hook's command. Codex trusts a hook by its text, so nothing here may vary between runs or
        versions."""
        if os.name == "nt":
            home = ["--home", self.environment["HANDOFF_HOME"]] if self.environment else []
            words = [without_spaces(self.program[0]), *self.program[1:], "hook", harness, *event, *home]
            return windows_command(words, for_cmd=for_cmd)
        variables = [f"{name}={value}" for name, value in self.environment.items()]
        return shlex.join([*(["env", *variables] if variables else []), *self.program, "hook", harness, *event])


def this_launcher(home: Path) -> Launcher:
    usual = os.path.realpath(home) == os.path.realpath(Path.home() / ".handoff")
    return Launcher(_program(), {} if usual else {"HANDOFF_HOME": os.path.abspath(home)})


def is_our_hook(command: object) -> bool:
    """Return whether a hook's command is Handoff's of any installation, so that one that has moved is replaced and not
    joined by a second."""
    return isinstance(command, str) and bool(_HOOK.search(command))


def _program() -> tuple[str, ...]:
    installed_for_user = Path(__file__).is_relative_to(sysconfig.get_path("purelib", _user_scheme()))
    scripts = sysconfig.get_path("scripts", _user_scheme() if installed_for_user else sysconfig.get_default_scheme())
    if os.access(script := os.path.join(scripts, _SCRIPT), os.X_OK):
        return (script,)
    return (sys.executable, "-P", "-m", "handoff.adapters.cli")  # -P: import nothing from the user's project.


def _user_scheme() -> str:
    return sysconfig.get_preferred_scheme("user")
