from hypothesis import given, settings
from hypothesis import strategies as st

from handoff.adapters.markdown.packets.export import to_markdown
from handoff.adapters.markdown.packets.reading import read_packet
from handoff.gateway.handoffs.api import Handoff
from handoff.gateway.handoffs.packet import Packet

RECORD = {
    "handoff_id": "id",
    "code": "7F3K-91QZ",
    "state": "open",
    "status": "active",
    "project_id": "project",
    "thread_id": "thread",
    "version": 1,
    "created_at": "2026-05-01T00:00:00Z",
    "updated_at": "2026-05-01T00:00:00Z",
    "confidence": {"score": 1, "reasons": []},
    "created_by": {"subject": "ana", "door": "cli"},
}


def export(**fields):
    return to_markdown(Handoff.model_validate(RECORD | fields))


def test_an_export_reads_like_a_handwritten_file():
    text = export(
        goal="Ship it",
        summary="# not a heading",
        next_steps=["Test\nthen wait", "Tag"],
        decisions=[{"text": "Use SQLite", "rationale": "No server"}],
        question="Which region?",
    )
    assert text.split("\n\n", 1)[1] == (
        "# Handoff: Ship it\n\n## Goal\n\nShip it\n\n## Question\n\nWhich region?\n\n"
        "## Summary\n\n> # not a heading\n\n"
        "## Next steps\n\n1. Test\n   then wait\n2. Tag\n\n## Decisions\n\n- Use SQLite\n  - Why: No server\n\n"
        "## Details\n\n- Status: active\n"
    )


FRAGMENTS = [
    "a",
    "é中",
    " ",
    "  ",
    "\n",
    "\n",
    "\t",
    "## Goal",
    "```",
    "- ",
    "1. ",
    "> ",
    "- Why: ",
    "[x] ",
    "None",
    "---",
]
TEXT = st.lists(st.sampled_from([*FRAGMENTS, ":", "\\", "<!--", "\u2028", "\xa0"]), max_size=6).map("".join)


def several(required, *optional, **others):
    item = st.fixed_dictionaries({required: TEXT}, optional=dict.fromkeys(optional, TEXT) | others)
    return st.lists(item, max_size=2)


PACKETS = st.fixed_dictionaries(
    {"goal": TEXT},
    optional={
        **dict.fromkeys(["name", "done_when", "summary", "target_agent", "assignee"], TEXT),
        **dict.fromkeys(["next_steps", "constraints", "completed", "open_questions", "retracts"], st.lists(TEXT)),
        **dict.fromkeys(["decisions", "rejected"], several("text", "rationale")),
        "status": st.sampled_from(["blocked", "waiting_for_review"]),
        "visibility": st.just("private"),
        "facts": several("text", "evidence", trust=st.just("refuted")),
        "blockers": several("text", "unblock"),
        "changed_files": several("path", "intent", "sha256", committed=st.booleans()),
        "commands_run": several("command", "result", "summary"),
        "validation": several("check", "result"),
        "citations": several("ref", "kind"),
        "notes": several("text", "title"),
        "workspace": st.dictionaries(st.sampled_from(["repo", "cwd", "branch", "head"]), TEXT, min_size=1),
        "extra": st.dictionaries(TEXT, TEXT | st.lists(st.integers())),
    },
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(PACKETS)
def test_an_export_imports_back_to_the_same_packet(fields):
    assert Packet.model_validate(read_packet(export(**fields))) == Packet.model_validate(fields)


def test_finished_work_comes_back_open_and_unverified_with_its_outcome_as_notes():
    facts = [{"text": "It is fast", "trust": "verified", "evidence": "bench"}]
    text = export(goal="Ship", status="complete", facts=facts, result={"ok": True}, reason="Late", source_agent="codex")
    assert read_packet(text) == {
        "goal": "Ship",
        "status": "active",
        "source_agent": "codex",
        "facts": [{"text": "It is fast", "evidence": "bench"}],
        "notes": [{"title": "Result", "text": '```json\n{\n  "ok": true\n}\n```'}, {"title": "Reason", "text": "Late"}],
    }


def test_an_export_can_be_edited():
    text = export(goal="Ship", next_steps=["Test", "Tag"], completed=["Build"], visibility="private")
    packet = read_packet(text.replace("1. Test", "1. [x] Test") + "\nBye!\n\n## Gotchas\nCI is slow\n")
    assert (packet["goal"], packet["visibility"]) == ("Ship", "private")
    assert (packet["next_steps"], packet["completed"]) == (["Tag"], ["Build", "Test"])
    assert packet["constraints"] == ["CI is slow"]
    assert "Bye!" in packet["notes"][0]["text"]
