"""Commands for a shell. On Windows that is cmd.exe, PowerShell or Git Bash, and seldom is it known which."""

import os
import re
import shlex
import sys
from collections.abc import Sequence

from handoff.gateway.base.errors import Misconfigured

_PLAIN = re.compile(r"[\w./:~+-]+")
_ACTS_INSIDE_QUOTES = re.compile('["$%`\u201c-\u201e]')


def quote(word: str) -> str:
    """Quote an argument of a command that a person may paste. cmd.exe knows only double quotes."""
    if os.name == "nt" and not _ACTS_INSIDE_QUOTES.search(word) and not word.endswith("\\"):
        return _double_quoted(word)
    return shlex.quote(word)


def windows_command(words: Sequence[str], *, for_cmd: bool = False) -> str:
    """Return one line that means the same to all three shells. The first word is the program's full path. Only a
    space in that makes the shell matter: the line then suits Git Bash, and either cmd.exe or PowerShell."""
    program, *arguments = (word.replace("\\", "/") for word in words)
    for word in words:
        if found := _ACTS_INSIDE_QUOTES.search(word):
            raise Misconfigured(
                f"A hook's command cannot hold the {found[0]} in {word}, since a Windows shell would act on it. "
                "Keep Handoff and HANDOFF_HOME in folders without one."
            )
    # To PowerShell, a line that starts with a quote is a string and not a command. But cmd.exe passes the line on as it
    # is, and Python's launchers see a quote only at its start.
    root, slash, rest = ("", "", program) if for_cmd else program.partition("/")
    return " ".join([root + slash + _double_quoted(rest), *map(_double_quoted, arguments)])


def without_spaces(program: str) -> str:
    """Spell a program's folder by its short name if Windows has one, as some harnesses garble quotes."""
    if sys.platform == "win32" and not _PLAIN.fullmatch(program.replace("\\", "/")):
        import ctypes

        folder, name = os.path.split(program)
        short = ctypes.create_unicode_buffer(32_768)
        if ctypes.windll.kernel32.GetShortPathNameW(folder, short, len(short)):
            return os.path.join(short.value, name)
    return program


def _double_quoted(word: str) -> str:
    return word if _PLAIN.fullmatch(word) else f'"{word}"'
