import pytest

from conformance.memory.cases import Case
from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import InvalidInput, NotFound
from handoff.gateway.memory import traces
from tests.gateway.team import Member

OLD, NEW = "The database port is 5432", "The database port is 6543"
QUESTION = "Which port?"


@pytest.fixture
async def saved(team):
    return await team.ana.memory_remember(content=OLD)


async def ask(member, query=QUESTION):
    return (await member.memory_recall(query=query)).trace_id


async def test_another_replica_explains_a_recall_at_once(team, saved, database, settings, clock):
    async with Gateway(settings, clock) as replica:
        trace = await Member(replica, team.ben.caller).memory_trace(trace_id=await ask(team.ben))

    assert [(each.verdict, each.content) for each in trace.considered] == [("selected", OLD)]
    used = await team.ana.memory_get(memory_id=saved.memory_id)
    assert used.uses == 1 and used.last_used_at and used.version == saved.version


async def test_a_trace_is_its_callers_alone(team, saved):
    trace_id = await ask(team.ben)
    for other in (team.adam, team.owner):
        assert (await other.memory_traces()).items == []
        with pytest.raises(NotFound):
            await other.memory_trace(trace_id=trace_id)
        with pytest.raises(NotFound):
            await other.memory_feedback(trace_id=trace_id, helpful=False)


async def test_a_trace_shows_nothing_of_a_project_that_its_reader_left(team, saved):
    trace_id = await ask(team.ben)
    await team.owner.member_remove(project_id="shop", subject="ben")

    trace = await team.ben.memory_trace(trace_id=trace_id)

    assert trace.considered == [] and saved.memory_id not in trace.model_dump_json()


async def test_traces_are_bounded_paged_and_expire(team, clock, sql, monkeypatch):
    monkeypatch.setattr(traces, "MOST_TRACES", 3)
    for number in range(5):
        await ask(team.ana, f"question {number}")

    first = await team.ana.memory_traces(limit=2)
    rest = await team.ana.memory_traces(limit=2, cursor=first.next_cursor)
    assert [each.query for each in first.items + rest.items] == ["question 4", "question 3", "question 2"]
    assert rest.next_cursor is None

    clock.advance(days=15)
    assert (await team.ana.memory_traces()).items == []
    assert sql("SELECT subject FROM recall_traces") == []


async def test_a_secret_in_a_query_is_not_kept(team):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    trace = await team.ana.memory_trace(trace_id=await ask(team.ana, f"who owns {secret}"))
    assert trace.query.startswith("who owns") and secret not in trace.query


async def test_forgetting_scrubs_the_queries_that_repeat_the_statement(team, saved, database, sql):
    asked = [await ask(team.ben, query) for query in (f"Is it true that {OLD.lower()}?", QUESTION)]
    await team.ben.memory_feedback(trace_id=asked[0], helpful=False, correction="Ask the platform team")

    await team.ana.memory_forget(memory_id=saved.memory_id)
    for again in (OLD, f"Do you still know that {OLD}?"):
        await ask(team.ben, again)

    traces = [await team.ben.memory_trace(trace_id=each) for each in asked]
    assert [each.query for each in traces] == ["[forgotten]", QUESTION]
    assert [each.content for each in traces[1].considered] == [None]
    assert "port is 5432" not in str(sql("SELECT query FROM recall_traces UNION SELECT query FROM memory_corrections"))


async def test_feedback_counts_once_and_can_be_changed(team, saved, database, sql):
    trace_id = await ask(team.ben)
    for helpful, counts in ((True, (1, 0)), (True, (1, 0)), (False, (0, 1))):
        await team.ben.memory_feedback(trace_id=trace_id, helpful=helpful)
        assert sql("SELECT helpful, unhelpful FROM memories") == [counts]
    assert (await team.ben.memory_trace(trace_id=trace_id)).helpful is False


async def test_feedback_names_only_a_record_that_was_selected(team, saved):
    trace_id = await ask(team.ben, "holidays")
    with pytest.raises(InvalidInput, match="memory_id"):
        await team.ben.memory_feedback(trace_id=trace_id, helpful=False, memory_id=saved.memory_id)


async def test_a_correction_waits_for_review_and_outlives_its_trace_as_a_case(team, saved, database, clock):
    trace_id = await ask(team.ben)
    for _ in range(2):
        noted = await team.ben.memory_feedback(trace_id=trace_id, helpful=False, correction=NEW)

    assert (noted.candidate.status, noted.candidate.trust, noted.candidate.source) == (
        "pending",
        "candidate",
        "feedback",
    )
    assert [item.content for item in (await team.ben.memory_recall(query=QUESTION)).items] == [OLD]

    clock.advance(days=15)
    (case,) = map(Case.model_validate, (await team.ben.memory_cases()).items)
    assert (case.query, case.expect, case.reject) == (QUESTION, [NEW], [OLD])
    assert (await team.ana.memory_cases()).items == []

    await team.ben.memory_forget(memory_id=noted.candidate.memory_id)
    assert (await team.ben.memory_cases()).items == []
