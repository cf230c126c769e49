import pytest

from handoff.gateway.base.caller import owner
from handoff.gateway.base.errors import Forbidden, HandoffError, InvalidInput, ProjectNotFound
from handoff.gateway.handoffs.api import ACTIONS
from handoff.gateway.registry import OPERATIONS
from tests.gateway.team import Member

ON_ONE_HANDOFF = [name for name, operation in OPERATIONS.items() if "handoff_id" in operation.request.model_fields]
REQUIRED = {"attach": {"artifacts": ["A"]}, "approval_grant": {"digest": "0"}, "approval_refuse": {"reason": "No"}}
REPOSITORY = {"name": "app", "keys": ["root:abc"]}


async def refusal(member, name, reference):
    with pytest.raises(HandoffError) as refused:
        await getattr(member, name)(reference, **REQUIRED.get(name, {}))
    return refused.value.code, refused.value.message, refused.value.details


async def test_to_a_non_member_a_handoff_does_not_exist(database, team):
    sent = await team.ana.create(goal="Launch plan", name="launch", assignee="olga", changed_files=["plan.md"])
    for name in ON_ONE_HANDOFF:
        unknown = await refusal(team.olga, name, "0000-0000")
        assert unknown[0] == "not_found"
        for reference in (sent.handoff_id, sent.code, "launch"):
            assert await refusal(team.olga, name, reference) == unknown

    for search in ({}, {"query": "launch"}, {"query": sent.code}, {"file": "plan.md"}, {"thread_id": sent.thread_id}):
        assert await team.olga.finds(**search) == []
    assert (await team.olga.progress_list()).total == 0
    assert (await refusal(team.olga, "resume", None))[2] == {"candidates": []}
    for project in ("shop", "nowhere"):
        with pytest.raises(ProjectNotFound, match="Did you mean elsewhere"):
            await team.olga.create(goal="G", project_id=project)


async def test_rights_are_the_tokens_scopes_cut_down_by_the_role(team):
    sent = await team.ana.create(goal="Read me")
    read_only_writer = await team.join("ana", scopes=["handoff:read"])
    overreaching_reader = await team.join("rita", role="reader", scopes=["handoff:read", "handoff:write", "admin"])
    for member in (team.rita, read_only_writer, overreaching_reader):
        assert "Read me" in (await member.resume(sent, peek=True)).brief
        for name in ("resume", "update", "delete", *ACTIONS):
            assert (await refusal(member, name, sent))[0] == "forbidden", name
        with pytest.raises(Forbidden):
            await member.create(goal="G")
    assert set(await team.ana.trail(sent)) == {"create", "read", "refused"}

    with pytest.raises(Forbidden, match="handoff:read"):
        await (await team.join("ana", scopes=["handoff:write"])).get(sent)


async def test_an_admin_may_make_any_move_on_the_record(team):
    sent = await team.ana.create(goal="Stuck")
    await team.ben.resume(sent)
    with pytest.raises(Forbidden):
        await (await team.join("adam", role="writer")).release(sent)
    await team.adam.release(sent)
    await team.adam.delete(sent)
    overrides = [event.action for event in (await team.ana.audit(sent)).items if event.detail.get("admin_override")]
    assert overrides == ["release", "cancel", "delete"]


async def test_a_create_goes_to_the_repositorys_project_else_the_only_one_else_a_personal_one(database, team):
    assert (await team.ana.create(goal="G", repository=REPOSITORY)).project_id == "shop"
    await team.join("ana", "blog")
    personal = await team.ana.create(goal="G")
    assert personal.project_id.startswith("personal")
    assert (await team.ana.create(goal="G")).project_id == personal.project_id
    with pytest.raises(InvalidInput, match="blog, shop"):
        await team.ana.delegate(goal="G")

    await team.ana.project_link(project_id="Blog", repository=REPOSITORY)
    assert (await team.ana.create(goal="G", repository=REPOSITORY)).project_id == "blog"
    assert (await team.ben.create(goal="G", repository=REPOSITORY)).project_id == "shop"


async def test_a_repository_keeps_its_project_when_it_gains_a_remote(team):
    made = set()
    for name, keys in (("app", ["root:abc"]), ("worktree", ["remote:app", "root:abc"]), ("clone", ["remote:app"])):
        made.add((await team.owner.create(goal="G", repository={"name": name, "keys": keys})).project_id)
    assert made == {"app"}


async def test_a_project_may_be_spelled_many_ways_and_a_wrong_name_lists_near_ones(team):
    await team.join("ana", "My Web App")
    for spelling in ("my-web-app", "My_Web_App", "MY WEB APP"):
        assert (await team.ana.create(goal="G", project=spelling)).project_id == "my-web-app"
    with pytest.raises(ProjectNotFound, match="Did you mean my-web-app"):
        await team.ana.search(query="anything", project="mywebap")


async def test_names_and_searches_span_your_projects_with_the_current_one_first(database, team):
    await team.join("ana", "blog")
    await team.ana.project_link(project_id="blog", repository=REPOSITORY)
    for project in ("blog", "shop"):
        await team.ana.create(goal=f"Release {project}", name="plan", project_id=project)

    assert await team.ana.finds("release", repository=REPOSITORY) == ["Release blog", "Release shop"]
    assert (await team.ana.get("plan", repository=REPOSITORY)).project_id == "blog"
    assert (await team.ana.get("plan", project_id="shop")).project_id == "shop"


async def test_the_owner_hears_when_a_first_team_project_becomes_their_default(gateway):
    me = Member(gateway, owner("cli"))
    first, second = [await me.token_create(subject="ana", project_id=name) for name in ("web", "billing")]
    assert first.notices[0] == "Made project web." and "now goes there" in first.notices[1]
    assert second.notices == ["Made project billing."]


async def test_a_repositorys_project_is_the_default_if_it_is_the_only_one_shared(team):
    project = (await team.owner.create(goal="Start", repository=REPOSITORY)).project_id
    dee = await team.join("dee", project)
    assert (await dee.delegate(goal="Review")).handoff.project_id == project
    assert (await dee.memory_remember(content="We deploy on Tuesdays.")).project_id == project
    assert (await dee.create(goal="Diary", repository={"name": "diary", "keys": ["root:0"]})).project_id != project

    second = (await team.owner.create(goal="Start", repository={"name": "site", "keys": ["root:def"]})).project_id
    await team.join("dee", second)
    sent = await dee.delegate(goal="Review")
    assert f"nobody else can see. To share it, name one of these as project_id: {project}, {second}." in sent.notices[0]
    assert (await dee.create(goal="A note to myself")).notices == []
