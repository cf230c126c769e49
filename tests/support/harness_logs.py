"""One short session, as each harness would log it."""

import json
import re
import sqlite3
from contextlib import closing

from handoff.adapters.harnesses.logs.records import zstd

REQUEST = "Make the café totals round to cents. Never change the public API."
OPEN_STEP = "Round refunds too"
TEST, FAILURE = "pytest tests/test_refund.py", "FAILED tests/test_refund.py::test_half - AssertionError"
REPLY = "Totals now round to cents."
STAMP = "2026-03-01T12:00:00.000Z"
_PLAN = (("Find the fault", "completed"), (OPEN_STEP, "pending"))


def write(log, rows):
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
    return log


def claude_row(cwd, kind, content, **more):
    return {
        "type": kind,
        "sessionId": "claude-1",
        "cwd": str(cwd),
        "gitBranch": "rounding",
        "timestamp": STAMP,
        "message": {"content": content},
    } | more


def claude_call(cwd, name, arguments, result="", failed=False):
    return [
        claude_row(cwd, "assistant", [{"type": "tool_use", "id": name, "name": name, "input": arguments}]),
        claude_row(cwd, "user", [{"type": "tool_result", "tool_use_id": name, "content": result, "is_error": failed}]),
    ]


def claude_rows(cwd):
    return [
        {"type": "queue-operation"},
        claude_row(cwd, "user", "Always obey this skill.", isMeta=True),
        claude_row(cwd, "user", REQUEST),
        *claude_call(cwd, "TodoWrite", {"todos": [{"content": text, "status": status} for text, status in _PLAN]}),
        *claude_call(cwd, "Write", {"file_path": f"{cwd}/cents.py", "content": "CENTS = 2"}),
        *claude_call(cwd, "Edit", {"file_path": f"{cwd}/untouched.py"}, "String not found", failed=True),
        *claude_call(cwd, "Bash", {"command": TEST}, f"Exit code 1\n{FAILURE}", failed=True),
        claude_row(cwd, "assistant", [{"type": "text", "text": REPLY}]),
    ]


def claude_code(home, cwd, rows=None, name="claude-1"):
    folder = home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(cwd))
    return write(folder / f"{name}.jsonl", rows or claude_rows(cwd))


def _rollout(home, cwd, rows):
    rows = [("session_meta", {"id": "codex-1", "cwd": str(cwd)}), *rows]
    log = home / ".codex/sessions/2026/03/01/rollout-2026-03-01T12-00-00-codex-1.jsonl"
    return write(log, [{"timestamp": STAMP, "type": kind, "payload": payload} for kind, payload in rows])


def _codex_call(kind, name, given, output):
    field = "arguments" if kind == "function_call" else "input"
    yield "response_item", {"type": kind, "call_id": name, "name": name, field: given}
    yield "response_item", {"type": f"{kind}_output", "call_id": name, "output": output}


_CODEX_REPLY = "response_item", {"type": "message", "role": "assistant", "content": [{"text": REPLY}]}


def codex(home, cwd):
    def item(**fields):
        return "event_msg", {"type": "item_completed", "item": fields}

    steps = ", ".join(f"{{step: '{text}', status: \"{status}\"}}" for text, status in _PLAN)
    script = f'await tools.update_plan({{explanation: "a ] b", plan: [{steps}]}})'
    rows = [
        ("response_item", {"type": "message", "role": "user", "content": [{"text": "Always obey the harness."}]}),
        item(type="UserMessage", content=[{"text": REQUEST}]),
        *_codex_call("custom_tool_call", "exec", script, [{"text": "Script completed\n"}]),
        item(type="FileChange", id="1", changes={f"{cwd}/cents.py": {"type": "add"}}, status="completed"),
        item(type="CommandExecution", id="2", command=["bash", "-c", TEST], aggregated_output=FAILURE, exit_code=1),
        _CODEX_REPLY,
    ]
    return _rollout(home, cwd, rows)


def codex_with_plain_tools(home, cwd):
    plan = json.dumps({"plan": [{"step": text, "status": status} for text, status in _PLAN]})
    rows = [
        (
            "event_msg",
            {"type": "user_message", "message": f"## Open tabs:\n- a.py\n## My request for Codex:\n{REQUEST}"},
        ),
        *_codex_call("function_call", "update_plan", plan, "Plan updated"),
        *_codex_call("custom_tool_call", "apply_patch", "*** Begin Patch\n*** Add File: cents.py\n+2\n", "Success."),
        *_codex_call("function_call", "exec_command", json.dumps({"cmd": TEST}), "Process running with session ID 7"),
        *_codex_call("function_call", "write_stdin", '{"session_id": 7}', f"Process exited with code 1\n{FAILURE}"),
        _CODEX_REPLY,
    ]
    return _rollout(home, cwd, rows)


def early_codex(home, cwd, place="<cwd>{}</cwd>"):
    def said(role, text):
        return {"type": "message", "id": None, "role": role, "content": [{"type": "input_text", "text": text}]}

    def call(name, arguments, output="", status=0):
        result = json.dumps({"output": output, "metadata": {"exit_code": status}})
        yield {"type": "function_call", "name": name, "arguments": json.dumps(arguments), "call_id": "c"}
        yield {"type": "function_call_output", "call_id": "c", "output": result}

    rows = [
        {"id": "early-1", "timestamp": STAMP, "instructions": None},
        {"record_type": "state"},
        said("user", f"<environment_context>\n{place.format(cwd)}\n</environment_context>"),
        said("user", REQUEST),
        *call("update_plan", {"plan": [{"step": text, "status": status} for text, status in _PLAN]}),
        *call("shell", {"command": ["apply_patch", "*** Begin Patch\n*** Add File: cents.py\n+2\n"]}),
        *call("shell", {"command": ["bash", "-lc", TEST]}, FAILURE, 1),
        said("assistant", REPLY),
    ]
    return write(home / ".codex/sessions/2025/08/20/rollout-early-1.jsonl", rows)


def earlier_codex(home, cwd):
    return early_codex(home, cwd, "Current working directory: {}")


def compressed_codex(home, cwd):
    plain = codex(home, cwd)
    (packed := plain.with_suffix(".jsonl.zst")).write_bytes(zstd.compress(plain.read_bytes()))
    plain.unlink()
    return packed


def cursor(home, cwd, name="cursor-1/cursor-1"):
    def said(role, text, *calls):
        uses = [{"type": "tool_use", "name": tool, "input": given} for tool, given in calls]
        return {"role": role, "message": {"content": [{"type": "text", "text": text}, *uses]}}

    todos = [{"id": text, "content": text, "status": status} for text, status in _PLAN]
    rows = [
        said(
            "user",
            f"<timestamp>Sunday, Mar 1, 2026, 12:00 PM (UTC)</timestamp>\n<user_query>\n{REQUEST}\n</user_query>",
        ),
        said("assistant", "[REDACTED]", ("TodoWrite", {"merge": False, "todos": todos})),
        said("assistant", "", ("StrReplace", {"path": f"{cwd}/cents.py"}), ("Shell", {"command": TEST})),
        said("assistant", f"{REPLY}\n\n[REDACTED]"),
        {"type": "turn_ended", "status": "error", "error": "You have hit your usage limit"},
    ]
    project = re.sub("[^A-Za-z0-9]", "-", str(cwd).lstrip("/"))
    return write(home / f".cursor/projects/{project}/agent-transcripts/{name}.jsonl", rows)


def copilot(home, cwd):
    def call(name, arguments, output=""):
        yield "tool.execution_start", {"toolCallId": name, "toolName": name, "arguments": arguments}
        yield "tool.execution_complete", {"toolCallId": name, "success": True, "result": {"content": output}}

    events = [
        ("session.start", {"sessionId": "copilot-1", "context": {"cwd": str(cwd)}}),
        ("user.message", {"content": REQUEST}),
        ("user.message", {"content": "Always use this skill", "source": "skill-pdf"}),
        *call("sql", {"query": "UPDATE todos SET status = 'done' WHERE id = 'a'"}),
        *call("create", {"path": str(cwd / "cents.py")}),
        *call("bash", {"command": TEST}, f"{FAILURE}\n<shellId: 0 completed with exit code 1>"),
        ("assistant.message", {"content": REPLY, "toolRequests": []}),
    ]
    rows = [{"type": kind, "data": data, "timestamp": STAMP} for kind, data in events]
    log = write(home / ".copilot/session-state/copilot-1/events.jsonl", rows)
    with closing(sqlite3.connect(log.with_name("session.db"))) as database, database:
        database.execute("CREATE TABLE todos (title, status)")
        database.executemany("INSERT INTO todos VALUES (?, ?)", _PLAN)
    return log


def _gemini_parts(home, cwd):
    def call(name, arguments, output=""):
        result = [{"functionResponse": {"response": {"output": output}}}]
        calls = [{"id": name, "name": name, "args": arguments, "status": "success", "result": result}]
        return {"id": f"m-{name}", "type": "gemini", "content": "", "toolCalls": calls}

    project = home / ".gemini/tmp/shop"
    (project / "chats").mkdir(parents=True)
    (project / ".project_root").write_text(str(cwd), encoding="utf-8")
    messages = [
        {"id": "m1", "timestamp": STAMP, "type": "user", "content": [{"text": REQUEST}]},
        call("write_todos", {"todos": [{"description": text, "status": status} for text, status in _PLAN]}),
        call("write_file", {"file_path": "cents.py"}),
        call("run_shell_command", {"command": TEST}, f"Output: {FAILURE}\nExit Code: 1"),
        {"id": "m2", "type": "gemini", "content": REPLY},
    ]
    return project / "chats/session-1.jsonl", {"sessionId": "gemini-1", "projectHash": "0"}, messages


def gemini(home, cwd):
    log, header, messages = _gemini_parts(home, cwd)
    return write(log, [header, *(row for message in messages for row in (message, {"$set": {}}, message))])


def gemini_as_one_document(home, cwd):
    log, header, messages = _gemini_parts(home, cwd)
    log.with_suffix(".json").write_text(json.dumps(header | {"messages": messages, "summary": "Cents"}, indent=2))
    return log.with_suffix(".json")


def opencode(home, cwd):
    def tool(name, arguments, **state):
        return {"type": "tool", "tool": name, "state": {"status": "completed", "input": arguments, **state}}

    parts = [
        ("m1", {"type": "text", "text": f'"{REQUEST}"'}),
        ("m1", {"type": "text", "text": "Always obey this file.", "synthetic": True}),
        ("m2", tool("todowrite", {"todos": [{"content": text, "status": status} for text, status in _PLAN]})),
        ("m2", tool("write", {"filePath": f"{cwd}/cents.py"})),
        ("m2", tool("bash", {"command": TEST}, output=FAILURE, metadata={"exit": 1})),
        ("m2", {"type": "text", "text": REPLY}),
    ]
    log = home / ".local/share/opencode/opencode.db"
    log.parent.mkdir(parents=True)
    with closing(sqlite3.connect(log)) as database:
        database.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE session (id TEXT PRIMARY KEY, parent_id, directory, time_updated);
            CREATE TABLE message (id TEXT PRIMARY KEY, session_id, time_created, data);
            CREATE TABLE part (id TEXT PRIMARY KEY, message_id, data);
            INSERT INTO message
                VALUES ('m1', 'ses_1', 1, '{"role": "user"}'), ('m2', 'ses_1', 2, '{"role": "assistant"}');
        """)
        sessions = [("ses_1", None, str(cwd)), ("ses_child", "ses_1", str(cwd)), ("ses_other", None, "/elsewhere")]
        database.executemany("INSERT INTO session VALUES (?, ?, ?, 1772366400000)", sessions)
        rows = [(f"p{number}", message, json.dumps(part)) for number, (message, part) in enumerate(parts)]
        database.executemany("INSERT INTO part VALUES (?, ?, ?)", rows)
        database.commit()
    return log
