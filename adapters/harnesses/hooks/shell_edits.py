"""Which files a shell command writes, as far as its words tell."""

import os
import re

_HEREDOC = re.compile(r"""<<-?\s*['"]?(\w+)['"]?([^\n]*)\n.*?(?:\n\s*\1\b|\Z)""", re.DOTALL)
_WORD = re.compile(r"""[\d&]?>[>&|]?|<+|[;&|()\n]|#[^\n]*|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s;&|()<>"'\\])+""", re.S)
_QUOTING = re.compile(r""""([^"]*)"|'([^']*)'|\\(.)""", re.DOTALL)
_NOT_WORK = re.compile(r"[$`*?{]|^[~-]|^\.*$|^/dev/|\.(?:log|out|tmp|pid|bak)$|(?:^|/)(?:\.git|node_modules)/")
_LONGEST = 20_000


def written(command: str) -> list[str] | None:
    """Return the files that a shell command writes. None if it writes none. Empty if it does, but does not name them,
    as with `git apply fix.patch`."""
    command, paths, unnamed, folder = command[:_LONGEST], [], False, ""
    for words, targets in _simple_commands(_HEREDOC.sub(r"\2", command).replace("\\\n", " ")):
        while words and (words[0] in ("sudo", "env", "xargs", "do", "then") or "=" in words[0]):
            words = words[1:]
        if words[:1] == ["git"] and words[1:2] in (["mv"], ["rm"], ["apply"]):
            words = [f"git {words[1]}", *words[2:]]
        program, *rest = words or [""]
        flags, operands = [word for word in rest if word[:1] == "-"], [word for word in rest if word[:1] != "-"]
        program = os.path.basename(program)
        if program == "cd" and operands:
            folder = os.path.join(folder, operands[0])
        elif program in ("tee", "mv", "git mv", "git rm"):
            targets += operands
        elif program == "rm" and not re.search(r"[rR]", "".join(flags).replace("--force", "")):
            # What is removed by the folder, or has no suffix, is mostly what a build left.
            targets += [file for file in operands if os.path.splitext(file)[1]]
        elif program == "cp":
            targets += operands[-1:]
        elif program in ("sed", "gsed", "perl") and any(re.match(r"-[Enrpzl0]*i|--in-place", flag) for flag in flags):
            scripts = sum(bool(re.fullmatch(r"-[a-zE]*[ef]|--expression", flag)) for flag in flags)
            files = [word for word in operands if word][scripts or 1 :]
            unnamed |= not files or any("*" in file or "$" in file for file in files)
            targets += files
        elif program in ("git apply", "patch") and not {"--check", "--stat", "--numstat", "--dry-run"} & {*flags}:
            unnamed = True
            targets += re.findall(r"(?m)^\+\+\+ (?:b/)?([^\t\n]+)", command)
        paths += [path for each in targets if not _NOT_WORK.search(path := os.path.join(folder, each))]
    return paths if paths or unnamed else None


def _simple_commands(script: str) -> list[tuple[list[str], list[str]]]:
    """The words of each, and where its output goes."""
    commands: list[tuple[list[str], list[str]]] = [([], [])]
    redirect = ""
    for word in _WORD.findall(script):
        words, targets = commands[-1]
        if word in ";&|()\n":
            commands.append(([], []))
            redirect = ""
        elif re.fullmatch(r"[\d&]?>[>&|]?|<+", word):
            redirect = word
        elif not word.startswith("#"):
            plain = _QUOTING.sub(lambda found: found[1] or found[2] or found[3] or "", word)
            if not redirect:
                words.append(plain)
            elif redirect in (">", ">>", ">|", "1>", "1>>") and "[[" not in words:
                targets.append(plain)
            redirect = ""
    return commands
