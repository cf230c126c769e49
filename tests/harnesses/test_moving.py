"""Uncommitted work goes to another machine in one file, and a real agent carries on with it there."""

import re

from tests.harnesses.machine import Machine
from tests.harnesses.programs import CLAUDE_CODE
from tests.support.checkouts import do_some_work, git, start, tree
from tests.support.scripted_model import Say, text_of


def test_the_second_agent_applies_the_changes_that_its_brief_names(tmp_path):
    for name in ("laptop", "cloud"):
        (tmp_path / name).mkdir()
    laptop, cloud = Machine(tmp_path / "laptop"), Machine(tmp_path / "cloud", CLAUDE_CODE)
    start(laptop.project)
    for machine in (laptop, cloud):
        git(machine.project, "remote", "add", "origin", str(tmp_path / "shop.git"))
    git(tmp_path, "init", "--bare", "shop.git")
    git(laptop.project, "push", "origin", "main")
    git(cloud.project, "fetch")
    git(cloud.project, "reset", "--hard", "origin/main")

    do_some_work(laptop.project)
    laptop.run("handoff", "create", "--goal", "Round the totals", "--name", "work", "--with-changes")
    (tmp_path / "work.md").write_text(laptop.run("handoff", "get", "work", "--markdown").stdout)
    cloud.run("handoff", "setup", "--yes")
    cloud.run("handoff", "create", tmp_path / "work.md")

    def apply(request):
        assert (cloud.project / "gone.txt").exists(), "The session's start must not have applied them."
        return CLAUDE_CODE.shell(re.search(r"handoff changes apply [\w-]+", text_of(request))[0])

    steps = apply, CLAUDE_CODE.shell("grep three cart.py"), Say("On it.")
    model, process = cloud.converse(CLAUDE_CODE, "Continue, with the attached changes.", *steps)
    assert "line three" in text_of(model.requests[-1]), process.output
    assert tree(cloud.project) == tree(laptop.project)
