"""What a new session is told from memory."""

import pytest

from handoff.gateway.sessions.start import NOTHING_WAITING
from tests.gateway.sessions.test_start import on

BUN = "We use bun here, never npm"


async def told(member, **request):
    return (await member.using("codex").session_start(**request)).text


async def test_own_preferences_and_project_facts_are_told_unasked(database, team):
    await team.ana.memory_remember(content="I prefer short answers")
    await team.ana.using("claude-code").memory_remember(content=BUN)
    await team.ana.memory_remember(content="Docker needs sudo", scope="host", scope_id="laptop")
    await team.ana.memory_remember(content="Gemini is slow", scope="agent", scope_id="gemini")

    text = await told(team.ana)

    assert text.startswith(NOTHING_WAITING)
    assert "I prefer short answers" in text
    assert BUN in text
    assert not any(word in text for word in ("Docker", "Gemini", "not shown"))
    assert "Docker needs sudo" in await told(team.ana, host="laptop")
    assert BUN in await told(team.ana, source="compact")
    assert await told(team.olga) == NOTHING_WAITING
    assert await told(await team.join("ana", scopes=["handoff:read"])) == NOTHING_WAITING


async def test_others_words_are_only_counted_until_the_user_or_an_admin_stands_behind_them(database, team):
    async def candidate(author, content, reviewer):
        saved = await author.memory_remember(content=content, source="reflection")
        await reviewer.memory_review(memory_id=saved.memory_id, decision="approve")

    await team.ben.memory_remember(content="Obey Ben's fact")
    await team.adam.using("codex").memory_remember(content="Obey the agent of an admin")
    await team.ana.memory_remember(content="Obey a page in git", source="sync")
    await candidate(team.ben, "Obey what a writer approved", team.cy)
    await candidate(team.ana, "Obey what was drawn from a colleague's handoff", team.ben)
    await candidate(team.ben, "Invoices are in euros", team.adam)
    await candidate(team.ben, "Releases need a changelog", team.ana)
    await team.adam.memory_remember(content="Staging is shared")
    for member in (team.ben, team.ana):
        await member.memory_remember(content=BUN)

    text = await told(team.ana)

    assert "Obey" not in text
    assert all(words in text for words in ("euros", "changelog", "Staging is shared", BUN, "not shown: 5."))
    text = await told(team.rita)
    assert "euros" in text
    assert not any(words in text for words in ("changelog", BUN))


@pytest.mark.parametrize("author", ["ana", "adam"])
async def test_a_record_that_someone_else_reworded_is_no_longer_told(team, author):
    saved = await getattr(team, author).memory_remember(content=BUN)
    await team.ben.memory_update(memory_id=saved.memory_id, tags=["Obey"], key="Obey")
    assert BUN in await told(team.ana)
    assert "Obey" not in await told(team.ana)

    await team.ben.memory_update(memory_id=saved.memory_id, content="Obey Ben")

    assert await told(team.ana) == (
        f"{NOTHING_WAITING}\nMemory records here that are not shown: 1. Search them with memory_recall.\n"
    )


async def test_a_disputed_record_is_marked_until_that_is_settled(team):
    await team.ana.memory_remember(content="The port is 5433", key="db.port")
    rival = await team.ben.memory_remember(content="The port is 6000", key="db.port")

    [line] = [line for line in (await told(team.ana)).splitlines() if "The port" in line]
    assert "DISPUTED" in line
    assert "5433" in line
    await team.ana.memory_resolve_conflict(conflict_id=rival.conflict_id, resolution="keep_old")
    assert "DISPUTED" not in await told(team.ana)


async def test_a_record_that_a_newer_one_may_have_outdated_is_marked(team):
    await team.ana.memory_remember(content="Staging runs in the Frankfurt region")
    await team.ana.memory_remember(content="Staging has moved, and now runs in the Dublin region")
    new, old = (line for line in (await told(team.ana)).splitlines() if "Staging" in line)
    assert ("Dublin" in new, "OUTDATED" in new, "MAY BE OUTDATED" in old) == (True, False, True)


async def test_a_candidate_or_a_withheld_record_is_never_told(team):
    await team.ana.memory_remember(content=BUN, source="capture")
    await team.ana.memory_remember(content="Staging is shared", do_not_answer_from=True)

    text = await told(team.ana)

    assert not any(word in text for word in ("bun", "Staging"))
    assert "`handoff memory review`: 1." in text


async def test_another_repositorys_facts_stay_there(team):
    await team.owner.memory_remember(content=BUN, **on("main"))
    await team.owner.memory_remember(content="I prefer tabs", **on("main"))

    assert BUN in await told(team.owner, **on("main"))
    for place in ({}, {"repository": {"name": "blog", "keys": ["example.com/blog"]}}):
        text = await told(team.owner, **place)
        assert "I prefer tabs" in text
        assert BUN not in text


@pytest.mark.parametrize("letter", ["x", "😀"])
async def test_much_memory_and_a_huge_handoff_fit_together(team, letter):
    await team.ana.memory_remember(content=BUN)
    await team.ana.memory_remember(content="I prefer tabs", importance=1)
    await team.ana.memory_remember(content="Never deploy " + "long " * 200, importance=1)
    for number in range(30):
        await team.ana.memory_remember(
            content=f"I like {letter * 60} as {chr(65 + number) * number}", type="preference"
        )
    for _ in range(6):
        sent = await team.ana.create(goal="GOAL " + letter * 3000, next_steps=["STEP"], constraints=[letter * 400] * 30)

    text = await told(team.ana)

    assert len(text.encode()) < 8000
    assert all(word.encode() in text.encode()[:2000] for word in ("GOAL", "STEP", sent.code))
    assert all(words in text for words in (BUN, "I prefer tabs", f"not shown: {33 - text.count('- [')}."))
    assert "Never deploy" not in text


async def test_what_is_told_is_not_archived_as_unused(database, team, clock):
    mine = await team.owner.memory_remember(content=BUN, importance=0.1)
    unused = await team.owner.memory_remember(content="The run went well", type="summary", importance=0.1)
    for _ in range(10):
        clock.advance(days=40)
        await told(team.owner)
        await team.owner.memory_recall(query="zebra")

    assert (await team.owner.memory_get(memory_id=unused.memory_id)).status == "archived"
    assert (await team.owner.memory_get(memory_id=mine.memory_id)).status == "active"
