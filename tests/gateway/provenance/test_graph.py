import pytest

from handoff.gateway.base.errors import InvalidInput, ProjectNotFound


class Mirror:
    def __init__(self, member):
        self.member, self.cursor, self.goals, self.named = member, None, {}, set()

    async def sync(self):
        more = True
        while more:
            page = await self.member.graph_changes(cursor=self.cursor, limit=1)
            self.cursor, more = page.cursor, page.more
            for change in page.items:
                self.named.add(change.handoff_id)
                self.goals[change.handoff_id] = None if change.gone else change.nodes[0].properties["goal"]
        return sorted(filter(None, self.goals.values()))


def cite(handoff):
    return [{"kind": "handoff", "ref": handoff.code}]


async def test_a_handoff_is_linked_to_all_that_it_names(team):
    first = await team.ana.create(goal="First", changed_files=["./src/A.py"])
    await team.ana.using("planner").create(
        goal="Second",
        supersedes_handoff_id=first.code,
        target_agent="coder",
        changed_files=["src/a.py"],
        commands_run=["make"],
        validation=[{"check": "pytest", "result": "1 failed"}],
        decisions=["Use UTC"],
        rejected=["Retry"],
        blockers=["No key"],
        next_steps=["Deploy"],
        citations=cite(first),
    )
    changes = {change.nodes[0].properties["goal"]: change for change in (await team.rita.graph_changes()).items}
    second = changes["Second"]
    nodes = {node.id: node for node in second.nodes}
    assert {edge.source for edge in second.edges} == {second.node_id}
    assert [(e.kind, nodes[e.target].kind, nodes[e.target].properties.get("name", e.target)) for e in second.edges] == [
        ("in_project", "project", "shop"),
        ("sent_by", "person", "ana"),
        ("sent_by", "agent", "planner"),
        ("meant_for", "agent", "coder"),
        ("changed", "file", "src/a.py"),
        ("ran", "command", "make"),
        ("checked", "test", "pytest"),
        ("decided", "decision", "Use UTC"),
        ("rejected", "decision", "Retry"),
        ("blocked_by", "blocker", "No key"),
        ("leaves", "follow_up", "Deploy"),
        ("supersedes", "handoff", changes["First"].node_id),
        ("cites", "handoff", changes["First"].node_id),
    ]
    assert second.edges[6].properties == {"result": "1 failed", "outcome": "failed"}
    assert next(node.id for node in changes["First"].nodes if node.kind == "file") in nodes


async def test_a_mirror_holds_just_what_the_whole_project_can_read(database, team):
    mirror = Mirror(team.ana)
    private = await team.ana.create(goal="Private", visibility="private")
    draft = await team.ana.create(goal="Draft", save_intent="auto")
    source = await team.ana.create(goal="Source")
    await team.ana.create(goal="Citing", citations=cite(source))
    await team.ana.create(goal="On the draft", citations=cite(draft))
    await team.olga.create(goal="Elsewhere")
    assert await mirror.sync() == ["Citing", "Source"]

    for hide, show in (
        ({"visibility": "private"}, {"visibility": "project"}),
        ({"citations": cite(private)}, {"citations": []}),
    ):
        await team.ana.update(source, **hide)
        assert await mirror.sync() == []
        await team.ana.update(source, **show)
        assert await mirror.sync() == ["Citing", "Source"]

    await team.ana.approve(draft, goal="Approved")
    await team.ana.delete(source)
    await team.ana.delete(private)
    assert await mirror.sync() == await Mirror(team.rita).sync() == ["Approved", "Citing", "On the draft"]
    assert private.handoff_id not in mirror.named
    assert (await team.ana.graph_changes(cursor=mirror.cursor)).items == []


async def test_the_feed_needs_one_project_of_the_callers_and_a_cursor_of_its_own(team):
    with pytest.raises(ProjectNotFound):
        await team.olga.graph_changes(project_id="shop")
    with pytest.raises(InvalidInput, match="cursor"):
        await team.ana.graph_changes(cursor="n12")
    with pytest.raises(InvalidInput, match="elsewhere, shop"):
        await (await team.join("ana", "elsewhere")).graph_changes()
