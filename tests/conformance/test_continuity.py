import json

from conformance.continuity.__main__ import rescued_brief
from conformance.continuity.record import cuts
from conformance.continuity.scoring import ASPECTS, kept, statements


def record(kind, content):
    fields = {"type": kind, "sessionId": "s1", "cwd": "/src/shop", "timestamp": "2026-03-01T12:00:00Z"}
    return json.dumps(fields | {"message": {"role": kind, "content": content}}).encode() + b"\n"


def call(name, given, output="", failed=False):
    yield record("assistant", [{"type": "tool_use", "id": name, "name": name, "input": given}])
    yield record("user", [{"type": "tool_result", "tool_use_id": name, "content": output, "is_error": failed}])


TODOS = [{"content": "Reproduce it", "status": "completed"}, {"content": "Freeze the clock", "status": "pending"}]
LOG = [
    record("user", "Fix the flaky login test before the release. Never touch the billing tables."),
    *call("TodoWrite", {"todos": TODOS}),
    *call("Edit", {"file_path": "/src/shop/auth.py"}),
    *call("Bash", {"command": "pytest -k login"}, "Exit code 1\n1 failed", failed=True),
]


def test_the_real_brief_keeps_everything_and_an_unrelated_text_nothing():
    *_, cut = cuts(LOG)
    brief = rescued_brief(LOG[: cut.lines])
    assert kept(cut.truth, brief) == dict.fromkeys(ASPECTS, 1)
    assert [true for _, true in statements(cut.truth, brief)] == [True] * 5
    assert kept(cut.truth, "Bake a cake. All tests pass.") == dict.fromkeys(ASPECTS, 0)


def test_files_that_the_shell_or_a_subagent_changed_count_but_not_those_outside_the_project():
    script = "cd src && sed -i 's/a.b/c.d/' a.py; cat > /tmp/b.py <<'EOF'\nrm c.py\nEOF\nrm ../d.py"
    its_rows = (json.loads(line) for line in call("Write", {"file_path": "/src/shop/e.py"}))
    by_subagent = [json.dumps({"type": "progress", "data": {"message": row}}).encode() + b"\n" for row in its_rows]
    *_, cut = cuts([LOG[0], *by_subagent, *call("Bash", {"command": script})])
    assert cut.truth.files == {"/src/shop/src/a.py", "/src/shop/d.py", "/src/shop/e.py"}
    assert kept(cut.truth, "Changed a.py, d.py. Read core.py.")["files changed"] == 2 / 3


def test_each_kind_of_untrue_statement_is_counted():
    *_, cut = cuts(LOG)
    lies = {
        "Next steps": "Reproduce it",
        "Already done": "Freeze the clock",
        "Changed files": "`billing.py`",
        "Constraints": "Always use tabs",
        "Checks": "pytest -k login → passed",
    }
    brief = "".join(f"\n## {title}\n- {item}\n" for title, item in lies.items())
    assert [true for _, true in statements(cut.truth, brief)] == [False] * 5
