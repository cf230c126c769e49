"""Ordinary rights do not add up to more: nobody diverts, hides or outlasts what is not theirs."""

import pytest

from handoff import errors
from handoff.gateway.base.caller import Caller, Scope
from tests.gateway.team import Member

REPOSITORY = {"name": "shop", "keys": ["example.com/shop"]}


async def test_another_projects_admin_cannot_divert_a_linked_repository(database, team):
    await team.ben.project_link(project_id="shop", repository=REPOSITORY)
    mal = await team.join("mal", "other", role="admin")
    await mal.member_add(project_id="other", subject="ana")
    await mal.project_link(project_id="other", repository=REPOSITORY)
    assert (await team.ana.create(goal="Ours", repository=REPOSITORY)).project_id == "shop"
    await team.ana.project_link(project_id="other", repository=REPOSITORY)
    assert (await team.ana.create(goal="By choice", repository=REPOSITORY)).project_id == "other"


async def test_tokens_end_with_the_token_that_made_them(team, gateway):
    child = await team.adam.token_create(scopes=["admin"])
    grandchild = await Member(gateway, await gateway.authenticate(child.token, "http")).token_create()
    await team.owner.token_revoke(token_id=team.adam.caller.token_id)
    for made in (child, grandchild):
        with pytest.raises(errors.Unauthenticated):
            await gateway.authenticate(made.token, "http")


async def test_an_admin_by_group_cannot_make_the_role_last(team, gateway, clock):
    await team.adam.member_add(project_id="shop", group="sso:leads", role="admin")
    said = {"issuer": "https://sso.example", "provider_subject": "7", "groups": ["sso:leads"], "confirmed_at": clock()}
    subject = (await team.owner.vouch(**said)).subject
    with pytest.raises(errors.Forbidden, match="lapses with it"):
        await Member(gateway, Caller(subject, frozenset(Scope), "http")).member_add(subject=subject, role="admin")


async def test_a_cited_handoff_cannot_take_others_work_out_of_sight(team):
    cited = await team.ana.create(goal="Background")
    await team.ben.create(goal="Builds on it", citations=[{"kind": "handoff", "ref": cited.code}])
    with pytest.raises(errors.Forbidden, match="cites"):
        await team.ana.update(cited, visibility="private")
