"""Reads the public files. Each file is in one half, by the hash of its path."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import yaml

HALVES = ("tuning", "held-out")
_PROSE = {".md", ".mdx", ".rst", ".txt"}
_SOURCE = {".py", ".go", ".rb", ".rs", ".js", ".ts", ".tsx", ".erb", ".sh", ".sql", ".yml", ".yaml", ".toml"}
_TEST = re.compile(r"(?:^|[/_.-])(?:tests?|specs?|e2e|fixtures|testdata|integration)[/_.-]")


class Case(NamedTuple):
    group: str
    path: str
    text: str
    secret: tuple[int, int] | None = None


def half_of(path: str) -> str:
    return HALVES[hashlib.sha256(path.encode()).digest()[0] % 2]


def credsweeper(root: Path) -> Iterator[Case]:
    """The one-line findings that CredSweeper's tests expect of its plain-text samples."""
    for report in ("doc.json", "output.json"):
        for finding in json.loads((root / "tests/data" / report).read_bytes()):
            found, *more = finding["line_data_list"]
            line, start, end = found["line"], found["value_start"], found["value_end"]
            if not more and line[start:end] == found["value"] and line.encode() in (root / found["path"]).read_bytes():
                yield Case("CredSweeper", found["path"], line, (start, end))


def noseyparker(root: Path) -> Iterator[Case]:
    """The examples of Nosey Parker's rules for secrets. The secret is the last group that the rule captures."""
    for path in sorted((root / "crates/noseyparker/data/default/builtin/rules").iterdir()):
        for rule in yaml.safe_load(path.read_bytes())["rules"]:
            if "secret" not in rule.get("categories", ()):
                continue
            try:
                pattern = re.compile(rule["pattern"].strip())
            except re.error:  # Syntax that only Rust has.
                continue
            for example in rule["examples"]:
                # A rule for URLs does not say which part is the secret.
                if (match := pattern.search(example)) and "://" not in match[0]:
                    yield Case("Nosey Parker", path.name, example, match.span(match.lastindex or 0))


def ordinary(root: Path) -> Iterator[Case]:
    for path in sorted(root.rglob("*")):
        if path.suffix in _PROSE | _SOURCE and path.is_file() and path.stat().st_size < 200_000:
            name = path.relative_to(root).as_posix()
            group = "Docs and notes" if path.suffix in _PROSE else "Tests" if _TEST.search(name) else "Source"
            yield Case(group, name, path.read_text("utf-8", "replace"))


READERS = {"CredSweeper": credsweeper, "noseyparker": noseyparker, "ordinary": ordinary}


def read_cases(folder: Path, half: str) -> list[Case]:
    cases = (case for name, read in READERS.items() for case in read(folder / name))
    return list(dict.fromkeys(case for case in cases if half_of(case.path) == half))
