import json
from datetime import UTC, datetime, timedelta

from handoff.adapters.harnesses.hooks.policy import policy_of
from handoff.adapters.harnesses.logs import records
from handoff.adapters.harnesses.logs.unreported import Log, unreported
from handoff.gateway.sessions.observation import Observation

NOW = datetime(2026, 3, 1, 12, tzinfo=UTC)


def row(minutes_ago, text):
    at = f"{NOW - timedelta(minutes=minutes_ago):%Y-%m-%dT%H:%M:%S}.000Z"
    return json.dumps({"type": "user", "timestamp": at, "message": {"content": text}}, ensure_ascii=False) + "\n"


def test_only_the_end_of_a_long_log_is_read_and_nothing_of_the_turn_is_missed(settings, tmp_path, monkeypatch):
    typed = "<bash-input>make {}</bash-input><bash-stdout>ok</bash-stdout>".format
    old, recent = row(600, "é" * 5000) * 2000, row(0, "é" * 5000) * 150
    path = tmp_path / "one.jsonl"
    path.write_text(row(700, typed("old")) + old + row(5, typed("first")) + recent + row(0, typed("last")), "utf-8")
    parsed, parse = [], records.parse
    monkeypatch.setattr(records, "parse", lambda source, tally: parsed.append(1) or parse(source, tally))

    prompt = Observation(observation_id="o", session_id="one", agent="claude-code", at=NOW, kind="prompt", text="Go")
    log = Log(harness="claude-code", path=str(path), cwd=str(tmp_path))
    found = unreported(log, str(tmp_path), [prompt], policy_of(settings))
    assert [seen.command for seen in found] == ["make first", "make last"]
    assert len(parsed) < 300
