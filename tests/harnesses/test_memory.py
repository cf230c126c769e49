"""Memory reaches real coding agents unasked. Only the model is scripted."""

import json

from tests.harnesses.programs import CLAUDE_CODE, CODEX
from tests.support.scripted_model import Say, text_of

PREFERENCE = "I prefer tabs in every language"
FACTS = {CLAUDE_CODE: "we use bun here, never npm", CODEX: "invoices are in euros"}


def first_request(machine, harness, prompt):
    model, process = machine.converse(harness, prompt, Say("Hello."))
    assert process.returncode == 0, process.output
    return text_of(model.requests[0])


def test_what_was_saved_or_asked_to_be_remembered_is_in_the_first_request_of_both(set_up):
    machine = set_up(CLAUDE_CODE, CODEX)
    machine.run("handoff", "memory", "remember", PREFERENCE)
    for harness, fact in FACTS.items():
        told = first_request(machine, harness, f"Remember that {fact}")
        assert PREFERENCE in told
        assert f'Handoff noted "{fact}" for this project' in told
    assert FACTS[CLAUDE_CODE] not in told

    for candidate in json.loads(machine.run("handoff", "memory", "review", "--json").stdout)["items"]:
        machine.run("handoff", "memory", "review", candidate["memory_id"], "approve")

    for harness in FACTS:
        told = first_request(machine, harness, "Add a linter.")
        assert all(f"] {words}" in told for words in (PREFERENCE, *FACTS.values()))
