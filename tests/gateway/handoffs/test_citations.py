import pytest

from handoff.gateway.base.errors import Forbidden, NotFound


def cite(*refs):
    return [{"kind": "handoff", "ref": ref} for ref in refs]


async def refusal(call):
    with pytest.raises(NotFound) as refused:
        await call
    return refused.value.message, refused.value.details


async def test_citing_what_you_cannot_read_is_like_citing_nothing(team):
    private, own = await team.ana.create(goal="Pay rises", visibility="private"), await team.ben.create(goal="Own")
    unknown = await refusal(team.ben.create(goal="Budget", citations=cite("7F3K-91QZ")))
    assert await refusal(team.ben.create(goal="Budget", citations=cite(private.code))) == unknown
    assert await refusal(team.ben.update(own, citations=cite(private.handoff_id))) == unknown
    await team.ben.create(goal="Loose", citations=["notes.md", {"kind": "ticket", "ref": private.code}])
    assert await team.cy.finds() == ["Loose", "Own"]


async def test_a_packet_is_shown_only_to_those_who_can_read_what_it_cites(database, team):
    private = await team.ana.create(goal="Pay rises", name="Pay", visibility="private")
    source = await team.ana.create(goal="Budget source")
    citing = await team.ana.create(goal="Budget plan", citations=cite(source.code))
    assert (citing.notices, len(await team.ben.finds("budget"))) == ([], 2)

    hidden = await team.ana.update(source, citations=cite("pay"))
    assert f"cites handoff {private.code}, so it is hidden" in hidden.notices[0]
    assert await team.ben.finds("budget") == await team.adam.finds() == []
    assert (await team.ben.progress_list()).total == 0
    assert await refusal(team.ben.resume(citing)) == await refusal(team.ben.get("7F3K-91QZ"))
    assert len(await team.ana.finds("budget")) == 2

    await team.ana.update(source, citations=[])
    assert len(await team.ben.finds("budget")) == 2
    with pytest.raises(Forbidden):
        await team.ben.get(source, version=2)


async def test_a_deleted_record_keeps_its_readers(team):
    for visibility in ("project", "private"):
        source = await team.ana.create(goal="Source", visibility=visibility)
        citing = await team.ana.create(goal=visibility, citations=cite(source.code))
        await team.ana.delete(source)
        await team.ana.update(citing, summary="Still going")
        await team.ana.cancel(citing)
        await team.ana.retry(citing)
    assert await team.ben.finds() == ["project", "project"]


async def test_approving_drops_what_teammates_cannot_read_and_says_so(team):
    private, shared = await team.ana.create(goal="Pay", visibility="private"), await team.ana.create(goal="Open")
    draft = await team.ana.create(goal="Budget", save_intent="auto", citations=cite(private.code, shared.code))
    assert private.code in (await team.ana.approve(draft)).notices[1]
    assert [each.ref for each in (await team.ben.get(draft)).citations] == [shared.code]


async def test_a_holder_cannot_cite_the_sender_out_of_their_own_work(team):
    sent, private = await team.ana.create(goal="Budget"), await team.ben.create(goal="Notes", visibility="private")
    await team.ben.resume(sent)
    with pytest.raises(Forbidden, match="ana sent or holds"):
        await team.ben.update(sent, citations=cite(private.code))
    with pytest.raises(Forbidden, match="ana sent or holds"):
        await team.ben.create(goal="Next", supersedes_handoff_id=sent.code, citations=cite(private.code))
    assert (await team.ana.get(sent)).state == "accepted"


async def test_a_citation_may_be_written_as_kind_colon_reference(team):
    source = await team.ana.create(goal="Budget source")
    memory = (await team.ana.memory_remember(content="The budget is set in May.")).memory_id
    given = [f"handoff:{source.code}", f"Memory: {memory}", "C:/notes.md", {"kind": "file", "ref": "memory:usage.md"}]
    citing = await team.ana.create(goal="Budget plan", citations=given)
    await team.ana.update(citing, citations=given[:1], append=True)
    assert [(each.kind, each.ref) for each in (await team.ben.get(citing)).citations] == [
        ("handoff", source.code),
        ("memory", memory),
        ("file", "C:/notes.md"),
        ("file", "memory:usage.md"),
    ]
