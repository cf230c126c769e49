import os
import re
from contextlib import closing
from pathlib import Path

import pytest
from a2a.helpers import new_text_part

from handoff import Client, errors
from tests.across_doors.support import StoredRows
from tests.support.remote_agents import RemoteAgent

TEAM = """\
[projects.finance.members]
ana = "admin"
ben = "writer"
bots = "writer"

[projects.finance.agents.translator]
card_url = "CARD"
credential = { env = "TRANSLATOR_TOKEN" }
callers = [
    "ana",
    "agent:payer",
]

[projects.finance.agents.payer]
description = '''
Pays invoices.
approval = "not a key"
'''
workers = ["agent:payer"]
approval = true

[projects.finance.agents."Réviseur 2"]
skills = ["review", { name = "audit", tags = ["tax"] }]
max_daily = 1

[[projects.finance.webhooks]]
url = { file = "hook-url" }
"""
CARD = "https://translator.example.com"


@pytest.fixture(autouse=True)
def _secrets(_scratch_folder, monkeypatch):
    monkeypatch.setenv("TRANSLATOR_TOKEN", "hush-token")
    Path("deploy").mkdir()
    Path("deploy/hook-url").write_text("https://hooks.example.com/hush\n")


def write(text=TEAM, card=CARD, encoding="utf-8"):
    Path("deploy/team.toml").write_bytes(text.replace("CARD", card).encode(encoding))
    return "deploy/team.toml"


async def translate(agent, task, message):
    await task.add_artifact([new_text_part("Bonjour")])
    await task.complete()


def test_one_apply_makes_a_working_team_and_a_second_changes_nothing(spawn, settings, process):
    server = spawn(allowed_outbound="loopback")
    owner = {"HANDOFF_URL": server.url, "HANDOFF_TOKEN": (server.home / "owner-token").read_text().strip()}
    owner["HANDOFF_HOME"] = "elsewhere"
    with RemoteAgent(translate) as remote, closing(StoredRows(settings)) as stored:
        file = write(card=remote.start().url)
        first = process("apply", file, **owner)
        assert (first.status, first.out.splitlines()[-1]) == (0, "Made 8 change(s)."), first

        def sign_in(subject, *flags):
            made = process("token", "create", "--subject", subject, *flags, **owner)
            return server.enter_context(Client(server.url, made.out.strip()))

        ana, ben, payer = sign_in("ana", "--role", "admin"), sign_in("ben"), sign_in("bots", "--agent", "payer")
        call = ana.create(goal="Hello", target_agent="translator")
        assert ana.get(call.code, wait=30).result == "Bonjour"
        assert remote.headers[-1]["authorization"] == "Bearer hush-token"
        with pytest.raises(errors.Forbidden, match="`callers`"):
            ben.create(goal="Hello", target_agent="translator")
        assert len(remote.messages) == 1

        bill = ben.create(goal="Pay the bill", target_agent="payer")
        assert payer.claim().handoff is None
        ana.approval_grant(bill.code, ana.approval_get(bill.code).digest)
        assert payer.claim().handoff.code == bill.code
        ben.create(goal="Check it", target_agent="Réviseur 2")
        with pytest.raises(errors.RateLimited):
            ben.create(goal="Check it again", target_agent="Réviseur 2")

        before, hooks = stored(), [each.subscription_id for each in ana.webhook_list().items]
        second = process("apply", file, "--prune", **owner)
        assert (second.status, second.out, second.err) == (0, "Nothing to change.\n", "")
        assert stored() == before
        assert [each.subscription_id for each in ana.webhook_list().items] == hooks
    assert len(re.findall("whsec_", first.out)) == 1
    assert "hush" not in first.out + first.err + server.log


@pytest.fixture(params=["embedded", "remote"])
def _as_an_admin(request, monkeypatch):
    if request.param == "remote":
        served = request.getfixturevalue("served")
        monkeypatch.setenv("HANDOFF_URL", served.url)
        monkeypatch.setenv("HANDOFF_TOKEN", served.token("ana", project="finance", role="admin"))
        monkeypatch.setenv("HANDOFF_HOME", "elsewhere")


@pytest.mark.usefixtures("_as_an_admin")
def test_a_dry_run_tells_ci_of_drift_and_an_export_applies_as_it_is(handoff, monkeypatch):
    assert handoff("apply", write(), "--dry-run").status == 3
    assert handoff("agent", "list").out == ""
    assert handoff("apply", write()).status == 0
    assert handoff("apply", write(), "--dry-run", "--prune").status == 0

    handoff("agent", "add", "payer", "--max-daily", "9", "--description", 'Tab\t, "quote", \x1b[31m, \u202e, \\ 😀\x7f')
    drift = handoff("apply", write(), "--dry-run")
    assert drift.status == 3
    assert drift.out.endswith("Only with --prune:\n~ agent payer in finance\n    max_daily: 9 -> (default)\n")

    monkeypatch.delenv("TRANSLATOR_TOKEN")
    export = handoff("apply", "--export").out
    assert "hush" not in export
    assert handoff("apply", write(export), "--prune") == (0, "Nothing to change.\n", "")


MISTAKES = [
    ('ben = "writer"', "ben = writer", 3, "straight quotes"),
    ('ben = "writer"', "ben = “writer”", 3, "straight quotes"),
    ('ben = "writer"', 'ben =\u00a0"writer"', 3, "U+00A0"),
    ("[projects.finance.members]", "```toml\n[projects.finance.members]", 1, "backticks"),
    ("\n", "\r", 1, "line ends"),
    ('"hook-url" }', '"hook-url" }\nformat = ["slack"', 28, "Unclosed array"),
    ('ben = "writer"', 'ana = "writer"', 3, "given twice"),
    ('ben = "writer"', 'ben = "editor"', 3, '"admin", "writer"'),
    ('ben = "writer"', 'ben.ng = "writer"', 3, "goes in quotes"),
    ('ben = "writer"', 'ben@example.com = "writer"', 3, "goes in quotes"),
    ('ben = "writer"', '"group:finance" = "writer"', 3, "provider's name"),
    ('ben = "writer"', '"subject:ana" = "writer"', 3, "same member"),
    ("finance.members]", "finance.member]", 1, "Did you mean members?"),
    ("[projects.finance.members]", "[project.finance.members]", 1, "no such key"),
    ("agents.payer]", "agents.translator]", 14, "given twice"),
    ("agents.payer]", "agents.Translator]", 14, "another spelling"),
    ("[projects.finance.agents.payer]", "[projects.Finance.agents.payer]", 14, "declared twice"),
    ("approval = true", "aproval = true", 20, "Did you mean approval?"),
    ("approval = true", 'approval = "yes"', 20, "true or false"),
    ("max_daily = 1", "max_daily = true", 24, "whole number"),
    ("max_daily = 1", "max_daily = -1", 24, "greater than or equal to 0"),
    ("max_daily = 1", "max_daily = 2026-01-01", 24, "date"),
    ("max_daily = 1", 'project_id = "other"', 24, "no such key"),
    ("max_daily = 1", 'tasks = "caller"', 24, "no `workers`"),
    ("tags =", "tag =", 23, "no such key"),
    ('workers = ["agent:payer"]', 'workers = "agent:payer"', 19, "square brackets"),
    ('    "agent:payer",', '    "agent:",', 11, "give a name after it"),
    ('"CARD"', '"http://translator.example.com"', 7, "https"),
    ("TRANSLATOR_TOKEN", "UNSET_TOKEN", 8, "UNSET_TOKEN is not set"),
    ("TRANSLATOR_TOKEN", "hush-token", 8, "is not set"),
    ('{ env = "TRANSLATOR_TOKEN" }', '"hush-token"', 8, "not written here"),
    ('{ env = "TRANSLATOR_TOKEN" }', "{ keep = true }", 8, "none is stored"),
    ('"hook-url"', '"hush"', 27, "cannot be read"),
    ('"hook-url"', '"team.toml"', 27, "whole URL"),
    ('{ file = "hook-url" }', '"https://hooks.example.com/hush"', 27, "not written here"),
    ('url = { file = "hook-url" }', 'id = "0123"', 27, "is not there"),
    ("[[projects.finance.webhooks]]", "[projects.finance.webhooks]", 26, "double brackets"),
    ('"hook-url" }', '"hook-url" }\n[[projects.finance.webhooks]]\nurl.file = "hook-url"', 29, "has this URL"),
    (TEAM, "# Nothing yet\n", 1, "declares none"),
]


@pytest.mark.parametrize(("right", "wrong", "line", "words"), MISTAKES, ids=[each[1] for each in MISTAKES])
def test_a_mistake_names_its_line_and_changes_nothing(handoff, right, wrong, line, words):
    failed = handoff("apply", write(TEAM.replace(right, wrong)))
    assert (failed.status, failed.out) == (1, "")
    assert f"deploy/team.toml, line {line}: " in failed.err
    assert words in failed.err
    assert "hush" not in failed.err
    assert handoff("project", "list", "--json").json["items"] == []


@pytest.mark.usefixtures("_as_an_admin")
def test_a_refusal_by_the_core_has_its_line_in_json_too(handoff):
    failed = handoff("apply", write(TEAM.replace('workers = ["agent:payer"]', "")), "--json")
    assert (failed.json["code"], failed.json["line"]) == ("invalid_input", 20)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_windows_saved_means_the_same(handoff, encoding):
    handoff("apply", write())
    Path("deploy/hook-url").write_bytes("https://hooks.example.com/hush\r\n".encode(encoding))
    windows = TEAM.replace("\n", "\r\n")
    assert handoff("apply", write(windows, encoding=encoding), "--prune").out == "Nothing to change.\n"
    assert "line 20: " in handoff("apply", write(windows.replace("= true", "= 1"), encoding=encoding)).err
    assert "line 22: This is not UTF-8" in handoff("apply", write(encoding="cp1252")).err


def test_standard_input_takes_its_secret_files_from_the_working_folder(process):
    os.chdir("deploy")
    assert process("apply", "-", "--dry-run", stdin=TEAM.replace("CARD", CARD).encode()).status == 3
