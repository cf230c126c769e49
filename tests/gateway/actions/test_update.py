import asyncio

import pytest

from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import Forbidden, IllegalTransition, InvalidInput, NotFound, StaleVersion, Unavailable
from handoff.gateway.handoffs import indexing
from tests.gateway.team import Member


async def test_a_question_pauses_the_lease_until_the_sender_answers(team, clock):
    sent = await team.ana.create(goal="Migrate")
    held = await team.ben.resume(sent)
    with pytest.raises(InvalidInput, match="give the question"):
        await team.ben.ask(sent, question=" ", summary="Must not be saved")
    await team.ben.ask(sent, question="Which region?")

    clock.advance(days=2)
    asked = await team.ana.get(sent)
    assert (asked.state, asked.question, asked.summary) == ("waiting", "Which region?", None)
    with pytest.raises(Forbidden, match=r"its sender \(ana\)"):
        await team.cy.answer(sent, answer="us")
    await team.ana.answer(sent, answer="eu-west")

    clock.advance(hours=1)
    seen = await team.ben.get(sent)
    assert [(said.kind, said.side, said.text) for said in seen.messages] == [
        ("question", "holder", "Which region?"),
        ("answer", "sender", "eu-west"),
    ]
    assert (await team.ben.complete(sent, lease=held.lease)).state == "completed"


async def test_an_unanswered_question_expires_a_week_after_it_was_asked_whoever_holds_it(team, clock):
    sent = await team.ana.create(goal="Migrate")
    await team.ben.resume(sent)
    await team.ben.ask(sent, question="Which region?")
    clock.advance(days=6)
    assert (await team.cy.resume(sent, force=True)).state == "waiting"
    clock.advance(days=1, minutes=1)
    assert (await team.ana.get(sent)).state == "expired"


async def test_each_side_can_wait_for_the_other_across_gateways(database, team, settings, clock):
    sent = await team.ana.create(goal="Migrate")
    async with Gateway(settings, clock) as replica:
        ben = Member(replica, team.ben.caller)

        async def work():
            await ben.resume(sent)
            await ben.ask(sent, question="Which region?")
            answered = await ben.get(sent, wait=60)
            await ben.complete(sent, result=f"Moved to {answered.messages[-1].text}")

        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(work())
            assert (await team.ana.get(sent, wait=60)).question == "Which region?"
            await team.ana.answer(sent, answer="eu-west")
            assert (await team.ana.get(sent, wait=60)).result == "Moved to eu-west"


async def test_a_wait_ends_with_its_time_with_expiry_and_with_the_gateway(team, clock):
    sent, kept = await team.ana.create(goal="Unwanted", expires_at="1h"), await team.ana.create(goal="Kept")
    assert (await team.ana.get(sent, wait=0.01)).state == "open"

    waits = [asyncio.create_task(team.ana.get(handoff, wait=60)) for handoff in (sent, kept)]
    await team.ana.get(sent, wait=0.01)
    clock.advance(hours=2)
    assert (await waits[0]).reason == "expired"
    team.gateway.drain()
    with pytest.raises(Unavailable, match="stopping"):
        await waits[1]


async def test_open_work_expires_after_a_week_unless_kept(database, team, clock):
    forgotten, kept = await team.ana.create(goal="Forgotten"), await team.ana.create(goal="Kept")
    with pytest.raises(Forbidden):
        await team.ben.keep(kept)
    assert (await team.ana.keep(kept)).expires_at is None

    clock.advance(days=6, hours=23)
    await team.ana.update(forgotten, summary="An edit does not restart the week")
    clock.advance(hours=2)
    assert await team.ben.finds(state="expired") == ["Forgotten"]
    assert await team.ben.finds(state="live") == ["Kept"]
    await team.ben.resume(kept)
    clock.advance(days=400)
    assert (await team.ben.get(kept)).state == "open"


async def test_time_counts_from_when_a_move_was_due_not_from_when_someone_looked(team, clock):
    sent = await team.ana.create(goal="Fix it")
    await team.ben.resume(sent)
    clock.advance(days=7, hours=3)
    await team.gateway.sweep()
    assert await team.ana.trail(sent) == ["create", "resume", "lapse", "expire"]


async def test_a_deadline_outranks_keep_and_the_lease_and_only_the_sender_moves_it(team, clock):
    sent = await team.ana.create(goal="Before the launch", expires_at="30m")
    assert "deadline" in (await team.ana.keep(sent)).notices[0]
    await team.ben.resume(sent)
    with pytest.raises(Forbidden, match="deadline"):
        await team.ben.update(sent, expires_at="9d")
    await team.ana.update(sent, expires_at="1 hour")

    clock.advance(minutes=59)
    assert (await team.ben.renew(sent)).state == "accepted"
    clock.advance(minutes=2)
    with pytest.raises(IllegalTransition, match="it is expired"):
        await team.ben.complete(sent)


async def test_each_way_of_stopping_keeps_its_reason(team):
    for who, action, state in (
        (team.ben, "fail", "failed"),
        (team.ben, "decline", "declined"),
        (team.ana, "cancel", "cancelled"),
    ):
        sent = await team.ana.create(goal="Fix it")
        await team.ben.resume(sent)
        await who.update(sent, action=action, reason="No access")
        seen = await team.ana.get(sent)
        assert (seen.state, seen.reason, seen.result) == (state, "No access", None)


async def test_released_work_is_open_again_with_its_progress(team):
    sent = await team.ana.create(goal="Fix it")
    await team.ben.resume(sent)
    released = await team.ben.release(sent, reason="Out of credits", next_steps=["Rerun CI"])
    assert (released.state, released.holder, released.version) == ("open", None, 2)
    with pytest.raises(IllegalTransition, match="Resume it first"):
        await team.ben.complete(sent)
    brief = (await team.cy.resume(sent)).brief
    assert "Rerun CI" in brief and "Out of credits" in brief


async def test_status_drives_nothing_except_complete(team):
    sent = await team.ana.create(goal="Fix it")
    await team.ben.resume(sent)
    assert (await team.ben.update(sent, status="blocked")).state == "accepted"
    with pytest.raises(InvalidInput, match="`complete`"):
        await team.ben.update(sent, result="Too early")
    with pytest.raises(InvalidInput, match="`complete`"):
        await team.ben.release(sent, status="complete")
    await team.ben.update(sent, status="done", summary="Fixed")
    assert (await team.ana.get(sent)).result == "Fixed"
    assert (await team.ana.create(goal="For the record", status="complete")).state == "completed"


async def test_every_version_is_kept_and_a_stale_write_is_refused(database, team):
    sent = await team.ana.create(goal="Fix it", summary="First", next_steps=["a"], constraints=["Keep the API"])
    await team.ana.update(sent, summary="Second", next_steps=["a", "b"], append=True, version=1)
    assert (await team.ana.update(sent, summary="Second")).version == 2
    with pytest.raises(StaleVersion, match="at version 2, not 1") as stale:
        await team.ana.update(sent, summary="Lost", version=1)
    assert stale.value.details == {"version": 2}
    await team.ana.update(sent, summary="", next_steps=["c"])

    versions = [await team.ben.get(sent, version=number) for number in (1, 2, None)]
    assert [(seen.version, seen.summary, seen.next_steps, seen.constraints) for seen in versions] == [
        (1, "First", ["a"], ["Keep the API"]),
        (2, "Second", ["a", "b"], ["Keep the API"]),
        (3, None, ["c"], ["Keep the API"]),
    ]
    with pytest.raises(InvalidInput, match="versions 1 to 3"):
        await team.ben.get(sent, version=4)


async def test_of_writers_who_expect_one_version_one_wins(database, team):
    sent = await team.ana.create(goal="Fix it")
    writes = (team.ana.update(sent, summary=f"By {number}", version=1) for number in range(10))
    outcomes = await asyncio.gather(*writes, return_exceptions=True)
    assert sorted(type(outcome).__name__ for outcome in outcomes) == ["Receipt"] + ["StaleVersion"] * 9


async def test_artifacts_arrive_in_chunks_and_are_read_whole(database, team):
    sent = await team.ana.create(goal="Write the report")
    await team.ben.resume(sent)
    await team.ben.attach(sent, artifacts=[{"artifact_id": "report", "parts": ["One, "], "last_chunk": False}])
    await team.ben.complete(sent, result="Done", artifacts=[{"artifact_id": "report", "text": "two", "append": True}])

    (report,) = (await team.ana.get(sent)).artifacts
    assert ([part.text for part in report.parts], report.last_chunk) == (["One, ", "two"], True)


async def test_a_draft_is_its_authors_alone_until_approved(database, team, clock):
    draft = await team.ana.using("codex").create(goal="Half an idea", save_intent="auto")
    for other in (team.ben, team.adam):
        with pytest.raises(NotFound):
            await other.get(draft)
        assert await other.finds("idea") == []

    claude = team.ana.using("claude-code")
    await claude.resume(draft)
    assert (await claude.release(draft)).state == "draft"
    await claude.resume(draft)
    clock.advance(hours=3)
    assert (await claude.get(draft)).state == "draft"

    await team.ana.approve(draft)
    assert (await team.ben.resume(draft)).state == "accepted"


async def test_a_draft_lasts_three_days(team, clock):
    draft = await team.ana.create(goal="Half an idea", save_intent="auto")
    clock.advance(days=3, minutes=1)
    assert (await team.ana.get(draft)).state == "expired"
    assert await team.ben.finds() == []


async def test_a_draft_saved_as_complete_can_still_be_edited_and_approved(team):
    draft = await team.ana.create(goal="Looked finished", status="complete", save_intent="auto")
    assert (await team.ana.approve(draft, next_steps=["Check it"])).state == "open"


async def test_private_work_is_hidden_and_nobody_can_hide_work_from_its_sender(database, team):
    private = await team.ana.create(goal="Salary review", visibility="private")
    successor = await team.ana.create(goal="Salary review, continued", supersedes_handoff_id=private.code)
    for hidden in (private, successor):
        with pytest.raises(NotFound):
            await team.adam.get(hidden)

    await team.ana.update(successor, visibility="project")
    await team.ben.resume(successor)
    with pytest.raises(Forbidden, match="ana sent this work"):
        await team.ben.update(successor, visibility="private")
    with pytest.raises(Forbidden, match="ana sent this work"):
        await team.ben.create(goal="Mine", supersedes_handoff_id=successor.code, save_intent="auto")


async def test_delete_erases_the_content_and_its_index_and_leaves_a_tombstone(database, team, sql):
    sent = await team.ana.create(
        goal="Zebra goal", name="zebra", thread_id="zebra", session_id="zebra", message="Zebra request"
    )
    await team.ben.resume(sent, session_id="zebra")
    await team.ben.attach(sent, artifacts=["Zebra artifact"], summary="Zebra version", workspace={"branch": "zebra"})
    await team.ben.comment(sent, comment="Zebra comment")
    with pytest.raises(Forbidden):
        await team.ben.delete(sent)
    await team.gateway.follow_up(indexing.catch_up)

    await team.ana.delete("zebra")

    for call in (team.ana.get, team.ana.delete, team.ana.retry, team.ben.complete):
        with pytest.raises(NotFound):
            await call(sent)
    assert await team.ana.finds("zebra") == await team.ana.finds() == []
    for table in ("versions", "messages", "artifacts", "handoff_terms"):
        assert sql(f"SELECT * FROM {table}") == []
    assert "zebra" not in str(sql("SELECT * FROM handoffs") + sql("SELECT * FROM events")).lower()
    assert [action for action in await team.ana.trail(sent) if action != "refused"][-2:] == ["cancel", "delete"]
    assert (await team.ana.steps(sent, after=0)).items[-1].standing.state == "cancelled"
