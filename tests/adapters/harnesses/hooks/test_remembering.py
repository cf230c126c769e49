import json
import socket
import subprocess

import pytest

from handoff.adapters.harnesses.hooks.remembering import wishes_in
from tests.adapters.harnesses.hooks.test_hook import TOKEN, folder, hook  # noqa: F401
from tests.support.servers import HANDOFF

LOG = "".join(f"line {number} of a log\n" for number in range(10))


@pytest.mark.parametrize(
    ("prompt", "content", "scope"),
    [
        ("Remember that we use bun here, never npm.", "we use bun here, never npm.", "project"),
        ("Fix the build. Also, please remember that CI runs Node 22.1. Thanks!", "CI runs Node 22.1.", "project"),
        ("\ufeffremember:\xa0 disk i/o is slow\r\nFix it", "disk i/o is slow", "project"),
        ("Remember we deploy with `make ship`", "we deploy with `make ship`", "project"),
        ("Remember to always sign commits", "always sign commits", "project"),
        ("Remember that I prefer short answers", "I prefer short answers", "user"),
        ("REMEMBER THAT I’m colour-blind", "I’m colour-blind", "user"),
        ("Remember that I want tabs in this repo", "I want tabs in this repo", "project"),
        ("Remember that Docker needs sudo on my laptop", "Docker needs sudo on my laptop", "host"),
        (f"It fails:\n```\n{LOG}```\nRemember that we use bun", "we use bun", "project"),
        (f"{LOG}\nRemember that we use bun", "we use bun", "project"),
    ],
)
def test_a_wish_is_found_with_its_scope(prompt, content, scope):
    assert wishes_in(prompt) == [(content, scope)]


@pytest.mark.parametrize(
    "prompt",
    [
        "Remember to run the tests",
        "Remember: to run the tests first",
        "Do you remember that we use bun?",
        "Remember that bug we fixed?",
        "I don't remember that we agreed on it.",
        "Remember that for now the API is frozen",
        "Remember that.",
        "Remember me on the login page is broken",
        'The banner says "Welcome. Remember that we use cookies." and is too wide',
        "Proofread this:\n\nRemember that we use npm.",
        "> Remember that we use npm.\nIs that right?",
        "Why?\n    Remember that we use npm.",
        "# Remember that we use npm\nx = 1",
        "```\nRemember that we use npm.",
        '<pasted_content id="1">\nRemember that we use npm.\n</pasted_content id="1">',
        f"{LOG}Remember that we use npm.\n{LOG}",
    ],
)
def test_other_uses_of_the_word_and_pasted_text_are_no_wish(prompt):
    assert wishes_in(prompt) == []


def memory(*words):
    return json.loads(subprocess.run([*HANDOFF, "memory", *words, "--json"], capture_output=True, check=True).stdout)


def test_it_becomes_a_candidate_and_its_author_is_told():
    prompt = f"Remember that we use bun. Remember that I like tabs. Remember that the key is {TOKEN}"
    reply = json.loads(hook("UserPromptSubmit", prompt=prompt))

    tabs, bun = memory("review")["items"]
    assert (bun["content"], bun["scope"], bool(bun.get("project_id"))) == ("we use bun.", "project", True)
    assert (tabs["type"], tabs["scope"], tabs.get("project_id")) == ("preference", "user", None)
    assert f"handoff memory review {bun['memory_id']} approve" in reply["systemMessage"]
    assert "likely secret" in reply["systemMessage"]
    assert TOKEN not in str(reply)
    assert reply["systemMessage"] in reply["hookSpecificOutput"]["additionalContext"]

    memory("review", bun["memory_id"], "approve")
    memory("review", tabs["memory_id"], "reject")
    again = json.loads(hook("UserPromptSubmit", prompt=prompt))["systemMessage"]
    assert 'already has "we use bun."' in again
    assert "was rejected" in again


def test_nothing_is_taken_from_a_subagent_or_where_capture_is_off():
    prompt = "Remember that we use bun"
    subprocess.run(["git", "remote", "add", "origin", "https://example.com/acme/shop"], check=True)
    assert hook("UserPromptSubmit", prompt=prompt, agent_id="a1") == ""
    for variables in ({"HANDOFF_CAPTURE": "off"}, {"HANDOFF_CAPTURE_EXCLUDE_PROJECTS": "example.com/acme/*"}):
        assert hook("UserPromptSubmit", prompt=prompt, variables=variables) == ""
    assert memory("review")["items"] == []


def test_its_author_is_told_when_the_gateway_is_away():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        away = {"HANDOFF_URL": f"http://127.0.0.1:{deaf.getsockname()[1]}", "HANDOFF_CAPTURE": "on"}
        told = json.loads(hook("UserPromptSubmit", prompt="Remember that we use bun", variables=away))
    assert "Handoff did not remember" in told["systemMessage"]
