import json
import re
import subprocess
import sys

import pytest

from conformance.redaction.__main__ import passes
from conformance.redaction.corpora import HALVES, read_cases
from handoff.gateway.base.redaction import find_secrets

LINE = "DB_PASSWORD=x7Kq2mVt9z"
RULE = {"pattern": r"(\w+)=(\w+)", "categories": ["secret"], "examples": [LINE]}
FOUND = {"path": "tests/samples/env", "line": LINE, "value": LINE[12:], "value_start": 12, "value_end": len(LINE)}
FILES = {
    "CredSweeper/tests/samples/env": LINE,
    "CredSweeper/tests/data/doc.json": json.dumps([{"line_data_list": [FOUND]}]),
    "CredSweeper/tests/data/output.json": json.dumps([{"line_data_list": [FOUND]}]),
    "noseyparker/crates/noseyparker/data/default/builtin/rules/env.yml": json.dumps({"rules": [RULE]}),
    "ordinary/shop/README.md": "The password is in the vault.\n",
}


@pytest.fixture
def cases(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return [case for half in HALVES for case in read_cases(tmp_path, half)]


def test_each_case_is_in_one_half_and_is_scored(cases):
    assert sorted(case.group for case in cases) == ["CredSweeper", "Docs and notes", "Nosey Parker"]
    assert passes(cases, find_secrets)


@pytest.mark.parametrize(
    ("find", "failed"),
    [
        (lambda text: [], ["CredSweeper", "Nosey Parker"]),
        (lambda text: [(kind, at, end - 1) for kind, at, end in find_secrets(text)], ["CredSweeper", "Nosey Parker"]),
        (lambda text: [("secret", 0, len(text))], ["Docs and notes"]),
    ],
)
def test_a_bad_redactor_fails(cases, capsys, find, failed):
    assert not passes(cases, find)
    assert re.findall("FAIL (.*?):", capsys.readouterr().out) == failed


def test_a_folder_without_the_files_is_refused(tmp_path):
    command = [sys.executable, "-m", "conformance.redaction", tmp_path, "handoff.gateway.base.redaction:find_secrets"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 2
    assert "lacks CredSweeper, noseyparker, ordinary" in run.stderr
