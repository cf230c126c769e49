import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path

import click
import pytest

from handoff.adapters.cli.program import program
from handoff.gateway.base.settings import Settings
from tests.support.servers import Spawned

PAGES = [Path("README.md"), *sorted(Path("docs").glob("*.md"))]
USUAL_URL = "http://127.0.0.1:8470"


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", Path(page).read_text(), re.MULTILINE | re.DOTALL)


def transcript(page):
    """The commands of a page's `console` blocks, and the lines that they are shown to print."""
    lines = "".join(examples(page, "console")).replace("\\\n", "").splitlines()
    typed = [line[2:] for line in lines if line.startswith(("$ ", "> "))]
    return typed, [line for line in lines if not line.startswith(("$ ", "> "))]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "console")], ids=str)
def test_a_pages_console_examples_run_and_print_what_they_show(page, tmp_path):
    """In order, in one shell, in a new repository. In shown output, … stands for anything."""
    typed, shown = transcript(page)
    script, home, shop = "\n".join(typed), tmp_path / ".handoff", tmp_path / "shop"
    subprocess.run(["git", "init", "--quiet", shop], check=True)
    environment = {"HOME": str(tmp_path), "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    with ExitStack() as running:
        if USUAL_URL in script:
            gateway = running.enter_context(Spawned(home))
            script = script.replace(USUAL_URL, gateway.url)
            environment["HANDOFF_TOKEN"] = gateway.token("ana", project="web")
        shell = ["bash", "-ec", f"set -o pipefail; exec 2>&1 </dev/null\n{script}"]
        ran = subprocess.run(shell, env=environment, cwd=shop, stdout=subprocess.PIPE, text=True)

    assert ran.returncode == 0, ran.stdout
    patterns = {line: ".*".join(map(re.escape, line.strip().split("…"))) for line in shown}
    assert [line for line, pattern in patterns.items() if not re.search(pattern, ran.stdout)] == [], ran.stdout


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "sh")], ids=str)
def test_examples_that_need_more_than_this_machine_name_real_commands_and_options(page):
    for words in re.findall(r"(?:^|= ?\S* |\| |\$\()handoff ([^#|&)\n]*)", "".join(examples(page, "sh")), re.MULTILINE):
        command = program
        for word in shlex.split(words.partition(" -- ")[0]):
            if word.startswith("--"):
                assert word in {"--help", *(name for option in command.params for name in option.opts)}, words
            elif isinstance(command, click.Group):
                command = command.commands[word]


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
