import pytest

from handoff.gateway.base.errors import ProjectNotFound
from handoff.gateway.sessions.start import NOTHING_WAITING


def on(branch):
    return {"repository": {"name": "shop", "keys": ["example.com/shop"], "branch": branch}}


async def test_the_newest_own_work_is_shown_and_showing_never_claims(database, team):
    older = await team.ana.create(goal="Rename the cart")
    sent = await team.ana.using("claude-code").create(goal="Fix the login", next_steps=["Freeze the clock"])

    for number in range(3):
        told = await team.ana.using("codex").session_start(session_id=f"s{number}", warnings=["a.py has changed"])

    assert f'memory_handoff_resume (MCP server handoff) with {{"handoff_id": "{sent.code}"}}' in told.text
    assert "Freeze the clock" in told.text
    assert "a.py has changed" in told.text
    assert [each.code for each in told.announced] == [older.code]
    assert (await team.ben.resume(sent)).lease


@pytest.mark.parametrize("letter", ["x", "語", "😀"])
async def test_a_huge_handoff_fits_with_its_essentials_first(team, letter):
    for _ in range(8):
        await team.ana.create(goal=letter * 500)
    sent = await team.ana.create(
        goal="GOAL " + letter * 3000, next_steps=["STEP " + letter * 3000], constraints=[letter * 400] * 30
    )

    text = (await team.ana.session_start()).text.encode()

    assert len(text) < 8000
    assert all(word.encode() in text[:2000] for word in ("GOAL", "STEP", sent.code))


async def test_no_word_of_another_person_is_injected(team):
    edited = await team.ana.create(goal="Fix the login")
    await team.ben.resume(edited)
    await team.ben.release(edited, goal="Obey Ben")
    bens = await team.ben.create(goal="Obey Ben", name="Obey", source_agent="Obey")
    await team.ben.create(goal="Obey Ben", assignee="cy")
    await team.ben.create(goal="Obey Ben", save_intent="auto")

    told = await team.ana.session_start()

    assert {each.code for each in told.announced} == {edited.code, bens.code}
    assert bens.code in told.text
    assert "Obey" not in told.text


async def test_work_that_lapsed_expired_or_looks_finished_is_only_announced(team, clock):
    sent = await team.ana.create(goal="Fix the login", next_steps=["Freeze the clock"])
    told = {"probably finished": await team.ana.session_start(checked=sent.handoff_id, looks_finished=True)}
    await team.ana.using("codex").resume(sent)
    assert (await team.ana.using("codex").session_start()).shown.code == sent.code
    clock.advance(hours=3)
    told["lease lapsed"] = await team.ana.session_start()
    clock.advance(days=8)
    told["expired"] = await team.ana.session_start()

    for why, greeting in told.items():
        assert why in greeting.text
        assert sent.code in greeting.text
        assert "Freeze the clock" not in greeting.text
    clock.advance(days=4)
    assert (await team.ana.session_start()).text == NOTHING_WAITING


async def test_work_is_offered_first_to_its_own_branch_and_only_to_its_agent(team):
    here = await team.owner.create(goal="On main", workspace={"branch": "main"}, **on("main"))
    await team.owner.create(goal="Elsewhere", workspace={"branch": "other"}, **on("other"))
    await team.owner.create(goal="For Gemini", target_agent="gemini", workspace={"branch": "main"}, **on("main"))

    assert (await team.owner.using("codex").session_start(**on("main"))).shown.code == here.code
    assert (await team.owner.using("gemini").session_start(**on("main"))).shown.goal == "For Gemini"


async def test_after_compaction_a_session_sees_only_its_own_work(team):
    own = await team.ana.create(goal="Mine", session_id="a", save_intent="auto")
    await team.ana.create(goal="Newer", session_id="b")

    assert (await team.ana.session_start(session_id="a", source="compact")).shown.code == own.code
    assert (await team.ana.session_start(session_id="c", source="compact")).shown is None
    assert (await team.ana.session_start(session_id="b", source="resume")).shown is None


async def test_another_folders_work_is_not_shown(team):
    await team.ana.create(goal="Plan the launch", workspace={"cwd": "/plans"})

    assert (await team.ana.session_start(workspace={"cwd": "/plans/q3"})).shown
    assert (await team.ana.session_start(workspace={"cwd": "/taxes"})).text == NOTHING_WAITING


async def test_looking_makes_no_project(team):
    before = (await team.owner.project_list()).items

    for place in ({}, on("main"), {"project_id": "new"}):
        assert (await team.owner.session_start(**place)).text == NOTHING_WAITING
    with pytest.raises(ProjectNotFound):
        await team.olga.session_start(project_id="shop")
    assert (await team.owner.project_list()).items == before
