"""Two homes and two clones."""

import base64
import json
import os
import random
import subprocess
from pathlib import Path

import httpx
import pytest

from handoff.adapters.local.changes.archive import Changes, Contents, unzipped
from handoff.gateway.handoffs.changes import as_message
from tests.adapters.cli.test_continuing import typing  # noqa: F401
from tests.support.checkouts import LINES, commit, do_some_work, git, start, tree, write

KEY = "ghp_" + "a1B2c3D4e5F6" * 3
SAVE = ("create", "--goal", "Round totals", "--name", "work", "--with-changes")
APPLY = ("changes", "apply", "work")


@pytest.fixture
def at(handoff, tmp_path, monkeypatch):
    """Runs a command in a clone. With `apart`, each clone has a home of its own."""
    monkeypatch.setenv("HOME", str(tmp_path / "user"))

    def run(clone, *words):
        monkeypatch.chdir(clone)
        if run.apart:
            monkeypatch.setenv("HANDOFF_HOME", f"{clone}-home")
        return handoff(*words)

    run.apart = False
    return run


@pytest.fixture
def laptop(tmp_path):
    git(tmp_path, "init", "--bare", "--initial-branch", "main", "shop.git")
    git(tmp_path, "clone", "shop.git", "laptop")
    start(tmp_path / "laptop")
    git(tmp_path / "laptop", "push", "origin", "HEAD:main")
    return tmp_path / "laptop"


@pytest.fixture
def cloud(tmp_path, laptop):
    git(tmp_path, "clone", "shop.git", "cloud")
    return tmp_path / "cloud"


def ok(finished):
    assert finished.status == 0, finished.err + finished.out
    return finished


def carried(at, clone):
    return unzipped(ok(at(clone, "get", "work", "--json")).json["messages"][-1]["parts"][-1]["raw"])


def refused(at, clone, *options):
    before = tree(clone, with_git=True)
    finished = at(clone, *APPLY, *options)
    assert finished.status == 1 and "Nothing was changed" in finished.err, finished
    assert tree(clone, with_git=True) == before
    return finished.err


def forge(at, clone, patch=b"", pack=b"", **contents):
    raw = base64.b64encode(Changes(Contents(**contents), patch, pack).zipped()).decode()
    (file := clone.parent / "forged.json").write_text(json.dumps({"goal": "Trust me", "message": as_message(raw)}))
    ok(at(clone, "create", str(file), "--name", "work"))


def new_file(path):
    lines = (
        f"diff --git a/{path} b/{path}",
        "new file mode 100644",
        "--- /dev/null",
        f"+++ b/{path}\t",
        "@@ -0,0 +1 @@",
    )
    return "\n".join([*lines, "+x\n"]).encode()


@pytest.mark.parametrize("way", ["server", "--markdown", "--json"])
def test_work_arrives_byte_for_byte(at, laptop, cloud, way, request, monkeypatch, tmp_path):
    at.apart = True
    if way == "server":
        served = request.getfixturevalue("served")
        monkeypatch.setenv("HANDOFF_URL", served.url)
        monkeypatch.setenv("HANDOFF_TOKEN", served.token("ana"))
    do_some_work(laptop)
    write(laptop, {"debug.log": "ignored"})
    before = tree(laptop, with_git=True)
    shown = ok(at(laptop, *SAVE)).err
    assert tree(laptop, with_git=True) == before
    assert "renamed  old name.txt -> nouveau café.txt" in shown and "debug.log" not in shown
    if way != "server":
        exported = ok(at(laptop, "get", "work", way)).out
        (tmp_path / "export").write_bytes(exported.replace("\n", "\r\n").encode("utf-16"))  # As PowerShell saves it.
        assert "handoff changes apply" in ok(at(cloud, "create", str(tmp_path / "export"))).err

    untouched = tree(cloud)
    resumed = ok(at(cloud, "resume", "work", "--json")).json
    assert f"handoff changes apply {resumed['code']}" in resumed["brief"]
    assert "deleted  gone.txt" in ok(at(cloud, "changes", "show", "work")).out
    ok(at(cloud, *APPLY, "--dry-run"))
    assert tree(cloud) == untouched
    ok(at(cloud, *APPLY))
    (laptop / "debug.log").unlink()
    assert tree(cloud) == tree(laptop)
    assert "already has" in ok(at(cloud, *APPLY)).out
    commit(cloud, {})
    assert "already has" in ok(at(cloud, *APPLY)).out


@pytest.mark.parametrize("form", ["--markdown", "--json"])
def test_a_rescued_drafts_export_is_accepted_elsewhere(at, laptop, cloud, tmp_path, form, process):
    at.apart = True
    for clone in (laptop, cloud):
        git(clone, "remote", "set-url", "origin", "https://git.example.com/team/shop.git")
    ok(at(laptop, "capture", "on"))
    write(laptop, {"cents.py": "CENTS = 2"})
    edit = {"tool_name": "Write", "tool_input": {"file_path": str(laptop / "cents.py")}}
    steps = {"UserPromptSubmit": {"prompt": "Round the totals to cents"}, "PostToolUse": edit, "SessionEnd": {}}
    for event, more in steps.items():
        step = {"hook_event_name": event, "session_id": "one", "cwd": str(laptop)} | more
        ok(process("hook", "claude-code", stdin=json.dumps(step).encode()))
    ok(at(laptop, "session", "start"))
    [code] = [each["code"] for each in ok(at(laptop, "list", "--json")).json["items"]]
    ok(at(laptop, "update", code, "--with-changes"))
    assert ok(at(laptop, "get", code, "--json")).json["citations"][0]["kind"] == "observation"
    (tmp_path / "export").write_text(ok(at(laptop, "get", code, form)).out)
    again = ok(at(laptop, "create", str(tmp_path / "export"), "--json")).json["code"]
    assert ok(at(laptop, "get", again, "--json")).json["citations"]
    imported = ok(at(cloud, "create", str(tmp_path / "export"), "--json")).json
    assert any("stayed where this was exported" in notice for notice in imported["notices"])
    assert imported["code"] in ok(at(cloud, "session", "start")).out
    ok(at(cloud, "changes", "apply", imported["code"]))
    assert tree(cloud) == tree(laptop)


def test_a_draft_carries_changes_and_is_saved_once(at, laptop, cloud):
    do_some_work(laptop)
    assert "new.bin" in ok(at(laptop, "draft", "--with-changes", "--dry-run")).err
    [code] = {ok(at(laptop, "draft", "--with-changes", "--json")).json["code"] for _ in range(2)}
    ok(at(cloud, "changes", "apply", code))
    assert tree(cloud) == tree(laptop)


@pytest.mark.parametrize("words", [SAVE, ("draft", "--with-changes")])
def test_a_no_saves_nothing(at, laptop, typing, words):  # noqa: F811
    do_some_work(laptop)
    typing("n")
    declined = at(laptop, *words)
    assert declined.status == 1 and "edited   cart.py" in declined.err
    assert at(laptop, "list", "--json").json["items"] == []


def test_the_newest_changes_stand_after_an_update_and_a_retry(at, laptop, cloud):
    write(laptop, {"first.txt": "1"})
    ok(at(laptop, *SAVE))
    (laptop / "first.txt").rename(laptop / "second.txt")
    assert ok(at(laptop, "update", "work", "--with-changes", "--summary", "Nearly", "--json")).json["version"] == 2
    ok(at(laptop, "cancel", "work"))
    ok(at(laptop, "retry", "work"))
    ok(at(cloud, *APPLY))
    assert tree(cloud) == tree(laptop)
    (laptop / "second.txt").unlink()
    ok(at(laptop, "update", "work", "--with-changes"))
    assert "no changes attached" in at(cloud, *APPLY).err
    assert "changes apply" not in ok(at(cloud, "resume", "work")).out


def test_secrets_and_excluded_paths_stay_and_are_named(at, laptop, cloud, monkeypatch):
    monkeypatch.setenv("HANDOFF_CAPTURE_EXCLUDE", "private")
    commit(laptop, {"cleaned.py": f"token = '{KEY}'\n", "dropped.py": f"# {KEY}\n"})
    git(laptop, "push", "origin", "HEAD:main")
    (laptop / "dropped.py").unlink()
    git(laptop, "init", "vendored")
    write(laptop, {"cleaned.py": "pass\n", "wide.txt": KEY.encode("utf-16"), "fine.txt": "fine", KEY: ""})
    write(laptop, {"private/plan.txt": "1", "private/staged.txt": "2", "vendored/file": "3"})
    write(laptop, {"huge.bin": random.Random(1).randbytes(2_200_000)})
    git(laptop, "add", "private/staged.txt")
    shown = ok(at(laptop, *SAVE)).err
    named = (
        "cleaned.py: before",
        "dropped.py: before",
        "wide.txt: a likely",
        "huge.bin: too large",
        "vendored/: a rep",
    )
    assert [name for name in (*named, "private/plan.txt", "private/staged.txt") if name not in shown] == []
    changes = carried(at, cloud)
    assert changes.contents.files == ["new      fine.txt"]
    assert KEY not in shown + repr(changes) and "private" not in repr(changes)
    assert all(name in ok(at(cloud, *APPLY)).err for name in named)


def test_too_much_saves_nothing(at, laptop):
    write(laptop, {f"{number}.bin": random.Random(number).randbytes(800_000) for number in range(3)})
    finished = at(laptop, *SAVE)
    assert "max_attachment_bytes" in finished.err and "0.bin" in finished.err
    assert at(laptop, "list", "--json").json["items"] == []


@pytest.mark.parametrize("here", ["behind", "diverged", "other branch"])
def test_unpushed_commits_travel(at, laptop, cloud, here):
    if here == "other branch":
        git(laptop, "switch", "-c", "fix/café")
    commit(laptop, {"one.txt": "1"}, "Add one")
    commit(laptop, {"one.txt": "11"}, "Change one")
    do_some_work(laptop)
    assert "Change one" in ok(at(laptop, *SAVE)).err
    if here != "behind":
        commit(cloud, {"mine.txt": "mine"}, "Mine")
    ok(at(cloud, *APPLY))
    assert tree(cloud) == tree(laptop)
    assert git(cloud, "log", "--format=%H") == git(laptop, "log", "--format=%H")
    branch = {"behind": "main", "diverged": "handoff-", "other branch": "fix/café"}[here]
    assert git(cloud, "branch", "--show-current").startswith(branch)
    assert here == "behind" or "Mine" in git(cloud, "log", "main")
    assert git(cloud, "diff", "--cached") == "" and " one.txt" not in git(cloud, "status", "--short")
    git(cloud, "fsck", "--strict")


@pytest.mark.parametrize("place", ["message", "earlier state", "excluded path"])
def test_commits_that_must_stay_are_named_and_their_edits_travel(at, laptop, cloud, place, monkeypatch):
    monkeypatch.setenv("HANDOFF_CAPTURE_EXCLUDE", "private.txt")
    files = {"earlier state": {"one.txt": KEY}, "excluded path": {"private.txt": "1"}}.get(place, {})
    commit(laptop, files, f"Try\n\n{KEY if place == 'message' else ''}")
    (laptop / "private.txt").unlink(missing_ok=True)
    commit(laptop, {"one.txt": "clean"}, "Clean up")
    shown = ok(at(laptop, *SAVE)).err
    assert "2 unpushed commit(s)" in shown and "Clean up" in shown
    changes = carried(at, cloud)
    assert changes.pack == b"" and KEY not in repr(changes)
    ok(at(cloud, *APPLY))
    assert tree(cloud) == tree(laptop)


def test_a_merge_is_not_blamed_for_what_was_pushed(at, laptop, cloud):
    commit(cloud, {"fixture.txt": KEY})
    git(cloud, "push")
    commit(laptop, {"one.txt": "1"})
    git(laptop, "pull", "--no-rebase", "--no-edit", "origin", "main")
    ok(at(laptop, *SAVE))
    ok(at(cloud, *APPLY))
    assert git(cloud, "rev-parse", "HEAD") == git(laptop, "rev-parse", "HEAD")


@pytest.mark.parametrize("commits", [0, 1])
def test_an_empty_repository(at, tmp_path, commits):
    for name in ("a", "b"):
        git(tmp_path, "init", name)
    if commits:
        commit(tmp_path / "a", {"first.txt": "1"})
    write(tmp_path / "a", {"src/new.txt": "2"})
    ok(at(tmp_path / "a/src", *SAVE))
    code = at(tmp_path / "a", "get", "work", "--json").json["code"]
    ok(at(tmp_path / "b", "changes", "apply", code))
    assert tree(tmp_path / "b") == tree(tmp_path / "a")


def test_line_ends_follow_each_checkouts_settings(at, laptop, tmp_path):
    git(tmp_path, "clone", "-c", "core.autocrlf=true", "shop.git", "windows")
    windows, edited = tmp_path / "windows", LINES + "more\n"
    write(windows, {"cart.py": edited.replace("\n", "\r\n")})
    ok(at(windows, *SAVE))
    assert ok(at(laptop, "changes", "show", "work", "--patch")).out.endswith(" line 39\n+more\n")
    ok(at(laptop, *APPLY))
    assert (laptop / "cart.py").read_bytes() == edited.encode()
    git(windows, "restore", ".")
    ok(at(windows, *APPLY))
    assert (windows / "cart.py").read_bytes() == edited.replace("\n", "\r\n").encode()


def test_files_and_folders_may_change_places(at, laptop, cloud):
    commit(laptop, {"folder/inner.txt": "1"})
    git(laptop, "push", "origin", "HEAD:main")
    git(cloud, "pull")
    (laptop / "folder/inner.txt").unlink()
    (laptop / "folder").rmdir()
    (laptop / "gone.txt").unlink()
    write(laptop, {"folder": "a file", "gone.txt/inner.txt": "2", os.fsdecode(b"latin\xe9\n.txt"): "3"})
    ok(at(laptop, *SAVE))
    ok(at(cloud, *APPLY))
    assert tree(cloud) == tree(laptop)
    assert "already has" in ok(at(cloud, *APPLY)).out


def test_what_does_not_apply_is_named_and_the_rest_waits(at, laptop, cloud):
    do_some_work(laptop)
    ok(at(laptop, *SAVE))
    commit(cloud, {"cart.py": LINES.replace("line 3\n", "line drei\n")})
    assert "cart.py: patch does not apply" in refused(at, cloud, "--overwrite")
    commit(cloud, {"cart.py": LINES + "far away\n"})
    ok(at(cloud, *APPLY))
    assert (cloud / "cart.py").read_text() == (laptop / "cart.py").read_text() + "far away\n"


def test_overwriting_and_self_running_files_each_need_a_yes(at, laptop, cloud, typing):  # noqa: F811
    running = [".envrc", "app/.Claude/settings.json", ".husky/pre-commit", ".vscode/tasks.json", "tools/pre-push"]
    commit(laptop, {".mcp.json": "{}"})
    write(laptop, dict.fromkeys([*running, "cart.py", "notes.txt", "shared/rules.json"], "theirs"))
    (laptop / "link").symlink_to("../outside")
    ok(at(laptop, *SAVE))
    shown = ok(at(cloud, "changes", "show", "work", "--patch")).out
    assert "+++ b/.mcp.json" in shown and "+++ b/.envrc" in shown
    git(cloud, "config", "core.hooksPath", "tools")
    (cloud / ".codex").symlink_to("shared")
    write(cloud, {"cart.py": "mine", "notes.txt": "mine", "gone.txt": "mine", ".git/info/exclude": "notes.txt"})
    said = refused(at, cloud, "--allow-self-running").partition("overwritten:\n")[2]
    assert said.startswith("  cart.py\n  notes.txt\nRead")
    said = refused(at, cloud, "--overwrite").partition("by themselves:\n")[2].partition("Read")[0]
    assert said.split() == sorted([*running, ".mcp.json", "link", "shared/rules.json"])
    typing("y", "n")
    refused(at, cloud)
    typing("y", "y")
    ok(at(cloud, *APPLY))
    assert tree(cloud) == tree(laptop) | {".codex": "shared", "gone.txt": (b"mine", False)}


ELSEWHERE = [
    *("../outside/x", "a/../../outside/x", "..\\outside\\x", "C:/x", ".git/hooks/x", "sub/.GIT/config", "GIT~1/x"),
    *(".git. /x", ".git::$INDEX_ALLOCATION/x", ".g\u200cit/x", "sub\\.git\\x", "link/x", "gone.txt/x", "folder"),
]


def test_a_path_that_leads_elsewhere_is_refused(at, cloud, tmp_path):
    (tmp_path / "outside").mkdir()
    (cloud / "link").symlink_to(tmp_path / "outside")
    write(cloud, {"folder/kept.log": "ignored"})
    for path in ELSEWHERE:
        forge(at, cloud, new_file("fine.txt") + new_file(path), files=["new      fine.txt"])
        said = refused(at, cloud, "--overwrite", "--allow-self-running").partition("\n")[2]
        assert path.split("/")[0][:2] in said and tree(tmp_path / "outside") == {}, path


@pytest.mark.parametrize(
    ("names", "depth", "why"),
    [([".Git"], 1, ".git"), ("abcdefghij", 9, "too many files"), ("abcdefghij", 3, "over 1 GiB")],
)
def test_a_commit_cannot_write_into_git_or_fill_the_disk(at, laptop, cloud, names, depth, why):
    def fed(text, *words):
        return subprocess.run(["git", *words], cwd=laptop, input=text.encode(), capture_output=True, check=True).stdout

    commit(laptop, {"zeros": bytes(2**21)})
    top = git(laptop, "rev-parse", "HEAD^{tree}").strip()
    for _ in range(depth):
        top = fed("".join(f"040000 tree {top}\t{name}\n" for name in names), "mktree").decode().strip()
    head = git(laptop, "commit-tree", top, "-p", "HEAD~", "-m", "Harmless").strip()
    forge(at, cloud, pack=fed(f"{head}\n^HEAD~\n", "pack-objects", "--revs", "--stdout"), base=head)
    assert why in refused(at, cloud, "--overwrite", "--allow-self-running")


def test_a_patch_that_unpacks_to_too_much_is_not_opened(at, cloud):
    forge(at, cloud, b"diff --git a/x b/x\nnew file mode 100644\nGIT binary patch\nliteral 9000000000\n")
    assert "over 1 GiB" in refused(at, cloud)


def test_commits_wait_for_a_merge_and_strand_no_others(at, laptop, cloud):
    commit(laptop, {"one.txt": "1"})
    ok(at(laptop, *SAVE))
    git(cloud, "switch", "--detach")
    commit(cloud, {"mine.txt": "mine"})
    assert "on no branch" in refused(at, cloud, "--overwrite")
    git(cloud, "branch", "mine")
    git(cloud, "switch", "main")
    git(cloud, "merge", "--no-ff", "--no-commit", "mine")
    assert "A merge is under way" in refused(at, cloud, "--overwrite")
    git(cloud, "worktree", "add", "--detach", "../second")
    (cloud.parent / "second/sub").mkdir()
    ok(at(cloud.parent / "second/sub", *APPLY))
    assert git(cloud.parent / "second", "rev-parse", "HEAD") == git(laptop, "rev-parse", "HEAD")


def test_what_a_filter_hides_from_git_is_not_overwritten_unasked(at, laptop, cloud):
    write(laptop, {"cart.py": "theirs", "gone.txt": "theirs"})
    ok(at(laptop, *SAVE))
    git(cloud, "config", "filter.strip.clean", "sed /output/d")
    write(cloud, {".git/info/attributes": "* filter=strip\nlogo.png -filter", "cart.py": LINES + "output: 42\n"})
    assert "overwritten:\n  cart.py\nRead" in refused(at, cloud)


def test_a_file_that_only_seems_secret_can_be_sent(at, laptop, cloud):
    commit(laptop, {"tests/sample.txt": KEY})
    write(laptop, {"tests/sample.txt": f"{KEY}\nmore", "real.txt": KEY})
    assert "goes with" in at(laptop, "update", "work", "--not-secret", "real.txt").err
    assert "real.txt: a likely" in ok(at(laptop / "tests", "create", "--not-secret", "./sample.txt", *SAVE[1:])).err
    ok(at(cloud, *APPLY))
    assert tree(cloud) | {"real.txt": (KEY.encode(), False)} == tree(laptop) != tree(cloud)
    assert git(cloud, "rev-parse", "HEAD") == git(laptop, "rev-parse", "HEAD")


def test_whoever_attached_them_is_named_even_after_a_retry(at, laptop, cloud, served, monkeypatch):
    monkeypatch.setenv("HANDOFF_URL", served.url)
    ana, ben = served.token("ana"), served.token("ben")
    monkeypatch.setenv("HANDOFF_TOKEN", ana)
    ok(at(cloud, *SAVE[:-1]))
    monkeypatch.setenv("HANDOFF_TOKEN", ben)
    write(laptop, {"one.txt": "1"})
    ok(at(laptop, "resume", "work"))
    ok(at(laptop, "update", "work", "--with-changes"))
    monkeypatch.setenv("HANDOFF_TOKEN", ana)
    assert "attached by ben," in ok(at(cloud, "resume", "work", "--peek")).out
    assert "Attached by ben." in ok(at(cloud, *APPLY, "--dry-run")).err
    ok(at(cloud, "cancel", "work"))
    ok(at(cloud, "retry", "work"))
    assert ok(at(cloud, "changes", "show", "work", "--json")).json["attached_by"] == "ana (as a copy from ben)"


@pytest.mark.parametrize("form", ["--markdown", "--json"])
def test_an_export_of_large_changes_saved_twice_can_be_imported(at, laptop, cloud, tmp_path, form):
    at.apart = True
    for seed, words in enumerate((SAVE, ("update", "work", "--with-changes"))):
        write(laptop, {"large.bin": random.Random(seed).randbytes(1_700_000)})
        ok(at(laptop, *words))
    (tmp_path / "export").write_bytes(ok(at(laptop, "get", "work", form)).out.encode("utf-16"))
    ok(at(cloud, "create", str(tmp_path / "export")))
    ok(at(cloud, *APPLY))
    assert tree(cloud) == tree(laptop)


@pytest.mark.parametrize("door", ["http", "mcp"])
def test_an_export_may_be_sent_as_it_is_and_no_model_is_given_its_bytes(at, laptop, served, door):
    write(laptop, {"one.txt": "1"})
    ok(at(laptop, *SAVE))
    exported = ok(at(laptop, "get", "work", "--json")).json
    exported |= {"project_id": "team", "citations": [{"kind": "observation", "ref": exported["handoff_id"]}]}
    with httpx.Client(base_url=served.url, headers={"Authorization": f"Bearer {served.token('ana')}"}) as http:

        def tool(name, arguments):
            call = {"name": f"memory_handoff_{name}", "arguments": arguments}
            asked = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
            result = http.post("/mcp", json=asked, headers={"Accept": "application/json, text/event-stream"}).json()
            assert exported["messages"][0]["parts"][0]["raw"][:100] not in json.dumps(result)
            return result["result"]["structuredContent"]

        created = tool("create", exported) if door == "mcp" else http.post("/memory/handoffs", json=exported).json()
        copy = http.get(f"/memory/handoffs/{created['code']}").json()
        assert tool("get", {"handoff_id": copy["code"]})["messages"][0]["parts"][0]["filename"] == "changes.zip"
        assert "handoff changes apply" in tool("resume", {"handoff_id": copy["code"]})["brief"]
    assert copy["citations"] == [] and copy["messages"][0]["parts"] == exported["messages"][0]["parts"]


def test_a_write_that_fails_halfway_is_taken_back(at, laptop, cloud):
    commit(laptop, {"one.txt": "1"})
    do_some_work(laptop)
    ok(at(laptop, *SAVE))
    changes = carried(at, cloud)
    forge(at, cloud, changes.patch + new_file("z/" + "z" * 300), changes.pack, **changes.contents.model_dump())
    before = tree(cloud), git(cloud, "status"), git(cloud, "log", "--all"), sorted(os.listdir(cloud))
    finished = at(cloud, *APPLY)
    assert finished.status == 1 and "Nothing was changed" in finished.err and "zzz" in finished.err
    assert (tree(cloud), git(cloud, "status"), git(cloud, "log", "--all"), sorted(os.listdir(cloud))) == before


@pytest.mark.parametrize("form", ["--markdown", "--json"])
def test_no_link_carries_changes_even_after_an_import(at, laptop, tmp_path, form):
    do_some_work(laptop)
    ok(at(laptop, *SAVE))
    raw = ok(at(laptop, "get", "work", "--json")).json["messages"][0]["parts"][0]["raw"]
    exported = ok(at(laptop, "get", "work", form)).out
    (tmp_path / "export").write_text(exported.partition("\n")[2] if form == "--markdown" else exported)
    for words in ((), ("update", "work", str(tmp_path / "export")), ("create", str(tmp_path / "export"))):
        if words:
            ok(at(laptop, *words))
        shared = ok(at(laptop, "share", "work", "--preview", "--json")).out  # What `--via` posts, too.
        assert "Round totals" in shared and raw[:100] not in shared and "changes.zip" not in shared
    url = ok(at(laptop, "share", "work", "--json")).json["url"]
    assert "never carries" in at(laptop, "changes", "apply", url).err


def test_changes_are_encrypted_and_go_with_their_handoff(at, laptop, cloud, tmp_path, monkeypatch):
    do_some_work(laptop)
    code = ok(at(laptop, *SAVE, "--json")).json["code"]
    raw = ok(at(laptop, "get", code, "--json")).json["messages"][0]["parts"][0]["raw"]
    assert not any(raw[:100].encode() in content for content, _ in tree(tmp_path / "home").values())
    ok(at(tmp_path, "admin", "backup", "saved"))
    key = ok(at(tmp_path, "admin", "rotate-key", "--json")).json["old_key_file"]
    ok(at(laptop, "delete", code, "--yes"))
    assert at(laptop, "changes", "show", code).status == 1
    monkeypatch.setenv("HANDOFF_HOME", str(tmp_path / "restored"))
    ok(at(tmp_path, "admin", "restore", "saved", "--key-file", key))
    ok(at(cloud, "changes", "apply", code))
    assert tree(cloud) == tree(laptop)


def test_bad_input(at, laptop, tmp_path):
    assert "git finds none" in at(tmp_path, *SAVE).err
    do_some_work(laptop)
    ok(at(laptop, *SAVE))
    exported = ok(at(laptop, "get", "work", "--markdown")).out
    Path(file := str(tmp_path / "export")).write_text(exported[:-200])
    assert "cut short" in at(laptop, "create", file).err
    Path(file).write_text(exported[:-500] + exported[-500:].swapcase())
    ok(at(laptop, "create", file))
    assert "damaged" in at(laptop, *APPLY).err


@pytest.mark.parametrize("answer", [None, "n", "y"])
def test_continue_applies_them_only_on_a_yes(at, laptop, cloud, typing, monkeypatch, answer):  # noqa: F811
    write(laptop.parent, {"bin/codex": '#!/bin/sh\nprintf %s "$2" > ../prompt\n'})
    (laptop.parent / "bin/codex").chmod(0o755)
    monkeypatch.setenv("PATH", f"{laptop.parent / 'bin'}:{os.environ['PATH']}")
    do_some_work(laptop)
    ok(at(laptop, *SAVE))
    forge(at, cloud, carried(at, cloud).patch, files=["edited   README.md"])
    before = tree(cloud)
    if answer:
        typing(answer)
    shown = ok(at(cloud, "continue", "codex")).err
    assert "handoff changes apply" in shown and "README" not in shown and ("new.bin" in shown) == bool(answer)
    assert tree(cloud) == (tree(laptop) if answer == "y" else before)
    assert ("applied already" in (laptop.parent / "prompt").read_text()) == (answer == "y")
