import os
import re
import shlex
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import click
import pytest
from markdown_it import MarkdownIt

from handoff.adapters.cli.program import program
from tests.support.servers import Spawned

MANUAL = sorted(Path("docs").rglob("*.md"))
PAGES = [Path("README.md"), *Path("examples").glob("README.md"), *MANUAL]
USUAL_URL = "http://127.0.0.1:8470"


def parsed(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def examples(page, language):
    return [token.content for token in parsed(Path(page)) if token.type == "fence" and token.info == language]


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
    script = [sys.executable, "-c", examples("docs/reference/http.md", "python")[0]]
    shown = subprocess.run(script, env=environment, capture_output=True, text=True, check=True).stdout
    assert shown.endswith("The cookie expired at midnight UTC\n")


def links(page):
    """The file and the anchor of each link and image that stays in the repository."""
    inline = [child for token in parsed(page) for child in token.children or ()]
    targets = [urlsplit(target) for one in inline if (target := one.attrGet("href") or one.attrGet("src"))]
    return [
        (Path(os.path.normpath(page.parent / unquote(url.path))) if url.path else page, unquote(url.fragment))
        for url in targets
        if not url.scheme
    ]


@cache
def anchors(page):
    """As GitHub makes them from headings."""
    found, seen = set(), Counter()
    for opening, heading in pairwise(parsed(page)):
        if opening.type == "heading_open":
            words = "".join(child.content for child in heading.children)
            anchor = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
            found.add(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
            seen[anchor] += 1
    return found


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links_and_named_files_exist(page):
    dead = [
        f"{path}#{anchor}".rstrip("#")
        for path, anchor in links(page)
        if not path.exists() or (anchor and path.suffix == ".md" and anchor not in anchors(path))
    ]
    named = re.findall(r"`((?:tests|conformance|adapters|gateway|examples)/[\w/.]+)`", page.read_text())
    assert dead + [path for path in named if not Path(path).exists()] == []


def test_every_page_that_the_code_names_exists():
    """Tests and labelled sessions are left out, since they name the pages of made-up projects."""
    search = ["git", "grep", "--untracked", "-IoE", r"docs/[a-z0-9/_-]+\.md(#[a-z0-9_-]+)?", "--"]
    found = subprocess.check_output([*search, ":!docs", ":!tests", ":!*.jsonl"], text=True)
    dead = []
    for line in found.splitlines():
        path, _, anchor = line.rpartition(":")[2].partition("#")
        if not Path(path).exists() or (anchor and anchor not in anchors(Path(path))):
            dead.append(line)
    assert dead == []


def test_the_index_lists_every_page():
    index = Path("docs/index.md")
    assert set(MANUAL) - {index, *(path for path, _ in links(index))} == set()
