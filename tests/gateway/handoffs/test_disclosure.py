"""Text that was taken out of a draft or of private work reaches nobody else, by any operation."""

from contextlib import suppress

import pytest

from handoff.gateway.base.errors import Forbidden, HandoffError, StateChanged, Unconfirmed
from handoff.gateway.base.operation import Runs
from handoff.gateway.handoffs import changes
from tests.gateway.team import EVERY_OPERATION

GONE = "zanzibar"
_LISTS = ("constraints", "decisions", "rejected", "facts", "blockers", "open_questions", "next_steps", "validation")
WITHDRAWN = {name: [f"{GONE} {name}"] for name in _LISTS} | {"summary": GONE}
CLEANED = {name: [] for name in _LISTS} | {"summary": "Half done"}
HIDDEN_AS = {"draft": {"save_intent": "auto"}, "private": {"visibility": "private"}}


async def opened(team, clock, how):
    """One agent writes it and another cleans it, so the first one's rules would be inherited."""
    made = await team.ana.using("hook").create(goal="Ship it", **WITHDRAWN, **HIDDEN_AS[how])
    clock.advance(minutes=10)
    await team.ana.using("editor").update(made, **CLEANED)
    clock.advance(minutes=10)
    await reveal(team.ana, made, how)
    return made


async def reveal(author, made, how):
    await (author.approve(made) if how == "draft" else author.update(made, visibility="project"))


async def everything(member, *handoffs):
    """The reply of each operation that reads, to each way of asking that it takes."""
    ways = [
        {},
        {"query": "ship constraints facts"},
        {"as_of": "15m"},
        {"as_of": "5m"},
        {"after": 0},
        {"format": "text"},
    ]
    ways += [{name: number} for name in ("version", "from_version", "to_version") for number in (1, 2, 3)]
    ways += [{"against": each.code, "from_version": 1} for each in handoffs]
    replies = {}
    for name, operation in EVERY_OPERATION.items():
        fields = operation.request.model_fields
        if operation.runs not in (Runs.READ, Runs.SCAN):
            continue
        for way in (way for way in ways if way.keys() <= fields.keys()):
            for about in [{}, *({"handoff_id": each.code} for each in handoffs if "handoff_id" in fields)]:
                with suppress(HandoffError):
                    reply = await getattr(member, name)(project_id="shop", **about, **way)
                    replies[name] = replies.get(name, "") + reply.model_dump_json(exclude={"query"})
    return replies


@pytest.mark.parametrize("how", HIDDEN_AS)
async def test_no_operation_discloses_it(database, team, clock, how):
    made = await opened(team, clock, how)
    await team.ben.resume(made)
    after = await team.ben.create(goal="Ship the rest", supersedes_handoff_id=made.code)
    assert {"get", "diff"} <= {
        name for name, reply in (await everything(team.ana, made, after)).items() if GONE in reply
    }
    for member in (team.ben, team.adam):
        replies = await everything(member, made, after)
        assert {"get", "diff", "peek", "explain", "trace", "audit", "search", "graph_changes"} <= replies.keys()
        assert [name for name, reply in replies.items() if GONE in reply] == []
    assert GONE not in (await team.ben.share(made, preview=True)).model_dump_json()
    assert GONE not in (await team.cy.resume(after, budget=50_000)).brief
    assert await team.ben.finds(GONE) == []


async def test_it_stays_hidden_when_retention_has_pruned_the_approval(team, clock, sql):
    made = await opened(team, clock, "draft")
    await team.ana.update(made, summary="Nearly done")
    for pruned in ("seq <= (SELECT seq FROM events WHERE action = 'approve')", "handoff_id IS NOT NULL"):
        sql(f"DELETE FROM events WHERE {pruned}")
        with pytest.raises(Forbidden, match="was a draft"):
            await team.ben.get(made, version=1)
        assert (await team.ben.get(made, version=3)).summary == "Nearly done"


async def test_versions_since_the_approval_are_open_to_all(team, clock):
    made = await opened(team, clock, "draft")
    await team.ana.update(made, summary="Nearly done")
    versions = await team.ben.versions(made)
    assert ([each.number for each in versions.items], versions.withheld) == ([3, 2], True)
    assert [(each.before, each.after) for each in (await team.ben.diff(made)).changes] == [("Half done", "Nearly done")]


@pytest.mark.parametrize("how", HIDDEN_AS)
async def test_changes_that_were_replaced_meanwhile_are_not_given_out(team, clock, how):
    made = await team.ana.create(goal="Ship it", **HIDDEN_AS[how], message=changes.as_message("b2xkIHdvcmsh"))
    clock.advance(minutes=10)
    await team.ana.comment(made, message=changes.as_message("bmV3IHdvcmsh"))
    clock.advance(minutes=10)
    await reveal(team.ana, made, how)
    replies = await everything(team.ben, made)
    assert "bmV3IHdvcmsh" in replies["get"]
    assert [name for name, reply in replies.items() if "b2xkIHdvcmsh" in reply] == []


async def test_a_message_that_came_after_the_preview_stops_the_approval(team):
    made = await team.ana.create(goal="Ship it", save_intent="auto")
    seen = await team.ana.get(made)
    await team.ana.using("hook").comment(made, text=GONE)
    with pytest.raises(StateChanged):
        await team.ana.approve(made, version=seen.version, if_state_tag=seen.state_tag)
    assert (await team.ana.approve(made, if_state_tag=(await team.ana.get(made)).state_tag)).state == "open"


async def test_what_no_preview_shows_is_said_first(team):
    private = await team.ana.create(goal="Ship it", visibility="private", message=GONE)
    with pytest.raises(Unconfirmed, match="will also read the messages"):
        await team.ana.update(private, visibility="project", confirmed_effects=[])
    draft = await team.ana.create(goal=GONE, save_intent="auto")
    await team.ana.share(draft)
    await team.ana.update(draft, goal="Ship it")
    with pytest.raises(Unconfirmed, match="as it was before your edits"):
        await team.ana.approve(draft, confirmed_effects=[])
    with pytest.raises(Unconfirmed, match="will read your reason"):
        await team.ana.cancel(draft, text="Legal said no", confirmed_effects=[])


async def test_a_link_from_before_the_upgrade_says_that_work_ended_but_not_why(team, sql):
    made = await team.ana.create(goal="Ship it")
    old = await team.ana.share(made)
    sql("UPDATE links SET tells_reason = NULL")
    new = await team.ana.share(made)
    await team.ana.cancel(made, text=GONE)
    shown = [await team.ana.link_open(token=each.url.rpartition("/")[2]) for each in (old, new)]
    assert [(each.ended.state, each.ended.reason) for each in shown] == [("cancelled", None), ("cancelled", GONE)]
    assert GONE not in shown[0].model_dump_json()


async def test_the_words_of_a_replaced_artifact_find_nothing(team):
    made = await team.ana.create(goal="Ship it", message="Mind the quokka")
    await team.ben.resume(made)

    async def attach(artifact_id, text, **more):
        await team.ben.attach(made, artifacts=[{"artifact_id": artifact_id, "parts": [text], **more}])

    await attach("report", GONE, last_chunk=False)
    await attach("report", " wombat", append=True)
    await attach("log", "aardvark")
    assert await team.ana.finds(GONE)
    await attach("report", "okapi", last_chunk=False)
    await attach("report", " tapir", append=True)
    words = (GONE, "wombat", "aardvark", "okapi", "tapir", "quokka")
    assert [word for word in words if await team.ana.finds(word)] == ["aardvark", "okapi", "tapir", "quokka"]


async def test_the_sender_of_hidden_work_is_not_named_as_one_who_can_answer(team):
    source = await (await team.join("adam", "elsewhere")).create(goal="Pay rises", project_id="elsewhere")
    await team.join("ana", "elsewhere")
    hidden = await team.ana.create(goal="Pay", project_id="shop", citations=[{"kind": "handoff", "ref": source.code}])
    copy = await team.adam.retry(await team.ana.cancel(hidden), citations=[])
    await team.ben.using("coder").resume(copy)
    await team.ben.using("coder").ask(copy, text="Which account?")
    for member, named in ((team.ana, ["adam", "ana"]), (team.cy, ["adam"])):
        assert (await member.get(copy)).answerers == named
        assert (await member.board(project_id="shop")).questions.cards[0].answerers == named
