"""Starting a harness's program with a first prompt, which no shell ever reads."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from handoff.adapters.common.programs import BATCH_FILES, find_program
from handoff.adapters.harnesses.catalog import HARNESSES, Harness
from handoff.adapters.harnesses.hooks.notices import leave_opening
from handoff.gateway.base.errors import Unavailable

_LONGEST_COMMAND = 32_000
"""Windows allows 32,767 UTF-16 units. In UTF-8 that is still under the 128 KiB that Linux allows one argument."""


def installed() -> dict[str, Path]:
    """Return the program of each harness that is on the PATH."""
    return {name: program for name, harness in HARNESSES.items() if (program := find_program(harness.programs[-1]))}


def command_for(harness: Harness, program: Path, options: Sequence[str], prompt: str, plain_prompt: str) -> list[str]:
    """`plain_prompt` holds nothing that a shell acts on. It stands in for a prompt that is too long, or that would go
    to a batch file, such as npm's shims: Windows runs those through cmd.exe, however they are started."""
    start = [str(program), *options]
    whole = [*start, harness.before_prompt, prompt]
    length = len(subprocess.list2cmdline(whole).encode("utf-16-le", "replace")) // 2
    if program.suffix.lower() in BATCH_FILES or length > _LONGEST_COMMAND:
        return [*start, harness.before_prompt, plain_prompt]
    return whole


def start(harness: Harness, program: Path, options: Sequence[str], prompt: str, plain_prompt: str) -> int:
    """Run the agent in this terminal. One that takes no first prompt gets it from its hook, with the first message."""
    if harness.before_prompt:
        return _run(command_for(harness, program, options, prompt, plain_prompt))
    with tempfile.TemporaryDirectory(prefix="handoff-") as folder:
        return _run([str(program), *options], os.environ | leave_opening(folder, prompt))


def _run(command: Sequence[str], environment: Mapping[str, str] | None = None) -> int:
    """Return the program's exit status, as a shell gives it."""
    # Ctrl-C is for the agent, which may well go on. Unlike SIG_IGN, a handler is not inherited.
    before = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        status = subprocess.call(command, env=environment)
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "this locale cannot hold the brief; use a UTF-8 one"
        raise Unavailable(f"{command[0]} could not be started: {cause}. The work was not taken.") from None
    finally:
        signal.signal(signal.SIGINT, before)
    return status if status >= 0 else 128 - status
