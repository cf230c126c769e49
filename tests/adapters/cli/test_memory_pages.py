import shutil
import subprocess
from pathlib import Path

import pytest

from handoff.adapters.markdown.memory.importing import statements

SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
INSTRUCTIONS = """# CLAUDE.md

<!-- for people -->
@docs/more.md

## Testing

Run the suite with:

```sh
# quickly
pytest -q
```

Never do these:
- push to main
- skip a test
  - even a slow one

## Release

1. Tag it.
2. Upload it.
"""


def files(folder="pages"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def page_with(words, folder="pages"):
    (path,) = (path for path in Path(folder).iterdir() if words in path.read_text())
    return path


def edit(old, new, folder="pages"):
    path = page_with(old, folder)
    path.write_text(path.read_text().replace(old, new))
    return path


@pytest.fixture
def memory(handoff):
    class Memory:
        def __call__(self, *words):
            done = handoff("memory", *words, "--json")
            assert done.status == 0, done
            return done.json

        def remember(self, *words):
            return self("remember", *words)["memory_id"]

        def contents(self):
            return sorted(item["content"] for item in self("list")["items"])

        def sync(self, *words, folder="pages"):
            done = handoff("memory", "sync", folder, *words, "--json")
            actions = sorted(change["action"] for change in done.json["changes"])
            assert done.status == bool({"broken", "conflict"} & set(actions))
            return actions

    return Memory()


def test_edits_and_new_pages_come_back_from_a_clone(memory, either_backend):
    memory.remember("Deploys go out on Tuesdays.")
    assert memory.sync("--dry-run") == ["written"]
    assert not Path("pages").exists()
    assert memory.sync() == ["written"]

    shutil.copytree("pages", "clone")
    edited = edit("Tuesdays.", "Thursdays.", "clone")
    Path("clone/mine.md").write_bytes("Caf\u00e9 menus are in YAML.\r\n".encode("utf-16"))
    assert memory.sync("--dry-run", folder="clone") == ["added", "updated"]
    assert memory.contents() == ["Deploys go out on Tuesdays."]
    assert memory.sync(folder="clone") == ["added", "updated"]
    assert memory.contents() == ["Caf\u00e9 menus are in YAML.", "Deploys go out on Thursdays."]

    before = files("clone")
    assert before.keys() == {edited.name, "mine.md"}
    assert memory.sync(folder="clone") == []
    assert files("clone") == before
    assert memory.sync() == ["written", "written"]
    assert files()[edited.name] == before[edited.name]


def test_when_both_sides_change_neither_is_lost(memory):
    memory_id = memory.remember("Deploys go out on Tuesdays.")
    memory.sync()
    page = edit("Tuesdays.", "Thursdays.")
    memory("update", memory_id, "--content", "Deploys go out on Fridays.")

    assert memory.sync() == ["conflict"]
    shown = page.read_text()
    assert "Thursdays.\n=======\nDeploys go out on Fridays." in shown
    assert memory.sync() == ["conflict"]
    assert files() == {page.name: shown.encode()}

    page.write_text(shown.partition("<<<<<<<")[0] + "Deploys go out on Thursdays.\n")
    assert memory.sync() == ["updated"]
    assert memory.contents() == ["Deploys go out on Thursdays."]


def test_changes_to_different_parts_merge(memory):
    memory_id = memory.remember("Deploys go out on Tuesdays.")
    memory.sync()
    edit("scope: project", "scope: project\ntags:\n  - ops\n  - 'a, b'")
    memory("update", memory_id, "--content", "Deploys go out on Fridays.")

    assert memory.sync() == ["updated"]
    (record,) = memory("list")["items"]
    assert (record["content"], sorted(record["tags"])) == ("Deploys go out on Fridays.", ["a, b", "ops"])
    assert memory.sync() == []

    edit("scope: project", "scope: project\nvalid_until: 2999-01-01")
    assert memory.sync() == ["updated"]
    edit("valid_until: 2999-01-01T23:59:59.999999Z\n", "")
    assert memory.sync() == ["updated"]
    assert "valid_until" not in memory("list")["items"][0]


def test_an_old_checkout_cannot_bring_back_what_was_forgotten(memory):
    Path("pages").mkdir()
    Path("pages/office.md").write_text("The office is in Ghent.")
    shutil.copytree("pages", "oldest")
    memory.sync()
    shutil.copytree("pages", "old")
    edit("Ghent", "Ghent, upstairs", "old")
    memory("forget", memory("list")["items"][0]["memory_id"], "--yes")

    assert memory.sync() == memory.sync(folder="old") == ["removed"]
    assert files() == files("old") == {}
    memory.sync(folder="oldest")
    assert memory.contents() == []


def test_a_missing_page_is_written_again_and_archiving_is_asked_for(memory):
    memory.remember("Deploys go out on Tuesdays.")
    memory.sync()
    before = files()
    page_with("Tuesdays").unlink()
    assert memory.sync() == ["written"]
    assert files() == before

    edit("scope: project", "scope: project\nstatus: archived")
    assert memory.sync() == ["removed"]
    assert len(memory("list", "--status", "archived")["items"]) == 1


def test_personal_and_pending_records_are_written_only_when_asked(memory):
    memory.remember("I like short answers.", "--scope", "user")
    memory.remember("The cache may be stale.", "--source", "inferred")
    assert memory.sync() == []
    assert memory.sync("--personal") == ["written"]
    assert memory.sync("--pending") == ["written"]

    edit("status: pending\n", "")
    memory.sync()
    assert memory.contents() == ["I like short answers."]


def test_a_folder_never_gets_another_projects_records(memory, handoff):
    memory.remember("The merger closes in May.", "--project", "board")
    subprocess.run(["git", "init", "-q"], check=True)
    assert memory.sync() == []
    memory.remember("Deploys go out on Tuesdays.")
    assert memory.sync() == ["written"]

    refused = handoff("memory", "sync", "pages", "--project", "board")
    assert refused.status == 1 and "belong to" in refused.err
    assert list(files()) == [page_with("Tuesdays").name]


def test_broken_pages_are_named_and_the_others_go_through(memory, handoff):
    broken = {
        "markers.md": b"<<<<<<< HEAD\nOne\n=======\nTwo\n>>>>>>> other\n",
        "secret.md": f"Use {SECRET}".encode(),
        "unclosed.md": b"---\ntype: fact\nText",
        "type.md": b"---\ntype: rumour\n---\nText",
        "name.md": b"---\ntyp: fact\n---\nText",
        "empty.md": b"",
        "binary.md": b"\x89PNG\x01",
        "foreign.md": b"---\nid: mem_elsewhere\n---\nFrom another gateway.",
    }
    Path("pages").mkdir()
    for name, data in (broken | {"good.md": b"Logs are kept for a month."}).items():
        Path("pages", name).write_bytes(data)
    Path("outside.md").write_text("Not a page.")
    Path("pages/link.md").symlink_to("../outside.md")

    done = handoff("memory", "sync", "pages")
    assert done.status == 1
    assert all(f"{name}: " in done.out for name in [*broken, "link.md"])
    assert SECRET not in done.out + done.err
    assert memory.contents() == ["Logs are kept for a month."]
    assert files().items() >= broken.items()
    assert Path("outside.md").read_text() == "Not a page."

    memory.sync("--adopt")
    assert "From another gateway." in memory.contents()


def test_statements_keep_their_context():
    assert statements(INSTRUCTIONS) == [
        "[Testing] Run the suite with:\n\n```sh\n# quickly\npytest -q\n```",
        "[Testing] Never do these: push to main",
        "[Testing] Never do these: skip a test\n- even a slow one",
        "[Release] 1. Tag it.\n2. Upload it.",
    ]


def test_a_second_import_adds_nothing_and_undoes_nothing(memory, handoff):
    Path("CLAUDE.md").write_text(INSTRUCTIONS)
    assert "push to main" in handoff("memory", "import", "CLAUDE.md", "--dry-run").out
    assert memory.contents() == []

    added = memory("import", "CLAUDE.md")["changes"]
    assert memory.contents() == sorted(statements(INSTRUCTIONS))
    memory("update", added[0]["memory_id"], "--content", "Run the suite with tox.")
    memory("forget", added[1]["memory_id"], "--yes")
    before = memory.contents()
    memory("import", "CLAUDE.md")
    assert memory.contents() == before


def test_an_import_names_a_secret_and_keeps_local_files_personal(memory, handoff):
    Path("CLAUDE.local.md").write_text(f"- Log in with {SECRET}\n- My editor is Helix.\n")
    done = handoff("memory", "import", "missing.md", "CLAUDE.local.md")
    assert done.status == 1
    assert "missing.md" in done.out and "likely secret" in done.out and SECRET not in done.out
    assert [(item["content"], item["scope"]) for item in memory("list")["items"]] == [("My editor is Helix.", "user")]
