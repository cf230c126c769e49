import json

import pytest

from handoff.adapters.harnesses.hooks.steps import Place, prompt_text, tool_step

TOKEN = "ghp_" + "a1B2c3D4e5" * 4
REPO = Place("/repo", "/repo")
PATCH = "*** Begin Patch\n*** Update File: a.py\n+private\n*** Add File: /repo/é b.py\n*** End Patch"


@pytest.mark.parametrize(
    ("name", "arguments", "paths"),
    [
        ("Edit", {"file_path": "/repo/src/a.py", "new_string": "private"}, ["src/a.py"]),
        ("write", {"filePath": "/repository/a.py", "content": "private"}, ["/repository/a.py"]),
        ("create", json.dumps({"path": "./a.py", "file_text": "private"}), ["a.py"]),
        ("apply_patch", PATCH, ["a.py", "é b.py"]),
        ("apply_patch", {"command": PATCH}, ["a.py", "é b.py"]),
        ("shell", {"command": ["bash", "-lc", f"apply_patch <<EOF\n{PATCH}\nEOF"]}, ["a.py", "é b.py"]),
    ],
)
def test_an_edit_keeps_its_paths_and_none_of_its_content(name, arguments, paths):
    step = tool_step(name, arguments, "private", None, REPO)
    assert (step["kind"], step["paths"]) == ("edit", paths)
    assert "private" not in str(step)


@pytest.mark.parametrize(
    ("result", "failed", "text"),
    [
        ({"stdout": "collecting\n\x1b[32m== 3 passed in 1s ==\x1b[0m"}, None, "3 passed in 1s"),
        ("Process exited with code 1\nOutput:\nnoise\nKeyError: 'id'", True, "KeyError: 'id'"),
        ('{"output": "it broke", "metadata": {"exit_code": 2}}', True, "it broke"),
        ({"llmContent": "Output: fine\nError: (none)\nExit Code: 0"}, False, ""),
    ],
)
def test_a_command_keeps_only_its_telling_lines(result, failed, text):
    step = tool_step("Bash", {"command": "make test"}, result, None, REPO)
    assert (step["kind"], step["command"], step["failed"], step["text"]) == ("command", "make test", failed, text)


@pytest.mark.parametrize(
    ("name", "arguments", "item"),
    [
        ("TodoWrite", {"todos": [{"content": "Ship", "status": "in_progress"}]}, {"status": "in_progress"}),
        ("update_plan", {"plan": [{"step": "Ship", "status": "completed"}]}, {"status": "completed"}),
        ("write_todos", {"todos": [{"description": "Ship", "status": "cancelled"}]}, {"status": "dropped"}),
        ("update_todo", {"todos": "- [ ] Ship"}, {"status": "pending"}),
        ("TaskCreate", {"subject": "Ship"}, {"status": "pending", "key": "7"}),
        ("TaskUpdate", {"taskId": "7", "status": "completed"}, {"text": "", "status": "completed", "key": "7"}),
    ],
)
def test_each_harness_s_plan_reads_the_same(name, arguments, item):
    assert tool_step(name, arguments, {"task": {"id": "7"}}, None, REPO)["plan"] == [{"text": "Ship"} | item]


def test_a_prompt_is_the_user_s_own_words():
    assert prompt_text("<hook_context>An old brief</hook_context>\nKeep <b> tags") == "Keep <b> tags"
    assert prompt_text([{"type": "text", "text": "<environment_context>x</environment_context>"}]) is None


@pytest.mark.parametrize("before", range(2630, 2670, 13))
def test_cutting_a_long_prompt_keeps_its_end_and_no_part_of_a_secret(before):
    text = prompt_text(f"{'x' * before} {TOKEN} {'word ' * 50_000}Never push.")
    assert len(text) <= 4000
    assert text.endswith("Never push.")
    assert "ghp_" not in text
