import pytest

from handoff.gateway.base.errors import InvalidInput


async def test_get_shows_a_handoff_as_it_was(database, team, clock):
    made = await team.ana.create(goal="Ship", summary="Not begun")
    clock.advance(minutes=10)
    await team.ben.resume(made)
    await team.ben.ask(made, text="Which region?")
    clock.advance(minutes=10)
    await team.ana.answer(made, text="Europe")
    await team.ben.update(made, summary="Half done")
    await team.ben.release(made)
    await team.cy.resume(made)
    await team.cy.complete(made, result="Shipped")
    clock.advance(minutes=10)

    async def seen(**when):
        was = await team.rita.get(made, **when)
        return was.state, was.holder and was.holder.subject, was.summary, len(was.messages), was.question, was.result

    assert await seen(as_of="25m") == await seen(as_of=made.created_at.isoformat())
    assert await seen(as_of="25m") == ("open", None, "Not begun", 0, None, None)
    assert await seen(as_of="15m") == ("waiting", "ben", "Not begun", 1, "Which region?", None)
    assert await seen(version=1) == ("accepted", "ben", "Not begun", 2, None, None)
    assert await seen(as_of="5m") == await seen() == ("completed", "cy", "Half done", 2, None, "Shipped")


@pytest.mark.parametrize(
    ("when", "words"), [({"as_of": "1d"}, "did not exist until"), ({"as_of": "0s", "version": 1}, "one of them")]
)
async def test_a_time_that_cannot_be_shown_is_refused(team, when, words):
    made = await team.ana.create(goal="Ship")
    with pytest.raises(InvalidInput, match=words):
        await team.ana.get(made, **when)
