"""Runs recall cases, each with its own project and its own people."""

import uuid
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from conformance.memory.cases import Case, Seed
from conformance.memory.retrieval import wait_for_vectors
from handoff import Client, HandoffError

BUILT_IN = Path(__file__).with_name("pack.jsonl")


def faults(url: str, owner: Client, case: Case) -> list[str]:
    """What went wrong, which is nothing if the case passes."""
    try:
        return list(_check(url, owner, case))
    except HandoffError as refusal:
        return [f"was refused ({refusal.code}): {refusal}"]


def _check(url: str, owner: Client, case: Case) -> Iterator[str]:
    project = f"case-{uuid.uuid4().hex[:12]}"
    with ExitStack() as clients:
        people = {}
        for who in {"asker", *(seed.by for seed in case.memories)}:
            place = f"{project}-elsewhere" if who == "stranger" else project
            token = owner.token_create(f"{project}-{who}", project_id=place, role="admin").token
            people[who] = clients.enter_context(Client(url, token))
        for goal in case.handoffs:
            people["asker"].create(goal=goal)
        ids: dict[str | None, str] = {}
        for seed in case.memories:
            ids[seed.content] = _plant(people[seed.by], seed, ids.get(seed.replaces))
        wait_for_vectors(people["asker"], project)
        recalled = people["asker"].memory_recall(**{"query": case.query, **case.recall})
    contents = [item.content for item in recalled.items]
    for text in case.expect:
        if not any(text in content for content in contents):
            yield f"did not recall {text!r}"
    for text in case.reject:
        # A correction may well repeat the words that it corrects.
        shown = "\n".join([*contents, recalled.pack])
        for longer in (each for each in case.expect if text in each and text != each):
            shown = shown.replace(longer, "")
        if text in shown:
            yield f"recalled {text!r}"


def _plant(client: Client, seed: Seed, replaced: str | None) -> str:
    fields = seed.model_dump(exclude={"by", "replaces", "then"})
    memory_id = client.memory_remember(**{"supersedes_memory_id": replaced, **fields}).memory_id
    if seed.then == "forget":
        client.memory_forget(memory_id)
    elif seed.then in ("approve", "reject"):
        client.memory_review(memory_id, decision=seed.then)
    elif seed.then:
        client.memory_update(memory_id, status=f"{seed.then}d")
    return memory_id
