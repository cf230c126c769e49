import pytest

from handoff import errors
from handoff.gateway.auth.api import VOUCH
from handoff.gateway.base.caller import ROLE_SCOPES, Caller, Role, owner
from tests.gateway.governance.conftest import refused
from tests.gateway.team import Member


async def test_callers_holds_for_every_way_to_send_work(database, team, bot):
    ana, ben = team.ana, team.ben
    ended = await ben.create(goal="Earlier", target_agent="bot")
    await ben.cancel(ended)
    await team.adam.agent_add(name="bot", callers=["ana"])
    own, held = await ben.create(goal="Mine"), await ana.create(goal="Passed on")
    draft = await ben.create(goal="Later", target_agent="bot", save_intent="auto")
    await ben.resume(held)
    taken_draft = await ben.create(goal="Round about", target_agent="bot", save_intent="auto")
    await ben.resume(taken_draft, force=True)

    for member, name, handoff, arguments in [
        (ben, "create", None, {"goal": "Go", "target_agent": "BOT"}),
        (ben.using("ana"), "create", None, {"goal": "Go", "target_agent": "bot"}),
        (team.adam, "create", None, {"goal": "Go", "target_agent": "bot", "force": True}),
        (ben, "update", own, {"target_agent": "bot", "force": True}),
        (ben, "keep", own, {"target_agent": "bot"}),
        (ben, "release", held, {"target_agent": "bot"}),
        (ben, "create", None, {"goal": "On", "target_agent": "bot", "supersedes_handoff_id": held.code}),
        (ben, "create", None, {"goal": "On", "target_agent": "bot", "supersedes_handoff_id": taken_draft.code}),
        (ben, "retry", ended, {}),
        (ben, "approve", draft, {}),
    ]:
        assert await refused(getattr(member, name)(handoff, **arguments)) == "callers", (name, arguments)
    assert "callers" in (await ben.bulk_retry(target_agent="bot", state=["cancelled"])).skipped[0].reason
    assert (await bot.claim()).handoff is None

    sent = await ana.create(goal="Go", target_agent="bot")
    assert (await bot.claim()).handoff.code == sent.code
    await bot.update(sent, summary="Half done")
    saved = await bot.create(goal="Go on", target_agent="bot", supersedes_handoff_id=sent.code)
    await team.adam.agent_add(name="bot", callers=["ana", "cy"])
    assert (await bot.claim()).handoff.code == saved.code
    await team.adam.agent_add(name="bot", callers=[])
    assert await refused(ana.comment(sent, text="And more")) == "callers"
    assert (await ana.cancel(sent)).state == "cancelled"


async def test_workers_holds_for_every_way_to_take_work(database, team, bot):
    sent = await team.ana.create(goal="Go", target_agent="bot")
    own_token = await team.adam.token_create(agent="bot")
    self_named = Member(team.gateway, await team.gateway.authenticate(own_token.token, "http"))
    for member in (team.ben.using("bot"), self_named):
        for call in (
            member.claim(),
            member.bulk_claim(),
            member.resume(sent),
            member.decline(sent),
            member.create(goal="Hi"),
        ):
            assert await refused(call) == "workers"
    for member in (team.ana, team.ben, team.adam):
        assert await refused(member.resume(sent, force=True)) == "workers"
    assert await refused(team.ben.decline(sent)) == "workers"
    assert await refused(team.ana.create(goal="Forged", target_agent="bot", status="complete")) == "workers"
    assert (await team.ben.claim(unaddressed=True)).handoff is None

    lease = (await bot.resume(sent)).lease
    assert await refused(team.adam.resume(sent, force=True)) == "workers"
    await team.adam.agent_add(name="bot", workers=["ben"])
    assert (
        await refused(Member(team.gateway, Caller("bots", bot.caller.scopes, "http")).complete(sent, lease=lease))
        == "workers"
    )
    assert (await team.ben.using("bot").resume(sent, force=True)).state == "accepted"


async def test_a_name_that_several_agents_answer_to_is_no_way_round(team):
    await team.adam.agent_add(name="claude-code", callers=["ana"], workers=["cy"])
    for name in ("Claude", "claudecode"):
        assert await refused(team.ben.create(goal="Go", target_agent=name)) == "callers"
    await team.ana.create(goal="Go", target_agent="claude")
    assert (await team.ben.using("claude-desktop").claim()).handoff is None
    assert (await team.cy.using("claude-code").claim()).handoff.goal == "Go"
    await team.adam.agent_add(name="claude-ai", max_daily=9)
    with pytest.raises(errors.InvalidInput, match="Name one"):
        await team.ben.create(goal="Go", target_agent="claude")


async def test_a_policy_names_groups_addresses_and_agents_of_a_subject(team, clock):
    async def person(name, /, **said):
        about = {"issuer": "https://id.test", "provider_subject": name, "confirmed_at": clock(), **said}
        subject = (await team.gateway.call(VOUCH, owner("http"), about)).subject
        await team.adam.member_add(subject=subject)
        return Member(team.gateway, Caller(subject, ROLE_SCOPES[Role.WRITER], "http"))

    await team.adam.agent_add(name="bot", callers=["group:corp:eng", "Eve@corp.test", "agent:planner for ana"])
    in_group, by_address = await person("gus", groups=["corp:eng"]), await person("eve", email="eve@corp.test")
    for member in (in_group, by_address, await team.join("ana", agent="planner")):
        assert (await member.create(goal="Go", target_agent="bot")).state == "open"

    look_alike = await person("mal", name="eve@corp.test", groups=["corp:sales"])
    clock.advance(hours=3)
    for member in (look_alike, in_group, team.ana.using("planner"), await team.join("ben", agent="planner")):
        assert await refused(member.create(goal="Go", target_agent="bot")) == "callers"


async def test_the_directory_and_cards_show_a_caller_only_what_it_may_use(team, bot):
    await team.adam.agent_add(name="bot", callers=["ana"], description="Pays invoices")
    for member, is_shown in [(team.ana, True), (bot, True), (team.adam, True), (team.ben, False), (team.rita, False)]:
        assert len((await member.agent_list()).items) == is_shown
        assert ((await member.agent_card(project_id="shop", name="bot")).name == "bot") == is_shown
    with pytest.raises(errors.NotFound):
        await team.ben.agent_get(name="bot")
    assert "Did you mean" not in str((await team.ben.create(goal="Go", target_agent="bott")).notices)
    assert [(await member.agent_get(name="bot")).callers for member in (team.ana, team.adam)] == [None, ["ana"]]


async def test_only_an_admin_sets_a_policy_or_touches_an_agent_that_has_one(team, bot):
    assert await refused(team.ana.agent_add(name="bot", description="Mine now")) == "policy"
    assert await refused(team.ana.agent_remove(name="bot")) == "policy"
    with pytest.raises(errors.Forbidden):
        await team.ana.agent_add(name="other", max_daily=1)
    await team.adam.agent_add(name="bot", workers=["*"])
    await team.ana.agent_remove(name="bot")


@pytest.mark.parametrize("rule", [{"tasks": "caller"}, {"approval": True}])
async def test_a_rule_that_any_writer_could_get_round_needs_workers(team, bot, rule):
    await team.adam.agent_add(name="bot", **rule)
    for name, more in (("other", rule), ("bot", {"workers": ["*"]})):
        with pytest.raises(errors.InvalidInput, match="`workers`"):
            await team.adam.agent_add(name=name, **more)


async def test_work_that_was_sent_before_the_policy_comes_under_it(database, team):
    allowed, barred = [await member.create(goal="Go", target_agent="bot") for member in (team.ana, team.ben)]
    added = await team.adam.agent_add(
        name="bot", callers=["ana", "anna"], workers=["cy"], approval=True, tasks="caller"
    )
    assert "for now: anna." in added.notices[0]
    assert "`callers`" in (await team.ben.get(barred)).reason
    assert await team.rita.finds() == []
    assert [each.code for each in (await team.adam.approval_list()).items] == [allowed.code]


async def test_a_refusal_says_who_can_change_the_rule_and_is_audited(team, bot):
    await team.adam.agent_add(name="bot", callers=["agent:planner"])
    with pytest.raises(errors.Forbidden, match=r"only if the owner.*An admin of project shop"):
        await team.ben.using("planner").create(goal="Go", target_agent="bot")
    await team.adam.audit(project_id="shop")
    (event,) = (await team.adam.audit(project_id="shop", refusals=True)).items
    assert (event.subject, event.detail["rule"], event.detail["name"]) == ("ben", "callers", "bot")
