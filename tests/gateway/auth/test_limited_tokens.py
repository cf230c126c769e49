import pytest

from handoff import errors
from handoff.gateway.auth.signin.api import SIGN_IN_WITH_TOKEN
from handoff.gateway.base.caller import owner
from tests.gateway.governance.conftest import refused
from tests.gateway.sessions.observed import Observed
from tests.gateway.team import Member

REPOSITORY = {"name": "app", "keys": ["root:abc"]}


async def test_a_token_for_one_project_finds_nothing_of_the_others(database, team):
    ana = await team.join("ana", "elsewhere")
    far = await ana.create(goal="Far away", project_id="elsewhere")
    await ana.memory_remember(content="The far office shuts at noon.", project_id="elsewhere")
    await ana.memory_remember(content="My own office has a red door.", scope="user")
    await ana.memory_recall(query="far office", project_id="elsewhere")
    limited = await team.join("ana", only_project=True, role="admin")

    assert (await limited.create(goal="Near", repository=REPOSITORY)).project_id == "shop"
    assert await limited.finds() == ["Near"]
    assert [each.project_id for each in (await limited.whoami()).projects] == ["shop"]
    assert (await limited.memory_list()).items == (await limited.memory_traces()).items == []
    assert "office" not in (await limited.memory_recall(query="red door far")).model_dump_json()
    assert (await limited.memory_remember(content="The shop opens at nine.")).project_id == "shop"
    for call in (limited.get(far), limited.create(goal="Go", project_id="elsewhere")):
        with pytest.raises(errors.NotFound):
            await call
    for call in (
        limited.token_list(),
        limited.token_revoke(subject="ana"),
        limited.memory_remember(content="I like tea.", scope="user"),
    ):
        assert await refused(call) == "only_project"
    with pytest.raises(errors.Forbidden):
        await limited.token_create()


async def test_a_token_for_sending_follows_its_own_work_and_nothing_else(database, team, clock):
    sender, others = await team.join("cy", send_only=True), await team.ana.create(goal="Ana's")
    sent = await sender.create(goal="Cy's")
    await team.ben.resume(sent)
    passed_on = await team.ben.create(goal="Ben's part", supersedes_handoff_id=sent.code)
    await team.ana.resume(passed_on)
    await team.ana.ask(passed_on, text="Which?")
    await sender.answer(sent, text="That one")
    await team.ana.complete(passed_on, result="Done")
    assert (await sender.get(sent)).result == "Done"
    assert sorted(await sender.finds()) == ["Ben's part", "Cy's"]

    await Observed(team.cy, "codex", clock).asked("Write my resignation")
    for hidden in (others, await team.cy.create(goal="A note", visibility="private")):
        with pytest.raises(errors.NotFound):
            await sender.get(hidden)
    with pytest.raises(errors.NothingToResume):
        await sender.peek(project_id="shop")
    for call in (
        sender.resume(others),
        sender.claim(unaddressed=True),
        sender.member_list(),
        sender.share(sent),
        sender.create(goal="Done", status="complete"),
    ):
        assert await refused(call) == "send_only"


async def test_a_limit_is_made_by_anyone_for_themselves_and_cannot_be_shed(team):
    made = await team.adam.token_create(project_id="shop", only_project=True, send_only=True)
    assert (made.only_project, made.send_only, made.scopes) == ("shop", True, ["handoff:read", "handoff:write"])
    assert [each.send_only for each in (await team.adam.token_list()).items] == [False, True]
    with pytest.raises(errors.Unauthenticated, match="limited"):
        await team.gateway.call(SIGN_IN_WITH_TOKEN, owner("signin"), {"secret": made.token})
    with pytest.raises(errors.Forbidden):
        await Member(team.gateway, await team.gateway.authenticate(made.token, "http")).session_code()
    for wrong in ({"only_project": True}, {"send_only": True, "scopes": ["admin"]}):
        with pytest.raises(errors.InvalidInput):
            await team.adam.token_create(**wrong)
