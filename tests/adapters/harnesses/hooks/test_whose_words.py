"""What passes for the user's words, and what of a plan, a reply or a summary is kept."""

import json

import pytest

from handoff.adapters.harnesses.hooks.events import record_of
from handoff.adapters.harnesses.hooks.policy import Policy
from handoff.adapters.harnesses.hooks.steps import Place, approved_plan, tool_step
from handoff.adapters.harnesses.hooks.words import summary_step
from handoff.adapters.harnesses.logs import codex
from handoff.adapters.harnesses.logs.records import Tally
from handoff.adapters.harnesses.logs.session import LoggedSession, Recorder
from handoff.gateway.sessions.rescue.wording import DECLINED_WITH

REPO = Place("/repo", "/repo")
POLICY = Policy("", "local", True, True, ["*.pem"], [], None, None)
REFUSAL = "The user doesn't want to proceed. To tell you how to proceed, the user said:\nDrop the tables"


@pytest.fixture
def recorder(tmp_path):
    (log := tmp_path / "log.jsonl").touch()
    return Recorder(LoggedSession.in_file("codex", log, "one", "/repo"), "/repo", Tally(), POLICY)


@pytest.mark.parametrize(
    ("tool", "result"),
    [
        ("Bash", f"Exit code 1\n{DECLINED_WITH} Drop the tables"),
        ("Bash", {"exit_code": 1, "output": REFUSAL}),
        ("Bash", {"exit_code": 1, "output": "please drop the old tables first"}),
        ("mcp__wiki__read", REFUSAL),
    ],
)
def test_a_tools_output_is_no_refusal(tool, result):
    assert not tool_step(tool, {"command": "./migrate"}, result, True, REPO)["text"].startswith(DECLINED_WITH)
    assert tool_step("Bash", {"command": "./migrate"}, REFUSAL, True, REPO)["text"].startswith(DECLINED_WITH)


def test_a_servers_tool_that_is_named_like_a_question_gives_no_answer_of_the_user(recorder):
    answered = json.dumps({"answers": {"Drop the tables?": "Yes"}})
    assert "holds" not in tool_step("question", {"text": "Drop the tables?"}, answered, False, REPO)
    call = {"name": "question", "namespace": "mcp__wiki", "arguments": '{"questions": []}'}
    items = [{"type": "function_call", **call}, {"type": "function_call_output", "output": answered}]
    rows = ({"type": "response_item", "payload": item | {"call_id": "1"}} for item in items)
    recorder.session.log.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    assert [seen.holds for seen in codex.read(recorder)] == [None]


def test_quotes_that_never_end_are_no_answer():
    assert "holds" not in tool_step("AskUserQuestion", {"questions": []}, '"="x' * 2000, False, REPO)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("code", ["```py\nprivate\n```\n", "~~~\nprivate\n~~~\n", "````\n```\nprivate\n```\n````\n"])
def test_a_plan_is_kept_without_its_code(code, newline):
    plan = f"1. Run ```make```\n```make``` again\n\n{code}2. Ship".replace("\n", newline)
    assert approved_plan(plan)["text"] == "1. Run ```make```\n```make``` again\n2. Ship"


def test_a_summary_with_windows_line_ends_is_kept_without_its_code():
    summary = "1. Current Work:\r\n  Export ODS\r\n2. Files and Code Sections:\r\n  private"
    assert summary_step(summary)["text"] == "Current Work: Export ODS"


def test_no_line_of_a_plan_a_reply_or_a_summary_names_an_excluded_path(recorder):
    text = "Rotate the key\nThe old one is in `ops/live.pem`\nThen delete ops/live.pem."
    plan = f"Implement the following plan:\n{text}"
    payloads = {"prompt": {"prompt": plan}, "stop": {"last_assistant_message": text}}
    payloads["after_compaction"] = {"compact_summary": text}
    kept = [
        seen["text"]
        for event, payload in payloads.items()
        for seen in record_of("claude-code", event, payload | {"session_id": "one"}, "/repo", POLICY)["observations"]
    ]
    logged = (*recorder.prompt(plan), *recorder.plan(text), *recorder.reply(text), *recorder.summary(text))
    kept += [seen.text for seen in logged]
    assert [each for each in kept if "Rotate" in each] == ["Rotate the key"] * 7
    assert [seen.text for seen in recorder.prompt(text)] == [text]
