"""No caller's request holds the others up. Work is counted in calls and statements, never in time."""

import json
import sys
import threading
from collections import Counter
from dataclasses import replace
from itertools import count

import pytest

from handoff import errors
from handoff.gateway.app import Gateway
from handoff.gateway.base.json_input import check_values, check_values_in_text
from handoff.gateway.store.log import Batch
from handoff.gateway.store.sql import Transaction
from tests.gateway.sessions.observed import Observed
from tests.gateway.team import Team

pytestmark = pytest.mark.usefixtures("index_only_when_asked")


@pytest.fixture
def statements(monkeypatch):
    """How many each write transaction has run."""
    counts, run = Counter(), Transaction.run

    def counting(tx, *arguments, **named):
        if isinstance(tx, Batch):
            counts[tx] += 1
        return run(tx, *arguments, **named)

    monkeypatch.setattr(Transaction, "run", counting)
    return counts


async def taken(team):
    work = await team.ana.create(goal="Write it up")
    await team.ben.resume(work)
    return work


def chunk(artifact_id="a", parts=("word ",)):
    return {"artifact_id": artifact_id, "parts": list(parts), "append": True, "last_chunk": False}


NUMBERS = count(1000)  # Search terms are cached, so no path is used twice.
GROWING = {
    "chunks": lambda size: ("attach", {"artifacts": [chunk()] * 20 * size}),
    "interleaved chunks": lambda size: ("attach", {"artifacts": [chunk("a"), chunk("b")] * 5 * size}),
    "new artifacts": lambda size: ("attach", {"artifacts": [chunk(f"a{each}") for each in range(10 * size)]}),
    "parts": lambda size: ("comment", {"message": {"parts": [f"word{each} " for each in range(20 * size)]}}),
    "files": lambda size: ("complete", {"artifacts": [{"raw": "AAEC", "filename": "a.bin"}] * 10 * size}),
    "paths": lambda size: ("update", {"changed_files": [f"src/{next(NUMBERS)}.py" for _ in range(20 * size)]}),
}


@pytest.mark.parametrize("what", GROWING)
async def test_ten_times_as_many_cost_at_most_twelve_times_the_calls(settings, what):
    calls, costs = count(), []
    threading.setprofile(lambda *event: next(calls))
    try:
        async with Gateway(settings) as gateway:
            team = await Team(gateway).gather()
            for size in (1, 1, 10):  # The first builds the models and statements.
                work, (operation, arguments) = await taken(team), GROWING[what](size)
                sys.setprofile(threading.getprofile())
                before = next(calls)
                await getattr(team.ben, operation)(work, **arguments)
                costs.append(next(calls) - before)
                sys.setprofile(None)
    finally:
        sys.setprofile(None)
        threading.setprofile(None)
    assert costs[1] < costs[2] <= 12 * costs[1]


async def test_a_run_of_chunks_takes_the_statements_of_one(database, team, statements):
    longest = []
    for size in (2, 2000):
        work = await taken(team)
        statements.clear()
        await team.ben.attach(work, artifacts=[chunk()] * size)
        longest.append(max(statements.values()))
        assert len((await team.ana.get(work)).artifacts[0].parts) == size
    assert longest[1] <= longest[0] + 2  # Reads are logged with whichever batch comes next.


async def test_a_secret_between_interleaved_chunks_is_masked(database, team):
    work, token = await taken(team), "ghp_" + "Zq7Lm2Xv9Rt4Kb8Nw3Yc6Hd1Jf5Gs0Pa2Ue7"
    await team.ben.attach(work, artifacts=[{"artifact_id": "result", "text": f"Use {token[:6]}"}, *["other"] * 20])
    pieces = [chunk("result", [token[6:12]]), chunk("b"), chunk("result", [f"{token[12:]} now"])]
    await team.ben.attach(work, artifacts=pieces)
    assert (await team.ana.get(work)).result == "Use [REDACTED:github_token] now"


async def test_a_bulk_action_commits_one_handoff_at_a_time(database, team, statements):
    for _ in range(12):
        await team.ana.create(goal="Job", target_agent="bot")
    for act, state in ((team.ana.bulk_cancel, "open"), (team.ana.bulk_retry, "cancelled")):
        statements.clear()
        assert len((await act(target_agent="bot", state=state)).items) == 12
        assert max(statements.values()) < sum(statements.values()) / 6


async def test_a_batch_of_observations_commits_one_draft_at_a_time(database, team, clock, statements):
    sessions = [Observed(team.ana, "codex", clock) for _ in range(40)]
    steps = [
        step
        for number, each in enumerate(sessions)
        for step in (
            each.step("prompt", text=f"Fix bug {number}"),
            each.step("edit", paths=[f"{number}.py"]),
            each.step("session_end"),
        )
    ]
    statements.clear()
    added = await team.ana.observation_add(observations=steps)
    assert (added.added, [draft.goal for draft in added.drafts]) == (120, [f"Fix bug {each}" for each in range(40)])
    assert max(statements.values()) < 250 < sum(statements.values()) / 4
    assert (await team.ana.observation_add(observations=steps)).added == 0


async def test_a_session_start_rescues_the_newest_few_and_later_starts_the_rest(team, clock):
    for number in range(12):
        clock.advance(seconds=1)
        await (await Observed(team.ana, "codex", clock).asked(f"Fix bug {number}")).edits(f"{number}.py")
    for oldest in (2, 0):
        await team.ana.session_start(session_id="new")
        drafts = (await team.ana.list(state="draft")).items
        assert {draft.goal for draft in drafts} == {f"Fix bug {number}" for number in range(oldest, 12)}


async def test_a_page_of_tasks_ends_at_the_size_of_a_request_and_loses_none(settings):
    async with Gateway(replace(settings, max_request_bytes=50_000)) as gateway:
        ana = await Team(gateway).join("ana")
        for number, size in enumerate([10, 20_000, 20_000, 20_000, 60_000, 10]):
            await ana.create(goal=str(number), message="a" * size)
        pages = [await ana.progress_list()]
        while pages[-1].next_cursor:
            pages.append(await ana.progress_list(cursor=pages[-1].next_cursor))
    assert ["".join(item.handoff.goal for item in page.items) for page in pages] == ["5", "4", "32", "10"]


async def test_text_in_very_many_parts_is_read_joined(team):
    tricky = '"},{"text":"\\'
    work, marked = await taken(team), {"text": "so", "metadata": {"thought": True}}
    await team.ben.attach(work, artifacts=[chunk(parts=["a"] * 2999 + [tricky])])
    await team.ben.attach(work, artifacts=[chunk(parts=[*"b" * 3000, marked, {"data": 1}, "c", "d"])])
    parts = [part.model_dump() for part in (await team.ana.get(work)).artifacts[0].parts]
    assert parts == [{"text": "a" * 2999 + tricky}, {"text": "b" * 3000}, marked, {"data": 1}, {"text": "cd"}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(("item", "values"), [(1, 1), ([], 1), ('a,"[\\', 1), ("∢,", 1), ({'",': ["x"], "b": {}}, 4)])
def test_values_are_counted_alike_in_text_and_parsed(item, values, encoding, monkeypatch):
    monkeypatch.setattr("handoff.gateway.base.json_input._SLICE", 7)  # So that slices end at every kind of place.
    given, total = {"rows": [item] * 50}, 1 + 50 * values
    text = json.dumps(given, ensure_ascii=False).encode(encoding)
    for check, source in ((check_values, given), (check_values_in_text, text)):
        check(source, total)
        with pytest.raises(errors.TooLarge, match="max_values"):
            check(source, total - 1)


async def test_a_list_that_comes_as_a_string_is_counted_too(team):
    with pytest.raises(errors.TooLarge, match="max_items"):
        await team.ana.create(goal="Go", facts=json.dumps(["a"] * 10_001))
    with pytest.raises(errors.TooLarge, match="max_parts"):
        await team.ana.create(goal="Go", message={"parts": json.dumps(["a"] * 5001)})


@pytest.mark.parametrize("at", ["9000-12-31T23:59:59-23:59", "1970-01-01T00:00:00+23:59"])
async def test_a_time_at_the_edge_can_be_read_back(database, team, clock, at):
    session = await Observed(team.ana, "codex", clock).asked()
    await session.report("edit", paths=["a.py"], at=at)
    await team.ana.session_start(session_id="next")
    assert len((await team.ana.observation_list(session_id=session.id)).items) == 2
    assert len((await team.ana.list(since="1970-01-01T00:00:00+23:59", until=at)).items) == at.startswith("9")


async def test_the_latest_deadline_is_kept_and_a_later_one_is_refused(database, team):
    made = await team.ana.create(goal="Go", expires_at="9000-12-31T23:59:59-23:59")
    assert (await team.ana.get(made)).expires_at.isoformat() == "9001-01-01T23:58:59+00:00"
    for beyond in ("9999-12-31T23:59:59-23:59", "0001-01-01T00:00:00+23:59"):
        with pytest.raises(errors.InvalidInput, match="expires_at"):
            await team.ana.create(goal="Go", expires_at=beyond)
