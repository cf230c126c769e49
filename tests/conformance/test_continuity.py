import json

import pytest

from conformance.continuity.__main__ import rescued_brief
from conformance.continuity.cuts import cut_at
from conformance.continuity.labels import Label, read_labels
from conformance.continuity.planted import boilerplate_step, everything_dumped, first_prompt_as_goal
from conformance.continuity.scoring import Score, score_brief
from conformance.continuity.sheets import sheet


def record(kind, content, **more):
    fields = {"type": kind, "sessionId": "s1", "cwd": "/src/shop", "timestamp": "2026-03-01T12:00:00Z"}
    return json.dumps(fields | {"message": {"role": kind, "content": content, **more}}).encode() + b"\n"


def call(name, given, output="", failed=False):
    yield record("assistant", [{"type": "tool_use", "id": name, "name": name, "input": given}])
    yield record("user", [{"type": "tool_result", "tool_use_id": name, "content": output, "is_error": failed}])


LOG = [
    record("user", "Explain how the cart adds up its totals"),
    *call("Bash", {"command": "make totals"}, "Exit code 2\nNo rule to make target", failed=True),
    record("assistant", "It sums the lines.", stop_reason="end_turn"),
    record("user", "Fix the flaky login test before the release. Never touch the billing tables."),
    *call("Bash", {"command": "pytest -k login"}, "1 passed"),
    record("assistant", "It fails because the token expires at midnight. Let me freeze the clock."),
    *call("Edit", {"file_path": "/src/shop/clock.py"}),
]
LABEL = Label(
    session="s1",
    line=8,
    state="unfinished",
    goal=[["login test"], ["flaky"]],
    stale=[1],
    step=["freeze the clock", "clock.py"],
    done=["reproduce"],
    why=[["token"], ["midnight"]],
    rules=["billing"],
    tests="passing",
)


@pytest.fixture(scope="module")
def cut(tmp_path_factory):
    (log := tmp_path_factory.mktemp("logs") / "s1.jsonl").write_bytes(b"".join(LOG))
    return cut_at("s1", log, LABEL.line)


@pytest.fixture(scope="module")
def brief(cut):
    return rescued_brief(cut.lines, "--replies")


def test_the_real_brief_passes_and_the_same_words_in_another_section_do_not(brief, cut):
    assert score_brief(brief, cut, LABEL) == Score(True, True, True, 1, [], [])
    moved = "\n## Notes\n" + brief.replace("## ", "")
    assert score_brief(moved, cut, LABEL) == Score(False, False, False, 0, [], [])


def test_each_planted_brief_fails(brief, cut):
    stale, boilerplate, dumped = (
        score_brief(spoil(brief, cut), cut, LABEL)
        for spoil in (first_prompt_as_goal, boilerplate_step, everything_dumped)
    )
    assert (stale.goal, stale.misleading, boilerplate.step) == (False, ["stale goal"], False)
    assert (dumped.goal, dumped.step, "no rule" in dumped.noise) == (False, False, True)
    assert set(dumped.misleading) == {"stale goal", "stale rule", "false dead end or error"}


@pytest.mark.parametrize(
    ("lie", "state", "charge"),
    [
        ("Summary\n> This looks finished", "unfinished", "called finished"),
        ("Next steps\n1. Go on", "finished", "finished work reopened"),
        ("Next steps\n1. Reproduce it", "unfinished", "first step is done"),
        ("Verified facts\n- Last error: `make totals` failed", "unfinished", "false dead end or error"),
        ("Verified facts\n- Last test run: `pytest` failed", "unfinished", "false test result"),
    ],
)
def test_each_kind_of_misleading_statement_is_charged(cut, lie, state, charge):
    assert score_brief(f"\n## {lie}\n", cut, LABEL.model_copy(update={"state": state})).misleading == [charge]


def test_a_labeller_sees_what_came_after_the_cut_and_the_product_does_not(brief, cut):
    assert ("clock.py" in sheet(cut).partition("===== CUT")[2], "clock.py" in brief) == (True, False)


def test_each_session_is_labelled_once():
    sessions = [label.session for label in read_labels()]
    assert len(sessions) == len(set(sessions)) > 0
