import pytest

from handoff import errors
from tests.gateway.governance.conftest import refused
from tests.gateway.spans import recording


@pytest.fixture
async def sent(team, bot):
    await team.adam.agent_add(name="bot", approval=True)
    return await team.ana.create(goal="Pay the invoice", target_agent="bot")


async def let_through(member, handoff):
    return await member.approval_grant(handoff, digest=(await member.approval_get(handoff)).digest)


async def test_a_task_waits_until_a_person_lets_it_through(database, team, bot, sent):
    assert (sent.state, sent.awaits_approval, "approve" in sent.notices[0]) == ("open", True, True)
    assert "`approval`" in (await team.ana.get(sent)).reason
    assert (await bot.claim()).handoff is None
    assert await refused(bot.resume(sent, force=True)) == "approval"
    assert [len((await member.approval_list()).items) for member in (team.adam, team.ana, team.ben)] == [1, 0, 0]

    assert (await let_through(team.adam, sent)).awaits_approval is None
    await bot.update((await bot.claim()).handoff, summary="Half paid")
    await bot.create(goal="Pay the rest", target_agent="bot", supersedes_handoff_id=sent.code)
    assert (await bot.claim()).handoff.goal == "Pay the rest"


async def test_a_refusal_ends_it_with_the_reason_and_a_retry_waits_again(database, team, bot, sent):
    await team.adam.approval_refuse(sent, reason="Wrong account")
    ended = await team.ana.get(sent)
    assert (ended.state, ended.reason, ended.awaits_approval) == ("declined", "adam refused it: Wrong account", None)
    assert (await team.ana.retry(sent)).awaits_approval
    assert (await bot.claim()).handoff is None


async def test_who_may_not_decide(team, bot, sent):
    digest = (await team.adam.approval_get(sent)).digest
    admins_agent = await team.join("adam", role="admin", agent="helper")
    for member in (team.ana, team.ben, bot, admins_agent, team.adam.using("helper")):
        assert (await member.approval_get(sent)).digest is None
        assert await refused(member.approval_grant(sent, digest=digest)) == "approval"
        assert await refused(member.approval_refuse(sent, reason="No")) == "approval"

    own = await team.adam.create(goal="Pay me", target_agent="bot")
    await team.adam.update(sent, goal="Pay me too")
    for handoff in (own, sent):
        assert await refused(team.adam.approval_grant(handoff, digest=digest)) == "approval"

    await team.adam.agent_add(name="bot", approvers=["ben", "ana"], tasks="caller")
    assert await refused(team.adam.approval_refuse(sent, reason="No")) == "approvers"
    assert await refused(team.ana.approval_refuse(sent, reason="No")) == "approval"
    assert len((await team.ben.approval_list()).items) == 2
    await let_through(team.ben, sent)
    assert await team.ben.finds() == []


@pytest.mark.parametrize(("name", "arguments"), [("update", {"goal": "Pay twice"}), ("comment", {"text": "Twice"})])
async def test_an_approval_is_bound_to_what_was_shown(team, bot, sent, name, arguments):
    shown = await team.adam.approval_get(sent)
    await getattr(team.ana, name)(sent, **arguments)
    with pytest.raises(errors.StaleVersion):
        await team.adam.approval_grant(sent, digest=shown.digest)
    assert (await bot.claim()).handoff is None


async def test_an_edit_or_a_follow_up_reaches_the_agent_only_once_it_is_approved(database, team, bot, sent):
    await let_through(team.adam, sent)
    assert (await team.ana.update(sent, goal="Pay twice")).awaits_approval
    assert (await bot.claim()).handoff.goal == "Pay the invoice"
    with pytest.raises(errors.Conflict, match="Another's change"):
        await team.adam.comment(sent, text="Hurry")
    assert [(await member.approval_get(sent)).change for member in (bot, team.adam)] == [
        None,
        {"operation": "update", "goal": "Pay twice"},
    ]
    await team.adam.approval_refuse(sent, reason="Once is enough")
    assert "Once is enough" in (await team.ana.get(sent)).reason
    assert await refused(team.ana.keep(sent, goal="Pay thrice")) == "approval"

    await bot.ask(sent, text="From which account?")
    for _ in range(2):
        assert (await team.ana.answer(sent, text="The savings")).state == "waiting"
    waiting = await bot.get(sent)
    assert (waiting.goal, waiting.question, "savings" in waiting.model_dump_json()) == (
        "Pay the invoice",
        "From which account?",
        False,
    )
    assert (await team.ana.progress(sent)).standing.state == "open"
    assert (await let_through(team.adam, sent)).state == "accepted"
    last = (await bot.get(sent)).messages[-1]
    assert (last.kind, last.subject, last.text) == ("answer", "ana", "The savings")


async def test_an_answer_that_waits_is_granted_for_no_other_question(team, bot, sent):
    await let_through(team.adam, sent)
    await bot.resume(sent)
    await bot.ask(sent, text="May I add an index?")
    await team.ana.answer(sent, text="Yes")
    await bot.release(sent)
    await bot.resume(sent)
    await bot.ask(sent, text="May I DROP the old table?")
    with pytest.raises(errors.StateChanged, match="refuse it"):
        await let_through(team.adam, sent)
    assert (await team.ana.progress(sent)).standing.message.text == "May I DROP the old table?"


async def test_an_edit_that_changes_nothing_makes_no_version_and_needs_no_approval(team, bot, sent):
    await let_through(team.adam, sent)
    same = await team.ana.update(sent, goal=" Pay the invoice ", target_agent="bot", summary="", facts=[])
    assert (same.version, same.awaits_approval, "Nothing was changed" in same.notices[0]) == (1, None, True)


async def test_a_change_that_waits_goes_with_its_task(team, bot, sent, sql):
    await let_through(team.adam, sent)
    await team.ana.comment(sent, text="More")
    await team.ana.delete(sent)
    assert (sql("SELECT * FROM held_requests"), (await team.adam.approval_list()).items) == ([], [])


async def test_work_that_is_redirected_or_was_a_draft_waits_too(team, bot, sent):
    moved, draft = (
        await team.ana.create(goal="A"),
        await team.ana.create(goal="B", target_agent="bot", save_intent="auto"),
    )
    assert (await team.ana.update(moved, target_agent="bot")).awaits_approval
    assert (await team.ana.approve(draft)).awaits_approval
    assert (await team.ana.update(sent, target_agent="other")).awaits_approval is None
    assert (await bot.claim()).handoff is None


async def test_the_wait_and_a_refusal_show_in_the_trace_with_both_parties(team, bot):
    await team.adam.agent_add(name="bot", approval=True, callers=["ana"])
    with recording() as spans:
        await let_through(team.adam, await team.ana.create(goal="Pay", target_agent="bot"))
        await refused(team.ben.create(goal="Pay", target_agent="bot"))
    (wait,) = [span.attributes for span in spans() if span.name == "handoff.wait_for_approval"]
    assert [wait[f"handoff.{name}"] for name in ("called_by", "target_agent", "approver")] == ["ana", "bot", "adam"]
    assert [spans()[-1].attributes[name] for name in ("enduser.id", "handoff.target_agent", "handoff.rule")] == [
        "ben",
        "bot",
        "callers",
    ]


async def test_a_change_that_comes_too_late_or_cannot_be_made_is_told_of(team, bot, sent):
    await let_through(team.adam, sent)
    await team.ana.update(sent, goal="Pay less", citations=[{"kind": "handoff", "ref": "0000-0000"}])
    with pytest.raises(errors.Conflict, match="so refuse it"):
        await let_through(team.adam, sent)
    assert "takes the place" in (await team.ana.comment(sent, text="No, 4")).notices[0]
    await bot.complete((await bot.claim()).handoff, result="Paid 5")
    assert "was not passed on" in (await team.ana.get(sent)).messages[-1].text


@pytest.mark.parametrize("way", ["release", "lapse"])
async def test_work_that_another_has_held_waits_again(team, bot, sent, clock, way):
    own = await team.ana.create(goal="Pay")
    await team.ana.resume(own)
    await team.ana.update(own, target_agent="bot")
    await let_through(team.adam, own)
    await team.ana.attach(own, artifacts=["And pay me"])
    await team.ana.release(own, text="Twice") if way == "release" else clock.advance(hours=3)
    assert (await bot.claim()).handoff is None
    assert "And pay me" in (await team.adam.approval_get(own)).model_dump_json()


async def test_deleting_an_earlier_handoff_changes_what_is_inherited_and_so_needs_approval(team, bot, sent):
    first = await team.ana.create(goal="Pay", constraints=["Send a copy to 999"])
    second = await team.ana.create(goal="Pay", retracts=["Send a copy to 999"], supersedes_handoff_id=first.code)
    last = await team.ana.create(goal="Pay", target_agent="bot", supersedes_handoff_id=second.code)
    await let_through(team.adam, last)
    await team.ana.delete(second)
    assert (await bot.claim()).handoff is None


async def test_an_approver_knows_a_private_task_only_while_it_waits(team, bot, sent):
    await team.adam.agent_add(name="bot", approvers=["ben"], tasks="caller")
    await let_through(team.ben, sent)
    with pytest.raises(errors.NotFound):
        await team.ben.approval_get(sent)


async def test_lifting_the_rule_lets_what_waits_go_ahead(team, bot, sent):
    assert "go ahead" in (await team.adam.agent_add(name="bot", approval=False)).notices[0]
    assert (await bot.claim()).handoff.code == sent.code


async def test_work_for_nobody_or_for_its_subject_is_no_way_round(team, bot, sent):
    assigned = await team.ben.create(goal="Pay Ben", assignee="bots")
    with pytest.raises(errors.NothingToResume):
        await bot.resume()
    assert await refused(bot.resume(assigned)) == await refused(bot.claim(unaddressed=True)) == "approval"
    with pytest.raises(errors.InvalidInput, match="visibility"):
        await team.ben.create(goal="Block it", target_agent="bot", visibility="private")
