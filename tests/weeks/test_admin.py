"""An admin brings in 200 people by single sign-on, and removes one."""

import pytest

from handoff.gateway.base.errors import NotFound, Unauthenticated

GROUP, LEAVER = "okta:engineering", "p7@corp.com"


async def left_waiting(team, person):
    """A question pauses the lease, so the hold outlasts the hour for which a group is believed."""
    work = await team.ana.create(goal="Move the invoices", assignee=LEAVER)
    await person.resume(work)
    await person.ask(work, text="Which year?")
    return work


async def test_two_hundred_come_in_by_their_group_and_one_leaves(team, clock, sign_in):
    await team.adam.member_add(group=GROUP)
    for day in range(5):
        clock.advance(days=1)
        for number in range(40 * day, 40 * day + 40):
            await sign_in(f"p{number}", GROUP)
        listed = await team.adam.member_list()
        assert sum(member.groups == [GROUP] for member in listed.items) == 40
        assert [notice.split(" whose")[0] for notice in listed.notices] == [f"Not listed: {40 * day}"] * bool(day)
    assert not (await team.ana.member_list()).notices
    work = await left_waiting(team, await sign_in("p7", GROUP))

    clock.advance(days=2)
    with pytest.raises(NotFound, match="admin offboard"):
        await team.owner.token_revoke(subject=LEAVER)
    gone = await team.owner.offboard(subject=LEAVER)

    assert gone.leases == 1
    assert "1 open handoff(s) in shop are still assigned to them" in gone.notices[0]
    assert "is not a member of shop" in (await team.ana.get(work)).notices[0]
    assert [each.code for each in (await team.adam.list(assignee=LEAVER, state="open")).items] == [work.code]
    with pytest.raises(Unauthenticated):
        await sign_in("p7", GROUP)
    assert "Not listed: 199 " in (await team.adam.member_list()).notices[0]
    assert not (await team.adam.update(work, assignee="p8@corp.com")).notices  # Away, and still one of the team.
    assert (await (await sign_in("p8", GROUP)).resume()).code == work.code


async def test_removing_someone_who_is_away_frees_their_work(team, clock, sign_in):
    await team.adam.member_add(group=GROUP)
    work = await left_waiting(team, await sign_in("p7", GROUP))
    clock.advance(days=1)

    with pytest.raises(NotFound, match="give it as `email`"):
        await team.adam.member_remove(subject=LEAVER)
    await team.adam.member_remove(email=LEAVER)

    assert (await team.ana.get(work)).state == "open"
    with pytest.raises(NotFound):
        await (await sign_in("p7", GROUP)).get(work)
    assert "give it as `email`" in (await team.adam.member_add(subject="p9@corp.com")).notices[0]
