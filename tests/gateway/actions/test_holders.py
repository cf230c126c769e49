import pytest

from handoff.gateway.base.errors import (
    AlreadyAccepted,
    Forbidden,
    IllegalTransition,
    LeaseLost,
    MeantForAnother,
    NothingToResume,
)


async def test_one_holder_takes_the_work_and_the_sender_gets_the_result(database, team):
    sent = await team.ana.create(goal="Fix the login test", next_steps=["Freeze the clock"])
    for _ in range(3):  # Showing is never claiming.
        assert (await team.cy.peek(sent)).lease is None
        await team.cy.get(sent)

    held = await team.ben.resume(sent.code)
    assert "Freeze the clock" in held.brief
    with pytest.raises(AlreadyAccepted, match="held by ben, whose lease ends"):
        await team.cy.resume(sent)
    with pytest.raises(Forbidden, match=r"Only its holder \(ben\)"):
        await team.cy.complete(sent, result="Not mine")
    await team.ben.complete(sent, result={"cause": "midnight", "retries": None})

    seen = await team.ana.get(sent)
    assert (seen.state, seen.status, seen.holder.subject) == ("completed", "complete", "ben")
    assert seen.result == {"cause": "midnight", "retries": None}
    with pytest.raises(IllegalTransition, match=r"it is completed.*handoff retry"):
        await team.cy.resume(sent)


async def test_a_stalled_holder_cannot_overwrite_its_successor(database, team, clock):
    sent = await team.ana.create(goal="Fix it")
    stalled = await team.ben.resume(sent)
    await team.ben.update(sent, completed=["Reproduced it"])

    clock.advance(hours=3)
    assert "Reproduced it" in (await team.cy.resume(sent)).brief
    for proof in ({"lease": stalled.lease}, {}):
        with pytest.raises(LeaseLost, match="cy took it over"):
            await team.ben.complete(sent, result="Added a retry", **proof)
        with pytest.raises(LeaseLost):
            await team.ben.create(goal="Carry on", supersedes_handoff_id=sent.code, **proof)
    await team.cy.complete(sent, result="The cookie expired")
    assert (await team.ana.get(sent)).result == "The cookie expired"


async def test_the_lease_tells_apart_workers_that_share_a_token(team, clock):
    sent = await team.ana.create(goal="Fix it")
    first = await team.ben.resume(sent)
    with pytest.raises(AlreadyAccepted, match="pass your `lease`"):
        await team.ben.resume(sent)
    clock.advance(hours=3)
    second = await team.ben.resume(sent)

    with pytest.raises(LeaseLost):
        await team.ben.complete(sent, lease=first.lease)
    assert (await team.ben.complete(sent, lease=second.lease)).state == "completed"


async def test_a_slow_holder_may_still_finish_if_nobody_took_over(team, clock):
    sent = await team.ana.create(goal="Fix it")
    await team.ben.resume(sent)
    clock.advance(hours=3)
    lapsed = await team.ana.get(sent)
    assert (lapsed.state, lapsed.holder) == ("open", None)

    assert (await team.ben.complete(sent, result="Late")).state == "completed"


async def test_a_holders_calls_renew_the_lease_with_no_version_or_event(database, team, clock):
    sent = await team.ana.create(goal="Fix it")
    await team.ben.resume(sent, lease_seconds="10m")
    for call in (team.ben.renew, team.ben.get, team.ben.peek, team.ben.renew):
        clock.advance(minutes=9)
        assert (await call(sent)).state == "accepted"
    assert [action for action in await team.ana.trail(sent) if action != "read"] == ["create", "resume"]

    clock.advance(minutes=9)
    assert (await team.ana.get(sent)).state == "accepted"  # The sender's reading renews nothing.
    clock.advance(minutes=2)
    seen = await team.ana.get(sent)
    assert (seen.state, seen.version) == ("open", 1)


async def test_the_fifth_lapse_fails_the_handoff(team, clock):
    sent = await team.ana.create(goal="Crashes every worker")
    states = []
    for _ in range(5):
        await team.ben.resume(sent)
        clock.advance(hours=3)
        states.append((await team.ana.get(sent)).state)
    assert states == ["open"] * 4 + ["failed"]
    assert (await team.ana.get(sent)).reason == "Its lease lapsed 5 times."
    with pytest.raises(NothingToResume, match=f"handoff retry {sent.code}"):
        await team.ana.resume()


async def test_a_holder_resumes_again_with_its_lease_session_or_key(database, team):
    sent = await team.ana.create(goal="Fix it")
    held = await team.ben.resume(sent, session_id="s1", idempotency_key="k1")
    for proof in ({"lease": held.lease}, {"session_id": "s1"}, {"idempotency_key": "k1"}):
        assert (await team.ben.resume(sent, **proof)).lease == held.lease
    with pytest.raises(AlreadyAccepted):
        await team.cy.resume(sent, session_id="s1", idempotency_key="k1")

    await team.ben.resume(sent, lease=held.lease, session_id="s2")
    assert (await team.ben.resume(sent, session_id="s2")).lease == held.lease


async def test_carrying_on_after_a_lapse_keeps_the_terms_of_the_lease(team, clock):
    sent = await team.ana.create(goal="Fix it")
    held = await team.ben.resume(sent, session_id="s1", lease_seconds=600)
    clock.advance(minutes=11)
    again = await team.ben.resume(sent, lease=held.lease)

    assert (again.lease_expires_at - again.updated_at).total_seconds() == 600
    assert (await team.ben.resume(sent, session_id="s1")).lease == held.lease


async def test_a_persons_other_agent_takes_over_without_force_and_a_colleague_needs_it(team):
    codex, claude = team.ana.using("codex"), team.ana.using("claude-code")
    sent = await codex.create(goal="Fix it", target_agent="codex")
    await codex.resume(sent)

    assert "took this over from codex for ana" in (await claude.resume()).notices[0]
    with pytest.raises(LeaseLost):
        await codex.update(sent, summary="Stale")
    await codex.update(sent, constraints=["As its sender"], force=True)

    assert (await team.ben.resume(sent, force=True)).holder.subject == "ben"
    takeovers = [event.detail for event in (await team.ana.audit(sent)).items if event.detail.get("takeover")]
    assert takeovers == [{"takeover": True}, {"takeover": True, "forced": True}]


async def test_one_persons_workers_each_take_their_own_work(team):
    await team.ana.create(goal="Review", target_agent="claude-code")
    await team.ana.create(goal="Build", target_agent="codex")
    assert (await team.ana.using("codex").resume()).goal == "Build"
    assert (await team.ana.using("claude-code").resume()).goal == "Review"


async def test_work_meant_for_another_needs_force(team):
    sent = await team.ana.create(goal="Draft the post", target_agent="ChatGPT", assignee="Ben")
    for other in (team.ben, team.ben.using("codex"), team.cy.using("chatgpt")):
        with pytest.raises(MeantForAnother, match="ChatGPT for Ben"):
            await other.resume(sent)
        with pytest.raises(Forbidden):
            await other.decline(sent)

    await team.ben.using("openai-mcp").resume(sent)
    await team.ben.using("openai-mcp").release(sent)
    assert (await team.cy.resume(sent, force=True)).state == "accepted"


async def test_resume_with_no_reference_takes_only_what_is_yours_and_lists_the_rest(database, team):
    with pytest.raises(NothingToResume, match="No live handoff"):
        await team.ben.resume()
    anyones = await team.ana.create(goal="For anyone")
    with pytest.raises(NothingToResume, match=anyones.code):
        await team.ben.resume()

    await team.ana.create(goal="For Ben", assignee="BEN")
    taken = await team.ben.resume()
    assert (taken.goal, [other.goal for other in taken.others]) == ("For Ben", ["For anyone"])
    assert (await team.ana.resume()).goal == "For anyone"


async def test_work_is_offered_first_to_its_own_branch_and_never_to_another_repository(database, team):
    def repository(name, branch="main"):
        return {"name": name, "keys": [f"root:{name}"], "branch": branch}

    for branch in ("fix-login", "main"):
        await team.owner.create(goal=branch, workspace={"branch": branch}, repository=repository("app", branch))

    with pytest.raises(NothingToResume):
        await team.owner.resume(repository=repository("blog"))
    assert (await team.owner.resume(repository=repository("app", "fix-login"))).goal == "fix-login"
