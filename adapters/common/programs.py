"""Finding another program on the PATH."""

import os
from pathlib import Path

BATCH_FILES = (".cmd", ".bat")
_SUFFIXES = (".exe", *BATCH_FILES) if os.name == "nt" else ("",)


def find_program(name: str) -> Path | None:
    """On Windows, `shutil.which` and `subprocess` look in the current folder first, where a cloned repository could put
    a program."""
    files = (Path(folder, name + suffix) for folder in os.get_exec_path() for suffix in _SUFFIXES)
    return next((file for file in files if file.is_absolute() and os.access(file, os.X_OK) and file.is_file()), None)
