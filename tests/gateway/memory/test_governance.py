"""No side door leads round review, or round the rules of recall."""

import pytest

from handoff.gateway.base.errors import Forbidden

OLD, NEW = "The database port is 5432", "The database port is 6543"


async def recalled(member, **arguments):
    return [item.content for item in (await member.memory_recall(query="database port", **arguments)).items]


@pytest.mark.parametrize("rejected", [False, True])
async def test_only_a_person_supersedes_what_is_not_verified(team, rejected):
    memory_id = (await team.ana.memory_remember(content=OLD, source="reflection")).memory_id
    if rejected:
        await team.ben.memory_review(memory_id=memory_id, decision="reject")
    for content in (OLD, NEW):
        with pytest.raises(Forbidden, match="A person"):
            await team.ana.using("codex").memory_remember(content=content, supersedes_memory_id=memory_id)
    assert (await team.ana.memory_remember(content=OLD, supersedes_memory_id=memory_id)).status == "active"


@pytest.mark.parametrize("how", [{}, {"key": "port"}, {"scope": "user"}, {"valid_until": "30d"}, {"source": "sync"}])
async def test_an_agent_that_restates_a_candidate_leaves_it_pending(team, how):
    await team.ana.memory_remember(content=OLD, source="reflection")
    saved = await team.ana.using("codex").memory_remember(content=OLD, **how)

    assert (saved.status, saved.trust) == ("pending", "candidate") and "review" in saved.notices[0]
    assert await recalled(team.ana) == []


async def test_an_agent_cannot_merge_a_conflict_into_a_candidates_words(team):
    await team.ana.memory_remember(content="It varies", source="reflection")
    _, new = [await team.ana.memory_remember(content=content) for content in (OLD, NEW)]
    with pytest.raises(Forbidden, match="A person"):
        await team.ana.using("codex").memory_resolve_conflict(
            conflict_id=new.conflict_id, resolution="merge", content="It varies"
        )
    assert await recalled(team.ana) == [OLD]


@pytest.mark.parametrize("content", [None, OLD, NEW, "The database port is 7000"])
async def test_true_at_has_one_answer_after_a_conflict(team, database, clock, content):
    for each in (OLD, NEW):
        saved = await team.ana.memory_remember(content=each)
        clock.advance(days=2)
    way = {"resolution": "merge", "content": content} if content else {"resolution": "take_new"}
    await team.ana.memory_resolve_conflict(conflict_id=saved.conflict_id, **way)
    clock.advance(days=2)

    answers = [await recalled(team.ana, true_at=ago) for ago in ("9d", "5d", "3d", "1d")]
    assert answers == [[OLD], [OLD], [OLD], [content or NEW]]
    assert [each.content for each in (await team.ana.memory_list(answerable=True, scope="project")).items] == answers[
        -1
    ]


async def test_withheld_words_are_in_no_trace_and_no_suggestion(team):
    await team.ana.memory_remember(content="Invoices go nightly to the bucket", do_not_answer_from=True)
    await team.ana.memory_remember(content="Invoices are in euros", source="inferred")
    saved = await team.ana.memory_remember(content="Invoices go nightly to the bucket by cron")
    trace = await team.ana.memory_trace(trace_id=(await team.ana.memory_recall(query="invoices")).trace_id)

    assert saved.similar == []
    assert [each.content for each in trace.considered] == [saved.content, None, None]
