"""Git checkouts for tests in which work moves from one to another."""

import os
import subprocess
from pathlib import Path

LINES = "".join(f"line {number}\n" for number in range(40))


def git(folder, *words):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    return subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True).stdout.decode()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def commit(folder, files, message="More"):
    write(folder, files)
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "-m", message)


def tree(folder, *, with_git=False):
    """Each file's bytes and whether it can be run, and each link's target."""
    places = (each for each in Path(folder).rglob("*") if with_git or ".git" not in each.relative_to(folder).parts)
    return {
        place.relative_to(folder).as_posix(): (
            os.readlink(place) if place.is_symlink() else (place.read_bytes(), os.access(place, os.X_OK))
        )
        for place in places
        if place.is_symlink() or place.is_file()
    }


def start(folder):
    files = {"cart.py": LINES, "old name.txt": LINES.upper(), "gone.txt": "bye\n", "logo.png": b"\x89PNG\0one"}
    commit(folder, files | {".gitignore": "*.log\n"}, "Start")


def do_some_work(folder):
    """An edit, new files, a deletion, a rename and binary files; some of it staged."""
    git(folder, "mv", "old name.txt", "nouveau café.txt")
    (folder / "gone.txt").unlink()
    write(
        folder,
        {
            "cart.py": LINES.replace("line 3\n", "line three  \n"),
            "docs/日本語 [1]*.txt": b"caf\xe9\r\nmixed\nno end",
            "logo.png": b"\x89PNG\0" + bytes(range(256)) * 40,
            "new.bin": bytes(range(255, -1, -1)),
            "run.sh": "#!/bin/sh\n",
            "empty": "",
        },
    )
    (folder / "run.sh").chmod(0o755)
