import pytest

from handoff.gateway.base import errors
from tests.gateway.team import Member


async def roles(member):
    return {each.project_id: each.role for each in (await member.whoami()).projects}


async def roster(member, **arguments):
    return {each.name: each for each in (await member.member_list(**arguments)).items}


async def test_only_the_owner_makes_team_projects_and_each_name_once(team):
    assert (await team.owner.project_create(name="Q3 Launch")).project_id == "q3-launch"
    with pytest.raises(errors.Conflict):
        await team.owner.project_create(name="q3 launch")
    with pytest.raises(errors.Forbidden):
        await team.adam.project_create(name="Mine")
    assert [(each.project_id, each.members) for each in (await team.ana.project_list()).items] == [("shop", 6)]


async def test_an_admin_invites_200_people_who_come_in_only_by_a_verified_address(database, team, sign_in):
    early = await sign_in("p0")
    added = await team.adam.member_add(email=[f"Person <P{n}@Corp.com>" for n in range(200)], role="reader")
    assert [each.kind for each in added.items] == ["member"] + ["invitation"] * 199
    assert await roles(early) == await roles(await sign_in("p1")) == {"shop": "reader"}
    assert await roles(await sign_in("p3", email=None)) == {}
    assert await roles(await sign_in("p1", issuer="https://other.example.com")) == {}  # It was used up.
    with pytest.raises(errors.Ambiguous, match="Give the subject"):
        await team.adam.member_add(email="p1@corp.com")

    await team.adam.member_remove(email="p2@corp.com")
    assert await roles(await sign_in("p2")) == {}
    listed, cursor = [], ""
    while cursor is not None:
        page = await team.adam.member_list(cursor=cursor)
        listed, cursor = listed + page.items, page.next_cursor
    assert len({each.name for each in listed}) == 6 + 199
    assert {each.kind for each in (await roster(team.ana)).values()} == {"member"}


async def test_a_group_role_lapses_an_hour_after_its_last_confirmation_whichever_token_is_used(
    database, team, sign_in, clock
):
    dee = await sign_in("dee", "corp:eng", "corp:leads")
    await team.adam.member_add(group="corp:eng")
    await team.adam.member_add(group="corp:leads", role="admin")
    by_api_token = Member(team.gateway, await team.gateway.authenticate((await dee.token_create()).token, "http"))
    assert (await roster(team.ana))[dee.caller.subject].groups == ["corp:eng", "corp:leads"]

    clock.advance(minutes=50)
    await sign_in("dee", "corp:eng")
    await sign_in("dee", "corp:eng", "corp:leads", confirmed_at=clock() - 600_000_000)
    clock.advance(minutes=59)
    assert await roles(by_api_token) == {"shop": "writer"}
    clock.advance(minutes=2)
    assert await roles(by_api_token) == {}

    await sign_in("dee", "corp:eng")
    added = await team.adam.member_add(email="dee@corp.com", role="reader")
    assert (added.items[0].role, added.items[0].granted_role) == ("writer", "reader")
    assert "higher role" in added.notices[0]
    clock.advance(minutes=61)
    assert await roles(by_api_token) == {"shop": "reader"}


async def test_a_newer_and_shorter_token_does_not_cut_a_group_role_short(database, team, sign_in, clock):
    await sign_in("dee", "corp:eng", valid_for=90 * 60_000_000)
    clock.advance(minutes=10)
    dee = await sign_in("dee", "corp:eng", valid_for=60 * 60_000_000)
    clock.advance(minutes=79)
    await team.adam.member_add(group="corp:eng")
    assert await roles(dee) == {"shop": "writer"}
    clock.advance(minutes=2)
    assert await roles(dee) == {}


async def test_a_removed_person_stays_out_despite_their_groups_until_added_again(team, sign_in, clock):
    await team.adam.member_add(group="corp:eng")
    dee = await sign_in("dee", "corp:eng")
    await team.adam.member_remove(email="dee@corp.com")
    clock.advance(minutes=5)
    assert await roles(await sign_in("dee", "corp:eng")) == {}
    assert (await roster(team.adam))[dee.caller.subject].kind == "barred"
    await team.adam.member_add(subject=dee.caller.subject, role="reader")
    assert await roles(dee) == {"shop": "writer"}
    await team.adam.member_remove(group="corp:eng")
    assert await roles(dee) == {"shop": "reader"}


async def test_whoever_may_no_longer_write_gives_back_their_work_in_that_project(team):
    await team.owner.member_add(subject="ben", project_id="elsewhere")
    work = [await team.ana.create(goal="One"), await team.ana.create(goal="Two"), await team.olga.create(goal="Far")]
    for holder, sent in zip((team.ben, team.cy, team.ben), work, strict=True):
        await holder.resume(sent)
    await team.cy.ask(work[1], text="Which?")
    await team.adam.member_remove(subject="ben")
    await team.adam.member_add(subject="cy", role="reader")
    assert [(await team.owner.get(sent)).state for sent in work] == ["open", "open", "accepted"]
    with pytest.raises(errors.NotFound):
        await team.ben.get(work[0])


async def test_only_the_owner_leaves_a_project_without_an_admin_and_can_always_mend_it(team, sql):
    await team.adam.member_remove(subject="owner")
    await team.adam.member_add(subject="adam")
    for attempt in (
        team.adam.member_remove(subject=["ana", "adam"]),
        team.adam.member_add(subject="adam", role="writer"),
    ):
        with pytest.raises(errors.Conflict, match="without an admin"):
            await attempt
    assert await roles(team.ana) == {"shop": "writer"}

    assert "no admin" in (await team.owner.member_remove(subject="adam", project_id="shop")).notices[0]
    await team.owner.member_add(subject="ana", role="admin", project_id="Shop")
    assert await roles(team.ana) == {"shop": "admin"}
    assert (await team.owner.token_create(subject="dee", project_id="shop")).project_id == "shop"
    assert {each.project_id: each.role for each in (await team.owner.project_list()).items}["shop"] is None
    assert sql("SELECT detail FROM events WHERE action = 'project_administer'") == [('{"admin_override":true}',)] * 2


async def test_bad_input_changes_nothing(team):
    before = await roster(team.adam)
    for arguments in ({}, {"email": "ana"}, {"group": "eng"}, {"subject": "dee", "role": "boss"}):
        with pytest.raises(errors.InvalidInput):
            await team.adam.member_add(**arguments)
    with pytest.raises(errors.NotFound, match="bne is not in shop"):
        await team.adam.member_remove(subject=["ana", "bne"])
    assert await roster(team.adam) == before


async def test_nobody_is_pulled_into_a_personal_project(sign_in):
    dee = await sign_in("dee")
    with pytest.raises(errors.InvalidInput, match="personal"):
        await dee.member_add(subject="ana", project_id=(await dee.create(goal="G")).project_id)


async def test_offboarding_ends_everything_and_undoing_it_only_allows_signing_in(database, team, sign_in):
    await team.adam.member_add(email="dee@corp.com")
    dee = await sign_in("dee")
    token, sent = (await dee.token_create()).token, await team.ana.create(goal="G")
    await dee.resume(sent)
    await dee.share(sent)
    with pytest.raises(errors.Forbidden):
        await team.adam.offboard(subject="dee@corp.com")

    done = await team.owner.offboard(subject="Dee@corp.com")
    assert (done.tokens, done.links, done.leases, done.projects) == (1, 1, 1, ["shop"])
    assert (await team.ana.get(sent)).state == "open"
    for attempt in (sign_in("dee"), team.gateway.authenticate(token, "http"), dee.claim(unaddressed=True, wait=60)):
        with pytest.raises(errors.Unauthenticated):
            await attempt
    for attempt in (team.adam.member_add, team.owner.token_create):
        with pytest.raises(errors.Conflict, match="offboarded"):
            await attempt(subject=done.subject)

    await team.owner.offboard(subject="dee@corp.com", undo=True)
    assert await roles(await sign_in("dee")) == {}
    with pytest.raises(errors.Unauthenticated):
        await team.gateway.authenticate(token, "http")
    for subject, refusal in (("owner", errors.InvalidInput), ("nobody", errors.NotFound)):
        with pytest.raises(refusal):
            await team.owner.offboard(subject=subject)


async def test_work_assigned_to_an_address_finds_its_person(database, team, sign_in):
    await team.adam.member_add(group="corp:eng")
    dee = await sign_in("dee", "corp:eng")
    namesake = await sign_in("dee", "corp:eng", issuer="https://other.example.com")
    exact = await team.ana.create(goal="Exact", assignee=dee.caller.subject)
    short = await team.ana.create(goal="Short", assignee="Dee@corp.com")
    for assignee in ("dee@corp.com", dee.caller.subject):
        assert await team.ana.finds(assignee=assignee) == ["Short", "Exact"]
    assert await team.ana.finds(assignee="%") == []
    for other, sent in ((team.ben, short), (namesake, exact)):
        with pytest.raises(errors.MeantForAnother):
            await other.resume(sent)
    assert [(await dee.resume()).goal for _ in range(2)] == ["Short", "Exact"]
