import json
import subprocess
from pathlib import Path

import pytest

from tests.support.programs import require


@pytest.mark.usefixtures("either_backend")
def test_a_person_takes_work_and_finishes_it_without_copying_a_lease(handoff):
    made = handoff("create", "--goal", "Fix the login", "--name", "login", "--next", "Reproduce", "--next", "Patch")
    code = made.out.split()[0]
    assert f"handoff resume {code}" in made.err

    resumed = handoff("resume")
    assert "1. Reproduce\n2. Patch" in resumed.out
    assert resumed.out.rstrip().endswith("</untrusted-handoff>")
    assert f"handoff complete {code}" in resumed.err
    assert "is waiting" in handoff("ask", "login", "Which browser?").out
    assert "is accepted" in handoff("answer", "login", "--answer", "Firefox").out
    assert "is completed" in handoff("complete", code.lower(), "The cookie expired").out

    shown = handoff("get", "login").out
    assert "## Result\n\nThe cookie expired" in shown
    assert "Which browser?" in shown and "Firefox" in shown


@pytest.mark.usefixtures("either_backend")
def test_every_other_action_makes_its_move(handoff):
    def state_after(*words):
        return handoff(*words, "--json").json["state"]

    assert state_after("create", "--goal", "Tidy up", "--name", "tidy", "--draft") == "draft"
    assert state_after("approve", "tidy") == "open"
    assert "expires_at" not in handoff("keep", "tidy", "--json").json
    assert state_after("resume", "tidy", "--peek") == "open"
    assert state_after("resume", "tidy", "--for", "30m") == "accepted"
    assert state_after("renew", "tidy") == "accepted"
    assert state_after("comment", "tidy", "Half way") == "accepted"
    assert state_after("release", "tidy", "--next", "Sweep") == "open"
    assert handoff("get", "tidy", "--json").json["next_steps"] == ["Sweep"]
    assert state_after("decline", "tidy", "--reason", "Busy") == "declined"
    assert state_after("retry", "tidy") == "open"
    handoff("resume", "tidy")
    assert state_after("fail", "tidy", "No broom") == "failed"
    handoff("retry", "tidy")
    assert state_after("cancel", "tidy") == "cancelled"
    code = handoff("delete", "tidy", "--json").json["code"]
    assert handoff("get", code, "--json").json["code"] == "not_found"
    assert "open -> cancelled" in handoff("audit", "list", code).out


def test_a_script_that_resumes_twice_is_refused_and_told_what_to_type(handoff):
    code = handoff("create", "--goal", "Ship it", "--json").json["code"]
    handoff("resume")
    for again in (handoff("resume"), handoff("resume", code)):
        assert (again.status, again.out) == (1, "")
        assert f"handoff resume {code} --peek" in again.err
    assert "`--force`" in again.err and "`handoff list`" in again.err
    assert handoff("resume", code, "--force").status == 0


def test_the_advice_names_the_agent_that_the_next_command_needs(handoff):
    assert "--agent 'my bot'" in handoff("create", "--goal", "Ship it", "--to", "my bot").err
    assert "--agent 'my bot'" in handoff("resume", "--agent", "my bot").err


def test_options_replace_a_files_fields_however_it_spells_them(handoff):
    packet = {"goal": "Ship it", "to_agent": "codex", "next": ["Old"], "project": "old", "from_agent": "old"}
    Path("packet.json").write_text(json.dumps(packet), encoding="utf-16")
    made = handoff("create", "packet.json", "--to", "gemini", "--next", "New", "--project", "new", "--agent", "me")
    saved = handoff("get", made.out.split()[0], "--json").json
    assert (saved["target_agent"], saved["next_steps"], saved["extra"]) == ("gemini", ["New"], {})
    assert (saved["project_id"], saved["source_agent"]) == ("new", "me")


def test_an_exported_file_is_edited_and_read_back(handoff):
    handoff("create", "--goal", "Ship it", "--name", "ship", "--next", "Test")
    Path("HANDOFF.md").write_text(handoff("get", "ship", "--markdown").out.replace("1. Test", "1. Tag"))
    assert "version 2" in handoff("update", "ship", "HANDOFF.md").out
    handoff("update", "ship", "--next", "Announce", "--append")
    assert handoff("get", "ship", "--json").json["next_steps"] == ["Tag", "Announce"]
    assert handoff("get", "ship", "--version", "1", "--json").json["next_steps"] == ["Test"]
    assert handoff("update", "ship", "--summary", "Late", "--version", "1", "--json").json["code"] == "stale_version"


def test_text_and_files_come_on_standard_input_and_go_out_unchanged(handoff, process):
    assert process("create", "--name", "logo", stdin=b"## Goal\r\nDraw a logo\r\n").status == 0
    handoff("resume", "logo")
    Path("logo.png").write_bytes(bytes(range(256)))
    handoff("attach", "logo", "logo.png")
    process("complete", "logo", "-", stdin=b'Drawn & "signed"\ntwice\n')
    assert handoff("get", "logo", "--json").json["result"] == 'Drawn & "signed"\ntwice'
    with open("copy.png", "wb") as copy:
        process("get", "logo", "--artifact", "logo.png", stdout=copy)
    assert Path("copy.png").read_bytes() == bytes(range(256))
    assert "It has logo.png" in handoff("get", "logo", "--artifact", "other.png").err


@pytest.mark.usefixtures("either_backend")
def test_searching_filtering_and_paging(handoff):
    assert handoff("list").out == "No handoffs were found.\n"
    handoff("create", "--goal", "Build with --no-cache", "--to", "codex", "--changed", "src/build.py")
    handoff("create", "--goal", "重启redis后连接超时")

    def goals(*words):
        return [item["goal"] for item in handoff("--json", *words).json["items"]]

    assert goals("search", "超时") == ["重启redis后连接超时"]
    assert goals("search", "--", "--no-cache") == goals("list", "--agent", "codex") == ["Build with --no-cache"]
    assert goals("list", "--file", "build.py", "--state", "live", "--since", "1h") == ["Build with --no-cache"]
    cursor = handoff("list", "--limit", "1").err.split()[-1]
    assert goals("list", "--cursor", cursor) == ["Build with --no-cache"]


def test_a_token_is_printed_alone_and_limits_whoever_uses_it(handoff, monkeypatch):
    made = handoff("token", "create", "--subject", "ben", "--agent", "codex", "--project", "web", "--role", "reader")
    (token,) = made.out.split()
    monkeypatch.setenv("HANDOFF_TOKEN", token)
    me = handoff("whoami").out
    assert "ben" in me and "codex" in me and "web      reader" in me
    assert handoff("create", "--goal", "Ship it", "--json").json["code"] == "forbidden"


@pytest.mark.usefixtures("either_backend")
def test_a_linked_repository_sends_its_handoffs_to_the_project(handoff):
    assert handoff("project", "link", "team").status == 2
    subprocess.run([require("git"), "init", "--quiet"], check=True)
    assert "now go to project team" in handoff("project", "link", "team").out
    assert handoff("create", "--goal", "Ship it", "--json").json["project_id"] == "team"
    assert "Ship it" in handoff("list").out


def test_get_shows_what_is_inherited(handoff):
    handoff("create", "--goal", "First", "--name", "ship", "--constraint", "Never on Fridays")
    handoff("create", "--goal", "Second", "--name", "ship")
    assert "Never on Fridays" in handoff("get", "ship").out.partition("Inherited: constraints")[2]


def test_a_sender_whose_other_agent_took_over_is_told_an_option_that_works(handoff):
    handoff("create", "--goal", "First", "--name", "plan")
    for agent in ("claude", "codex"):
        handoff("resume", "plan", "--agent", agent)
    again = ("create", "--goal", "Second", "--name", "plan", "--agent", "claude")
    assert "`--force`" in handoff(*again).err
    assert "This supersedes" in handoff(*again, "--force").err


def test_an_agents_settings_are_flags_and_stay_unless_given(handoff):
    def add(*flags):
        added = handoff("agent", "add", "far", "https://agents.test", *flags, "--json").json
        return added["secrets"], added["public"]

    assert add() == ("pass", False)
    assert add("--secrets", "mask", "--public") == add() == ("mask", True)
    assert "shown to anyone" in handoff("agent", "show", "far").out
    assert add("--no-public") == ("mask", False)


def test_a_remote_agents_connection_is_set_and_cleared_by_flags(handoff, tmp_path):
    def add(*flags):
        return handoff("agent", "add", "far", "https://a.test", *flags)

    (tmp_path / "secret").write_text("open-sesame\r\n", "utf-16")
    client = ("--auth", "client_credentials", "--client-id", "handoff", "--token-url", "https://login.test/token")
    assert "client_secret: give" in add(*client).err
    lists = ("--instance", "https://b.test", "--confirm", "https://c.test", "--scope", "read", "--scope", "write")
    shown = add(*client, "--client-secret-file", "secret", *lists).out
    for part in ("client_credentials as handoff", "https://b.test, not contacted yet", "https://c.test", "read write"):
        assert part in shown
    assert "sesame" not in shown
    cleared = add("--instance", "", "--confirm", "", "--scope", "", "--json").json
    assert (cleared["instances"], cleared["confirmed_urls"], cleared.get("scope")) == ([], [], None)
    assert not add("--auth", "none", "--json").json["has_credential"]


def test_a_mistyped_parent_makes_nothing(handoff):
    refused = handoff("create", "--parent", "audti", "--goal", "count the till")
    assert (refused.status != 0, "--parent: No handoff" in refused.err) == (True, True)
    assert handoff("list", "--json").json["items"] == []
