import pytest

from handoff.gateway.base.errors import Forbidden, IllegalTransition, InvalidInput

OLD, NEW = "We use npm to install packages", "We switched from npm to bun"


async def recalled(member, query="install packages", **more):
    """Each content, and whether it is marked."""
    items = (await member.memory_recall(query=query, **more)).items
    return [(item.content, bool(item.newer_memory_id)) for item in items]


async def changed(member, **new):
    return await member.memory_remember(content=OLD), await member.memory_remember(content=NEW, **new)


async def test_the_newer_record_comes_along_though_the_question_misses_it(team, database):
    old, new = await changed(team.ana)
    reply = await team.ben.memory_recall(query="install packages")
    trace = await team.ben.memory_trace(trace_id=reply.trace_id)

    assert await recalled(team.ben) == [(OLD, True), (NEW, False)]
    assert f"{old.learned_at:%Y-%m-%d}, {old.memory_id}; may be outdated by {new.memory_id}] {OLD}" in reply.pack
    assert trace.considered[1].why == f"It may have outdated {old.memory_id}."
    assert await recalled(team.ben, limit=1) == [(OLD, True)]


async def test_a_guess_takes_no_better_matchs_place_and_is_quoted_if_it_has_none(team):
    await team.ana.memory_remember(content="Releases are signed with Sigstore")
    for word in ("notes", "tags", "parties", "videos", "blogs"):
        await team.ana.memory_remember(content=f"Signed {word}", key=word)
    await team.ana.memory_remember(content="Releases moved off Sigstore")

    reply = await team.ana.memory_recall(query="signed", limit=7)
    assert reply.items[-1].content == "Releases moved off Sigstore"
    assert "The later record says" not in reply.pack

    await changed(team.ana)
    assert f"] {OLD}\n  The later record says: {NEW}\n" in (await team.ana.memory_recall(query="install", limit=1)).pack


async def test_the_latest_of_several_changes_leads_however_important_the_first(team):
    days = ["Releases go out on Mondays", "Releases go out each Tuesday", "Releases go out every Friday at noon"]
    for content, importance in zip(days, (1, 0.5, 0.1), strict=True):
        await team.ana.memory_remember(content=content, importance=importance)
    for query in ("releases", ""):
        assert await recalled(team.ana, query) == [(days[2], False), (days[0], True), (days[1], True)]
    assert (await team.ana.continuity_bootstrap()).items[0].content == days[2]


async def test_of_close_matches_the_newer_comes_first_though_it_is_longer(team):
    said = ["Lunch is soup", "Lunch comes from the deli"]
    for content in said:
        await team.ana.memory_remember(content=content)
    assert await recalled(team.ana, "lunch") == [(said[1], False), (said[0], False)]


@pytest.mark.parametrize(("source", "latest"), [("explicit", 0), ("import", 1)])
async def test_saying_it_again_makes_it_the_latest_and_importing_it_again_does_not(team, database, source, latest):
    said = ["Priya owns the billing service", "Marco owns the billing service"]
    for content in said:
        await team.ana.memory_remember(content=content)
    await team.ana.memory_remember(content=said[0], source=source)
    assert await recalled(team.ana, "billing") == [(said[latest], False), (said[1 - latest], True)]


async def test_dates_of_validity_outrank_the_order_of_saving(team):
    await team.ana.memory_remember(content="Marco owns billing", valid_from="2020-01-01")
    await team.ana.memory_remember(content="Priya owns billing", valid_from="2010-01-01")
    assert await recalled(team.ana, "billing") == [("Marco owns billing", False), ("Priya owns billing", True)]


@pytest.mark.parametrize(
    "hidden",
    [
        {"scope": "user"},
        {"source": "inferred"},
        {"do_not_answer_from": True},
        {"scope": "agent", "scope_id": "bot"},
        {"valid_from": "2999-01-01"},
    ],
)
async def test_a_record_that_the_caller_cannot_recall_marks_nothing(team, hidden):
    await changed(team.ana, **hidden)
    assert await recalled(team.ben) == [(OLD, False)]


@pytest.mark.parametrize(
    ("first", "second", "keys"),
    [
        ("The staging database listens on port 5433", "The production database listens on port 5432", (None, None)),
        ("Issue 12 is closed for good", "Issue 13 is closed for good", (None, None)),
        ("We use Redis", "We now use Kafka", (None, None)),
        ("Backups run nightly", "Backups are encrypted", (None, None)),
        (OLD, NEW, ("web.installer", "api.installer")),
    ],
)
async def test_facts_that_both_hold_are_not_marked(team, first, second, keys):
    for content, key in zip((first, second), keys, strict=True):
        await team.ana.memory_remember(content=content, key=key)
    assert sorted(await recalled(team.ana, "")) == sorted([(first, False), (second, False)])


async def test_a_saved_record_takes_the_place_of_a_similar_one(team, database, clock):
    old = await team.ana.memory_remember(content=OLD)
    clock.advance(days=10)
    new = await team.ben.memory_remember(content=NEW)
    assert (new.outcome, new.status, [each.content for each in new.similar]) == ("saved", "active", [OLD])

    for _ in range(2):
        await team.ben.memory_update(memory_id=new.memory_id, supersedes_memory_id=old.memory_id)

    assert await recalled(team.ana, "npm") == [(NEW, False)]
    assert await recalled(team.ana, "npm", true_at="5d") == [(OLD, False)]


async def test_a_replacement_that_cannot_be_made_changes_nothing(team):
    old, new = await changed(team.ana)
    private = await team.ana.memory_remember(content="Tea is at four", scope="user")
    candidate = await team.ana.memory_remember(content="Logos are teal", source="inferred")
    for member, winner, loser, more, refusal in (
        (team.rita, new, old, {}, Forbidden),
        (team.ana, new, new, {}, InvalidInput),
        (team.ana, private, old, {}, InvalidInput),
        (team.ana, new, old, {"importance": 1}, InvalidInput),
        (team.ana, candidate, old, {}, IllegalTransition),
        (team.ana, new, candidate, {}, IllegalTransition),
    ):
        with pytest.raises(refusal):
            await member.memory_update(memory_id=winner.memory_id, supersedes_memory_id=loser.memory_id, **more)
    assert len((await team.ana.memory_list()).items) == 3
