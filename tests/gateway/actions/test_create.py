import asyncio
from dataclasses import replace

import pytest

from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import (
    Ambiguous,
    Forbidden,
    IllegalTransition,
    InvalidInput,
    KeyReused,
    NotFound,
    TooLarge,
)
from tests.gateway.team import Member


async def test_work_passed_on_twice_brings_its_result_to_the_first_sender(database, team):
    first = (await team.ana.delegate(goal="Ship it", message="Ship it by Friday")).handoff
    await team.ben.resume(first)
    second = await team.ben.create(goal="Test it", supersedes_handoff_id=first.code)
    assert (await team.cy.resume(first)).code == second.code
    third = await team.cy.create(goal="Deploy it", supersedes_handoff_id=second.code)
    await team.adam.resume(third)
    await team.adam.ask(third, question="Which region?")

    assert (await team.ana.get(first, wait=60)).question == "Which region?"
    await team.ana.answer(first, answer="eu-west")
    await team.adam.complete(third, result="Live")

    seen = await team.ana.get(first)
    assert (seen.state, seen.superseded_by_handoff_id) == ("superseded", second.handoff_id)
    assert (seen.result, seen.latest.code, seen.latest.thread_id) == ("Live", third.code, first.thread_id)
    states = [step.standing.state for step in (await team.ana.steps(first, after=0)).items]
    assert states == [*["open", "accepted"] * 3, "waiting", "accepted", "completed"]
    assert (await team.ana.progress_list(state="completed")).total == 3


async def test_a_handoff_has_one_successor_in_its_own_place_and_cancel_follows_it(team):
    first = await team.ana.create(goal="Ship it")
    with pytest.raises(Forbidden):
        await team.cy.create(goal="Not mine", supersedes_handoff_id=first.code)
    with pytest.raises(InvalidInput, match="thread_id"):
        await team.ana.create(goal="Moved", supersedes_handoff_id=first.code, thread_id="other")
    await team.ben.resume(first)
    second = await team.ben.create(goal="Test it", supersedes_handoff_id=first.code)
    with pytest.raises(IllegalTransition, match=f"went on as {second.code}"):
        await team.ana.create(goal="A fork", supersedes_handoff_id=first.code)

    cancelled = await team.ana.cancel(first)
    assert (cancelled.code, cancelled.state) == (second.code, "cancelled")


async def test_a_refused_successor_leaves_its_predecessor_and_the_rest_of_the_batch_alone(database, team):
    first = await team.ana.create(goal="Ship it")
    before, refused, after = await asyncio.gather(
        team.ben.create(goal="Before"),
        team.ana.create(goal="Huge", summary="x " * 200_000, supersedes_handoff_id=first.code),
        team.ben.create(goal="After"),
        return_exceptions=True,
    )
    assert isinstance(refused, TooLarge)
    assert [item.code for item in (await team.ana.list(state="open")).items] == [after.code, before.code, first.code]


async def test_retry_opens_one_linked_copy_of_work_that_ended(database, team):
    sent = await team.ana.create(goal="Fix it", constraints=["Keep the API"], message="The whole request")
    with pytest.raises(IllegalTransition, match="has not ended"):
        await team.ana.retry(sent)
    await team.ben.resume(sent)
    await team.ben.complete(sent, result="Not really")

    copy = await team.ana.get(await team.ana.retry(sent, target_agent="codex"))
    assert (copy.state, copy.status, copy.result, copy.retry_of_handoff_id) == ("open", "active", None, sent.handoff_id)
    assert (copy.constraints, copy.target_agent) == (["Keep the API"], "codex")
    assert copy.messages[0].text == "The whole request"
    assert (await team.ben.retry(sent)).code == copy.code
    assert (await team.ana.get(sent)).state == "completed"


async def test_an_id_a_code_or_a_name_finds_it_however_it_is_typed(database, team):
    sent = await team.ana.create(goal="Plan", name="Q3 Launch Plän")
    spoken = sent.code.lower().replace("0", "o").replace("1", "l").replace("-", " ")
    for reference in (sent.handoff_id.upper(), sent.code, spoken, " q3  launch PLA\u0308N "):
        assert (await team.ben.get(reference)).code == sent.code
    looks_like_a_code = await team.ana.create(goal="Test", name="test plan")
    assert (await team.ben.get("TEST PLAN")).code == looks_like_a_code.code
    with pytest.raises(NotFound, match="Try `search`"):
        await team.ben.get("Q4")


async def test_saving_under_your_own_name_supersedes_and_keeps_both(team):
    morning = await team.ana.create(goal="Morning notes", name="notes")
    evening = await team.ana.create(goal="Evening notes", name="Notes")
    assert evening.supersedes_handoff_id == morning.handoff_id
    assert (await team.ana.get(morning)).goal == "Morning notes"
    await team.ana.cancel("notes")
    assert (await team.ben.get("notes")).goal == "Evening notes"


async def test_a_draft_neither_replaces_nor_shields_what_was_saved_on_purpose(team):
    first = await team.ana.create(goal="First", name="plan")
    assert (await team.ana.create(goal="Auto", name="plan", save_intent="auto")).supersedes_handoff_id is None
    assert (await team.ana.create(goal="Second", name="plan")).supersedes_handoff_id == first.handoff_id
    assert (await team.ben.get("plan")).goal == "Second"


async def test_a_name_that_fits_several_lists_them_and_changes_nothing(database, team):
    codes = {(await sender.create(goal="Plan", name="plan")).code for sender in (team.ana, team.ben)}
    with pytest.raises(Ambiguous) as ambiguous:
        await team.cy.resume("plan")
    assert {candidate["code"] for candidate in ambiguous.value.details["candidates"]} == codes
    assert all(code in ambiguous.value.message for code in codes)
    assert await team.cy.finds(state="open") == ["Plan", "Plan"]


async def test_a_key_replays_the_same_create_for_a_day_and_refuses_another(database, team, clock):
    with pytest.raises(InvalidInput):
        await team.ana.create(goal="", idempotency_key="k")
    request = {"goal": "Once", "name": "once", "expires_at": "3d", "idempotency_key": "k"}
    first = await team.ana.create(**request)

    clock.advance(hours=23)
    assert (await team.ana.create(**request)).code == first.code
    with pytest.raises(KeyReused, match=first.code):
        await team.ana.create(**request | {"goal": "Changed"})
    assert (await team.ben.create(**request)).code != first.code
    clock.advance(hours=2)
    assert (await team.ana.create(**request)).code != first.code


async def test_concurrent_repeats_through_two_gateways_make_one_handoff(database, team, settings, clock):
    async with Gateway(settings, clock) as replica:
        senders = [team.ana, Member(replica, team.ana.caller)] * 10
        made = await asyncio.gather(*(sender.create(goal="Once", idempotency_key="k") for sender in senders))
    assert len({created.code for created in made}) == 1
    assert await team.ana.finds() == ["Once"]


async def test_a_window_of_zero_turns_replays_off(team, settings, clock):
    async with Gateway(replace(settings, dedupe_window=0), clock) as gateway:
        for _ in range(2):
            await Member(gateway, team.ana.caller).create(goal="Twice", idempotency_key="k")
    assert await team.ana.finds() == ["Twice", "Twice"]
