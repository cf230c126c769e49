import json
import os
from pathlib import Path

import httpx
import pytest

from tests.adapters.local.test_checkout import commit, fill
from tests.adapters.local.test_git import git
from tests.support.remote_agents import eventually


@pytest.fixture
def go_to(tmp_path, monkeypatch):
    """Two homes, each with a clone of one repository."""
    origin = fill(tmp_path / "shop")
    git(origin, "init", "--initial-branch=main")
    commit(origin)
    for machine in ("laptop", "cloud"):
        git(tmp_path, "clone", "--no-local", origin, f"{machine}/shop")

    def go(machine):
        monkeypatch.setenv("HANDOFF_HOME", str(tmp_path / machine / "home"))
        monkeypatch.chdir(tmp_path / machine / "shop")

    go("laptop")
    return go


def save(handoff, *options, **packet):
    Path("../packet.json").write_text(json.dumps({"goal": "Fix the total"} | packet))
    return handoff("create", "../packet.json", "--json", *options).json["code"]


def warnings(resumed):
    assert resumed.status == 0, resumed.err
    return resumed.out.partition("## Staleness warnings\n")[2].partition("\n\n")[0].splitlines()


def edit_files():
    Path("src/cart.py").write_text("edited")
    Path("new.py").write_text("new")


def rescue(handoff, *paths, killed=False):
    from handoff.adapters.harnesses.hooks.events import record_of
    from handoff.adapters.harnesses.hooks.policy import current_policy
    from handoff.adapters.harnesses.hooks.spool import Spool

    policy = current_policy()
    edits = [("after_tool", {"tool_name": "Edit", "tool_input": {"file_path": path}}) for path in paths]
    end = [] if killed else [("session_end", {})]
    for event, payload in [("prompt", {"prompt": "Fix the total in the cart"}), *edits, *end]:
        record = record_of("claude-code", event, payload | {"session_id": "one"}, os.getcwd(), policy)
        Spool(policy.home, policy.destination).append(record)


LEFT_BEHIND = "has no uncommitted change here. Its change is missing, unless a commit brought it."


@pytest.mark.parametrize("form", ["--json", "--markdown"])
def test_an_import_keeps_what_was_saved_of_the_files(handoff, go_to, form):
    edit_files()
    Path("notes.md").unlink()
    code = save(handoff, changed_files=["src/cart.py", "new.py", "notes.md", "tax é.py"])
    assert warnings(handoff("resume", code, "--peek")) == []
    before = handoff("get", code, "--json").json["changed_files"]
    exported = handoff("get", code, form).out

    go_to("cloud")
    Path("../export").write_text(exported)
    code = handoff("create", "../export", "--json").json["code"]
    assert handoff("get", code, "--json").json["changed_files"] == before
    assert warnings(handoff("resume", code)) == [
        "- `src/cart.py` has changed since the save.",
        "- `new.py` is missing.",
        f"- `notes.md` {LEFT_BEHIND}",
    ]


def test_an_import_at_the_same_path_keeps_its_hashes_and_a_successor_does_not(handoff, go_to):
    edit_files()
    first = save(handoff, changed_files=["src/cart.py"])
    copied = {name: handoff("get", first, "--json").json[name] for name in ("changed_files", "workspace")}
    git(Path(), "checkout", ".")
    second = save(handoff, "--supersedes", first, **copied)
    assert warnings(handoff("resume", second, "--peek")) == []
    handoff("cancel", second)
    assert warnings(handoff("resume", save(handoff, **copied))) == ["- `src/cart.py` has changed since the save."]


@pytest.mark.parametrize("branch", ["main", "fix"])
def test_a_rescued_draft_names_its_missing_files_commit_and_branch(handoff, go_to, served, monkeypatch, branch):
    for name, value in {"URL": served.url, "TOKEN": served.token("ana"), "CAPTURE": "on"}.items():
        monkeypatch.setenv(f"HANDOFF_{name}", value)
    git(Path(), "switch", "-C", branch)
    commit(Path(), "unpushed.txt")
    head = git(Path(), "rev-parse", "HEAD")
    edit_files()
    rescue(handoff, "src/cart.py", "new.py")
    code = handoff("list", "--state", "draft", "--json").json["items"][0]["code"]
    link = handoff("share", code).out.strip()
    assert warnings(handoff("resume", code, "--peek")) == []
    Path("new.py").unlink()
    assert warnings(handoff("resume", code, "--peek")) == ["- `new.py` is missing."]
    assert warnings(handoff("resume", link)) == ["- `new.py` is missing."]

    go_to("cloud")
    *of_git, absent, edited = warnings(handoff("resume", code, "--peek"))
    assert of_git[-1].endswith(f"lacks the saved commit `{head[:12]}`.")
    assert ("`fix`, which is not in this clone" in of_git[0]) == (branch == "fix")
    assert (absent, edited) == ("- `new.py` is missing.", f"- `src/cart.py` {LEFT_BEHIND}")


def test_list_shows_the_draft_of_a_killed_session(handoff, go_to, either_backend, monkeypatch):
    monkeypatch.setenv("HANDOFF_CAPTURE", "on")
    edit_files()
    rescue(handoff, "src/cart.py", killed=True)
    [draft] = handoff("list", "--json").json["items"]
    assert (draft["state"], draft["goal"]) == ("draft", "Fix the total in the cart")
    assert handoff("list", "--json").json["items"] == [draft]


def test_list_leaves_a_session_what_it_holds(handoff, go_to):
    code = save(handoff)
    rescue(handoff, killed=True)
    assert handoff("resume", code, "--agent", "claude-code", "--session", "one").status == 0
    edit_files()
    rescue(handoff, "src/cart.py", killed=True)
    [held] = handoff("list", "--json").json["items"]
    assert (held["code"], held["state"]) == (code, "accepted")
    handoff("session", "start")
    assert handoff("get", code, "--json").json["state"] == "superseded"


def test_a_rescued_draft_tells_a_clone_at_the_same_path_from_a_commit_of_its_edits(handoff, go_to, tmp_path):
    edit_files()
    commit(Path())
    rescue(handoff, "src/cart.py")
    assert warnings(handoff("resume", "--peek")) == []
    (tmp_path / "laptop/shop").rename(tmp_path / "closed")
    (tmp_path / "cloud/shop").rename(tmp_path / "laptop/shop")
    go_to("laptop")
    assert warnings(handoff("resume", "--peek"))[-1] == f"- `src/cart.py` {LEFT_BEHIND}"


@pytest.mark.parametrize("form", ["--json", "--markdown"])
@pytest.mark.parametrize("path", ["another", "the same"])
def test_a_rescued_drafts_export_names_what_is_missing(handoff, go_to, tmp_path, form, path):
    edit_files()
    rescue(handoff, "src/cart.py", "new.py")
    code = handoff("list", "--state", "draft", "--json").json["items"][0]["code"]
    (tmp_path / "export").write_text(handoff("get", code, form).out)
    if path == "the same":
        (tmp_path / "laptop").rename(tmp_path / "closed")
        (tmp_path / "cloud").rename(tmp_path / "laptop")
    go_to("cloud" if path == "another" else "laptop")
    code = handoff("create", str(tmp_path / "export"), "--json").json["code"]
    assert warnings(handoff("resume", code)) == ["- `new.py` is missing.", f"- `src/cart.py` {LEFT_BEHIND}"]


def test_a_link_is_checked_as_its_handoff_is(handoff, go_to, serve):
    Path("colour").write_text("current=blue")
    code = save(handoff, changed_files=["colour"], summary="Long. " * 500)
    link = handoff("share", code, "--via", serve(share_links="anonymous").url).out.strip()
    assert warnings(handoff("resume", link)) == []
    Path("colour").write_text("current=green")
    for reference in (code, link):
        resumed = handoff("resume", reference, "--peek", "--budget", "300")
        assert warnings(resumed) == ["- `colour` has changed since the save."]


def test_copies_are_listed_and_closed_by_delete_or_named_as_open(handoff, go_to, serve):
    relay = serve(share_links="anonymous")
    code, other = save(handoff), save(handoff, goal="Other work")
    closed, stuck, kept = (handoff("share", each, "--via", relay.url, "--json").json for each in (code, code, other))
    listed = handoff("link", "list", code, "--json").json["items"]
    assert [(link["link_id"], link["via"]) for link in listed] == [(c["link_id"], relay.url) for c in (stuck, closed)]
    assert handoff("link", "list").out.count(relay.url) == 3

    key_file = Path(f"../home/links/{stuck['link_id']}.json")
    key = key_file.read_text()
    key_file.write_text(key.replace(relay.url, f"{relay.url}/health"))
    deleted = handoff("delete", code)
    assert deleted.status != 0 and "is erased here, but" in deleted.err
    assert [httpx.get(copy["url"]).status_code for copy in (closed, stuck, kept)] == [404, 200, 200]
    assert stuck["link_id"] in handoff("link", "list", code).out

    key_file.write_text(key)
    assert handoff(*deleted.err.rpartition("To close it: handoff")[2].split()).out == "Revoked 1 link.\n"
    assert httpx.get(stuck["url"]).status_code == 404
    assert "is closed" in handoff("delete", other).err
    assert handoff("link", "list", "--json").json["items"] == []


def test_a_key_without_times_still_lists_and_revokes_its_copy(handoff, go_to, serve):
    code = save(handoff)
    handoff("share", code, "--via", serve(share_links="anonymous").url)
    (file,) = Path("../home/links").iterdir()
    kept = json.loads(file.read_text())
    file.write_text(json.dumps({name: kept[name] for name in ("gateway", "link_id", "handoff_id", "key")}))
    assert kept["link_id"] in handoff("link", "list").out
    assert handoff("revoke", code).out == "Revoked 1 link.\n"


def test_the_end_of_a_turn_sends_its_steps_to_the_server(go_to, process, served):
    ana = served.client("ana")
    remote = {"HANDOFF_URL": served.url, "HANDOFF_TOKEN": served.token("ana"), "HANDOFF_CAPTURE": "on"}
    for event, fields in (("UserPromptSubmit", {"prompt": "Fix the total"}), ("Stop", {})):
        payload = json.dumps({"session_id": "one", "cwd": os.getcwd()} | fields).encode()
        assert process("hook", "codex", event, stdin=payload, **remote).status == 0
    eventually(lambda: [step.kind for step in ana.observation_list(session_id="one").items] == ["stop", "prompt"])


def test_joining_a_gateway_names_a_way_to_bring_local_work_and_it_works(handoff, go_to, served, monkeypatch, tmp_path):
    edit_files()
    first = save(handoff, constraints=["Never round early"])
    code = save(handoff, "--supersedes", first, "--with-changes", "--yes", goal="Fix the tax", changed_files=["new.py"])
    handoff("comment", code, "Mind the cents")
    handoff("cancel", save(handoff, goal="Given up"))
    rescue(handoff, "src/cart.py")
    assert "setup --url" in handoff("bring").err

    monkeypatch.setenv("HANDOFF_TOKEN", token := served.token("ana"))
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    joined = handoff("setup", "codex", "--url", served.url, "--yes")
    monkeypatch.delenv("HANDOFF_TOKEN")
    assert str(tmp_path / "laptop/home") in joined.err and joined.err.endswith("handoff bring\n")
    monkeypatch.chdir(tmp_path)
    assert "has the code 'nope'" in handoff("bring", code, "nope").err
    assert code in handoff("bring", "--dry-run").out
    assert handoff("list", "--json").json["items"] == []
    copies = handoff("bring", "--json").json["items"]
    assert handoff("bring", "--json").json["items"] == copies

    go_to("cloud")
    monkeypatch.setenv("HANDOFF_URL", served.url)
    monkeypatch.setenv("HANDOFF_TOKEN", token)
    there = {each["state"]: each for each in handoff("list", "--state", "live", "--json").json["items"]}
    assert (len(copies), there["draft"]["goal"]) == (2, "Fix the total in the cart")
    brief = handoff("resume", there["open"]["code"]).out
    assert all(
        words in brief for words in ("Fix the tax", "Never round early", "Mind the cents", "`new.py` is missing")
    )
    assert handoff("changes", "apply", there["open"]["code"]).status == 0
    assert Path("new.py").read_text() == "new"
