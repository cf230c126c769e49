"""Small logs that each once gave a wrong brief, through `handoff draft` and played through the hooks."""

import asyncio
import json
import time
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest

from conformance.continuity.__main__ import rescued_brief
from conformance.continuity.scoring import section
from handoff.adapters.harnesses.hooks.dialects import event_of
from handoff.adapters.harnesses.hooks.draining import drain
from handoff.adapters.harnesses.hooks.events import record_of
from handoff.adapters.harnesses.hooks.policy import policy_of
from handoff.adapters.harnesses.hooks.spool import Spool
from handoff.adapters.harnesses.logs.drafts import unsaved_brief
from handoff.gateway.sessions.observation import Observation
from handoff.gateway.sessions.rescue.packet import rescued

SAMPLES = Path(__file__).with_name("samples")
# What each section must say. "!" is what it must not, and None that it must be absent.
RIGHT = {
    "01-stale-goal": {"Goal": ["frost warning", "!Commit whatever"]},
    "01b-stale-goal-question": {"Goal": ["plain grid", "!Explain"]},
    "02-typed-command-as-goal": {"Goal": ["> Sort out", "seeds.py:4: error: Missing return"]},
    "03-typed-test-result-lost": {"Next steps": ["1. Find out why", "test_order"], "Verified facts": ["2 failed"]},
    "04-pasted-text-as-rules": {"Goal": ["upload script"], "Constraints": None},
    "05-false-dead-ends": {"Dead ends": None, "Verified facts": ["passed", "!Last error"], "Checks": ["!failed"]},
    "06-reasoning-lost": {"Summary": ["daylight saving", "lock did not help"], "Next steps": ["state.json"]},
    "07-answers-and-plan-lost": {
        "Decisions": ["recorded? → A status column"],
        "Next steps": ["1. From the plan, unless it is done: Add a status column", "Backfill", "Hide dead plants"],
    },
    "08-compaction-summary-dropped": {"Goal": ["harvest report"], "Summary": ["ODS"], "Next steps": ["totals row"]},
    "09-finished-called-unfinished": {"Summary": ["looks finished"], "Next steps": None},
    "10-slash-command-noise": {"Goal": ["legend", "!doctor"], "Summary": ["!doctor"], "Next steps": None},
    "11-only-continue": {"Goal": None},
    "12-rule-missed": {"Constraints": ["offline", "single HTML file", "zero dependencies"]},
    "13-interjection-as-error": {
        "Goal": ["pictures have to move", "watering docs"],
        "Dead ends": ["git commit", "The user declined it"],
        "Verified facts": None,
    },
    "14-investigation-only": {"Goal": ["reads zero"], "Next steps": ["test_night"], "Summary": ["below 5 lux"]},
}


def hook_payloads(rows):
    """As Claude Code fires them. It tells no hook of a typed command, a refusal or a reply on the way."""
    calls = {}
    for row in rows:
        content = row["message"]["content"]
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            if block["type"] == "tool_use":
                calls[block["id"]] = {"tool_name": block["name"], "tool_input": block["input"]}
            elif block["type"] == "tool_result" and not block.get("is_error"):
                yield row, "PostToolUse", calls[block["tool_use_id"]] | {"tool_response": block["content"]}
            elif block["type"] == "tool_result" and block["content"].startswith("Exit code"):
                yield row, "PostToolUseFailure", calls[block["tool_use_id"]] | {"error": block["content"]}
            elif block["type"] != "text":
                continue
            elif row.get("isCompactSummary"):
                yield row, "PostCompact", {"compact_summary": block["text"]}
            elif row["type"] == "user" and not block["text"].startswith("<"):
                yield row, "UserPromptSubmit", {"prompt": block["text"]}
            elif row["type"] == "assistant" and (row["message"].get("stop_reason") or row["sessionId"][:2] == "09"):
                yield row, "Stop", {"last_assistant_message": block["text"]}


def through_hooks(log, settings, monkeypatch):
    policy, sent = policy_of(settings), []
    for row, event, fields in hook_payloads(map(json.loads, log.read_bytes().splitlines())):
        payload = {"session_id": "one", "transcript_path": str(log)} | fields
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", datetime.fromisoformat(row["timestamp"]).timestamp)
            record = record_of("claude-code", event_of(event), payload, row["cwd"], policy)
        Spool(policy.home, policy.destination).append(record)

    async def add(batch, agent):
        sent.extend(map(Observation.model_validate, batch["observations"]))

    asyncio.run(drain(settings, add))
    packet = rescued(sorted(sent, key=lambda seen: seen.at))
    return unsaved_brief(packet.model_dump(mode="json", exclude_defaults=True), 2000) if packet else ""


@pytest.mark.parametrize("way", ["draft", "hooks"])
@pytest.mark.parametrize("name", RIGHT)
def test_each_sample_gives_the_right_brief(name, way, settings, monkeypatch):
    log = SAMPLES / f"{name}.jsonl"
    if way == "draft":
        brief = rescued_brief([log.read_bytes()], "--replies")
    else:
        brief = through_hooks(log, replace(settings, capture_assistant=True), monkeypatch)
    for title, wanted in RIGHT[name].items():
        text = section(brief, title)
        assert [words for words in wanted or () if (words.lstrip("!") in text) == words.startswith("!")] == [], brief
        assert wanted or not text, brief


def test_without_the_opt_in_a_log_gives_no_words_of_the_agent_but_still_the_plan(settings, monkeypatch):
    names = ("06-reasoning-lost", "07-answers-and-plan-lost", "08-compaction-summary-dropped")
    briefs = "".join(through_hooks(SAMPLES / f"{name}.jsonl", settings, monkeypatch) for name in names)
    assert [words in briefs for words in ("daylight", "ODS", "Backfill", "A status column")] == [
        False,
        False,
        True,
        True,
    ]
