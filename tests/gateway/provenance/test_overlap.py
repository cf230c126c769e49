from dataclasses import replace

from handoff.gateway.base.models import Reply
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs import records
from handoff.gateway.handoffs.api import PEEK
from handoff.gateway.provenance.overlap import overlap_warnings


async def warnings(member, handoff):
    found = []

    def handler(call, request):
        found.extend(overlap_warnings(call, records.find(call, request.handoff_id, request)))
        return Reply()

    handles(operation := replace(PEEK))(handler)
    await member.gateway.call(operation, member.caller, {"handoff_id": handoff.code})
    return found


async def test_only_other_live_readable_work_on_the_very_same_file_is_warned_of(database, team):
    files = {"changed_files": ["README.md", "src/a.py"]}
    earlier = await team.ana.create(goal="Earlier", **files)
    mine = await team.ana.create(goal="Mine", supersedes_handoff_id=earlier.code, session_id="s1", **files)
    await team.ana.create(goal="Its draft", save_intent="auto", session_id="s1", **files)
    await team.cy.create(goal="Private", visibility="private", **files)
    await team.cy.cancel(await team.cy.create(goal="Ended", **files))
    await team.cy.create(goal="Namesake", changed_files=["docs/README.md"])
    await (await team.join("ana", "elsewhere")).create(goal="Another project", project_id="elsewhere", **files)
    assert await warnings(team.ana, mine) == []

    other = await team.cy.create(goal="Other", changed_files=["./src/a.py", "b.py"])
    await team.cy.using("codex").resume(other)
    assert await warnings(team.ben, mine) == [
        f"Another live handoff, {other.code} (held by codex for cy), also changes src/a.py."
    ]


async def test_many_overlaps_make_few_short_warnings(team):
    files = [f"{number}.py" for number in range(100)]
    made = [await team.ana.create(goal=f"Work {number}", changed_files=files) for number in range(6)]
    found = await warnings(team.ben, made[0])
    assert found[0] == f"Another live handoff, {made[5].code} (open), also changes 0.py, 1.py, 2.py and 97 more."
    assert (len(found), found[-1].startswith("More live handoffs")) == (4, True)


async def test_a_rescued_draft_and_the_handoff_that_it_adds_to_are_one_work(team, sql):
    base = await team.ana.create(goal="Base", changed_files=["a.py"])
    draft = await team.ana.create(goal="Draft", changed_files=["a.py"], save_intent="auto")
    assert len(await warnings(team.ana, base)) == len(await warnings(team.ana, draft)) == 1
    sql(f"INSERT INTO rescues (handoff_id, base_id, worked_at) VALUES ('{draft.handoff_id}', '{base.handoff_id}', 0)")
    assert await warnings(team.ana, base) == await warnings(team.ana, draft) == []


async def test_the_brief_carries_the_warning(team):
    mine, other = [await team.ana.create(goal=goal, changed_files=["a.py"]) for goal in ("Mine", "Other")]
    assert f"{other.code} (open), also changes a.py." in (await team.ben.resume(mine)).brief


async def test_the_warning_follows_work_that_was_passed_on(database, team):
    first = await team.cy.create(goal="Other", changed_files=["q.py"])
    successor = await team.cy.create(goal="Other, continued", supersedes_handoff_id=first.code)
    (warning,) = await warnings(team.ana, await team.ana.create(goal="Mine", changed_files=["q.py"]))
    assert successor.code in warning
