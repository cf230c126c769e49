import hashlib
import os
import subprocess
from dataclasses import replace

import pytest

from handoff.adapters.local.backend import open_backend
from handoff.adapters.local.checkout import Staleness, checked, warnings_for, with_hashes
from handoff.adapters.local.git import find_checkout
from handoff.gateway.base.errors import Unavailable
from handoff.gateway.base.models import to_time
from handoff.gateway.handoffs.api import CREATE, GET, PEEK, RESUME, UPDATE, Handoff
from handoff.gateway.handoffs.packet import Packet
from tests.adapters.local.test_git import git

PACKET = {
    "goal": "Fix the total",
    "changed_files": [{"path": "src/cart.py"}],
    "facts": [{"text": "Tax is added twice", "evidence": "See `tax é.py` and src/cart.py:2."}],
    "citations": [{"ref": "notes.md#L1"}],
}
FINE = Staleness()


def fill(folder):
    (folder / "src").mkdir(parents=True)
    for name in ("src/cart.py", "tax é.py", "notes.md"):
        (folder / name).write_text("".join(f"{name} {line}\n" for line in range(20)))
    return folder


def commit(folder, name="src/cart.py", text="more\n"):
    with (folder / name).open("a") as file:
        file.write(text)
    git(folder, "add", ".")
    git(folder, "commit", "-m", f"Edit {name}")


def saved(folder, packet=PACKET, **more):
    here = find_checkout(folder)
    workspace = here and {"repo": here.name, "cwd": here.cwd, "branch": here.branch, "head": here.head}
    return as_handoff(with_hashes({**packet, "workspace": workspace}, folder), **more)


def as_handoff(fields, **more):
    return Handoff.model_construct(**vars(Packet(**fields)), **more)


@pytest.fixture
def shop(tmp_path):
    folder = fill(tmp_path / "my café")
    git(folder, "init", "--initial-branch=main")
    commit(folder)
    return folder


@pytest.fixture
def on_branch(shop):
    git(shop, "switch", "-c", "fix")
    commit(shop)
    commit(shop, text="again\n")
    return saved(shop)


@pytest.mark.parametrize("where", ["embedded", "remote"])
async def test_a_file_changed_after_the_save_is_flagged_at_resume(where, request, settings, shop, monkeypatch):
    if where == "remote":
        served = request.getfixturevalue("served")
        settings = replace(settings, url=served.url, token=served.token("owner", role="admin"))
    monkeypatch.chdir(shop / "src")
    async with open_backend(settings, "cli") as backend:
        made = await backend.call(CREATE, {**PACKET, "summary": "Long. " * 500})
        assert "Staleness" not in (await backend.call(PEEK, {})).brief
        (shop / "src/cart.py").write_text("new")
        resumed = await backend.call(RESUME, {"budget": 300})
        assert "`src/cart.py` has changed" in resumed.brief and len(resumed.brief.encode()) <= 900

        progress = {"files_touched": "cart.py", "facts": []}
        await backend.call(UPDATE, {"id": made.code, "lease": resumed.lease, **progress})
        assert "Staleness" not in (await backend.call(PEEK, {})).brief
        (shop / "src/cart.py").unlink()
        assert "`src/cart.py` is missing" in (await backend.call(PEEK, {})).brief


async def test_a_check_that_fails_still_hands_over_the_lease(settings, shop, monkeypatch):
    monkeypatch.chdir(shop)
    async with open_backend(settings, "cli") as backend:

        async def send(operation, arguments):
            if operation is GET:
                raise Unavailable("The gateway is down.")
            return await backend.call(operation, arguments)

        await backend.call(CREATE, PACKET)
        resumed = await checked(send, RESUME, {}, shop)
    assert resumed.lease and "could not be compared" in resumed.notices[-1]


@pytest.mark.parametrize("kind", ["no git", "no commits", "detached", "branch"])
def test_any_folder_warns_of_exactly_what_changed(tmp_path, kind):
    folder = fill(tmp_path / "my café")
    if kind != "no git":
        git(folder, "init", "--initial-branch=first")
    if kind in ("detached", "branch"):
        commit(folder)
        git(folder, "switch", "--detach" if kind == "detached" else "--create=fix")
    handoff = saved(folder)
    (folder / "notes.md").touch()
    (folder / "unnamed.txt").write_text("new")
    assert warnings_for(handoff, folder) == FINE

    (folder / "tax é.py").write_text("new")
    (folder / "notes.md").unlink()
    assert warnings_for(handoff, folder).warnings == [
        "`notes.md` is missing.",
        'Check again: "Tax is added twice". Its evidence is stale: `tax é.py` has changed since the save.',
    ]


def test_paths_become_relative_and_git_says_what_is_committed(shop, tmp_path):
    (tmp_path / "link").symlink_to(shop)
    (shop / "src/new [1].py").write_text("new")
    (shop / "notes.md").unlink()
    paths = [str(tmp_path / "link/tax é.py"), "cart.py", "src\\new [1].py", "./notes.md"]
    files = with_hashes({"changed_files": [{"path": path, "sha256": "guess"} for path in paths]}, shop / "src")
    assert [(file["path"], file["committed"], "sha256" in file) for file in files["changed_files"]] == [
        ("tax é.py", True, True),
        ("src/cart.py", True, True),
        ("src/new [1].py", False, True),
        ("notes.md", False, False),
    ]
    assert files["changed_files"][2]["sha256"] == hashlib.sha256(b"new").hexdigest()


def test_no_path_leads_outside_or_to_something_endless(shop, tmp_path):
    (tmp_path / "outside.txt").write_text("private")
    (shop / "file.txt").symlink_to(tmp_path / "outside.txt")
    (shop / "up").symlink_to(tmp_path)
    os.mkfifo(shop / "pipe.txt")
    with (shop / "huge.bin").open("w") as file:
        file.truncate(2**30)
    paths = [str(tmp_path / "outside.txt"), "../outside.txt", "../absent.txt", "up/outside.txt", "up/absent.txt"]
    paths += ["file.txt", "pipe.txt", "huge.bin", ".git/config", "a\0b", "x" * 5000, "src"]
    named = {
        "changed_files": [{"path": path} for path in paths],
        "facts": [{"text": "So", "evidence": path} for path in paths],
        "citations": [{"ref": path} for path in paths],
    }
    assert "sha256" not in str(with_hashes(named, shop))
    assert warnings_for(as_handoff({"changed_files": [{"path": p, "sha256": "0"} for p in paths]}), shop) == FINE


@pytest.mark.parametrize("field", ["branch", "head"])
def test_a_branch_or_commit_is_never_an_option(shop, field):
    assert warnings_for(as_handoff({"workspace": {field: "--output=written"}}), shop).warnings
    assert git(shop, "status", "--porcelain") == ""


def test_another_repository_is_neither_hashed_nor_compared(shop, tmp_path):
    other = tmp_path / "other"
    git(tmp_path, "init", other)
    assert "sha256" not in str(with_hashes({**PACKET, "workspace": {"repo": "other"}}, shop))
    assert warnings_for(saved(shop), other).warnings == [
        "Saved in another repository, `my café`, so nothing was compared. "
        f"If this is a clone of it, it lacks the saved commit `{find_checkout(shop).head[:12]}`."
    ]


def test_a_moved_branch_and_another_branch_are_named(shop, on_branch):
    commit(shop, "other.txt")
    git(shop, "switch", "--detach")
    found = warnings_for(on_branch, shop)
    assert found.warnings[0] == "Saved on branch `fix`; this folder is on a detached head."
    assert found.warnings[1].endswith(": 1 commit added.") and not found.looks_finished


@pytest.mark.parametrize("how", ["fast-forward", "merge", "squash", "rebase", "delete"])
def test_a_merged_or_deleted_branch_looks_finished(shop, on_branch, how):
    git(shop, "switch", "main")
    if how != "fast-forward":
        (shop / "src/cart.py").write_text("first\n" + (shop / "src/cart.py").read_text())
        commit(shop, "other.txt")
    assert not warnings_for(on_branch, shop).looks_finished
    moves = {"squash": "merge --squash fix", "rebase": "cherry-pick main..fix", "delete": "branch -D fix"}
    git(shop, *moves.get(how, "merge --no-edit fix").split())
    commit(shop, "other.txt")
    found = warnings_for(on_branch, shop)
    assert found.looks_finished and ("deleted" if how == "delete" else "merged into `main`") in found.warnings[0]


def test_a_branch_with_no_commits_of_its_own_is_not_merged(shop):
    git(shop, "switch", "-c", "fix")
    handoff = saved(shop)
    git(shop, "switch", "main")
    commit(shop, "other.txt")
    git(shop, "switch", "fix")
    assert warnings_for(handoff, shop) == FINE
    git(shop, "merge", "main")
    assert not warnings_for(handoff, shop).looks_finished


def test_work_saved_after_its_branch_was_merged_is_not_finished(shop, on_branch):
    git(shop, "branch", "--force", "main", "fix")
    assert warnings_for(saved(shop), shop) == FINE


def test_a_renamed_or_unfetched_branch_is_not_deleted(shop, on_branch, tmp_path):
    git(tmp_path, "clone", "--no-local", "--single-branch", "--branch=main", shop, "copy/my café")
    git(shop, "branch", "--move", "better")
    for folder in (shop, tmp_path / "copy/my café"):
        found = warnings_for(on_branch, folder)
        assert "not in this clone" in found.warnings[0] and not found.looks_finished


def test_a_draft_without_hashes_warns_only_of_later_commits(shop):
    fields = {"changed_files": [{"path": "notes.md"}], "workspace": {"head": git(shop, "rev-parse", "HEAD")}}
    commit(shop)
    made = int(git(shop, "log", "-1", "--format=%ct"))
    before, after = (as_handoff(fields, save_intent="auto", updated_at=to_time((made + s) * 10**6)) for s in (-5, 5))
    assert warnings_for(after, shop) == FINE
    assert "1 commit added" in warnings_for(before, shop).warnings[0]


def test_an_unchanged_trunk_costs_no_further_git_process(shop, monkeypatch):
    handoff, started, run = saved(shop), [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda words, **options: started.append(words) or run(words, **options))
    assert warnings_for(handoff, shop) == FINE and find_checkout(shop).branch == "main"
    assert started == []
