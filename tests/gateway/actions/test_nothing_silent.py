"""Nothing that a sender gave is lost or hidden without a word."""

import pytest

from handoff import errors
from handoff.gateway.base.json_input import parse_json


async def test_the_request_stays_in_the_brief_when_the_summary_says_something_else(team):
    parts = ["Not before Friday", {"data": {"summary": "Printer on fire", "priority": "P1"}}]
    sent = await team.ana.create(goal="Ship", summary="Not before Friday", message={"parts": parts})
    assert (await team.ben.resume(sent)).brief.count("Not before Friday") == 1
    await team.ben.release(sent, summary="Half way")
    brief = (await team.cy.resume(sent)).brief
    assert [words for words in ("Not before Friday", "Half way", "Printer on fire") if words not in brief] == []


async def test_an_artifact_cannot_replace_the_result(team):
    sent = await team.ben.resume(await team.ana.create(goal="Ship"))
    with pytest.raises(errors.InvalidInput, match="would replace the result"):
        await team.ben.complete(sent, result="Done", artifacts=[{"artifact_id": "result", "parts": ["A log"]}])
    assert (await team.ana.get(sent)).state == "accepted"


async def test_an_update_says_what_it_replaced(team):
    sent = await team.ana.create(goal="Ship", facts=["A guess"])
    assert "replaced 1 of facts" in (await team.ana.update(sent, verified=["Seen"])).notices[0]
    assert (await team.ana.update(sent, verified=["Seen too"], append=True)).notices == []


async def test_live_work_cannot_be_hidden_from_its_holder_or_project(team):
    sent = await team.ana.create(goal="Ship")
    with pytest.raises(errors.InvalidInput, match="would withdraw"):
        await team.ana.create(goal="Ship", supersedes_handoff_id=sent.code, save_intent="auto")
    await team.ben.resume(sent)
    with pytest.raises(errors.Forbidden, match="ben holds"):
        await team.ana.update(sent, visibility="private")


async def test_a_sender_who_lost_the_work_saves_over_it_with_force(team):
    claude = team.ana.using("claude")
    sent = await claude.resume(await claude.create(goal="Ship", name="plan"))
    await team.ana.using("codex").resume(sent)
    with pytest.raises(errors.LeaseLost, match="force"):
        await claude.create(goal="Again", name="plan")
    assert (await claude.create(goal="Again", name="plan", force=True)).supersedes_handoff_id == sent.handoff_id


async def test_a_name_keeps_one_thread_and_one_live_handoff(team):
    first = await team.ana.create(goal="Ship", name="plan", thread_id="one")
    with pytest.raises(errors.InvalidInput, match="thread_id"):
        await team.ana.create(goal="Ship", name="plan", thread_id="two")
    await team.ana.cancel(first)
    newer = await team.ana.create(goal="Newer", name="plan")
    assert (await team.ana.retry(first)).name is None
    assert (await team.ana.get("plan")).code == newer.code


async def test_deleting_work_that_was_passed_on_names_its_successor(team):
    first = await team.ana.create(goal="Ship")
    successor = await team.ana.create(goal="Ship it", supersedes_handoff_id=first.code)
    assert successor.code in (await team.ana.delete(first)).notices[0]


async def test_an_invisible_goal_and_a_repeated_key_are_refused(team):
    with pytest.raises(errors.InvalidInput, match="goal"):
        await team.ana.create(goal="\u200b")
    with pytest.raises(errors.InvalidInput, match="constraints twice"):
        parse_json('{"constraints": ["a"], "constraints": ["b"]}')


async def test_a_sender_is_told_when_nobody_answers_to_the_recipients_name(team):
    await team.join("Dee", agent="reviewer")
    sent = await team.ana.create(goal="Ship")
    agent, person = (await team.ana.update(sent, target_agent="reveiwer", assignee="benn")).notices
    assert 'no agent "reveiwer"' in agent and agent.endswith('Did you mean "reviewer"?')
    assert '"benn" is not a member of shop' in person and person.endswith('Did you mean "ben"?')
    assert (await team.ana.create(goal="Test", target_agent="reveiwer", assignee="benn")).notices == [agent, person]
    assert ((await team.ana.get(sent)).notices, (await team.ben.get(sent)).notices) == ([agent, person], [])
    for known in ({"target_agent": "Reviewer", "assignee": "dee"}, {"target_agent": "ChatGPT", "assignee": "BEN"}):
        assert (await team.ana.update(sent, **known)).notices == []
