"""Runs recall cases, each with its own project and its own people."""

import asyncio
import uuid
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from conformance.doors import DOORS, Json
from conformance.memory.cases import Case, Seed
from conformance.memory.retrieval import wait_for_vectors
from handoff import Client, HandoffError

BUILT_IN = [Path(__file__).with_name(name) for name in ("pack.jsonl", "changes.jsonl")]
_MARKS = {"disputed_by_memory_id": "disputed by", "newer_memory_id": "may be outdated by"}


def faults(url: str, owner: Client, case: Case, door: str = "http") -> list[str]:
    """What went wrong, which is nothing if the case passes."""
    try:
        return list(judge(case, _recalled(url, owner, case, door)))
    except HandoffError as refusal:
        return [f"was refused ({refusal.code}): {refusal}"]


def _recalled(url: str, owner: Client, case: Case, door: str) -> Json:
    project = f"case-{uuid.uuid4().hex[:12]}"
    with ExitStack() as clients:
        people, tokens = {}, {}
        for who in {"asker", *(seed.by for seed in case.memories)}:
            place = f"{project}-elsewhere" if who == "stranger" else project
            tokens[who] = owner.token_create(f"{project}-{who}", project_id=place, role="admin").token
            people[who] = clients.enter_context(Client(url, tokens[who]))
        for goal in case.handoffs:
            people["asker"].create(goal=goal)
        ids: dict[str | None, str] = {}
        for seed in case.memories:
            ids[seed.content] = _plant(people[seed.by], seed, ids.get(seed.replaces))
        wait_for_vectors(people["asker"], project)

    async def ask() -> Json:
        async with DOORS[door](url, tokens["asker"]) as opened:
            return await opened.call("memory_recall", **{"query": case.query, **case.recall})

    return asyncio.run(ask())


def judge(case: Case, recalled: Json) -> Iterator[str]:
    contents = [item["content"] for item in recalled["items"]]
    for text in case.expect:
        if not any(text in content for content in contents):
            yield f"did not recall {text!r}"
    for text in case.reject:
        # A correction may well repeat the words that it corrects.
        shown = "\n".join([*contents, recalled["pack"]])
        for longer in (each for each in case.expect if text in each and text != each):
            shown = shown.replace(longer, "")
        if text in shown:
            yield f"recalled {text!r}"
    if case.outdated:
        yield from _misleads(case, recalled)


def _misleads(case: Case, recalled: Json) -> Iterator[str]:
    """Programs read the items and models read the pack, so each is judged by itself. Silence misleads nobody."""
    both = [text for text in (case.outdated, case.current) if text]
    first = next((item for item in recalled["items"] if item["content"] in both), None)
    if first and first["content"] == case.outdated and not any(first.get(field) for field in _MARKS):
        yield "the outdated item comes first, unmarked"
    entry = next((each for each in recalled["pack"].split("\n- [") if any(text in each for text in both)), "")
    label, _, words = entry.partition("] ")
    if words.split("\n")[0] == case.outdated and not any(mark in label for mark in _MARKS.values()):
        yield "the pack gives the outdated fact first, unmarked"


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
