import os
import re
import shlex
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from handoff.gateway.settings import Settings
from tests.support.servers import HANDOFF

PAGES = [Path("README.md"), *sorted(Path("docs").glob("*.md"))]


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", Path(page).read_text(), re.MULTILINE | re.DOTALL)


def test_the_readmes_first_handoff_works(tmp_path):
    (example,) = examples("README.md", "console")
    shown = [
        subprocess.run(
            [*HANDOFF, *shlex.split(line)[2:]],
            env=os.environ | {"HANDOFF_HOME": str(tmp_path / "home")},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=True,
        ).stdout
        for line in example.splitlines()
    ]
    assert "Freeze the clock" in shown[1]
    assert "completed" in shown[2]


def test_the_python_example_gets_its_result(served):
    environment = os.environ | {"HANDOFF_URL": served.url, "HANDOFF_TOKEN": served.token("ana")}
    script = [sys.executable, "-c", examples("docs/http.md", "python")[0]]
    shown = subprocess.run(script, env=environment, capture_output=True, text=True, check=True).stdout
    assert shown.endswith("The cookie expired at midnight UTC\n")


def test_every_setting_is_documented():
    manual = Path("docs/settings.md").read_text()
    assert [setting.name for setting in fields(Settings) if f"`{setting.name}`" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links_and_named_tests_exist(page):
    text = page.read_text()
    linked = [page.parent / target for target in re.findall(r"\]\((?!\w+:)([^)#\s]+)[)#]", text)]
    named = [Path(path) for path in re.findall(r"`((?:tests|conformance|adapters|gateway)/[\w/.]+)`", text)]
    assert [path for path in linked + named if not path.exists()] == []


def test_the_readme_lists_every_page():
    readme = Path("README.md").read_text()
    assert [page for page in PAGES[1:] if f"({page})" not in readme] == []
