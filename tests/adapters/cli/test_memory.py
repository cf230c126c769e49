import io
import json
import platform

import pytest

from handoff.adapters.cli import terminal


@pytest.fixture
def types(monkeypatch):
    def at_a_terminal(text):
        monkeypatch.setattr(terminal, "can_ask", lambda: True)
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))

    return at_a_terminal


def test_a_memory_is_saved_recalled_corrected_and_exported_as_a_case(handoff, either_backend):
    memory_id = handoff("memory", "remember", "Staging", "uses port 5433.", "--cite", "README.md").out.split()[0]
    assert "README.md" in handoff("memory", "get", memory_id).out
    for switch, shown in (("--do-not-answer-from", False), ("--answer-from", True)):
        handoff("memory", "update", memory_id, switch)
        found = handoff("memory", "recall", "which", "port?")
        assert ("5433" in found.out) is shown

    trace_id = found.err.split()[-1]
    assert trace_id in handoff("memory", "traces").out
    assert "selected" in handoff("memory", "trace", trace_id).out
    assert "waits for review" in handoff("memory", "feedback", trace_id, "--correction", "Staging uses port 6000.").out
    assert json.loads(handoff("memory", "cases").out)["expect"] == ["Staging uses port 6000."]
    repeated = handoff("memory", "feedback", trace_id, "--correction", "Staging uses port 5433")
    assert f"{memory_id} says so already" in repeated.out


def test_a_conflict_is_shown_and_narrowed_to_this_host(handoff):
    handoff("memory", "remember", "The port is 1.", "--key=port")
    conflict_id = handoff("memory", "remember", "The port is 2.", "--key=port", "--json").json["conflict_id"]
    assert all(word in handoff("memory", "conflicts").out for word in (conflict_id, "is 1.", "is 2."))
    review = handoff("memory", "review")
    assert ("Nothing waits for review" in review.out, "handoff memory conflicts" in review.err) == (True, True)
    assert f"host {platform.node()}" in handoff("memory", "resolve", conflict_id, "narrow-scope", "--scope=host").out
    assert "The port is 2." in handoff("memory", "recall", "port").out
    assert "The port is 2." not in handoff("memory", "recall", "port", "--host=elsewhere").out


def test_review_walks_the_queue_on_a_terminal_and_lists_it_elsewhere(handoff, types):
    for word in ("Unseen", "Skipped", "Rejected", "Misworded", "Approved"):
        handoff("memory", "remember", word, "--source=inferred")
    assert "Misworded" in handoff("memory", "review").out

    types("what?\na\ne\nReworded\nr\n\nq\n")
    assert "Candidate 5 of 5" in handoff("memory", "review").err

    def listed(status):
        return {item["content"] for item in handoff("memory", "list", "--status", status, "--json").json["items"]}

    assert (listed("active"), listed("pending")) == ({"Approved", "Reworded"}, {"Skipped", "Unseen"})


def test_forget_asks_first(handoff, types):
    memory_id = handoff("memory", "remember", "Tabs, not spaces.").out.split()[0]
    types("n\ny\n")
    assert "Tabs, not spaces.\nErase it for good?" in handoff("memory", "forget", memory_id).err
    assert "Tabs" in handoff("memory", "list").out
    assert "is erased" in handoff("memory", "forget", memory_id).out
    assert "Tabs" not in handoff("memory", "list").out


@pytest.mark.parametrize("variable", ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"])
def test_an_agents_shell_is_no_person(handoff, either_backend, monkeypatch, types, variable):
    words = f"Set by {variable}"
    memory_id = handoff("memory", "remember", words, "--source=inferred").out.split()[0]
    monkeypatch.setenv(variable, "one")

    assert "A person must" in handoff("memory", "review", memory_id, "approve").err
    assert handoff("memory", "remember", words, "--json").json["status"] == "pending"
    types("")
    assert "is active" in handoff("memory", "review", memory_id, "approve").out


def test_a_save_prints_the_command_that_replaces_a_similar_record(handoff):
    handoff("memory", "remember", "CI runs on Jenkins.")
    receipt = handoff("memory", "remember", "CI has moved to Buildkite.").out
    assert "may be outdated by" in handoff("memory", "recall", "Jenkins").out
    handoff(*receipt.rpartition(": handoff ")[2].split())
    assert "Jenkins" not in handoff("memory", "list").out


def test_a_list_marks_a_disputed_record(handoff):
    for port in (1, 2):
        handoff("memory", "remember", f"The port is {port}.")
    assert "disputed  The port is 1." in handoff("memory", "list").out
