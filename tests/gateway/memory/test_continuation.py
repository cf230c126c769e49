import pytest

from conformance.doors import DOORS
from handoff.gateway.base.errors import NothingToResume
from handoff.gateway.base.models import to_time


def unsaved_work(now):
    steps = [{"kind": "prompt", "text": "Fix the rounding in the cart"}, {"kind": "edit", "paths": ["cart.py"]}]
    return [
        {"observation_id": f"o{number}", "session_id": "killed", "agent": "claude-code", "at": to_time(now + number)}
        | step
        for number, step in enumerate(steps)
    ]


def as_json(observations):
    return [each | {"at": each["at"].isoformat()} for each in observations]


async def test_a_killed_session_that_had_only_read_is_work_too(team, clock):
    asked, edited = as_json(unsaved_work(clock()))
    await team.ana.observation_add(observations=[asked, edited | {"kind": "tool", "tool": "Read"}])
    assert "read cart.py" in (await team.ana.using("codex").resume()).brief


async def test_with_nothing_saved_resume_generates_a_packet_and_stores_nothing(database, team, clock):
    bens = await team.ben.create(goal="Something else")
    await team.ana.observation_add(observations=as_json(unsaved_work(clock())))

    seen, short = await team.ana.using("codex").resume(), await team.ana.peek(budget=200)

    assert (seen.handoff_id, seen.code, seen.lease) == (None, None, None)
    assert "Fix the rounding" in seen.brief
    assert len(short.brief.encode()) <= 600
    assert seen.generated.packet.citations
    assert 0 < seen.generated.confidence.score < 1
    assert [other.code for other in seen.others] == [bens.code]
    assert await team.ana.finds() == ["Something else"]
    with pytest.raises(NothingToResume):
        await team.cy.resume()
    saved = await team.ana.create(**seen.generated.packet.model_dump(mode="json"))
    assert (await team.ana.resume()).code == saved.code


async def test_the_next_session_start_rescues_a_killed_session(database, team, clock):
    await team.ana.observation_add(observations=as_json(unsaved_work(clock())))

    told = await team.ana.using("codex").session_start(session_id="next")
    taken = await team.ana.using("codex").resume(told.shown.code, session_id="next")

    assert (told.shown.state, told.shown.source_agent) == ("draft", "claude-code")
    assert "cart.py" in told.text
    assert taken.earlier_sessions == ["killed"]


async def test_a_generated_packet_comes_through_every_door(served, clock):
    served.client("ana").observation_add(observations=as_json(unsaved_work(clock())))
    for door in DOORS.values():
        async with door(served.url, served.token("ana")) as opened:
            seen = await opened.call("resume")
        assert seen["generated"]["packet"]["changed_files"][0]["path"] == "cart.py"
        assert "Not saved" in seen["brief"]


async def test_old_work_rescued_late_does_not_outrank_a_newer_save(team, clock):
    await team.ana.observation_add(observations=as_json(unsaved_work(clock())))
    clock.advance(hours=5)
    newer = await team.ana.using("gemini").create(goal="Translate the help pages")
    clock.advance(hours=1)

    told = await team.ana.using("codex").session_start(session_id="next")

    assert (told.shown.code, [each.state for each in told.announced]) == (newer.code, ["draft"])


async def test_a_continuation_cites_the_projects_memory_and_no_private_record(team, clock):
    known = await team.ana.memory_remember(content="Cart rounding is half up")
    await team.ana.memory_remember(content="I hate cart rounding", type="preference")
    await team.ana.memory_remember(content="Cart rounding may be random", source="inferred")
    assert (await team.ana.memory_recall(query="cart", result_mode="handoff")).generated is None
    await team.ana.observation_add(observations=as_json(unsaved_work(clock())))

    recalled, resumed = await team.ana.memory_recall(query="cart", result_mode="handoff"), await team.ana.resume()

    for text, packet in ((recalled.pack, recalled.generated.packet), (resumed.brief, resumed.generated.packet)):
        assert "Fix the rounding" in text
        assert "half up" in text
        assert [each.ref for each in packet.citations if each.kind == "memory"] == [known.memory_id]
    await team.ana.create(**recalled.generated.packet.model_dump(mode="json"))


async def test_a_readers_session_start_rescues_nothing(team, clock):
    await team.ana.observation_add(observations=as_json(unsaved_work(clock())))
    only_reading = await team.join("ana", scopes=["handoff:read"])

    assert (await only_reading.session_start(session_id="next")).shown is None
    assert (await team.ana.session_start(session_id="next")).shown.state == "draft"


async def test_a_recall_for_a_handoff_points_to_the_live_one_that_matches(database, team, clock):
    live = await team.ben.create(goal="Fix the cart's rounding")
    await team.ben.create(goal="Translate the help pages")
    await team.ben.cancel(await team.ben.create(goal="Paint the cart"))
    await team.olga.create(goal="Steal the cart")

    alone = await team.ana.memory_recall(query="where is the cart work?", result_mode="handoff")
    await team.ana.observation_add(observations=as_json(unsaved_work(clock())))
    beside = await team.ana.memory_recall(query="cart", result_mode="handoff")

    for recalled in (alone, beside):
        assert [each.code for each in recalled.handoffs] == [live.code]
        assert "No saved handoff" not in str(recalled.notices)
    assert live.code in alone.pack and "Nothing in memory" not in alone.pack
    assert beside.generated and live.code in beside.notices[-1]
    assert len((await team.ana.memory_recall(query="where were we?", result_mode="handoff")).handoffs) == 2
    assert (await team.ana.memory_recall(query="cart")).handoffs is None


async def test_a_continuation_marks_a_disputed_record_and_names_no_private_one(team, clock):
    await team.ana.memory_remember(content="The cart rounding is 2 places")
    rival = await team.ana.memory_remember(content="The cart rounding is 3 places")
    own = await team.ana.memory_remember(content="I now want cart rounding to 4 places", scope="user")
    await team.ana.observation_add(observations=as_json(unsaved_work(clock())))

    brief = (await team.ana.resume()).brief

    assert f"[disputed by {rival.memory_id}] The cart rounding is 2" in brief
    assert own.memory_id not in brief and "4 places" not in brief
