"""Other vendors' programs: each is installed once, apart from Handoff, and runs with an empty environment."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

INSTALLED = Path(__file__).parents[2] / ".programs/benchmark"


def isolated(home: Path, **variables: str) -> list[str]:
    """What a command starts with, to run with none of the user's variables or files."""
    variables |= {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
    return ["env", "-i", *map("=".join, variables.items())]


def install(folder: Path, *commands: Sequence[str]) -> None:
    if (folder / "installed").exists():
        return
    print(f"Installing {folder}. This happens once.", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for program, *arguments in commands:
        if subprocess.run([on_path(program), *arguments], cwd=folder).returncode:
            raise SystemExit(f"{program} could not install {folder.name}.")
    (folder / "installed").touch()


def on_path(name: str) -> str:
    if found := shutil.which(name) or shutil.which(name, path=Path(sys.executable).parent):
        return found
    raise SystemExit(f"This part needs {name}. Install it, or name the other parts.")
