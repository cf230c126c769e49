import os
import shutil
import subprocess

import pytest

from handoff.adapters.local.git import find_checkout, find_position, normalize_remote
from tests.support.programs import require


def git(folder, *words):
    identity = ["-c", "user.name=Ana", "-c", "user.email=ana@example.com", "-c", "commit.gpgsign=false"]
    done = subprocess.run([require("git"), *identity, *map(str, words)], cwd=folder, check=True, capture_output=True)
    return done.stdout.decode(errors="replace").strip()


@pytest.fixture
def shop(tmp_path):
    git(tmp_path, "init", "--initial-branch=main", "shop")
    for message in ("One", "Two"):
        git(tmp_path / "shop", "commit", "--allow-empty", "-m", message)
    return tmp_path / "shop"


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/Acme/Shop",
        "https://ana:p@ss/word@github.com/acme/shop.git/",
        "https://github.com/acme/shop.git?access_token=abc",
        "git@github.com:acme/shop.git",
        "github.com:/acme/shop",
        "ssh://git@ssh.github.com:443/acme/shop.git",
        "git://github.com/acme/shop.git",
    ],
)
def test_every_spelling_of_a_remote_is_the_same_and_has_no_credentials(url):
    assert normalize_remote(url) == "github.com/acme/shop"


@pytest.mark.parametrize("url", ["", "/srv/shop.git", "../shop", "file:///srv/shop", "C:\\shop", "C:/shop"])
def test_a_local_path_is_no_remote(url):
    assert normalize_remote(url) is None


def test_subfolders_worktrees_and_clones_are_one_repository(shop, tmp_path):
    (shop / "src").mkdir()
    git(shop, "worktree", "add", "-b", "fix/cart", tmp_path / "cart")
    git(tmp_path, "clone", shop, "copy")
    main, inner, worktree, clone = map(find_checkout, (shop, shop / "src", tmp_path / "cart", tmp_path / "copy"))
    assert (main.name, main.keys) == (inner.name, inner.keys) == (worktree.name, worktree.keys)
    assert main.keys[0] == clone.keys[0] == git(shop, "rev-parse", "HEAD~")
    assert (main.name, main.branch, worktree.branch, inner.cwd) == ("shop", "main", "fix/cart", str(shop / "src"))


def test_a_shallow_clone_is_known_by_its_remote_alone(shop, tmp_path):
    git(tmp_path, "clone", "--depth=1", shop.as_uri(), "ci")
    git(tmp_path / "ci", "remote", "set-url", "origin", "git@example.com:acme/shop.git")
    found = find_checkout(tmp_path / "ci")
    assert (found.name, found.keys[0]) == ("shop", "example.com/acme/shop")
    assert found.head not in found.keys


def test_a_long_running_process_sees_each_move_of_head(shop):
    moves = [
        "switch -c fix",
        "commit --allow-empty -m 3",
        "pack-refs --all",
        "reset HEAD~",
        "switch --detach",
        "switch main",
    ]
    for move in moves:
        git(shop, *move.split())
        position = find_position(shop)
        assert position.head == git(shop, "rev-parse", "HEAD")
        assert position.branch == (git(shop, "branch", "--show-current") or None)


def test_a_detached_head_has_no_branch(shop):
    git(shop, "checkout", "--detach", "HEAD~")
    found = find_checkout(shop)
    assert (found.branch, found.head) == (None, git(shop, "rev-parse", "HEAD"))


def test_a_new_repository_keeps_its_key_as_it_gains_a_commit_and_a_remote(tmp_path):
    git(tmp_path, "init", "--initial-branch=main")
    empty = find_checkout(tmp_path)
    assert (empty.branch, empty.head) == ("main", None)
    git(tmp_path, "commit", "--allow-empty", "-m", "One")
    git(tmp_path, "remote", "add", "hub", "https://example.com/acme/shop")
    assert empty.keys[0] in find_checkout(tmp_path).keys

    shutil.rmtree(tmp_path / ".git")
    git(tmp_path, "init")
    assert find_checkout(tmp_path).keys != empty.keys


@pytest.mark.parametrize(
    ("folder", "name"), [("my shop\n店", "my shop\n店"), (os.fsdecode(b"caf\xe9"), "caf\ufffd"), (" ", "repository")]
)
def test_odd_folder_names(shop, folder, name):
    inner = shop.rename(shop.with_name(folder)) / "src"
    inner.mkdir()
    assert find_checkout(inner).name == name


def test_no_repository_no_folder_and_no_git_are_not_errors(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    assert find_checkout(tmp_path) is None
    assert find_checkout(tmp_path / "gone") is None
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_checkout(shop) is None
