"""A short fault run on each database, and the checker against faults planted in what that run recorded."""

import asyncio
import copy
from dataclasses import replace

import pytest

from conformance.doors import DOORS
from conformance.faults.checker import check
from conformance.faults.run import run
from tests.support.postgresql import require_postgresql


@pytest.fixture(scope="module")
def histories():
    """The runs go side by side, since each spends much of its time waiting."""
    require_postgresql()

    async def both():
        async with asyncio.TaskGroup() as tasks:
            runs = {name: tasks.create_task(run(name, kills=1, seed=1)) for name in ("sqlite", "postgresql")}
        return {name: task.result() for name, task in runs.items()}

    return asyncio.run(both())


@pytest.mark.parametrize("name", ["sqlite", "postgresql"])
def test_nothing_is_lost(histories, name):
    history = histories[name]

    assert check(history) == {}
    assert history.faults["gateway kills"] == 1
    assert history.faults["database restarts"] == (name == "postgresql")
    assert history.faults["posts turned away"]
    assert any(call.failures for call in history.calls)
    assert {call.door for call in history.calls if call.operation == "complete"} == set(DOORS)


def first(history, operation):
    return next(call for call in history.calls if call.operation == operation and call.reply)


def completed(history):
    return history.stored[first(history, "complete").arguments["handoff_id"]]


def lose_a_handoff(history):
    del history.stored[first(history, "create").reply["handoff_id"]]


def lose_a_result(history):
    del completed(history)["result"]


def lose_a_chunk(history):
    completed(history)["artifacts"] = []


def miss_in_a_search(history):
    history.found.remove(first(history, "create").reply["handoff_id"])


def store_a_handoff_twice(history):
    history.stored["twin"] = completed(history) | {"artifacts": []}


def store_a_chunk_twice(history):
    completed(history)["artifacts"] *= 2


def grant_a_second_hold(history):
    held = first(history, "resume")
    history.calls.append(replace(held, ended=held.ended + 1e-6, reply=held.reply | {"lease": "another"}))


def drop_a_webhook(history):
    dropped = next(post for post in history.posts if post.news == "handoff.opened")
    history.posts = [post for post in history.posts if post != dropped]


def drop_a_push(history):
    dropped = next(post for post in history.posts if post.news == "TASK_STATE_COMPLETED")
    history.posts = [post for post in history.posts if post != dropped]


def break_the_chain(history):
    history.audits[-1] = {"intact": False, "problem": "An event is missing."}


def refuse_a_holder(history):
    history.calls.append(replace(first(history, "attach"), reply=None, refusal="lease_lost"))


@pytest.mark.parametrize(
    ("plant", "promise"),
    [
        (lose_a_handoff, "no acknowledged write lost"),
        (lose_a_result, "no acknowledged write lost"),
        (lose_a_chunk, "no acknowledged write lost"),
        (miss_in_a_search, "every write found by a search"),
        (store_a_handoff_twice, "no duplicate from a retry"),
        (store_a_chunk_twice, "no duplicate from a retry"),
        (grant_a_second_hold, "never two holders"),
        (drop_a_webhook, "every push delivered"),
        (drop_a_push, "every push delivered"),
        (break_the_chain, "the audit chain whole"),
        (refuse_a_holder, "no wrong refusal or internal error"),
    ],
)
def test_the_checker_catches_a_planted_fault(histories, plant, promise):
    history = copy.deepcopy(histories["sqlite"])

    plant(history)

    assert list(check(history)) == [promise]
